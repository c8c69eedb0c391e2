// RUN: superopt-opt %s --mlir-print-local-scope --pass-pipeline="builtin.module( \
// RUN:     func.func(superopt-generalize, superopt-check-sizes, superopt-fold-views, superopt-fuse{target=sm_90a}), \
// RUN:     superopt-create-entries, symbol-dce, superopt-bufferize, func.func(superopt-form-kernels{target=sm_90a}))" \
// RUN:   | FileCheck %s --implicit-check-not=superopt.kernel --implicit-check-not="memref.alloc("

// CHECK-LABEL: @superopt_entry_softmax
// CHECK: superopt.kernel
// CHECK:   %[[MAX:.*]] = memref.alloca(%{{.*}}) : memref<?xf32>
// CHECK:   %[[EXP:.*]] = memref.alloca(%{{.*}}, %{{.*}}) : memref<?x?xf32>
// CHECK:   %[[SUM:.*]] = memref.alloca
// CHECK:   "reduction"]} ins(%arg0 : {{.*}}) outs(%[[MAX]] :
// CHECK:   outs(%[[EXP]] :
// CHECK:   "reduction"]} ins(%[[EXP]] : {{.*}}) outs(%[[SUM]] :
// CHECK:   ins(%[[EXP]], %[[SUM]] : {{.*}}) outs(%arg1 :
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// Two rows would keep two blocks busy, so each pass over them is a kernel.
// CHECK-LABEL: @superopt_entry_few_long_rows
// CHECK-COUNT-3: memref.alloc(
// CHECK-COUNT-3: superopt.kernel
func.func @few_long_rows(%x: tensor<2x1000000xf32>) -> tensor<2x1000000xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<2x1000000xf32>) outs(%x : tensor<2x1000000xf32>)
      -> tensor<2x1000000xf32>
  return %r : tensor<2x1000000xf32>
}

// CHECK-LABEL: @superopt_entry_siblings
// CHECK: superopt.kernel
// CHECK:   arith.addf
// CHECK:   arith.maximumf
func.func @siblings(%x: tensor<64x99xf32>, %init: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<64x99xf32>) outs(%init : tensor<64xf32>) dimensions = [1]
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<64x99xf32>) outs(%init : tensor<64xf32>) dimensions = [1]
  return %sum, %max : tensor<64xf32>, tensor<64xf32>
}

// CHECK-LABEL: @superopt_entry_rows_and_columns
// CHECK: memref.alloc(
// CHECK-COUNT-2: superopt.kernel
func.func @rows_and_columns(%x: tensor<64x64xf32>, %init: tensor<64xf32>) -> tensor<64xf32> {
  %rows = linalg.reduce { arith.addf } ins(%x : tensor<64x64xf32>) outs(%init : tensor<64xf32>) dimensions = [1]
  %columns = linalg.reduce { arith.addf } ins(%x : tensor<64x64xf32>) outs(%init : tensor<64xf32>) dimensions = [0]
  %r = arith.mulf %rows, %columns : tensor<64xf32>
  return %r : tensor<64xf32>
}

!matrix = tensor<512x512xf32>

