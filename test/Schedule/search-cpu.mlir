// RUN: superopt-opt %s --superopt-list-schedules="target=x86-64-v3 optimize=false" \
// RUN:   | superopt-opt --superopt-choose-schedules=target=x86-64-v3 \
// RUN:     --superopt-apply-schedules=target=x86-64-v3 | superopt-opt | FileCheck %s

// The test fills its registers, although the index takes eight times the room.
// CHECK-LABEL: @superopt_entry_first
// CHECK: scf.while
// CHECK-COUNT-4: arith.cmpi eq, {{.*}} : vector<32xi8>
// CHECK:   vector.reduction <or>
// CHECK:   scf.condition
// CHECK: arith.minsi {{.*}} : vector<16xi64>
func.func @first(%x: memref<4096xi8>, %key: i8, %y: memref<i64>) {
  %missed = arith.constant 4096 : i64
  linalg.reduce ins(%x : memref<4096xi8>) outs(%y : memref<i64>) dimensions = [0]
    (%a: i8, %b: i64) {
      %found = arith.cmpi eq, %a, %key : i8
      %index = linalg.index 0 : index
      %position = arith.index_cast %index : index to i64
      %offer = arith.select %found, %position, %missed : i64
      %r = arith.minsi %offer, %b : i64
      linalg.yield %r : i64
    }
  return
}

// A miss would beat a late hit.
// CHECK-LABEL: @superopt_entry_low_miss
// CHECK-NOT: scf.while
func.func @low_miss(%x: memref<4096xi8>, %key: i8, %y: memref<i64>) {
  %missed = arith.constant 4094 : i64
  linalg.reduce ins(%x : memref<4096xi8>) outs(%y : memref<i64>) dimensions = [0]
    (%a: i8, %b: i64) {
      %found = arith.cmpi eq, %a, %key : i8
      %index = linalg.index 0 : index
      %position = arith.index_cast %index : index to i64
      %offer = arith.select %found, %position, %missed : i64
      %r = arith.minsi %offer, %b : i64
      linalg.yield %r : i64
    }
  return
}

// CHECK-LABEL: @superopt_entry_unknown_length
// CHECK-NOT: scf.while
func.func @unknown_length(%x: memref<?xi8>, %key: i8, %y: memref<i64>) {
  %missed = arith.constant 4096 : i64
  linalg.reduce ins(%x : memref<?xi8>) outs(%y : memref<i64>) dimensions = [0]
    (%a: i8, %b: i64) {
      %found = arith.cmpi eq, %a, %key : i8
      %index = linalg.index 0 : index
      %position = arith.index_cast %index : index to i64
      %offer = arith.select %found, %position, %missed : i64
      %r = arith.minsi %offer, %b : i64
      linalg.yield %r : i64
    }
  return
}

// CHECK-LABEL: @superopt_entry_all
// CHECK: scf.while
// CHECK:   vector.reduction <and>, {{.*}} : vector<32xi1>
func.func @all(%x: memref<4096xi1>, %y: memref<i1>) {
  linalg.reduce { arith.andi } ins(%x : memref<4096xi1>) outs(%y : memref<i1>) dimensions = [0]
  return
}

// CHECK-LABEL: @superopt_entry_parity
// CHECK-NOT: scf.while
func.func @parity(%x: memref<4096xi1>, %y: memref<i1>) {
  linalg.reduce { arith.xori } ins(%x : memref<4096xi1>) outs(%y : memref<i1>) dimensions = [0]
  return
}

// CHECK-LABEL: @superopt_entry_bits
// CHECK-NOT: scf.while
func.func @bits(%x: memref<4096xi8>, %y: memref<i8>) {
  linalg.reduce { arith.ori } ins(%x : memref<4096xi8>) outs(%y : memref<i8>) dimensions = [0]
  return
}

// No more booleans are carried than a register has bytes.
// CHECK-LABEL: @superopt_entry_columns
// CHECK-NOT: scf.while
// CHECK: arith.ori {{.*}} : vector<32xi1>
// CHECK-NOT: scf.while
func.func @columns(%x: memref<512x512xi1>, %y: memref<512xi1>) {
  linalg.reduce { arith.ori } ins(%x : memref<512x512xi1>) outs(%y : memref<512xi1>) dimensions = [0]
  return
}
