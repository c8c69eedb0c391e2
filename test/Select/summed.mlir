// RUN: superopt-opt %s --superopt-select --remarks-filter=superopt --verify-diagnostics | FileCheck %s

!m = tensor<4096x4096xf32>
!row = tensor<4096xf32>
!v = tensor<4096x1xf32>

// Another order of products is as accurate, and a wrong one is not.
// CHECK-LABEL: @chain
// CHECK-SAME: evidence = "sampled"
// CHECK-COUNT-2: f32 to tensor<4096x1xf32>
// CHECK-NEXT: rvsdg.yield
func.func @chain(%a: !m, %b: !m, %v: !v) -> !v {
  %out = rvsdg.lambda -> !v {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %ab = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n) from %zero : !m, !m, f32 to !m
    %source = rvsdg.contract %ab by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %bv = rvsdg.contract %b by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %fast = rvsdg.contract %a by (m, n, k) -> (m, k), %bv by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %wrong = rvsdg.contract %b by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    // expected-remark-re @below {{refused a form}}
    // expected-remark-re @below {{by norm, evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%wrong, %fast] : !v
    rvsdg.yield %s, %r : !rvsdg.state, !v
  }
  return %out : !v
}

// Dynamic sizes are tested at one size.
// CHECK-LABEL: @dynamic
// CHECK-SAME: evidence = "sampled"
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %v: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %out = rvsdg.lambda -> tensor<?x1xf32> {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %ab = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n) from %zero : tensor<?x?xf32>, tensor<?x?xf32>, f32 to tensor<?x?xf32>
    %source = rvsdg.contract %ab by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : tensor<?x?xf32>, tensor<?x1xf32>, f32 to tensor<?x1xf32>
    %bv = rvsdg.contract %b by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : tensor<?x?xf32>, tensor<?x1xf32>, f32 to tensor<?x1xf32>
    %fast = rvsdg.contract %a by (m, n, k) -> (m, k), %bv by (m, n, k) -> (k, n) from %zero : tensor<?x?xf32>, tensor<?x1xf32>, f32 to tensor<?x1xf32>
    // expected-remark-re @below {{evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : tensor<?x1xf32>
    rvsdg.yield %s, %r : !rvsdg.state, tensor<?x1xf32>
  }
  return %out : tensor<?x1xf32>
}

// Few elements are computed, but each sum has its true length.
// CHECK-LABEL: @true_length
// CHECK-SAME: evidence = "sampled"
func.func @true_length(%x: !row) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %copies = rvsdg.view %x by (i, j) -> (i) : !row to !m
    %source = rvsdg.reduce "arith.addf" %copies over [1] from %zero : !m, f32 to !row
    %n = arith.constant dense<4096.0> : !row
    %fast = arith.mulf %x, %n : !row
    // expected-remark-re @below {{evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// So a form that is one term short fails.
// CHECK-LABEL: @wrong_length
// CHECK-NOT: superopt.accuracy
func.func @wrong_length(%x: !row) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %copies = rvsdg.view %x by (i, j) -> (i) : !row to !m
    %source = rvsdg.reduce "arith.addf" %copies over [1] from %zero : !m, f32 to !row
    %n = arith.constant dense<4095.0> : !row
    %fast = arith.mulf %x, %n : !row
    // expected-remark-re @below {{refused a form}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// Sums of the parts of a row, through reshapes, slices and a concatenation.
// CHECK-LABEL: @rearranged
// CHECK-SAME: evidence = "sampled"
// CHECK-NOT: tensor.
func.func @rearranged(%x: !m) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %lo = tensor.extract_slice %x[0, 0] [4096, 1024] [1, 1] : !m to tensor<4096x1024xf32>
    %hi = tensor.extract_slice %x[0, 1024] [4096, 3072] [1, 1] : !m to tensor<4096x3072xf32>
    %turned = tensor.concat dim(1) %hi, %lo : (tensor<4096x3072xf32>, tensor<4096x1024xf32>) -> !m
    %split = tensor.expand_shape %turned [[0], [1, 2]] output_shape [4096, 128, 32] : !m into tensor<4096x128x32xf32>
    %swapped = rvsdg.view %split by (i, j, k) -> (i, k, j) : tensor<4096x128x32xf32> to tensor<4096x32x128xf32>
    %flat = tensor.collapse_shape %swapped [[0], [1, 2]] : tensor<4096x32x128xf32> into !m
    %source = rvsdg.reduce "arith.addf" %flat over [1] from %zero : !m, f32 to !row
    %fast = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    %wrong = rvsdg.reduce "arith.addf" %hi over [1] from %zero : tensor<4096x3072xf32>, f32 to !row
    // expected-remark-re @below {{refused a form}}
    // expected-remark-re @below {{evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%wrong, %fast] : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// Cutting off the largest elements is within the budget by norm, but not for
