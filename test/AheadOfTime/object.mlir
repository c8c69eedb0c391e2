// A C program links several objects with nothing but the runtime.

// DEFINE: %{target} = x86-64
// DEFINE: %{emit} = superopt-run %s --target=%{target}
// DEFINE: %{build} = \
// DEFINE:   %{emit} --emit-object=%t/scale.o --emit-header=%t/scale.h --emit-name=scale && \
// DEFINE:   %{emit} --emit-object=%t/sum.o --emit-header=%t/sum.h "--entry=row.sum */" && \
// DEFINE:   clang -std=c99 -Wall -Wextra -Werror -I%t %S/Inputs/caller.c %t/scale.o %t/sum.o \
// DEFINE:     %with_runtime -o %t/%{target}
// RUN: rm -rf %t && mkdir %t
// RUN: %{build}
// RUN: %t/%{target} cpu

// RUN: FileCheck %s --check-prefix=HEADER < %t/scale.h
// HEADER: // @main for x86-64: evidence exact.
// HEADER-NEXT: // arguments[0]: tensor<?xf32>.
// HEADER-NEXT: // arguments[1]: f32.
// HEADER-NEXT: // results[0]: tensor<?xbf16>.

// The objects are position-independent, and define only their four functions.
// RUN: clang -shared -Wl,-z,defs,-z,text %t/scale.o %t/sum.o %with_runtime -o %t/both.so
// RUN: llvm-nm -gj --defined-only %t/sum.o \
// RUN:   | FileCheck %s --check-prefix=DEFINED --match-full-lines --implicit-check-not='{{.}}'
// DEFINED: superopt_entry_row_sum___
// DEFINED: superopt_shapes_row_sum___
// DEFINED: superopt_unload_row_sum___
// DEFINED: superopt_workspace_row_sum___

// A GPU's object is made without a GPU, and runs on any processor.
// REDEFINE: %{target} = sm_80
// RUN: %{build}
// RUN: llvm-objdump -d %t/scale.o %t/sum.o | not grep -E '%%[yz]mm|vmov'
// RUN: %mock %t/%{target} mock
// RUN: %if cuda %{ %t/%{target} cuda %}

func.func @main(%x: tensor<?xf32>, %k: f32) -> tensor<?xbf16> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %ks = tensor.splat %k[%n] : tensor<?xf32>
  %scaled = arith.mulf %x, %ks : tensor<?xf32>
  %narrow = arith.truncf %scaled : tensor<?xf32> to tensor<?xbf16>
  return %narrow : tensor<?xbf16>
}

memref.global constant @weights : memref<3xi32> = dense<[1, 10, 100]>

func.func @"row.sum */"(%x: memref<?x3xi32>, %sums: memref<?xi32>) {
  %weights = memref.get_global @weights : memref<3xi32>
  linalg.matvec ins(%x, %weights : memref<?x3xi32>, memref<3xi32>) outs(%sums : memref<?xi32>)
  return
}