// CHECK-LABEL: @superopt_entry_prologue_and_epilogue
// CHECK: superopt.kernel
// CHECK:   %[[LHS:.*]] = memref.alloca
// CHECK:   %[[SUM:.*]] = memref.alloca
// CHECK:   ins(%arg0 : {{.*}}) outs(%[[LHS]] :
// CHECK:   ins(%arg2 : {{.*}}) outs(%[[SUM]] :
// CHECK:   "reduction"]} ins(%[[LHS]], %arg1 : {{.*}}) outs(%[[SUM]] :
// CHECK:   ins(%[[SUM]] : {{.*}}) outs(%arg3 :
// CHECK:   math.tanh
func.func @prologue_and_epilogue(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %square = arith.mulf %a, %a : !matrix
  %p = linalg.matmul ins(%square, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %r = math.tanh %p : !matrix
  return %r : !matrix
}

// Each tile would compute the exponentials again.
// CHECK-LABEL: @superopt_entry_dear_prologue
// CHECK: memref.alloc(
// CHECK: superopt.kernel
// CHECK:   math.exp
// CHECK: superopt.kernel
func.func @dear_prologue(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %e = math.exp %a : !matrix
  %r = linalg.matmul ins(%e, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %r : !matrix
}

// The product reads through one transpose and writes through the other.
// CHECK-LABEL: @superopt_entry_transposes
// CHECK: superopt.kernel
// CHECK-NOT: memref.alloca
// CHECK:   -> (d2, d0)>, {{.*}} -> (d2, d1)>, {{.*}} -> (d1, d0)>]{{.*}} ins(%arg0, %arg1 : {{.*}}) outs(%arg3 :
// CHECK-NOT: linalg.generic
func.func @transposes(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %t = linalg.transpose ins(%a : !matrix) outs(%a : !matrix) permutation = [1, 0]
  %p = linalg.matmul ins(%t, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %r = linalg.transpose ins(%p : !matrix) outs(%p : !matrix) permutation = [1, 0]
  return %r : !matrix
}

// The short product is spelled out in the other's epilogue.
// CHECK-LABEL: @superopt_entry_low_rank
// CHECK: superopt.kernel
// CHECK:   "reduction"]} ins(%arg0, %arg0 :
// CHECK-NOT: "reduction"
func.func @low_rank(%a: !matrix, %u: tensor<512x2xf32>, %v: tensor<2x512xf32>) -> !matrix {
  %p = linalg.matmul ins(%a, %a : !matrix, !matrix) outs(%a : !matrix) -> !matrix
  %r = linalg.matmul ins(%u, %v : tensor<512x2xf32>, tensor<2x512xf32>) outs(%p : !matrix) -> !matrix
  return %r : !matrix
}

// CHECK-LABEL: @superopt_entry_high_rank
// CHECK: memref.alloc(
// CHECK-COUNT-2: superopt.kernel
func.func @high_rank(%a: !matrix, %u: tensor<512x32xf32>, %v: tensor<32x512xf32>) -> !matrix {
  %p = linalg.matmul ins(%a, %a : !matrix, !matrix) outs(%a : !matrix) -> !matrix
  %r = linalg.matmul ins(%u, %v : tensor<512x32xf32>, tensor<32x512xf32>) outs(%p : !matrix) -> !matrix
  return %r : !matrix
}

// CHECK-LABEL: @superopt_entry_concat
// CHECK: %[[LEFT:.*]] = memref.subview %arg1[0] [8]
// CHECK: %[[RIGHT:.*]] = memref.subview %arg1[8] [8]
// CHECK: superopt.kernel
// CHECK:   outs(%[[LEFT]], %[[RIGHT]] :
// CHECK-NOT: linalg.generic
func.func @concat(%x: tensor<8xf32>) -> tensor<16xf32> {
  %a = math.sin %x : tensor<8xf32>
  %b = math.cos %x : tensor<8xf32>
  %r = tensor.concat dim(0) %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
  return %r : tensor<16xf32>
}

// CHECK-LABEL: @superopt_entry_may_overlap
// CHECK: memref.alloc(
// CHECK: scf.if
// CHECK-COUNT-3: superopt.kernel
// CHECK: } else {
// CHECK: superopt.kernel
// CHECK:   memref.alloca
func.func @may_overlap(%x: memref<64x99xf32>, %y: memref<64xf32>, %zero: f32) {
  %sum = memref.alloc() : memref<64xf32>
  linalg.fill ins(%zero : f32) outs(%sum : memref<64xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<64x99xf32>) outs(%sum : memref<64xf32>) dimensions = [1]
  linalg.sqrt ins(%sum : memref<64xf32>) outs(%y : memref<64xf32>)
  memref.dealloc %sum : memref<64xf32>
  return
}

// A map has at most eight results, unless a launch takes longer than it does.
!small = tensor<64xf32>

// CHECK-LABEL: @superopt_entry_nine_small
// CHECK: superopt.kernel
func.func @nine_small(%x: !small)
    -> (!small, !small, !small, !small, !small, !small, !small, !small, !small) {
  %0 = math.exp %x : !small
  %1 = math.exp %0 : !small
  %2 = math.exp %1 : !small
  %3 = math.exp %2 : !small
  %4 = math.exp %3 : !small
  %5 = math.exp %4 : !small
  %6 = math.exp %5 : !small
  %7 = math.exp %6 : !small
  %8 = math.exp %7 : !small
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !small, !small, !small, !small, !small, !small, !small, !small, !small
}

!large = tensor<1000000xf32>

// CHECK-LABEL: @superopt_entry_nine_large
// CHECK-COUNT-2: superopt.kernel
func.func @nine_large(%x: !large)
    -> (!large, !large, !large, !large, !large, !large, !large, !large, !large) {
  %0 = math.exp %x : !large
  %1 = math.exp %0 : !large
  %2 = math.exp %1 : !large
  %3 = math.exp %2 : !large
  %4 = math.exp %3 : !large
  %5 = math.exp %4 : !large
  %6 = math.exp %5 : !large
  %7 = math.exp %6 : !large
  %8 = math.exp %7 : !large
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !large, !large, !large, !large, !large, !large, !large, !large, !large
}
