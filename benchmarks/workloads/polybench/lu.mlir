// LU decomposition in place, row by row and without pivoting.
#id = affine_map<(i) -> (i)>
func.func @main(%n: index, %a: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #id(%i) {
      affine.for %k = 0 to #id(%j) {
        %l = affine.load %a[%i, %k] : memref<?x?xf64>
        %u = affine.load %a[%k, %j] : memref<?x?xf64>
        %product = arith.mulf %l, %u : f64
        %old = affine.load %a[%i, %j] : memref<?x?xf64>
        %new = arith.subf %old, %product : f64
        affine.store %new, %a[%i, %j] : memref<?x?xf64>
      }
      %pivot = affine.load %a[%j, %j] : memref<?x?xf64>
      %old = affine.load %a[%i, %j] : memref<?x?xf64>
      %new = arith.divf %old, %pivot : f64
      affine.store %new, %a[%i, %j] : memref<?x?xf64>
    }
    affine.for %j = #id(%i) to %n {
      affine.for %k = 0 to #id(%i) {
        %l = affine.load %a[%i, %k] : memref<?x?xf64>
        %u = affine.load %a[%k, %j] : memref<?x?xf64>
        %product = arith.mulf %l, %u : f64
        %old = affine.load %a[%i, %j] : memref<?x?xf64>
        %new = arith.subf %old, %product : f64
        affine.store %new, %a[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}
