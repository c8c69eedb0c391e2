// RUN: superopt-opt %s --superopt=target=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: superopt-opt %s --superopt=target=sm_90a | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: superopt-opt %s --superopt='target=sm_90a builtin-rules=false' | FileCheck %s --check-prefix=OFF

// All of GELU is x (1/2 + x P(x^2)).
// CHECK-LABEL: @gelu_on_the_unit_interval
// CHECK-NOT:     {{tanh|exp|ex2|select|minimum|maximum|bitcast|divf}}
// CHECK-COUNT-4: math.fma
// CHECK-NOT:     {{fma|tanh|exp|ex2|select|minimum|maximum|bitcast|divf}}
// CHECK:         return
// OFF-LABEL: @gelu_on_the_unit_interval
// OFF:         math.tanh
func.func @gelu_on_the_unit_interval(%x: tensor<64xf32> {superopt.range = [0.0, 1.0]}) -> tensor<64xf32>
    attributes {superopt.numerics = {rtol = 1.0e-6, atol = 1.0e-8}} {
  %half = arith.constant dense<0.5> : tensor<64xf32>
  %one = arith.constant dense<1.0> : tensor<64xf32>
  %three = arith.constant dense<3.0> : tensor<64xf32>
  %k = arith.constant dense<0.044715> : tensor<64xf32>
  %c = arith.constant dense<0.797884583> : tensor<64xf32>
  %cube = math.powf %x, %three : tensor<64xf32>
  %term = arith.mulf %k, %cube : tensor<64xf32>
  %sum = arith.addf %x, %term : tensor<64xf32>
  %inner = arith.mulf %c, %sum : tensor<64xf32>
  %tanh = math.tanh %inner : tensor<64xf32>
  %gate = arith.addf %one, %tanh : tensor<64xf32>
  %halved = arith.mulf %half, %x : tensor<64xf32>
  %r = arith.mulf %halved, %gate : tensor<64xf32>
  return %r : tensor<64xf32>
}

// A wide range takes a reduction, but no clamp.
// CHECK-LABEL: @reduced
// CHECK-NOT:     {{math.exp|select}}
// CHECK:         arith.shli
// CHECK-NOT:     {{math.exp|select}}
// CHECK:         return
func.func @reduced(%x: f64 {superopt.range = [-50.0, 50.0]}) -> f64
    attributes {superopt.numerics = {rtol = 1.0e-9}} {
  %r = math.exp %x : f64
  return %r : f64
}

// CHECK-LABEL: @clamped_on_one_side
// CHECK:         arith.cmpf olt
// CHECK-NOT:     arith.cmpf
// CHECK:         return
func.func @clamped_on_one_side(%x: f64 {superopt.range = [unit, 50.0]}) -> f64
    attributes {superopt.numerics = {rtol = 1.0e-9, atol = 1.0e-300}} {
  %r = math.exp %x : f64
  return %r : f64
}

// Only a library reduces arguments of any size.
// CHECK-LABEL: @unbounded_sine
// CHECK:         math.sin
func.func @unbounded_sine(%x: f32) -> f32 attributes {superopt.numerics = {atol = 1.0e-3}} {
  %r = math.sin %x : f32
  return %r : f32
}

// CHECK-LABEL: @bounded_sine
// CPU:           arith.xori
// GPU:           sin.approx
func.func @bounded_sine(%x: f32 {superopt.range = [-100.0, 100.0]}) -> f32
    attributes {superopt.numerics = {atol = 1.0e-4}} {
  %r = math.sin %x : f32
  return %r : f32
}

// (x + y) / 2 - x y is in [0, 1/2], whereas plain intervals give [-1, 1].
// CHECK-LABEL: @dependent_range
// CHECK-NOT:     {{math.asin|sqrt|select}}
// CHECK:         return
func.func @dependent_range(%x: f32 {superopt.range = [0.0, 1.0]}, %y: f32 {superopt.range = [0.0, 1.0]}) -> f32
    attributes {superopt.numerics = {atol = 1.0e-5}} {
  %xy = arith.mulf %x, %y : f32
  %sum = arith.addf %x, %y : f32
  %half = arith.constant 0.5 : f32
  %mean = arith.mulf %sum, %half : f32
  %d = arith.subf %mean, %xy : f32
  %r = math.asin %d : f32
  return %r : f32
}

