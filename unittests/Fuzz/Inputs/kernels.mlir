// What the fuzzer's schedules are applied to: a kernel of each family.

func.func @map(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.negf %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @transpose(%x: memref<70x130xf16>, %y: memref<130x70xf16>) {
  linalg.transpose ins(%x : memref<70x130xf16>) outs(%y : memref<130x70xf16>) permutation = [1, 0]
  return
}

func.func @softmax(%x: tensor<33x1000xf32>) -> tensor<33x1000xf32> {
  %empty = tensor.empty() : tensor<33x1000xf32>
  %0 = linalg.softmax dimension(1) ins(%x : tensor<33x1000xf32>) outs(%empty : tensor<33x1000xf32>) -> tensor<33x1000xf32>
  return %0 : tensor<33x1000xf32>
}

func.func @columns(%x: memref<?x?xf64>, %y: memref<?xf64>) {
  linalg.reduce { arith.addf } ins(%x : memref<?x?xf64>) outs(%y : memref<?xf64>) dimensions = [0]
  return
}

func.func @product(%a: memref<100x264xf16>, %b: memref<264x72xf16>, %c: memref<100x72xf32>) {
  linalg.matmul ins(%a, %b : memref<100x264xf16>, memref<264x72xf16>) outs(%c : memref<100x72xf32>)
  return
}
