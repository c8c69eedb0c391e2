// Nothing here may be rewritten, merged or folded.
// RUN: superopt-opt %s -o %t
// RUN: superopt-opt %s --eqsat-saturate | diff - %t

func.func @not_the_same_bits() {
  eqsat.graph {
    %x = eqsat.class f32 { eqsat.leaf 0 }
    %zero = eqsat.class f32 { eqsat.constant 0.0 : f32 }
    %half = eqsat.class f32 { eqsat.constant 0.5 : f32 }
    %five = eqsat.class f32 { eqsat.constant 5.0 : f32 }
    %tiny = eqsat.class f32 { eqsat.constant 0x00000001 : f32 }
    %0 = eqsat.class f32 { eqsat.node "arith.addf"(%x, %zero) }
    %1 = eqsat.class f32 { eqsat.node "arith.mulf"(%x, %zero) }
    %2 = eqsat.class f32 { eqsat.node "arith.subf"(%x, %x) }
    %3 = eqsat.class f32 { eqsat.node "arith.divf"(%x, %five) }
    %4 = eqsat.class f32 { eqsat.node "arith.divf"(%x, %tiny) }
    %5 = eqsat.class f32 { eqsat.node "math.powf"(%x, %half) }
    %6 = eqsat.class f32 { eqsat.node "math.powf"(%x, %five) }
    %7 = eqsat.class f32 { eqsat.node "arith.addf"(%1, %x) }
  }
  return
}

func.func @flags_and_attributes() {
  eqsat.graph {
    %x = eqsat.class i8 { eqsat.leaf 0 }
    %c = eqsat.class i8 { eqsat.constant 100 : i8 }
    %zero = eqsat.class i8 { eqsat.constant 0 : i8 }
    %0 = eqsat.class i8 { eqsat.node "arith.addi"(%x, %c) with {overflowFlags = #arith.overflow<nsw>} }
    %3 = eqsat.class i8 { eqsat.node "arith.addi"(%x, %zero) {tag = 1} }
    %4 = eqsat.class i8 { eqsat.node "arith.addi"(%x, %zero) {tag = 2} }
    %5 = eqsat.class i8 { eqsat.node "arith.addi"(%c, %zero) {tag = 1} }
  }
  return
}

func.func @poison_and_traps() {
  eqsat.graph {
    %min = eqsat.class i32 { eqsat.constant -2147483648 : i32 }
    %ones = eqsat.class i32 { eqsat.constant -1 : i32 }
    %zero = eqsat.class i32 { eqsat.constant 0 : i32 }
    %two = eqsat.class i32 { eqsat.constant 2 : i32 }
    %big = eqsat.class f32 { eqsat.constant 3.0e38 : f32 }
    %0 = eqsat.class i32 { eqsat.node "arith.divsi"(%min, %ones) }
    %1 = eqsat.class i32 { eqsat.node "arith.remui"(%two, %zero) }
    %2 = eqsat.class i32 { eqsat.node "arith.shli"(%two, %ones) }
    %7 = eqsat.class i32 { eqsat.node "arith.fptosi"(%big) }
    %8 = eqsat.class f32 { eqsat.node "arith.mulf"(%big, %big) with {fastmath = #arith.fastmath<ninf>} }
  }
  return
}

// Read as signed, true is -1 and not 1.
func.func @narrow_integers() {
  eqsat.graph {
    %x = eqsat.class i1 { eqsat.leaf 0 }
    %true = eqsat.class i1 { eqsat.constant true }
    %0 = eqsat.class i1 { eqsat.node "arith.divsi"(%x, %true) }
  }
  return
}

func.func @real_specials() {
  eqsat.graph {
    %zero = eqsat.class real f32 { eqsat.rational "0" }
    %three = eqsat.class real f32 { eqsat.rational "3" }
    %huge = eqsat.class real f32 { eqsat.rational "1000000000" }
    %0 = eqsat.class real f32 { eqsat.node "arith.divf"(%three, %zero) }
        {range = array<f64: 0x7FF0000000000000, 0x7FF0000000000000>}
    %1 = eqsat.class real f32 { eqsat.node "math.powf"(%three, %huge) }
        {range = array<f64: 0x7FF0000000000000, 0x7FF0000000000000>}
  }
  return
}

// The dialect does not check a node against its op.
func.func @malformed_nodes() {
  eqsat.graph {
    %i = eqsat.class i32 { eqsat.constant 1 : i32 }
    %f = eqsat.class f32 { eqsat.constant 1.0 : f32 }
    %0 = eqsat.class f32 { eqsat.node "arith.addf"(%f) }
    %1 = eqsat.class f64 { eqsat.node "arith.mulf"(%f, %f) }
    %2 = eqsat.class i32 { eqsat.node "arith.addf"(%i, %i) }
    %3 = eqsat.class i1 { eqsat.node "arith.cmpi"(%i, %i) }
    %4 = eqsat.class i1 { eqsat.node "arith.cmpf"(%f, %i) with {predicate = 1} }
    %5 = eqsat.class f64 { eqsat.node "arith.bitcast"(%i) }
    %6 = eqsat.class f32 { eqsat.node "rvsdg.view"() }
    %7 = eqsat.class none { eqsat.node "math.exp"(%f) }
  }
  return
}
