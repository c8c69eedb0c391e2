// RUN: split-file %s %t
// DEFINE: %{saturate} = superopt-opt --convert-to-rvsdg --convert-rvsdg-to-eqsat=fp=relaxed --eqsat-saturate
// DEFINE: %{contains} = python3 %S/Inputs/contains.py
// RUN: %{saturate} %t/rsqrt.mlir | %{contains} 'mulf(x, rsqrt(x))'
// RUN: %{saturate} %t/gather.mlir | %{contains} 'fma(x, "4/3", 1)'
// RUN: %{saturate} %t/subtract.mlir | %{contains} 'fma(negf(x), x, 3)'
// RUN: %{saturate} %t/power.mlir \
// RUN:   | %{contains} 'divf(1, mulf(x, mulf(mulf(x, mulf(x, x)), mulf(x, mulf(x, x)))))'
// RUN: %{saturate} %t/cancel.mlir | %{contains} 'mulf(x, 0)'
// RUN: %{saturate} %t/cancel.mlir | not %{contains} c

//--- rsqrt.mlir
func.func @main(%x: f32, %y: f32) -> f32 {
  %0 = math.sqrt %x : f32
  %1 = arith.divf %y, %0 : f32
  return %1 : f32
}

//--- gather.mlir
func.func @main(%x: f64) -> f64 {
  %c = arith.constant 3.0 : f64
  %0 = arith.addf %x, %c : f64
  %1 = arith.divf %0, %c : f64
  %2 = arith.addf %1, %x : f64
  return %2 : f64
}

//--- subtract.mlir
func.func @main(%x: f32, %y: f32) -> f32 {
  %c = arith.constant 3.0 : f32
  %0 = arith.mulf %x, %y : f32
  %1 = arith.subf %c, %0 : f32
  return %1 : f32
}

//--- power.mlir
func.func @main(%x: f32) -> f32 {
  %n = arith.constant -7 : i32
  %0 = math.fpowi %x, %n : f32, i32
  return %0 : f32
}

//--- cancel.mlir
func.func @main(%x: f32) -> f32 {
  %0 = arith.subf %x, %x : f32
  return %0 : f32
}
