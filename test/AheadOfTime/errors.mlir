// DEFINE: %{run} = not superopt-run
// DEFINE: %{gives} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{.}}' --check-prefix

func.func @main(%x: f32) -> f32 {
  return %x : f32
}

// RUN: %{run} %s --emit-object=%t.o --emit-name=a-b %{gives} NAME
// NAME: superopt-run: error: --emit-name must be letters, digits and underscores, not 'a-b'

// RUN: %{run} %s --emit-name=a %{gives} ALONE
// ALONE: superopt-run: error: --emit-name needs --emit-object or --emit-header

// RUN: %{run} %s --emit-object=%t.o --check %{gives} RUNS
// RUNS: superopt-run: error: --emit-object and --emit-header run nothing, {{.*}}

// RUN: cp %s %t.mlir
// RUN: %{run} %t.mlir --emit-header=%t.mlir %{gives} CLASH
// RUN: %{run} %t.mlir --emit-header=%t.o --emit-object=%t.o %{gives} CLASH
// RUN: rm -rf %t.new && mkdir %t.new
// RUN: %{run} %t.mlir --emit-header=%t.new/k --emit-object=%t.new/../%basename_t.tmp.new/./k %{gives} CLASH
// RUN: cmp %s %t.mlir
// CLASH: superopt-run: error: '{{.*}}' would be overwritten

// RUN: %{run} %s --emit-object=%t.missing/k.o %{gives} UNWRITABLE
// UNWRITABLE: superopt-run: error: cannot write '{{.*}}k.o': No such file or directory

func.func private @elsewhere()
func.func @external() {
  call @elsewhere() : () -> ()
  return
}

// RUN: echo old > %t.o
// RUN: %{run} %s --entry=external --emit-object=%t.o %{gives} EXTERNAL
// RUN: grep old %t.o
// EXTERNAL: superopt-run: error: {{.*}}'elsewhere' is defined neither here nor in the C library

memref.global @counter : memref<i32> = dense<0>
func.func @read() -> i32 {
  %counter = memref.get_global @counter : memref<i32>
  %count = memref.load %counter[] : memref<i32>
  return %count : i32
}

// RUN: superopt-run %s --entry=read --emit-object=%t.read.o %{gives} GLOBAL
// GLOBAL: superopt-run: warning: the object has a copy of the global 'counter' that no other code shares
// RUN: superopt-run %s --emit-object=%t.main.o 2>&1 | count 0

// A name cannot leave the header's comment.
func.func @"a\0A#error b\\"() {
  return
}
// RUN: printf 'a\n#error b\\' | xargs -0 -I{} superopt-run %s --entry={} --emit-header=%t.h
// RUN: clang -fsyntax-only -Werror -I%root/include -x c++ %t.h
