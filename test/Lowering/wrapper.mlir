// DEFINE: %{runner} = mlir-runner -entry-point-result=void -shared-libs=%llvm_lib/libmlir_c_runner_utils.so,%llvm_lib/libmlir_runner_utils.so
// RUN: superopt-opt %s --superopt-to-llvm > %t.mlir
// RUN: FileCheck %s --check-prefix=SIGNATURE < %t.mlir
// RUN: %{runner},%lib/libSuperoptRuntime.so %t.mlir | FileCheck %s

// A program without parallel loops needs no runtime.
// RUN: superopt-opt %s --superopt-to-llvm=entry=small | %{runner} -e small | FileCheck %s --check-prefix=SMALL

// The wrappers serve a caller that upstream's passes compile.
// RUN: grep -v '^}' %t.mlir > %t.open
// RUN: cat %t.open %S/Inputs/caller.mlir \
// RUN:   | mlir-opt --convert-to-llvm --reconcile-unrealized-casts > %t.linked
// RUN: %{runner},%lib/libSuperoptRuntime.so %t.linked -e caller | FileCheck %s --check-prefix=CALLER
// RUN: not --crash %{runner},%lib/libSuperoptRuntime.so %t.linked -e misfit

// RUN: superopt-opt %s --superopt-to-llvm="entry=small wrappers=false" | not grep @small

// RUN: echo 'func.func @free() { return }' | not superopt-opt --superopt-to-llvm 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RESERVED
// RESERVED: compiled code needs the name 'free'

// SIGNATURE-DAG: llvm.func @main()
// SIGNATURE-DAG: llvm.func @factorial(%arg0: i64) -> i64
// SIGNATURE-DAG: llvm.func @_mlir_ciface_scale(
// SIGNATURE-NOT: llvm.func @strided(

func.func private @printMemrefF32(tensor<*xf32>)

// CHECK: sizes = [3]
// CHECK-NEXT: [-0.544021, 0.912945, -0.988032]
func.func @main() {
  %ramp = tensor.generate {
  ^bb0(%i: index):
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    tensor.yield %float : f32
  } : tensor<300000xf32>
  %sines = math.sin %ramp : tensor<300000xf32>
  %some = tensor.extract_slice %sines[10] [3] [10] : tensor<300000xf32> to tensor<3xf32>
  %any = tensor.cast %some : tensor<3xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}

func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %last = arith.cmpi sle, %n, %one : i64
  %r = scf.if %last -> i64 {
    scf.yield %one : i64
  } else {
    %m = arith.subi %n, %one : i64
    %f = func.call @factorial(%m) : (i64) -> i64
    %p = arith.muli %f, %n : i64
    scf.yield %p : i64
  }
  return %r : i64
}

// SMALL: 120
func.func @small() {
  %five = arith.constant 5 : i64
  %r = call @factorial(%five) : (i64) -> i64
  vector.print %r : i64
  return
}

// CALLER: 1
// CALLER-NEXT: sizes = [2, 3] strides = [3, 1]
// CALLER-NEXT: [3, 8, 15]
// CALLER-NEXT: [24, 35, 48]
func.func @scale(%x: tensor<?x3xf32>, %k: f32, %y: tensor<?x3xf32>) -> (i1, tensor<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %ks = tensor.splat %k[%n] : tensor<?x3xf32>
  %s = arith.addf %x, %ks : tensor<?x3xf32>
  %p = arith.mulf %s, %y : tensor<?x3xf32>
  %positive = arith.cmpf ogt, %k, %zero : f32
  return %positive, %p : i1, tensor<?x3xf32>
}

func.func @strided(%x: memref<4xf32, strided<[2]>>) -> memref<4xf32, strided<[2]>> {
  return %x : memref<4xf32, strided<[2]>>
}
