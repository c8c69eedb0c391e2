// REQUIRES: ptxas
// DEFINE: %{compile} = superopt-opt --superopt-to-nvvm="target=sm_90a format=bin optimize=false"
// RUN: %{compile} %S/ptx.mlir | FileCheck %s
// RUN: %{compile} %root/examples/gelu_ufunc.mlir | FileCheck %s
// RUN: %{compile} %s | FileCheck %s

// CHECK: gpu.binary @map {{.*}} bin = "\7FELF

// Needs libdevice.
func.func @main(%x: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %a = math.sin %x : tensor<?x?xf64>
  %b = arith.remf %a, %x : tensor<?x?xf64>
  return %b : tensor<?x?xf64>
}
