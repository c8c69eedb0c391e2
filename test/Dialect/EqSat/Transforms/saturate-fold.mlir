// RUN: superopt-opt %s --convert-to-rvsdg --convert-rvsdg-to-eqsat --eqsat-saturate=builtin-rules=false \
// RUN:   --eqsat-extract --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @index_casts
// CHECK:       %[[C:.*]] = arith.constant 0 : index
// CHECK-NEXT:  return %[[C]]
func.func @index_casts() -> index {
  %0 = arith.constant 256 : index
  %1 = arith.index_cast %0 : index to i8
  %2 = arith.index_cast %1 : i8 to index
  return %2 : index
}

// CHECK-LABEL: @ceiling_of_least
// CHECK:       arith.constant -7754212542 : i64
func.func @ceiling_of_least() -> i64 {
  %0 = arith.constant -9223372036854775808 : i64
  %1 = arith.constant 1189465982 : i64
  %2 = arith.ceildivsi %0, %1 : i64
  return %2 : i64
}

// CHECK-LABEL: @rounding_modes
// CHECK-DAG:   %[[NEAR:.*]] = arith.constant 1.000000e-01 : f32
// CHECK-DAG:   %[[DOWN:.*]] = arith.constant 0.099999994 : f32
// CHECK:       return %[[NEAR]], %[[DOWN]]
func.func @rounding_modes() -> (f32, f32) {
  %0 = arith.constant 0.1 : f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.truncf %0 downward : f64 to f32
  return %1, %2 : f32, f32
}

// CHECK-LABEL: @conversions
// CHECK-DAG:   %[[F:.*]] = arith.constant 2.550000e+02 : f16
// CHECK-DAG:   %[[I:.*]] = arith.constant -2 : i32
// CHECK-DAG:   %[[B:.*]] = arith.constant -1070596096 : i32
// CHECK-DAG:   %[[P:.*]] = arith.constant -0.363636374 : f32
// CHECK:       return %[[F]], %[[I]], %[[B]], %[[P]]
func.func @conversions() -> (f16, i32, i32, f32) {
  %i = arith.constant -1 : i8
  %f = arith.constant -2.75 : f32
  %0 = arith.uitofp %i : i8 to f16
  %1 = arith.fptosi %f : f32 to i32
  %2 = arith.bitcast %f : f32 to i32
  %3 = math.fpowi %f, %i : f32, i8
  return %0, %1, %2, %3 : f16, i32, i32, f32
}

// CHECK-LABEL: @comparisons
// CHECK-DAG:   %[[T:.*]] = arith.constant true
// CHECK-DAG:   %[[F:.*]] = arith.constant false
// CHECK-DAG:   %[[M:.*]] = arith.constant 0xFF800000 : f32
// CHECK:       return %[[T]], %[[F]], %[[M]]
func.func @comparisons() -> (i1, i1, f32) {
  %nan = arith.constant 0x7FC00000 : f32
  %low = arith.constant 0xFF800000 : f32
  %0 = arith.cmpf ult, %nan, %low : f32
  %1 = arith.cmpf oeq, %nan, %nan : f32
  %2 = arith.maxnumf %nan, %low : f32
  return %0, %1, %2 : i1, i1, f32
}

// CHECK-LABEL: @tuples
// CHECK-DAG:   %[[L:.*]] = arith.constant dense<16> : vector<2xi8>
// CHECK-DAG:   %[[H:.*]] = arith.constant dense<39> : vector<2xi8>
// CHECK:       return %[[L]], %[[H]]
func.func @tuples() -> (vector<2xi8>, vector<2xi8>) {
  %c = arith.constant dense<100> : vector<2xi8>
  %low, %high = arith.mului_extended %c, %c : vector<2xi8>
  return %low, %high : vector<2xi8>, vector<2xi8>
}
