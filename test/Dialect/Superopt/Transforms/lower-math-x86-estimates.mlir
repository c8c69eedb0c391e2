// Each estimate becomes the instruction that it names.

// RUN: split-file %s %t
// DEFINE: %{lower} = --convert-func-to-llvm | mlir-translate --mlir-to-llvmir | llc -mtriple=x86_64
// RUN: superopt-opt %t/avx2.mlir --superopt-lower-math=target=x86-64-v3 %{lower} -mcpu=x86-64-v3 | FileCheck %s --check-prefix=AVX2
// RUN: superopt-opt %t/avx512.mlir --superopt-lower-math=target=x86-64-v4 %{lower} -mcpu=x86-64-v4 | FileCheck %s --check-prefix=AVX512

// AVX2-COUNT-2: vrcpps %ymm
// AVX2:         vrsqrt{{[ps]}}s
//--- avx2.mlir
func.func @wide(%x: vector<16xf32>) -> vector<16xf32> {
  %0 = superopt.approx "vrcpps"(%x) : vector<16xf32>
  return %0 : vector<16xf32>
}
func.func @scalar(%x: f32) -> f32 {
  %0 = superopt.approx "vrsqrtps"(%x) : f32
  return %0 : f32
}

// AVX512:      vrcp14ps %zmm
// AVX512-NEXT: vrsqrt14ps %zmm
// AVX512:      vrcp14pd %zmm
// AVX512-NEXT: vrsqrt14pd %zmm
//--- avx512.mlir
func.func @narrow(%x: vector<16xf32>) -> vector<16xf32> {
  %0 = superopt.approx "vrcp14ps"(%x) : vector<16xf32>
  %1 = superopt.approx "vrsqrt14ps"(%0) : vector<16xf32>
  return %1 : vector<16xf32>
}
func.func @wide(%x: vector<8xf64>) -> vector<8xf64> {
  %0 = superopt.approx "vrcp14pd"(%x) : vector<8xf64>
  %1 = superopt.approx "vrsqrt14pd"(%0) : vector<8xf64>
  return %1 : vector<8xf64>
}
