// A function with nothing to gain comes back exactly, in every setting.
// RUN: superopt-opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t.before
// RUN: superopt-opt %s --allow-unregistered-dialect --mlir-print-debuginfo --superopt | diff %t.before -
// RUN: superopt-opt %s --allow-unregistered-dialect --mlir-print-debuginfo --superopt=fp=relaxed | diff %t.before -

func.func @branches(%x: f32, %y: f32, %p: i1) -> f32 {
  cf.cond_br %p, ^early, ^late(%x : f32)
^early:
  return %y : f32
^late(%v: f32):
  %0 = arith.addf %v, %y : f32
  return %0 : f32
}

func.func @named(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %0 = linalg.add ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @unknown(%x: f32) -> f32 {
  %0 = "unknown.op"(%x) ({
    %1 = arith.addf %x, %x : f32
    "unknown.end"(%1) : (f32) -> ()
  }) : (f32) -> f32
  return %0 : f32
}

func.func private @external(f32) -> f32
