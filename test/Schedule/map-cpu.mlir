// RUN: superopt-opt %s --superopt-generalize --superopt-choose-schedules=target=x86-64-v4 \
// RUN:   --superopt-apply-schedules=target=x86-64-v4 | superopt-opt | FileCheck %s

// The two loops become one.
// CHECK-LABEL: @contiguous
// CHECK: superopt.parallel_for
// CHECK:   scf.for
// CHECK-NOT: scf.for
// CHECK:     arith.negf %{{.*}} : vector<64xf32>
// CHECK:   scf.for
// CHECK:     llvm.intr.masked.load {{.*}} -> vector<16xf32>
// CHECK:     llvm.intr.masked.store
// CHECK-NOT: gather
func.func @contiguous(%x: memref<?x?xf32>) {
  superopt.kernel {
    linalg.negf ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  }
  return
}

// CHECK-LABEL: @small
// CHECK-NOT: superopt.parallel_for
// CHECK: vector<64xf32>
// CHECK-NOT: masked
func.func @small(%x: memref<256xf32>) {
  superopt.kernel {
    linalg.negf ins(%x : memref<256xf32>) outs(%x : memref<256xf32>)
  }
  return
}

// CHECK-LABEL: @any_stride
// CHECK: vector<64xf32>
// CHECK: } else {
// CHECK: scf.for
// CHECK:   llvm.load {{.*}} -> vector<16xf32>
// CHECK:   vector.shuffle {{.*}} [15, 14, 13,
// CHECK-COUNT-16: llvm.load {{.*}} -> f32
// CHECK:   arith.negf %{{.*}} : vector<16xf32>
// CHECK:   vector.shuffle {{.*}} [15, 14, 13,
// CHECK-COUNT-16: llvm.store {{.*}} : f32
// CHECK: scf.for
// CHECK: llvm.intr.masked.gather
// CHECK: llvm.intr.masked.scatter
func.func @any_stride(%x: memref<?xf32, strided<[?]>>) {
  superopt.kernel {
    linalg.negf ins(%x : memref<?xf32, strided<[?]>>) outs(%x : memref<?xf32, strided<[?]>>)
  }
  return
}

// An idle lane would divide by 0.
// CHECK-LABEL: @division
// CHECK-NOT: vector
// CHECK: arith.divsi %{{.*}} : i32
// CHECK-NOT: vector
func.func @division(%x: memref<?xi32>, %y: memref<?xi32>) {
  superopt.kernel {
    linalg.div ins(%x, %y : memref<?xi32>, memref<?xi32>) outs(%x : memref<?xi32>)
  }
  return
}

// Points of three coordinates are taken down the columns, in whole vectors.
// CHECK-LABEL: @short_rows
// CHECK-NOT: masked.store
// CHECK: vector.broadcast {{.*}} to vector<16xf32>
// CHECK: llvm.intr.masked.scatter
// CHECK-NOT: masked.store
// CHECK: return
func.func @short_rows(%x: memref<1000x3xf32>, %v: memref<3xf32>) {
  superopt.kernel {
    linalg.broadcast ins(%v : memref<3xf32>) outs(%x : memref<1000x3xf32>) dimensions = [0]
  }
  return
}

// CHECK-LABEL: @few_short_rows
// CHECK-NOT: scatter
// CHECK: llvm.intr.masked.store
// CHECK-NOT: scatter
func.func @few_short_rows(%x: memref<8x3xf32>, %v: memref<3xf32>) {
  superopt.kernel {
    linalg.broadcast ins(%v : memref<3xf32>) outs(%x : memref<8x3xf32>) dimensions = [0]
  }
  return
}
