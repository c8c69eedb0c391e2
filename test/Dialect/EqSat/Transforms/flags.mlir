// RUN: superopt-opt %s --superopt | FileCheck %s

// CHECK-LABEL: @merged_sum_loses_nsw
// CHECK:       %[[R:.*]] = arith.addi %arg0, %c-56_i8 : i8
// CHECK-NEXT:  return %[[R]]
func.func @merged_sum_loses_nsw(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw> : i8
  %1 = arith.addi %0, %c overflow<nsw> : i8
  return %1 : i8
}

// CHECK-LABEL: @merged_truncation_loses_nuw
// CHECK-NEXT:  arith.trunci %arg0 : i32 to i8
func.func @merged_truncation_loses_nuw(%x: i32) -> i8 {
  %0 = arith.trunci %x : i32 to i16
  %1 = arith.trunci %0 overflow<nuw> : i16 to i8
  return %1 : i8
}

// CHECK-LABEL: @twins_share_the_plain_op
// CHECK-DAG:   %[[S:.*]] = arith.addi %arg0, %arg1 : i8
// CHECK-DAG:   %[[P:.*]] = arith.muli %arg0, %arg1 overflow<nsw> : i8
// CHECK:       return %[[S]], %[[S]], %[[P]]
func.func @twins_share_the_plain_op(%x: i8, %y: i8) -> (i8, i8, i8) {
  %0 = arith.addi %x, %y overflow<nsw> : i8
  %1 = arith.addi %x, %y : i8
  %2 = arith.muli %x, %y overflow<nsw> : i8
  return %0, %1, %2 : i8, i8, i8
}

// What nsw implies does not spread to the twin that may wrap.
// CHECK-LABEL: @a_flag_is_no_fact
// CHECK-DAG:   %[[T:.*]] = arith.constant true
// CHECK-DAG:   %[[C:.*]] = arith.cmpi sgt
// CHECK:       return %[[T]], %[[C]]
func.func @a_flag_is_no_fact(%x: i8) -> (i1, i1) {
  %one = arith.constant 1 : i8
  %0 = arith.addi %x, %one overflow<nsw> : i8
  %1 = arith.cmpi sgt, %0, %x : i8
  %2 = arith.addi %x, %one : i8
  %3 = arith.cmpi sgt, %2, %x : i8
  return %1, %3 : i1, i1
}

// The plain difference must not depend on a shift that may be poison.
// CHECK-LABEL: @no_poison_from_a_cancelled_term
// CHECK:       %[[D:.*]] = arith.subi %arg0, %arg1
// CHECK:       return %{{.*}}, %{{.*}}, %[[D]], %[[D]]
func.func @no_poison_from_a_cancelled_term(%a: i8, %b: i8, %n: i8) -> (i8, i8, i8, i8) {
  %y = arith.shli %a, %n : i8
  %0 = arith.addi %a, %y : i8
  %1 = arith.addi %b, %y : i8
  %2 = arith.subi %0, %1 : i8
  %3 = arith.subi %a, %b : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: @contract_needs_both_ops
// CHECK-DAG:   %[[F:.*]] = math.fma %arg0, %arg1, %arg2 fastmath<contract> : f32
// CHECK-DAG:   %[[P:.*]] = arith.mulf %arg0, %arg1 : f32
// CHECK-DAG:   %[[S:.*]] = arith.addf %[[P]], %arg2 : f32
// CHECK-DAG:   %[[H:.*]] = arith.addf %[[P]], %arg2 fastmath<contract> : f32
// CHECK:       return %[[F]], %[[S]], %[[H]]
func.func @contract_needs_both_ops(%a: f32, %b: f32, %c: f32) -> (f32, f32, f32) {
  %0 = arith.mulf %a, %b fastmath<contract> : f32
  %1 = arith.addf %0, %c fastmath<contract,nnan> : f32
  %2 = arith.mulf %a, %b : f32
  %3 = arith.addf %2, %c : f32
  %4 = arith.addf %2, %c fastmath<contract> : f32
  return %1, %3, %4 : f32, f32, f32
}

// CHECK-LABEL: @times_zero
// CHECK:       %[[Z:.*]] = arith.constant 0.0
// CHECK:       %[[S:.*]] = arith.mulf %arg0, %[[Z]] fastmath<nnan,ninf> :
// CHECK:       %[[P:.*]] = arith.mulf %arg0, %[[Z]] :
// CHECK:       return %[[Z]], %[[S]], %[[P]]
func.func @times_zero(%x: f32) -> (f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.mulf %x, %zero fastmath<nnan,ninf,nsz> : f32
  %1 = arith.mulf %x, %zero fastmath<nnan,ninf> : f32
  %2 = arith.mulf %x, %zero : f32
  return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: @exact_rules_see_flagged_ops
// CHECK-DAG:   %[[F:.*]] = arith.mulf %arg0, %{{.*}} fastmath<nnan> : f32
// CHECK-DAG:   %[[P:.*]] = arith.mulf %arg0, %{{[a-z_0-9]*}} : f32
// CHECK:       return %[[F]], %[[P]], %arg0
func.func @exact_rules_see_flagged_ops(%x: f32) -> (f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %four = arith.constant 4.0 : f32
  %0 = arith.mulf %x, %one fastmath<fast> : f32
  %1 = arith.divf %0, %four fastmath<nnan> : f32
  %2 = arith.divf %x, %four : f32
  %3 = arith.negf %x fastmath<ninf> : f32
  %4 = arith.negf %3 : f32
  return %1, %2, %4 : f32, f32, f32
}

// Fused and unfused, these constants give different results.
// CHECK-LABEL: @one_way_forms_fold_once
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  return
func.func @one_way_forms_fold_once(%i: i32) -> f32 {
  %a = arith.constant 1.000244140625 : f32
  %c = arith.constant -1.0 : f32
  %other = arith.sitofp %i : i32 to f32
  %same = arith.cmpi eq, %i, %i : i32
  %b = arith.select %same, %a, %other : f32
  %0 = arith.mulf %a, %b fastmath<contract> : f32
  %1 = arith.addf %0, %c fastmath<contract> : f32
  return %1 : f32
}
