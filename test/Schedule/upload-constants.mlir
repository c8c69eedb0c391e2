// RUN: superopt-opt %s --superopt-upload-constants | FileCheck %s
// RUN: superopt-opt %s --superopt-to-nvvm="entry=chosen optimize=false" | FileCheck %s --check-prefix=HOST

memref.global "private" constant @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
memref.global "private" @counts : memref<8xi32> = dense<0>

// The host keeps its own view.
// CHECK-LABEL: @view
// CHECK-NEXT: %[[COPY:.*]] = superopt.device_constant @table
// CHECK-NEXT: %[[TABLE:.*]] = memref.get_global @table
// CHECK-NEXT: %[[ON_DEVICE:.*]] = memref.subview %[[COPY]][4]
// CHECK-NEXT: %[[ON_HOST:.*]] = memref.subview %[[TABLE]][4]
// CHECK-NEXT: linalg.add ins(%arg0, %[[ON_DEVICE]] :
// CHECK-NEXT: memref.load %[[ON_HOST]]
func.func @view(%x: memref<4xi32>, %i: index) -> i32 attributes {superopt.entry} {
  %table = memref.get_global @table : memref<8xi32>
  %half = memref.subview %table[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  linalg.add ins(%x, %half : memref<4xi32>, memref<4xi32, strided<[1], offset: 4>>)
             outs(%x : memref<4xi32>)
  %r = memref.load %half[%i] : memref<4xi32, strided<[1], offset: 4>>
  return %r : i32
}

// CHECK-LABEL: @chosen
// CHECK-NEXT: %[[COPY:.*]] = superopt.device_constant @table
// CHECK-NEXT: arith.select %arg1, %[[COPY]], %arg0
// HOST: %[[BYTES:.*]] = llvm.mlir.constant(32 : i64)
// HOST-NEXT: llvm.call @superoptUploadConstant(%{{.*}}, %{{.*}}, %[[BYTES]])
func.func @chosen(%x: memref<8xi32>, %c: i1) attributes {superopt.entry} {
  %table = memref.get_global @table : memref<8xi32>
  %choice = arith.select %c, %table, %x : memref<8xi32>
  memref.copy %choice, %x : memref<8xi32> to memref<8xi32>
  return
}

// CHECK-LABEL: @mutable
// CHECK-NEXT: %[[COUNTS:.*]] = memref.get_global @counts
// CHECK-NEXT: linalg.copy ins(%[[COUNTS]] :
func.func @mutable(%x: memref<8xi32>) attributes {superopt.entry} {
  %counts = memref.get_global @counts : memref<8xi32>
  linalg.copy ins(%counts : memref<8xi32>) outs(%x : memref<8xi32>)
  return
}
