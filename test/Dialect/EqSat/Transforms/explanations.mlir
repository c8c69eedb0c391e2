// RUN: split-file %s %t
// RUN: superopt-opt %t/input.mlir --superopt=rules=%t/my.rules --remarks-filter=superopt \
// RUN:   --mlir-disable-threading 2> %t/log | FileCheck %s --implicit-check-not=' by '
// RUN: FileCheck %s --check-prefix=REMARK < %t/log
// RUN: superopt-opt %t/input.mlir --superopt=fp=relaxed --remarks-filter=superopt \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=RELAXED --implicit-check-not='Needs="fp=relaxed'
// RUN: superopt-opt %t/input.mlir --superopt='rules=%t/my.rules evidence=proved' \
// RUN:   | FileCheck %s --check-prefix=PROVED --implicit-check-not=assumed
// PROVED: math.ctpop

//--- input.mlir
// A rule of the user's fires, but its form loses.
// CHECK:      @unused(%arg0: i32) -> i32 {
// REMARK-DAG: Extracted {{.*}}Function=unused | CostAfter={{.*}}, CostBefore={{.*}}, Rules=muli-power
func.func @unused(%x: i32) -> i32 {
  %c = arith.constant 4 : i32
  %0 = arith.muli %x, %c : i32
  return %0 : i32
}

// Only built-in rules touch the result, but they could not without the user's.
// CHECK:      @indirect({{.*}} {superopt.accuracy = {assumed = ["count"], evidence = "assumed"}}
// CHECK-NEXT: arith.constant 0
// REMARK-DAG: Extracted {{.*}}Function=indirect {{.*}} Rules="count subi-self"
func.func @indirect(%x: i32, %y: i32) -> i32 {
  %0 = math.ctpop %x : i32
  %1 = math.cttz %x : i32
  %2 = arith.shrui %y, %0 : i32
  %3 = arith.shrui %y, %1 : i32
  %4 = arith.subi %2, %3 : i32
  return %4 : i32
}

// REMARK-DAG:  RuleMissed {{.*}}Function=missed | Needs="the flags contract", Rule=contract-add
// REMARK-DAG:  RuleMissed {{.*}}Function=missed | Needs={{"?}}fp=relaxed{{"?}}, Rule=fma
// REMARK-DAG:  RuleMissed {{.*}}Function=missed | Needs="a range with smin(x) >= 0", Rule=divsi-nonnegative
// RELAXED:     Proposed {{.*}}Function=missed | Candidate=0, {{.*}} Rules=fma
func.func @missed(%a: f32, %b: f32, %i: index) -> (f32, index) {
  %0 = arith.mulf %a, %a : f32
  %1 = arith.addf %0, %b : f32
  %c = arith.constant 4 : index
  %2 = arith.divsi %i, %c : index
  return %1, %2 : f32, index
}

//--- my.rules
superopt-rules 1
exact adds: arith.muli(x, 4) => arith.addi(arith.addi(arith.addi(x, x), x), x)
exact count: math.ctpop(x) => math.cttz(x)
