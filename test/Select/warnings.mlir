// RUN: superopt-opt %s --superopt-select --verify-diagnostics -o /dev/null

func.func @below_rounding(%x: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.exp %x : f32
    // expected-warning-re @below {{the accuracy budget cannot be met, even by the source: error {{.*}} allowed at input 1.}}
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-9 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

func.func @cancellation(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %next = arith.addf %x, %one : f32
    %a = math.sqrt %next : f32
    %b = math.sqrt %x : f32
    %source = arith.subf %a, %b : f32
    // expected-warning @below {{the accuracy budget cannot be met}}
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-5 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// The source gives 0 for 1 at 1e30, which is excused.
func.func @overflow_on_the_way(%x: f32) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %one = arith.constant 1.0 : f32
    %square = math.fma %x, %x, %one : f32
    %norm = math.sqrt %square : f32
    %source = arith.divf %x, %norm : f32
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-6 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}

// A correctly rounded sine would meet this budget, but a library's need not.
func.func @below_the_library(%x: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %out = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    %source = math.sin %x : f32
    // expected-warning @below {{the accuracy budget is tighter than the math functions' bounds}}
    %r = superopt.candidates source %source strict %source relaxed [%source] rtol 1.0e-7 : f32
    rvsdg.yield %s, %r : !rvsdg.state, f32
  }
  return %out : f32
}
