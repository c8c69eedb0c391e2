// c = alpha * a @ b + beta * c, as a C front end would emit it.
func.func @main(%n: index, %alpha: f64, %beta: f64, %c: memref<?x?xf64>,
                %a: memref<?x?xf64>, %b: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %old = affine.load %c[%i, %j] : memref<?x?xf64>
      %scaled = arith.mulf %old, %beta : f64
      affine.store %scaled, %c[%i, %j] : memref<?x?xf64>
    }
    affine.for %k = 0 to %n {
      affine.for %j = 0 to %n {
        %x = affine.load %a[%i, %k] : memref<?x?xf64>
        %scaled = arith.mulf %alpha, %x : f64
        %y = affine.load %b[%k, %j] : memref<?x?xf64>
        %product = arith.mulf %scaled, %y : f64
        %old = affine.load %c[%i, %j] : memref<?x?xf64>
        %sum = arith.addf %old, %product : f64
        affine.store %sum, %c[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}
