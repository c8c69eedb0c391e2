// RUN: superopt-opt %s --superopt=fp=relaxed --remarks-filter-analyse=superopt 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: superopt-opt %s --superopt | FileCheck %s --check-prefix=STRICT

// 2 + 3 x + 5 x^2 + 7 x^4 + 11 x^5 is (2 + 3 x) + x^2 (5 + x^2 (7 + 11 x)).
// REMARK: Function=quintic | Candidate=0, {{.*}} estrin
// CHECK-LABEL: @quintic
// CHECK-DAG: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-DAG: %[[HIGH:.*]] = math.fma %[[SQUARE]], %{{.*}}, %cst
// CHECK:     %[[SUM:.*]] = math.fma %[[SQUARE]], %[[HIGH]], %{{[0-9]+}}
// CHECK:     return %[[SUM]]
// STRICT-NOT: math.fma
// STRICT-COUNT-4: arith.addf
// STRICT-NOT: math.fma
func.func @quintic(%x: f32 {superopt.range=[0.0,1.0]}) -> f32 {
  %c0 = arith.constant 2.0 : f32
  %c1 = arith.constant 3.0 : f32
  %c2 = arith.constant 5.0 : f32
  %c4 = arith.constant 7.0 : f32
  %c5 = arith.constant 11.0 : f32
  %x2 = arith.mulf %x, %x : f32
  %x4 = arith.mulf %x2, %x2 : f32
  %x5 = arith.mulf %x4, %x : f32
  %t1 = arith.mulf %x, %c1 : f32
  %t2 = arith.mulf %x2, %c2 : f32
  %t4 = arith.mulf %x4, %c4 : f32
  %t5 = arith.mulf %x5, %c5 : f32
  %s1 = arith.addf %c0, %t1 : f32
  %s2 = arith.addf %s1, %t2 : f32
  %s4 = arith.addf %s2, %t4 : f32
  %s5 = arith.addf %s4, %t5 : f32
  return %s5 : f32
}
