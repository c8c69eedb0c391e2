// RUN: superopt-opt %s --superopt-generalize --superopt-check-sizes --superopt-fuse=target=x86-64-v3 \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=memref.alloc

// CHECK-LABEL: @diamond
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<?xf32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.exp
// CHECK-NEXT: arith.negf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
func.func @diamond(%x: tensor<?xf32>) -> tensor<?xf32> {
  %a = math.exp %x : tensor<?xf32>
  %b = arith.negf %a : tensor<?xf32>
  %c = arith.mulf %a, %b : tensor<?xf32>
  return %c : tensor<?xf32>
}

// CHECK-LABEL: @several_results
// CHECK: %[[R:.*]]:3 = linalg.generic
// CHECK: return %[[R]]#0, %[[R]]#1, %[[R]]#2
func.func @several_results(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %a = math.exp %x : tensor<?xf32>
  %b = math.sin %a : tensor<?xf32>
  %c = math.cos %a : tensor<?xf32>
  return %a, %b, %c : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}

// The exponential is computed once for a row, and the negation for each element.
// CHECK-LABEL: @broadcast
// CHECK: linalg.generic
// CHECK:   math.exp
// CHECK: linalg.generic
// CHECK:   arith.negf
// CHECK:   arith.addf
func.func @broadcast(%v: tensor<8xf32>, %x: tensor<8x9xf32>) -> tensor<8x9xf32> {
  %a = math.exp %v : tensor<8xf32>
  %b = arith.negf %a : tensor<8xf32>
  %c = linalg.broadcast ins(%b : tensor<8xf32>) outs(%x : tensor<8x9xf32>) dimensions = [1]
  %d = arith.addf %c, %x : tensor<8x9xf32>
  return %d : tensor<8x9xf32>
}

func.func private @use(tensor<8xf32>)

// CHECK-LABEL: @needed_between
// CHECK: linalg.generic
// CHECK: call @use
// CHECK: linalg.generic
func.func @needed_between(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = math.exp %x : tensor<8xf32>
  call @use(%a) : (tensor<8xf32>) -> ()
  %b = math.sin %a : tensor<8xf32>
  return %b : tensor<8xf32>
}

// CHECK-LABEL: @in_place
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : memref<8xf32>) outs(%arg0 :
func.func @in_place(%x: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  linalg.negf ins(%t : memref<8xf32>) outs(%t : memref<8xf32>)
  memref.copy %t, %x : memref<8xf32> to memref<8xf32>
  memref.dealloc %t : memref<8xf32>
  return
}

// CHECK-LABEL: @may_overlap
// CHECK: scf.if
// CHECK:   %[[STAGE:.*]] = memref.alloc
// CHECK:   linalg.generic {{.*}} outs(%[[STAGE]] :
// CHECK:   memref.copy %[[STAGE]], %arg1
// CHECK: else
// CHECK:   linalg.generic {{.*}} ins(%arg0 : memref<8xf32>) outs(%arg1 :
func.func @may_overlap(%x: memref<8xf32>, %y: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  linalg.negf ins(%t : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// The store may change %x.
// CHECK-LABEL: @written_between
// CHECK: memref.alloc
// CHECK: linalg.generic
// CHECK: memref.store
// CHECK: linalg.generic
func.func @written_between(%x: memref<8xf32>, %y: memref<f32>, %k: f32) {
  %t = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  memref.store %k, %y[] : memref<f32>
  linalg.negf ins(%t : memref<8xf32>) outs(%x : memref<8xf32>)
  return
}

// The initial value gets a map of its own, and the square goes into the sum.
// CHECK-LABEL: @into_reduction
// CHECK: linalg.generic {{.*}} ins(%arg1 :
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
func.func @into_reduction(%x: tensor<8x9xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %square = arith.mulf %x, %x : tensor<8x9xf32>
  %r = linalg.reduce { arith.addf } ins(%square : tensor<8x9xf32>) outs(%init : tensor<8xf32>) dimensions = [1]
  return %r : tensor<8xf32>
}

// Inlined, it would leave no operand that says how many terms there are.
// CHECK-LABEL: @sum_of_broadcast
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<8x9xf32>)
// CHECK-COUNT-2: linalg.generic
func.func @sum_of_broadcast(%v: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8x9xf32>
  %x = linalg.broadcast ins(%v : tensor<8xf32>) outs(%empty : tensor<8x9xf32>) dimensions = [1]
  %r = linalg.reduce { arith.addf } ins(%x : tensor<8x9xf32>) outs(%v : tensor<8xf32>) dimensions = [1]
  return %r : tensor<8xf32>
}
