// RUN: superopt-opt %s --verify-roundtrip | FileCheck %s

// CHECK:      eqsat.graph {
// CHECK-NEXT:   %[[X:.*]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.leaf 0
// CHECK-NEXT:     eqsat.node "arith.mulf"(%[[X]], %[[ONE:.*]])
// CHECK:        %[[ONE]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.constant 1.000000e+00 : f32
// CHECK:        eqsat.class real f32 {
// CHECK-NEXT:     eqsat.lift %[[X]]
// CHECK:          eqsat.rational "-1/3"
// CHECK:        eqsat.class tuple<f32, f32> {
// CHECK-NEXT:     eqsat.node "math.sincos"(%[[X]]) with {fastmath = #arith.fastmath<afn>} {tag}
// CHECK:          eqsat.project %{{.*}}[1]
// CHECK:        eqsat.root 0 = %[[X]] relaxed %
eqsat.graph {
  %x = eqsat.class f32 {
    eqsat.leaf 0
    eqsat.node "arith.mulf"(%x, %one)
  }
  %one = eqsat.class f32 { eqsat.constant 1.0 : f32 }
  %real = eqsat.class real f32 { eqsat.lift %x }
  %third = eqsat.class real f32 { eqsat.rational "-1/3" }
  %rounded = eqsat.class f32 { eqsat.round %real }
  %pair = eqsat.class tuple<f32, f32> {
    eqsat.node "math.sincos"(%x) with {fastmath = #arith.fastmath<afn>} {tag}
  }
  %cos = eqsat.class f32 { eqsat.project %pair[1] }
  eqsat.root 0 = %x relaxed %rounded
}
