// RUN: rm -rf %t && split-file %s %t
// RUN: superopt-opt %t/input.mlir --superopt | FileCheck %s --check-prefix=DEFAULT
// RUN: superopt-opt %t/input.mlir --superopt=costs=%t/dear.costs -o %t/plain.mlir
// RUN: FileCheck %s < %t/plain.mlir

// A byte order mark, CRLF, tabs and no last newline.
// RUN: printf '\357\273\277superopt-costs\t1\r\n\r\n\tarith.mulf\tf32 100\r\narith.addi 1e2\r\narith.addi i64 1' > %t/windows.costs
// RUN: superopt-opt %t/input.mlir --superopt=costs=%t/windows.costs | diff %t/plain.mlir -

// DEFAULT-LABEL: @scale
// DEFAULT-NOT:     arith.divf
// DEFAULT-LABEL: @branch
// DEFAULT:         arith.select
// CHECK-LABEL: @scale
// CHECK:         arith.divf {{.*}} : f32
// CHECK:         arith.mulf {{.*}} : f64
// CHECK-LABEL: @branch
// CHECK:         scf.if

// Approximation and selection heed them too.
// RUN: superopt-opt %t/floats.mlir --superopt='target=x86-64-v3 rtol=1e-2' | FileCheck %s --check-prefix=FAST
// RUN: superopt-opt %t/floats.mlir --superopt='target=x86-64-v3 rtol=1e-2 costs=%t/floats.costs' | FileCheck %s --check-prefix=KEPT
// FAST-NOT: math.tanh
// KEPT:     math.tanh

// DEFINE: %{try} = not superopt-opt %t/input.mlir --superopt=costs=%t/bad.costs 2>&1 | FileCheck %s --strict-whitespace --check-prefix
// RUN: %{try}=MISSING
// MISSING: error: cannot read the costs file '{{.*}}bad.costs'
// RUN: printf '' > %t/bad.costs && %{try}=HEADER
// RUN: printf 'superopt-costs 2' > %t/bad.costs && %{try}=HEADER
// HEADER: bad.costs:1:1: error: expected 'superopt-costs 1'
// RUN: printf 'superopt-costs 1\narith.muli f33 1' > %t/bad.costs && %{try}=TYPE
// TYPE:      bad.costs:2:12: error: expected an element type
// TYPE-NEXT: {{^}}arith.muli f33 1
// TYPE-NEXT: {{^}}           ^
// RUN: printf 'superopt-costs 1\narith.mull 1' > %t/bad.costs && %{try}=OP
// OP: bad.costs:2:1: error: there is no op 'arith.mull'
// RUN: printf 'superopt-costs 1\nmuli 1' > %t/bad.costs && %{try}=NAME
// NAME: bad.costs:2:1: error: expected an op's name
// RUN: printf 'superopt-costs 1\narith.muli -1' > %t/bad.costs && %{try}=COST
// RUN: printf 'superopt-costs 1\narith.muli nan' > %t/bad.costs && %{try}=COST
// RUN: printf 'superopt-costs 1\narith.muli i32' > %t/bad.costs && %{try}=COST
// COST: bad.costs:2:12: error: expected a cost from 0 to 1e9
// RUN: printf 'superopt-costs 1\narith.muli 1\narith.muli 2' > %t/bad.costs && %{try}=TWICE
// TWICE: bad.costs:3:1: error: an earlier line has given this cost

// RUN: not superopt-run %t/input.mlir --entry=scale --costs=%t/bad.costs 2>&1 | FileCheck %s --check-prefix=TOOL
// TOOL: error: {{.*}}bad.costs:3:1: an earlier line
// RUN: superopt-run %t/input.mlir --entry=scale --costs=%t/dear.costs --extractor=exact --check

//--- dear.costs
superopt-costs 1
arith.mulf f32 100  # only the narrow product
arith.addi 100
arith.addi i64 1

//--- floats.costs
superopt-costs 1
math.tanh 0.5

//--- input.mlir
func.func @scale(%x: f32, %y: f64) -> (f32, f64) {
  %c8 = arith.constant 8.0 : f32
  %d8 = arith.constant 8.0 : f64
  %0 = arith.divf %x, %c8 : f32
  %1 = arith.divf %y, %d8 : f64
  return %0, %1 : f32, f64
}
func.func @branch(%p: i1, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %z = arith.ori %y, %c0 : i32
  %r = scf.if %p -> i32 {
    %0 = arith.addi %x, %z : i32
    scf.yield %0 : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

//--- floats.mlir
func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = math.tanh %x : tensor<64xf32>
  return %0 : tensor<64xf32>
}