// each element.
// CHECK-LABEL: @rare_error
// CHECK-NOT: superopt.accuracy
func.func @rare_error(%x: !m {superopt.range = [-4.0, 4.0]}) -> !m {
  %out = rvsdg.lambda -> !m {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %sum = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    %tiny = arith.constant dense<1.0e-9> : !row
    %shift = arith.mulf %sum, %tiny : !row
    %shifts = rvsdg.view %shift by (i, j) -> (i) : !row to !m
    %y = arith.addf %x, %shifts : !m
    %t = math.sinh %y : !m
    %u = math.cosh %y : !m
    %source = arith.addf %t, %u : !m
    %cap = arith.constant dense<3.0> : !m
    %capped = arith.minimumf %x, %cap : !m
    %fast = math.exp %capped : !m
    // expected-remark-re @below {{refused a form}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-1 : !m
    rvsdg.yield %s, %r : !rvsdg.state, !m
  }
  return %out : !m
}

// There is no evidence without a finite result.
// CHECK-LABEL: @always_overflows
// CHECK-NOT: superopt.accuracy
func.func @always_overflows(%x: !m {superopt.range = [-1.0e3, 1.0e3]}) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %big = arith.constant dense<3.0e38> : !m
    %e = math.cosh %x : !m
    %y = arith.mulf %e, %big : !m
    %source = rvsdg.reduce "arith.addf" %y over [1] from %zero : !m, f32 to !row
    %fast = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    // expected-remark-re @below {{the source is finite on none of the test data}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// No sum of f32 has nine digits.
// CHECK-LABEL: @too_tight
// CHECK-NOT: superopt.accuracy
func.func @too_tight(%x: !m) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %source = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    // expected-warning-re @below {{cannot be met, even by the source: {{.*}}, by norm}}
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-9 : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// Each part passes alone. The second magnifies the error of the first beyond the
// budget, so only the second is relaxed.
// CHECK-LABEL: @parts
// CHECK-SAME: evidence = "sampled"
// CHECK: math.sqrt
// CHECK-NOT: math.sqrt
// CHECK: return
func.func @parts(%x: !m {superopt.range = [1.0, 2.0]}) -> !row {
  %out = rvsdg.lambda -> !row {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %root = math.sqrt %x : !m
    %same = arith.mulf %root, %root : !m
    %sum = rvsdg.reduce "arith.addf" %same over [1] from %zero : !m, f32 to !row
    %plain = rvsdg.reduce "arith.addf" %x over [1] from %zero : !m, f32 to !row
    %bias = arith.constant dense<1.0004> : !row
    %biased = arith.mulf %plain, %bias : !row
    // expected-remark-re @below {{it is a part of a result that fails with its form}}
    %part = superopt.candidates source %sum strict %sum relaxed [%biased] rtol 1.0e-3 : !row
    %n = arith.constant dense<4096.0> : !row
    %mean = arith.divf %part, %n : !row
    %e = math.exp %mean : !row
    %e2 = arith.mulf %e, %e : !row
    %e4 = arith.mulf %e2, %e2 : !row
    %source = math.sqrt %e4 : !row
    // expected-remark-re @below {{for a part}}
    // expected-remark-re @below {{all parts together}}
    %r = superopt.candidates source %source strict %source relaxed [%e2] rtol 1.0e-3 : !row
    rvsdg.yield %s, %r : !rvsdg.state, !row
  }
  return %out : !row
}

// An input takes the size that a concatenation of others has.
// CHECK-LABEL: @tied_sizes
// CHECK-SAME: evidence = "sampled"
func.func @tied_sizes(%w: tensor<?xf32> {superopt.range = [-4.0, 4.0]}, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<f32> {
  %out = rvsdg.lambda -> tensor<f32> {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %x = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %e = math.exp %w : tensor<?xf32>
    %f = math.exp %x : tensor<?xf32>
    %p = arith.mulf %e, %f : tensor<?xf32>
    %source = rvsdg.reduce "arith.addf" %p over [0] from %zero : tensor<?xf32>, f32 to tensor<f32>
    %y = arith.addf %w, %x : tensor<?xf32>
    %g = math.exp %y : tensor<?xf32>
    %fast = rvsdg.reduce "arith.addf" %g over [0] from %zero : tensor<?xf32>, f32 to tensor<f32>
    // expected-remark-re @below {{evidence sampled}}
    %r = superopt.candidates source %source strict %source relaxed [%fast] rtol 1.0e-3 : tensor<f32>
    rvsdg.yield %s, %r : !rvsdg.state, tensor<f32>
  }
  return %out : tensor<f32>
}
