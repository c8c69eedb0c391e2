// (A @ B) @ v
func.func @main(%a: tensor<1024x1024xf32>, %b: tensor<1024x1024xf32>,
                %v: tensor<1024xf32>) -> tensor<1024xf32> {
  %matrix = arith.constant dense<0.0> : tensor<1024x1024xf32>
  %vector = arith.constant dense<0.0> : tensor<1024xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<1024x1024xf32>, tensor<1024x1024xf32>)
                      outs(%matrix : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  %abv = linalg.matvec ins(%ab, %v : tensor<1024x1024xf32>, tensor<1024xf32>)
                       outs(%vector : tensor<1024xf32>) -> tensor<1024xf32>
  return %abv : tensor<1024xf32>
}
