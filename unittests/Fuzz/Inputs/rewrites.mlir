// What the fuzzer's rules are applied to. The functions are small and use
// different ops, since only those with the root of a pattern are optimized.

func.func @integers(%x: i32, %y: i32, %v: vector<4xi8>, %n: index) -> (i32, vector<4xi8>, index) {
  %eight = arith.constant 8 : i32
  %ones = arith.constant dense<-1> : vector<4xi8>
  %0 = arith.muli %x, %eight overflow<nsw> : i32
  %1 = arith.addi %0, %y : i32
  %2 = arith.addi %v, %ones : vector<4xi8>
  %3 = arith.muli %n, %n : index
  return %1, %2, %3 : i32, vector<4xi8>, index
}

func.func @casts(%x: i8, %y: i64) -> (i64, f32) {
  %three = arith.constant 3 : i64
  %0 = arith.extui %x : i8 to i64
  %1 = arith.divsi %0, %three : i64
  %2 = arith.cmpi slt, %1, %y : i64
  %3:2 = arith.mului_extended %y, %1 : i64
  %4 = arith.select %2, %3#1, %y : i64
  %5 = arith.bitcast %three : i64 to f64
  %6 = arith.truncf %5 : f64 to f32
  return %4, %6 : i64, f32
}

func.func @floats(%x: f32, %y: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %0 = arith.mulf %x, %half fastmath<nnan> : f32
  %1 = math.exp %0 : f32
  %2 = arith.divf %y, %1 : f32
  return %2 : f32
}

func.func @tensors(%a: tensor<?x3xf16>, %b: tensor<?x3xf16>, %i: index) -> (tensor<?x3xf16>, f16) {
  %0 = arith.negf %a : tensor<?x3xf16>
  %1 = arith.addf %0, %b : tensor<?x3xf16>
  %2 = tensor.extract %a[%i, %i] : tensor<?x3xf16>
  return %1, %2 : tensor<?x3xf16>, f16
}

func.func @others(%n: index, %z: complex<f32>, %v: vector<2xf32>) -> (i1, complex<f32>, f32) {
  %0 = index.add %n, %n
  %1 = index.cmp ult(%0, %n)
  %2 = complex.conj %z : complex<f32>
  %3 = vector.extract %v[1] : f32 from vector<2xf32>
  return %1, %2, %3 : i1, complex<f32>, f32
}
