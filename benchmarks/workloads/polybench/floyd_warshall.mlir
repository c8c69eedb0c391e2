// All shortest paths, in place. The conditional expression loads its arms again.
func.func @main(%n: index, %path: memref<?x?xi32>) {
  affine.for %k = 0 to %n {
    affine.for %i = 0 to %n {
      affine.for %j = 0 to %n {
        %direct = affine.load %path[%i, %j] : memref<?x?xi32>
        %there = affine.load %path[%i, %k] : memref<?x?xi32>
        %onward = affine.load %path[%k, %j] : memref<?x?xi32>
        %detour = arith.addi %there, %onward overflow<nsw> : i32
        %shorter = arith.cmpi slt, %direct, %detour : i32
        %best = scf.if %shorter -> i32 {
          %0 = affine.load %path[%i, %j] : memref<?x?xi32>
          scf.yield %0 : i32
        } else {
          %0 = affine.load %path[%i, %k] : memref<?x?xi32>
          %1 = affine.load %path[%k, %j] : memref<?x?xi32>
          %2 = arith.addi %0, %1 overflow<nsw> : i32
          scf.yield %2 : i32
        }
        affine.store %best, %path[%i, %j] : memref<?x?xi32>
      }
    }
  }
  return
}
