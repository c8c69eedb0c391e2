// 1 / (1 + exp(-x)), for x from -1 to 1.
func.func @main(%x: tensor<?xf32> {superopt.range = [-1.0, 1.0]}) -> tensor<?xf32> {
  %y = linalg.map ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) (%in: f32, %out: f32) {
    %one = arith.constant 1.0 : f32
    %negated = arith.negf %in : f32
    %exp = math.exp %negated : f32
    %sum = arith.addf %one, %exp : f32
    %quotient = arith.divf %one, %sum : f32
    linalg.yield %quotient : f32
  }
  return %y : tensor<?xf32>
}
