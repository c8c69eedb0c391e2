// RUN: superopt-opt %s --split-input-file --verify-diagnostics --superopt

// expected-error @+1 {{superopt.numerics: unknown key 'tol'}}
func.func @key() attributes {superopt.numerics = {tol = 1.0}} {
  return
}

// -----

// expected-error @+1 {{superopt.numerics: rtol must be a number}}
func.func @text() attributes {superopt.numerics = {rtol = "small"}} {
  return
}

// -----

// expected-error @+1 {{superopt.range of argument 0 is empty}}
func.func @empty(%x: f32 {superopt.range = [1.0, 0.0]}) {
  return
}

// -----

// expected-error @+1 {{superopt.range of argument 1 must be [lo, hi], each a number or 'unit'}}
func.func @short(%x: f32 {superopt.range = [0, unit]}, %y: f32 {superopt.range = [1.0]}) {
  return
}

// -----

// expected-error @+1 {{superopt.numerics: atol must be finite and not negative}}
func.func @negative() attributes {superopt.numerics = {atol = -1.0e-6}} {
  return
}

// -----

// expected-error @+1 {{superopt.numerics: rtol must be finite and not negative}}
func.func @nan() attributes {superopt.numerics = {rtol = 0x7FF8000000000000 : f64}} {
  return
}

// -----

// expected-error @+1 {{superopt.numerics: fp=strict allows no error, so it cannot go with rtol or atol}}
func.func @strict() attributes {superopt.numerics = {fp = "strict", rtol = 1.0e-3}} {
  return
}

// -----

// expected-error @+1 {{superopt.range of argument 0 must be [lo, hi], each a number or 'unit'}}
func.func @nan_end(%x: f32 {superopt.range = [0.0, 0x7FF8000000000000 : f64]}) {
  return
}
