// RUN: superopt-opt %s --superopt-generalize --superopt-sink-constants | FileCheck %s

memref.global "private" constant @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
memref.global "private" @counts : memref<8xi32> = dense<0>

// CHECK-LABEL: @view
// CHECK: linalg.generic {{.*}} ins(%arg0 : memref<4xi32>) outs(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: %[[TABLE:.*]] = memref.get_global @table
// CHECK-NEXT: %[[HALF:.*]] = memref.subview %[[TABLE]][4]
// CHECK-NEXT: %[[I:.*]] = linalg.index 0
// CHECK-NEXT: memref.load %[[HALF]][%[[I]]]
func.func @view(%x: memref<4xi32>) attributes {superopt.entry} {
  %table = memref.get_global @table : memref<8xi32>
  %half = memref.subview %table[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  linalg.add ins(%x, %half : memref<4xi32>, memref<4xi32, strided<[1], offset: 4>>)
             outs(%x : memref<4xi32>)
  return
}

// CHECK-LABEL: @chosen
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} outs(%[[COPY]] :
// CHECK: memref.get_global @table
// CHECK: arith.select %arg1, %[[COPY]], %arg0
func.func @chosen(%x: memref<8xi32>, %c: i1) attributes {superopt.entry} {
  %table = memref.get_global @table : memref<8xi32>
  %choice = arith.select %c, %table, %x : memref<8xi32>
  memref.copy %choice, %x : memref<8xi32> to memref<8xi32>
  return
}

// CHECK-LABEL: @mutable
// CHECK: %[[COUNTS:.*]] = memref.get_global @counts
// CHECK: linalg.generic {{.*}} ins(%[[COUNTS]] :
func.func @mutable(%x: memref<8xi32>) attributes {superopt.entry} {
  %counts = memref.get_global @counts : memref<8xi32>
  memref.copy %counts, %x : memref<8xi32> to memref<8xi32>
  return
}
