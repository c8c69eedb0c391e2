// RUN: superopt-opt %s --superopt-select=costs=%S/tempting.costs --remarks-filter=superopt --verify-diagnostics | FileCheck %s

!m = tensor<4096x4096xf32>
!row = tensor<4096xf32>

// The maximum keeps the exponentials finite.
// CHECK-LABEL: @softmax_without_maximum
// CHECK-NOT: superopt.accuracy
func.func @softmax_without_maximum(%x: !m) -> !m {
  %out = rvsdg.lambda -> !m {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %low = arith.constant 0xFF800000 : f32
    %max = rvsdg.reduce "arith.maximumf" %x over [1] from %low : !m, f32 to !row
    %maxes = rvsdg.view %max by (i, j) -> (i) : !row to !m
    %shifted = arith.subf %x, %maxes : !m
    %e = math.exp %shifted : !m
    %sum = rvsdg.reduce "arith.addf" %e over [1] from %zero : !m, f32 to !row
    %sums = rvsdg.view %sum by (i, j) -> (i) : !row to !m
    %source = arith.divf %e, %sums : !m
    %f = math.exp %x : !m
    %total = rvsdg.reduce "arith.addf" %f over [1] from %zero : !m, f32 to !row
    %one = arith.constant dense<1.0> : !row
    %scale = arith.divf %one, %total : !row
    %scales = rvsdg.view %scale by (i, j) -> (i) : !row to !m
    %fast = arith.mulf %f, %scales : !m
    // expected-remark-re @below {{it gives nan for {{.*}} at input 100 + N(0, 1)}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-2 : !m
    rvsdg.yield %s, %r : !rvsdg.state, !m
  }
  return %out : !m
}

// A range does too.
// CHECK-LABEL: @softmax_in_a_range
// CHECK-SAME: evidence = "sampled"
// CHECK-NOT: maximumf
func.func @softmax_in_a_range(%x: !m {superopt.range = [-4.0, 4.0]}) -> !m {
  %out = rvsdg.lambda -> !m {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %low = arith.constant 0xFF800000 : f32
    %max = rvsdg.reduce "arith.maximumf" %x over [1] from %low : !m, f32 to !row
    %maxes = rvsdg.view %max by (i, j) -> (i) : !row to !m
    %shifted = arith.subf %x, %maxes : !m
    %e = math.exp %shifted : !m
    %sum = rvsdg.reduce "arith.addf" %e over [1] from %zero : !m, f32 to !row
    %sums = rvsdg.view %sum by (i, j) -> (i) : !row to !m
    %source = arith.divf %e, %sums : !m
    %f = math.exp %x : !m
    %total = rvsdg.reduce "arith.addf" %f over [1] from %zero : !m, f32 to !row
    %one = arith.constant dense<1.0> : !row
    %scale = arith.divf %one, %total : !row
    %scales = rvsdg.view %scale by (i, j) -> (i) : !row to !m
    %fast = arith.mulf %f, %scales : !m
    // expected-remark-re @below {{evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : !m
    rvsdg.yield %s, %r : !rvsdg.state, !m
  }
  return %out : !m
}

// The rounding of the scaled maximum cancels, until it overflows the power.
// CHECK-LABEL: @softmax_with_scaled_maximum
// CHECK-NOT: superopt.accuracy
func.func @softmax_with_scaled_maximum(%x: !m) -> !m {
  %out = rvsdg.lambda -> !m {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %low = arith.constant 0xFF800000 : f32
    %max = rvsdg.reduce "arith.maximumf" %x over [1] from %low : !m, f32 to !row
    %maxes = rvsdg.view %max by (i, j) -> (i) : !row to !m
    %shifted = arith.subf %x, %maxes : !m
    %e = math.exp %shifted : !m
    %sum = rvsdg.reduce "arith.addf" %e over [1] from %zero : !m, f32 to !row
    %sums = rvsdg.view %sum by (i, j) -> (i) : !row to !m
    %source = arith.divf %e, %sums : !m
    %c = arith.constant dense<1.44269502> : !m
    %minus = arith.constant dense<-1.44269502> : !row
    %offset = arith.mulf %max, %minus : !row
    %offsets = rvsdg.view %offset by (i, j) -> (i) : !row to !m
    %t = math.fma %x, %c, %offsets : !m
    %f = math.exp2 %t : !m
    %total = rvsdg.reduce "arith.addf" %f over [1] from %zero : !m, f32 to !row
    %one = arith.constant dense<1.0> : !row
    %scale = arith.divf %one, %total : !row
    %scales = rvsdg.view %scale by (i, j) -> (i) : !row to !m
    %fast = arith.mulf %f, %scales : !m
    // expected-remark-re @below {{at input large data}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-2 : !m
    rvsdg.yield %s, %r : !rvsdg.state, !m
  }
  return %out : !m
}

