// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-forward-memory \
// RUN:   --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @into_a_new_buffer
// CHECK-NEXT: %[[Y:.*]] = memref.alloc
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : {{.*}}) outs(%[[Y]] :
// CHECK: math.exp
// CHECK-NEXT: arith.mulf
// CHECK-NOT: linalg.generic
// CHECK-NOT: memref.dealloc
func.func @into_a_new_buffer(%x: memref<8xf32>) -> memref<8xf32> {
  %t = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  %y = memref.alloc() : memref<8xf32>
  linalg.mul ins(%x, %t : memref<8xf32>, memref<8xf32>) outs(%y : memref<8xf32>)
  memref.dealloc %t : memref<8xf32>
  return %y : memref<8xf32>
}

// The arguments may overlap, so all of one is read before the other is written.
// CHECK-LABEL: @into_an_argument
// CHECK: %[[T:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: linalg.generic {{.*}} ins(%arg0 : {{.*}}) outs(%[[T]] :
// CHECK: math.exp
// CHECK-NEXT: math.log
// CHECK-NEXT: math.tanh
// CHECK: linalg.generic {{.*}} ins(%[[T]] : {{.*}}) outs(%arg1 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: linalg.yield
// CHECK: memref.dealloc %[[T]]
func.func @into_an_argument(%x: memref<?xf32>, %y: memref<?xf32>, %n: index) {
  %t = memref.alloc(%n) : memref<?xf32>
  linalg.exp ins(%x : memref<?xf32>) outs(%t : memref<?xf32>)
  linalg.log ins(%t : memref<?xf32>) outs(%t : memref<?xf32>)
  linalg.tanh ins(%t : memref<?xf32>) outs(%y : memref<?xf32>)
  memref.dealloc %t : memref<?xf32>
  return
}

// CHECK-LABEL: @source_changes
// CHECK-COUNT-3: linalg.generic
func.func @source_changes(%x: memref<8xf32>, %y: memref<8xf32>) {
  %t = memref.alloca() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  linalg.log ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  linalg.tanh ins(%t : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: @broadcast
// CHECK: math.exp
// CHECK-NEXT: linalg.yield
func.func @broadcast(%x: memref<8xf32>) -> memref<4x8xf32> {
  %t = memref.alloca() : memref<8xf32>
  %y = memref.alloc() : memref<4x8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%t : memref<8xf32>)
  linalg.broadcast ins(%t : memref<8xf32>) outs(%y : memref<4x8xf32>) dimensions = [0]
  // CHECK: linalg.generic
  return %y : memref<4x8xf32>
}