// The term that counts for a millionth gets a line, and the other a real fit.
// CHECK-LABEL: @shared_by_effect
// CHECK-NOT:     math.{{atan|erf}}
// CHECK:         return
// RUN: superopt-opt %s --superopt=target=x86-64-v3 --remarks-filter=superopt 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=REMARK
// REMARK: shared_by_effect{{.*}}math.erf as polynomial-1, math.atan as polynomial-6
func.func @shared_by_effect(%x: f32 {superopt.range = [0.0, 1.0]}, %y: f32 {superopt.range = [0.0, 1.0]}) -> f32
    attributes {superopt.numerics = {atol = 1.0e-5}} {
  %small = arith.constant 1.0e-6 : f32
  %a = math.atan %x : f32
  %b = math.erf %y : f32
  %r = math.fma %b, %small, %a : f32
  return %r : f32
}

// CHECK-LABEL: @newton
// CPU-NOT:       llvm
// GPU:           rcp.approx.ftz.d
// GPU-COUNT-2:   math.fma
// GPU-NEXT:      arith.mulf
func.func @newton(%x: f64 {superopt.range = [1.0, 100.0]}, %y: f64 {superopt.range = [1.0, 100.0]}) -> f64
    attributes {superopt.numerics = {rtol = 1.0e-10}} {
  %r = arith.divf %x, %y : f64
  return %r : f64
}

// CHECK-LABEL: @narrowed
// CPU:           arith.truncf %arg0 : f64 to f32
// CPU:           arith.extf
func.func @narrowed(%x: f64 {superopt.range = [1.0e-3, 1.0e3]}) -> f64
    attributes {superopt.numerics = {atol = 1.0e-4}} {
  %r = math.log %x : f64
  return %r : f64
}

// CHECK-LABEL: @too_wide_to_narrow
// CHECK-NOT:     f32
// CHECK:         return
func.func @too_wide_to_narrow(%x: f64 {superopt.range = [1.0, 1.0e100]}) -> f64
    attributes {superopt.numerics = {atol = 1.0e-4}} {
  %r = math.log %x : f64
  return %r : f64
}

// Memory is slower than either form, so the accurate one stays.
// CHECK-LABEL: @memory_bound
// GPU-NOT:       superopt.accuracy
// GPU:           math.exp
func.func @memory_bound(%x: tensor<67108864xf32>) -> tensor<67108864xf32>
    attributes {superopt.numerics = {rtol = 1.0e-2, atol = 1.0e-30}} {
  %r = math.exp %x : tensor<67108864xf32>
  return %r : tensor<67108864xf32>
}

// Here the accurate one is too slow, but there is time for an exact division.
// CHECK-LABEL: @nearly_memory_bound
// GPU:           ex2.approx
// GPU:           arith.divf
func.func @nearly_memory_bound(%x: tensor<67108864xf32>) -> tensor<67108864xf32>
    attributes {superopt.numerics = {rtol = 1.0e-2, atol = 1.0e-2}} {
  %one = arith.constant dense<1.0> : tensor<67108864xf32>
  %e = math.exp %x : tensor<67108864xf32>
  %d = arith.addf %e, %one : tensor<67108864xf32>
  %r = arith.divf %x, %d : tensor<67108864xf32>
  return %r : tensor<67108864xf32>
}

// CHECK-LABEL: @in_the_cache
// CHECK-NOT:     math.exp
// CHECK:         return
func.func @in_the_cache(%x: tensor<65536xf32>) -> tensor<65536xf32>
    attributes {superopt.numerics = {rtol = 1.0e-2, atol = 1.0e-30}} {
  %r = math.exp %x : tensor<65536xf32>
  return %r : tensor<65536xf32>
}

// Two results use one approximation of each function.
// CHECK-LABEL: @two_results
// CHECK-NOT:     math.{{exp|log}}
// CPU:           arith.shli
// GPU:           ex2.approx
// CHECK-NOT:     {{shli|ex2.approx|math.exp}}
// CHECK:         return
func.func @two_results(%x: f32 {superopt.range = [1.0, 9.0]}, %y: f32 {superopt.range = [1.0, 9.0]},
                       %z: f32 {superopt.range = [1.0, 9.0]}) -> (f32, f32)
    attributes {superopt.numerics = {rtol = 1.0e-3}} {
  %log = math.log %x : f32
  %product = arith.mulf %log, %y : f32
  %e = math.exp %product : f32
  %0 = arith.addf %e, %z : f32
  %1 = arith.mulf %e, %z : f32
  return %0, %1 : f32, f32
}