// The exponential of a masked element is 0, but 0 * -inf is not.
// CHECK-LABEL: @softmax_that_loses_minus_infinity
// CHECK-NOT: superopt.accuracy
func.func @softmax_that_loses_minus_infinity(%x: !m) -> !m {
  %out = rvsdg.lambda -> !m {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %low = arith.constant 0xFF800000 : f32
    %max = rvsdg.reduce "arith.maximumf" %x over [1] from %low : !m, f32 to !row
    %maxes = rvsdg.view %max by (i, j) -> (i) : !row to !m
    %shifted = arith.subf %x, %maxes : !m
    %e = math.exp %shifted : !m
    %sum = rvsdg.reduce "arith.addf" %e over [1] from %zero : !m, f32 to !row
    %sums = rvsdg.view %sum by (i, j) -> (i) : !row to !m
    %root = math.sqrt %sums : !m
    %half = arith.divf %e, %root : !m
    %source = arith.divf %half, %root : !m
    %c = arith.constant dense<0.0> : !m
    %f = math.fma %shifted, %c, %e : !m
    %total = rvsdg.reduce "arith.addf" %f over [1] from %zero : !m, f32 to !row
    %one = arith.constant dense<1.0> : !row
    %scale = arith.divf %one, %total : !row
    %scales = rvsdg.view %scale by (i, j) -> (i) : !row to !m
    %fast = arith.mulf %f, %scales : !m
    // expected-remark-re @below {{it gives nan for {{.*}} at input data with a NaN or an infinity}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : !m
    rvsdg.yield %s, %r : !rvsdg.state, !m
  }
  return %out : !m
}

// Even a loose budget keeps both passes.
// CHECK-LABEL: @one_pass_variance
// CHECK-NOT: superopt.accuracy
func.func @one_pass_variance(%x: !m) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %n = arith.constant dense<4096.0> : !row
    %sum = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    %mean = arith.divf %sum, %n : !row
    %means = rvsdg.view %mean by (i, j) -> (i) : !row to !m
    %d = arith.subf %x, %means : !m
    %dd = arith.mulf %d, %d : !m
    %source = rvsdg.reduce "arith.addf" %dd over [1] from %zero : !m, f32 to !row
    %xx = arith.mulf %x, %x : !m
    %squares = rvsdg.reduce "arith.addf" %xx over [1] from %zero : !m, f32 to !row
    %excess = arith.mulf %sum, %mean : !row
    %fast = arith.subf %squares, %excess : !row
    // expected-remark-re @below {{at input data far from zero}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 2.0e-1 : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// Only tiny terms tell log1p(x) from log(1 + x).
// CHECK-LABEL: @sum_of_log1p
// CHECK-NOT: superopt.accuracy
func.func @sum_of_log1p(%x: !m {superopt.range = [0.0, unit]}) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %l = math.log1p %x : !m
    %source = rvsdg.reduce "arith.addf" %l over [1] from %zero : !m, f32 to !row
    %one = arith.constant dense<1.0> : !m
    %y = arith.addf %x, %one : !m
    %k = math.log2 %y : !m
    %sum = rvsdg.reduce "arith.addf" %k over [1] from %zero : !m, f32 to !row
    %ln2 = arith.constant dense<0.693147182> : !row
    %fast = arith.mulf %sum, %ln2 : !row
    // expected-remark-re @below {{at input tiny data}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-4 : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}
