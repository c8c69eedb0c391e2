// RUN: superopt-opt %s --split-input-file --verify-diagnostics --superopt | FileCheck %s

// CHECK-LABEL: @largest
func.func @largest(%x: tensor<268435456x?x268435456xf64>) -> tensor<268435456x?x268435456xf64> {
  // CHECK: arith.negf
  %0 = arith.negf %x : tensor<268435456x?x268435456xf64>
  return %0 : tensor<268435456x?x268435456xf64>
}

// -----

func.func @larger(%p: i1) {
  scf.if %p {
    // expected-error @below {{the sizes of 'memref<268435456x268435457xi8>' multiply to more than 2^56}}
    %0 = memref.alloc() : memref<268435456x268435457xi8>
  }
  return
}
