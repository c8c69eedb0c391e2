// Five-point Jacobi sweeps, from a to b and back.
#last = affine_map<()[n] -> (n - 1)>
func.func @main(%n: index, %steps: index, %a: memref<?x?xf64>,
                %b: memref<?x?xf64>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to #last()[%n] {
      affine.for %j = 1 to #last()[%n] {
        %four = arith.constant 4.0 : f64
        %one = arith.constant 1.0 : f64
        %points = arith.addf %four, %one : f64
        %weight = arith.divf %one, %points : f64
        %centre = affine.load %a[%i, %j] : memref<?x?xf64>
        %west = affine.load %a[%i, %j - 1] : memref<?x?xf64>
        %0 = arith.addf %centre, %west : f64
        %east = affine.load %a[%i, %j + 1] : memref<?x?xf64>
        %1 = arith.addf %0, %east : f64
        %south = affine.load %a[%i + 1, %j] : memref<?x?xf64>
        %2 = arith.addf %1, %south : f64
        %north = affine.load %a[%i - 1, %j] : memref<?x?xf64>
        %3 = arith.addf %2, %north : f64
        %mean = arith.mulf %weight, %3 : f64
        affine.store %mean, %b[%i, %j] : memref<?x?xf64>
      }
    }
    affine.for %i = 1 to #last()[%n] {
      affine.for %j = 1 to #last()[%n] {
        %four = arith.constant 4.0 : f64
        %one = arith.constant 1.0 : f64
        %points = arith.addf %four, %one : f64
        %weight = arith.divf %one, %points : f64
        %centre = affine.load %b[%i, %j] : memref<?x?xf64>
        %west = affine.load %b[%i, %j - 1] : memref<?x?xf64>
        %0 = arith.addf %centre, %west : f64
        %east = affine.load %b[%i, %j + 1] : memref<?x?xf64>
        %1 = arith.addf %0, %east : f64
        %south = affine.load %b[%i + 1, %j] : memref<?x?xf64>
        %2 = arith.addf %1, %south : f64
        %north = affine.load %b[%i - 1, %j] : memref<?x?xf64>
        %3 = arith.addf %2, %north : f64
        %mean = arith.mulf %weight, %3 : f64
        affine.store %mean, %a[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}
