// Each `x * 1` must go, wherever it is, and the ops around it must stay.
// RUN: superopt-opt %s --allow-unregistered-dialect --superopt --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=arith.mulf

// CHECK-LABEL: @affine
// CHECK:      %[[E:.*]] = math.exp
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to %arg1 {
// CHECK-NEXT:   affine.for %[[J:.*]] = affine_map<(d0) -> (d0 + 1)>(%[[I]]) to min affine_map<(d0)[s0] -> (d0 + 32, s0)>(%[[I]])[%arg1] step 2 {
// CHECK-NEXT:     affine.if
// CHECK-NEXT:       affine.store %[[E]], %arg0[%[[I]], %[[J]] - 1]
// CHECK:        } {tag}
func.func @affine(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to min affine_map<(i)[n] -> (i + 32, n)>(%i)[%n] step 2 {
      %e = math.exp %x : f32
      affine.if affine_set<(j) : (j - 4 >= 0)>(%j) {
        %same = arith.mulf %e, %one : f32
        affine.store %same, %m[%i, %j - 1] : memref<?x?xf32>
      }
    } {tag}
  }
  return
}

// CHECK-LABEL: @parallel
// CHECK:      math.exp
// CHECK-NEXT: scf.parallel
// CHECK-NEXT:   memref.load
// CHECK-NEXT:   arith.addf
// CHECK-NEXT:   scf.reduce
func.func @parallel(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    %v = memref.load %m[%i] : memref<?xf32>
    %e = math.exp %x : f32
    %same = arith.mulf %v, %one : f32
    %sum = arith.addf %same, %e : f32
    scf.reduce(%sum : f32) {
    ^bb0(%a: f32, %b: f32):
      %0 = arith.addf %a, %b : f32
      scf.reduce.return %0 : f32
    }
  }
  return %r : f32
}

// CHECK-LABEL: @forall
// CHECK:      math.exp
// CHECK-NEXT: scf.forall
// CHECK:        tensor.parallel_insert_slice
func.func @forall(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %one = arith.constant 1.0 : f32
  %r = scf.forall (%i) in (8) shared_outs(%out = %t) -> tensor<8xf32> {
    %e = math.exp %x : f32
    %same = arith.mulf %e, %one : f32
    %slice = tensor.from_elements %same : tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %slice into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

// The two indices are different values, although they are written alike.
// CHECK-LABEL: @bodies
// CHECK:      linalg.map
// CHECK:        linalg.index
// CHECK:      linalg.generic
// CHECK:        linalg.index
func.func @bodies(%t: tensor<8xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %one = arith.constant 1.0 : f32
  %0 = linalg.map outs(%t : tensor<8xf32>) (%o: f32) {
    %i = linalg.index 0 : index
    %k = arith.index_cast %i : index to i32
    %v = arith.sitofp %k : i32 to f32
    %same = arith.mulf %v, %one : f32
    linalg.yield %same : f32
  }
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : tensor<8xf32>) outs(%sum : tensor<f32>) {
  ^bb0(%x: f32, %acc: f32):
    %same = arith.mulf %x, %one : f32
    %i = linalg.index 0 : index
    %k = arith.index_cast %i : index to i32
    %v = math.fpowi %same, %k : f32, i32
    %next = arith.addf %acc, %v : f32
    linalg.yield %next : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// Nothing leaves a region whose meaning is not known.
// CHECK-LABEL: @unknown
// CHECK-NEXT: "unknown.region"
// CHECK-NEXT:   math.exp %arg0
// CHECK-NEXT:   "unknown.branch"
// CHECK:        "unknown.end"
func.func @unknown(%x: f32) {
  "unknown.region"() ({
    %one = arith.constant 1.0 : f32
    %e = math.exp %x : f32
    %same = arith.mulf %e, %one : f32
    "unknown.branch"()[^next] : () -> ()
  ^next:
    "unknown.end"(%same) : (f32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @irreducible
// CHECK: scf.while
func.func @irreducible(%x: f32, %p: i1) -> f32 {
  %one = arith.constant 1.0 : f32
  cf.cond_br %p, ^a(%x : f32), ^b(%x : f32)
^a(%u: f32):
  %same = arith.mulf %u, %one : f32
  %0 = math.sqrt %same : f32
  cf.br ^b(%0 : f32)
^b(%v: f32):
  %more = arith.cmpf ogt, %v, %x : f32
  cf.cond_br %more, ^a(%v : f32), ^exit
^exit:
  return %v : f32
}

// CHECK-LABEL: llvm.func @blocks
// CHECK: llvm.cond_br
llvm.func @blocks(%x: f32, %p: i1) -> f32 {
  %one = arith.constant 1.0 : f32
  %same = arith.mulf %x, %one : f32
  llvm.cond_br %p, ^a, ^b
^a:
  llvm.return %same : f32
^b:
  %0 = arith.mulf %same, %one : f32
  llvm.return %0 : f32
}

// CHECK-LABEL: gpu.func @kernel
// CHECK:      memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
gpu.module @kernels {
  gpu.func @kernel(%m: memref<?xf32>, %x: f32) kernel {
    %one = arith.constant 1.0 : f32
    %i = gpu.thread_id x
    %same = arith.mulf %x, %one : f32
    memref.store %same, %m[%i] : memref<?xf32>
    gpu.barrier
    %v = memref.load %m[%i] : memref<?xf32>
    gpu.printf "%f", %v : f32
    gpu.return
  }
}

// CHECK-LABEL: @vectors
// CHECK-NEXT: %[[V:.*]] = vector.broadcast
// CHECK-NEXT: arith.addf %[[V]], %[[V]]
func.func @vectors(%x: f32) -> vector<4xf32> {
  %one = arith.constant dense<1.0> : vector<4xf32>
  %0 = vector.broadcast %x : f32 to vector<4xf32>
  %1 = vector.broadcast %x : f32 to vector<4xf32>
  %same = arith.mulf %0, %one : vector<4xf32>
  %sum = arith.addf %same, %1 : vector<4xf32>
  return %sum : vector<4xf32>
}
