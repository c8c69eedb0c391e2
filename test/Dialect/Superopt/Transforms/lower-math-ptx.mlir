// Each estimate becomes the instruction that it names, and exact ops do not.

// RUN: superopt-opt %s --superopt-lower-math=target=sm_75 --convert-math-to-llvm \
// RUN:     --convert-arith-to-llvm --convert-func-to-llvm \
// RUN:   | mlir-translate --mlir-to-llvmir \
// RUN:   | llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_75 -mattr=+ptx70 -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %if ptxas %{ ptxas -c -arch=sm_75 %t.ptx -o %t.cubin %}

// CHECK-LABEL: estimates(
// CHECK: div.full.f32
// CHECK-NEXT: ex2.approx.f32
// CHECK-NEXT: ex2.approx.ftz.f32
// CHECK-NEXT: lg2.approx.f32
// CHECK-NEXT: lg2.approx.ftz.f32
// CHECK-NEXT: rcp.approx.ftz.f32
// CHECK-NEXT: rsqrt.approx.f32
// CHECK-NEXT: rsqrt.approx.ftz.f32
// CHECK-NEXT: sqrt.approx.f32
// CHECK-NEXT: sqrt.approx.ftz.f32
// CHECK-NEXT: tanh.approx.f32
// CHECK-NEXT: sin.approx.ftz.f32
// CHECK-NEXT: cos.approx.ftz.f32
func.func @estimates(%x: f32, %y: f32) -> f32 {
  %0 = superopt.approx "div.full.f32"(%x, %y) : f32
  %1 = superopt.approx "ex2.approx.f32"(%0) : f32
  %2 = superopt.approx "ex2.approx.ftz.f32"(%1) : f32
  %3 = superopt.approx "lg2.approx.f32"(%2) : f32
  %4 = superopt.approx "lg2.approx.ftz.f32"(%3) : f32
  %5 = superopt.approx "rcp.approx.ftz.f32"(%4) : f32
  %6 = superopt.approx "rsqrt.approx.f32"(%5) : f32
  %7 = superopt.approx "rsqrt.approx.ftz.f32"(%6) : f32
  %8 = superopt.approx "sqrt.approx.f32"(%7) : f32
  %9 = superopt.approx "sqrt.approx.ftz.f32"(%8) : f32
  %10 = superopt.approx "tanh.approx.f32"(%9) : f32
  %11 = superopt.approx "sin.approx.ftz.f32"(%10) : f32
  %12 = superopt.approx "cos.approx.ftz.f32"(%11) : f32
  return %12 : f32
}

// CHECK-LABEL: seeds(
// CHECK: rcp.approx.ftz.f64
// CHECK-NEXT: rsqrt.approx.ftz.f64
func.func @seeds(%x: f64) -> f64 {
  %0 = superopt.approx "rcp.approx.ftz.f64"(%x) : f64
  %1 = superopt.approx "rsqrt.approx.ftz.f64"(%0) : f64
  return %1 : f64
}

// CHECK-LABEL: exact(
// CHECK: sqrt.rn.f32
// CHECK: div.rn.f32
// CHECK-NEXT: mul.rn.f32
// CHECK-NEXT: add.rn.f32
func.func @exact(%x: f32, %y: f32) -> f32 {
  %0 = math.sqrt %x fastmath<fast> : f32
  %1 = arith.divf %0, %y fastmath<fast> : f32
  %2 = arith.mulf %1, %x fastmath<fast> : f32
  %3 = arith.addf %2, %y fastmath<fast> : f32
  return %3 : f32
}

// CHECK-LABEL: table(
// CHECK-NOT: {{call|approx|bra}}
// CHECK: ret;
func.func @table(%x: vector<2xf32>) -> vector<2xf32> {
  %0 = math.tanh %x : vector<2xf32>
  %1 = math.log %0 : vector<2xf32>
  %2 = math.exp %1 : vector<2xf32>
  return %2 : vector<2xf32>
}
