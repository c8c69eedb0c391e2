// DEFINE: %{entry} =
// DEFINE: %{check} = superopt-opt %s --superopt-to-nvvm="target=sm_90a optimize=false sketch=cublaslt entry=%{entry}" \
// DEFINE:   --mlir-print-ir-after=superopt-apply-schedules --mlir-disable-threading -o /dev/null 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=@map:: --check-prefix=%{entry}

!matrix = tensor<64x64xf32>
#all = affine_map<(m, n) -> (m, n)>
#row = affine_map<(m, n) -> (n)>
#column = affine_map<(m, n) -> (m)>

func.func private @product(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant dense<0.0> : !matrix
  %c = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zero : !matrix) -> !matrix
  return %c : !matrix
}

// Three launches, and a kernel of ours in case the library refuses.
// REDEFINE: %{entry} = shallow
// RUN: %{check}
// shallow:      gpu.launch_func @map::
// shallow:      superopt.cublas {{.*}} f32 to f32 then identity algorithm 1
// shallow:      scf.if
// shallow:        gpu.launch_func @{{product|reduce}}
// shallow:      gpu.launch_func @map_{{[0-9]+}}::
func.func @shallow(%a: !matrix, %b: !matrix) -> !matrix {
  %one = arith.constant dense<1.0> : !matrix
  %shifted = arith.addf %a, %one : !matrix
  %c = call @product(%shifted, %b) : (!matrix, !matrix) -> !matrix
  %r = arith.addf %c, %one : !matrix
  return %r : !matrix
}

// REDEFINE: %{entry} = relu
// RUN: %{check}
// relu: superopt.cublas {{.*}} bias {{.*}} then relu
func.func @relu(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %zero = arith.constant 0.0 : f32
    %r = arith.maximumf %x, %zero fastmath<nnan,nsz> : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}

// The library does not say what its ReLU makes of NaN.
// REDEFINE: %{entry} = keeps_nan
// RUN: %{check}
// keeps_nan: superopt.cublas {{.*}}] workspace {{.*}} then identity
// keeps_nan: gpu.launch_func @map::
func.func @keeps_nan(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %zero = arith.constant 0.0 : f32
    %r = arith.maximumf %x, %zero : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}

// Its bias is a row.
// REDEFINE: %{entry} = by_column
// RUN: %{check}
// by_column: superopt.cublas {{.*}}] workspace {{.*}} then identity
// by_column: gpu.launch_func @map::
func.func @by_column(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %zero = arith.constant 0.0 : f32
    %r = arith.maximumf %x, %zero fastmath<nnan,nsz> : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}

// REDEFINE: %{entry} = gelu
// RUN: %{check}
// gelu: superopt.cublas {{.*}} bias {{.*}} then gelu
func.func @gelu(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %c1 = arith.constant 0.7978845608 : f32
    %c3 = arith.constant 0.0356774081 : f32
    %half = arith.constant 0.5 : f32
    %square = arith.mulf %x, %x : f32
    %factor = math.fma %square, %c3, %c1 : f32
    %inner = arith.mulf %x, %factor : f32
    %t = superopt.approx "tanh.approx.f32"(%inner) : f32
    %h = arith.mulf %x, %half : f32
    %r = math.fma %h, %t, %h : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}

// Its GELU has no stated accuracy.
// REDEFINE: %{entry} = accurate
// RUN: %{check}
// accurate: superopt.cublas {{.*}}] workspace {{.*}} then identity
// accurate: gpu.launch_func @map::
func.func @accurate(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %c1 = arith.constant 0.7978845608 : f32
    %c3 = arith.constant 0.0356774081 : f32
    %half = arith.constant 0.5 : f32
    %square = arith.mulf %x, %x : f32
    %factor = math.fma %square, %c3, %c1 : f32
    %inner = arith.mulf %x, %factor : f32
    %t = math.tanh %inner : f32
    %h = arith.mulf %x, %half : f32
    %r = math.fma %h, %t, %h : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}

// REDEFINE: %{entry} = near_gelu
// RUN: %{check}
// near_gelu: superopt.cublas {{.*}}] workspace {{.*}} then identity
// near_gelu: gpu.launch_func @map::
func.func @near_gelu(%a: !matrix, %b: !matrix, %bias: tensor<64xf32>) -> !matrix {
  %c = call @product(%a, %b) : (!matrix, !matrix) -> !matrix
  %empty = tensor.empty() : !matrix
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %bias : !matrix, tensor<64xf32>) outs(%empty : !matrix) {
  ^bb0(%sum: f32, %term: f32, %out: f32):
    %x = arith.addf %sum, %term : f32
    %c1 = arith.constant 0.7978845608 : f32
    %c3 = arith.constant 0.0357 : f32
    %half = arith.constant 0.5 : f32
    %square = arith.mulf %x, %x : f32
    %factor = math.fma %square, %c3, %c1 : f32
    %inner = arith.mulf %x, %factor : f32
    %t = superopt.approx "tanh.approx.f32"(%inner) : f32
    %h = arith.mulf %x, %half : f32
    %r = math.fma %h, %t, %h : f32
    linalg.yield %r : f32
  } -> !matrix
  return %result : !matrix
}
