// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-eqsat | FileCheck %s

// CHECK-LABEL: @skeleton
// CHECK:      eqsat.graph {
// CHECK-NEXT:   %[[X:.*]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.leaf 0
// CHECK:        %[[SQUARE:.*]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.node "arith.mulf"(%[[X]], %[[X]]){{$}}
// CHECK:        %[[ACC:.*]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.leaf 1
// CHECK:        %[[SUM:.*]] = eqsat.class f32 {
// CHECK-NEXT:     eqsat.node "arith.addf"(%[[ACC]], %[[SQUARE]]) with {fastmath = #arith.fastmath<nnan>} {tag}
// CHECK:        eqsat.root 0 = %[[SUM]]{{$}}
// CHECK:      eqsat.bind 0 = %arg0 : f32
// CHECK:      rvsdg.for
// CHECK-NEXT: ^bb0({{.*}}, %[[ARG:.*]]: f32):
// CHECK-NEXT:   eqsat.bind 1 = %[[ARG]]
// CHECK-NEXT:   %[[SOURCE:.*]] = arith.addf
// CHECK-NEXT:   %[[USE:.*]] = eqsat.use 0 for %[[SOURCE]] : f32
// CHECK-NEXT:   rvsdg.yield %{{.*}}, %[[USE]]
func.func @skeleton(%x: f32, %n: index) -> f32 {
  %square = arith.mulf %x, %x : f32
  %r = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> f32 {
    %sum = arith.addf %acc, %square fastmath<nnan> {tag} : f32
    scf.yield %sum : f32
  }
  return %r : f32
}

// CHECK-LABEL: @tuple
// CHECK:      %[[PAIR:.*]] = eqsat.class tuple<i32, i1> {
// CHECK-NEXT:   eqsat.node "arith.addui_extended"
// CHECK:        eqsat.project %[[PAIR]][0]
// CHECK:        eqsat.project %[[PAIR]][1]
func.func @tuple(%a: i32) -> (i32, i1) {
  %sum, %carry = arith.addui_extended %a, %a : i32, i1
  return %sum, %carry : i32, i1
}

// CHECK-LABEL: @real_copy
// CHECK:      %[[X:.*]] = eqsat.class f32 {
// CHECK:      %[[STRICT:.*]] = eqsat.class f32 {
// CHECK-NEXT:   eqsat.node "math.exp"(%[[X]])
// CHECK:      %[[LIFTED:.*]] = eqsat.class real f32 {
// CHECK-NEXT:   eqsat.lift %[[X]]
// CHECK:      %[[REAL:.*]] = eqsat.class real f32 {
// CHECK-NEXT:   eqsat.node "math.exp"(%[[LIFTED]])
// CHECK:      %[[ROUNDED:.*]] = eqsat.class f32 {
// CHECK-NEXT:   eqsat.round %[[REAL]]
// CHECK:      eqsat.root 0 = %[[STRICT]] relaxed %[[ROUNDED]]
// CHECK:      eqsat.use 0 for %{{.*}} rtol 2.500000e-01 atol 0.000000e+00
func.func @real_copy(%x: f32) -> f32 attributes {superopt.numerics = {rtol = 0.25}} {
  %0 = math.exp %x : f32
  return %0 : f32
}
