// RUN: superopt-opt %s --superopt | FileCheck %s
// RUN: superopt-opt %s --superopt=target=sm_90a | FileCheck %s
// RUN: superopt-opt %s --superopt=target=x86-64-v3 | FileCheck %s --check-prefix=X86

// X86-LABEL: @by_constants
// X86:       arith.divui
// X86:       arith.remsi
// X86:       arith.andi

// CHECK-LABEL: @by_constants
// CHECK-NOT:   arith.{{div|rem}}
// CHECK-DAG:   arith.shli %arg0, %c3
// CHECK-DAG:   arith.mului_extended %arg0, %c-858993459
// CHECK-DAG:   arith.mulsi_extended %arg0, %c-1840700269
// CHECK-DAG:   arith.andi %arg0, %c15
// CHECK-NOT:   arith.{{div|rem}}
// CHECK:       return
func.func @by_constants(%x: i32) -> (i32, i32, i32, i32, i32) {
  %c7 = arith.constant 7 : i32
  %c8 = arith.constant 8 : i32
  %c10 = arith.constant 10 : i32
  %c16 = arith.constant 16 : i32
  %0 = arith.muli %x, %c8 : i32
  %1 = arith.divui %x, %c10 : i32
  %2 = arith.remsi %x, %c7 : i32
  %3 = arith.remui %x, %c16 : i32
  %4 = arith.divsi %x, %c8 : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @may_trap_or_depends_on_the_target
// CHECK:       arith.divsi %arg0, %c-1
// CHECK:       arith.remui %arg0, %arg0
// CHECK:       arith.divui %arg1, %c7
func.func @may_trap_or_depends_on_the_target(%x: i32, %i: index) -> (i32, i32, index) {
  %ones = arith.constant -1 : i32
  %c7 = arith.constant 7 : index
  %0 = arith.divsi %x, %ones : i32
  %1 = arith.remui %x, %x : i32
  %2 = arith.divui %i, %c7 : index
  return %0, %1, %2 : i32, i32, index
}

// CHECK-LABEL: @index_casts
// CHECK:       %[[N:.*]] = arith.index_cast %arg0 : index to i8
// CHECK:       %[[W:.*]] = arith.index_cast %[[N]] : i8 to index
// CHECK:       return %[[W]], %arg1
func.func @index_casts(%i: index, %x: i32) -> (index, i32) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.index_cast %x : i32 to index
  %3 = arith.index_cast %2 : index to i32
  return %1, %3 : index, i32
}

// CHECK-LABEL: @known_bits
// CHECK-DAG:   %[[F:.*]] = arith.constant false
// CHECK-DAG:   %[[W:.*]] = arith.extui %arg0
// CHECK:       return %[[W]], %[[F]]
func.func @known_bits(%x: i8, %y: i32) -> (i32, i1) {
  %c2 = arith.constant 2 : i32
  %c255 = arith.constant 255 : i32
  %0 = arith.extui %x : i8 to i32
  %1 = arith.andi %0, %c255 : i32
  %2 = arith.shli %y, %c2 : i32
  %3 = arith.cmpi eq, %2, %c255 : i32
  return %1, %3 : i32, i1
}

func.func private @use(index, index, i1, i1)

// CHECK-LABEL: @counter
// CHECK:       scf.for %[[I:.*]] = %
// CHECK-DAG:   %[[Q:.*]] = arith.shr{{.}}i %[[I]], %c2
// CHECK-DAG:   %[[C:.*]] = arith.cmpi slt, %[[I]], %c99
// CHECK:       call @use(%[[I]], %[[Q]], %true, %[[C]])
func.func @counter() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c99 = arith.constant 99 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %0 = arith.remsi %i, %c100 : index
    %1 = arith.divsi %i, %c4 : index
    %2 = arith.cmpi slt, %i, %c100 : index
    %3 = arith.cmpi slt, %i, %c99 : index
    func.call @use(%0, %1, %2, %3) : (index, index, i1, i1) -> ()
  }
  return
}

// CHECK-LABEL: @booleans
// CHECK-DAG:   %[[M:.*]] = arith.maxsi
// CHECK-DAG:   %[[B:.*]] = arith.cmpi ult, %arg0, %c10
// CHECK:       return %[[M]], %[[B]]
func.func @booleans(%x: i32, %y: i32) -> (i32, i1) {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c10 = arith.constant 10 : i32
  %0 = arith.cmpi sle, %x, %y : i32
  %1 = arith.xori %0, %true : i1
  %2 = arith.select %1, %x, %y : i32
  %3 = arith.cmpi sge, %x, %c0 : i32
  %4 = arith.cmpi sgt, %c10, %x : i32
  %5 = arith.andi %3, %4 : i1
  return %2, %5 : i32, i1
}
