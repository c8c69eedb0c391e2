// Each mistake gives a non-zero exit and exactly one line.

// DEFINE: %{run} = not superopt-run
// DEFINE: %{gives} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{.}}' --check-prefix

func.func @main(%a: tensor<4xf32>, %b: f32) -> tensor<4xf32> {
  return %a : tensor<4xf32>
}

// RUN: %{run} %{gives} NO-FILE
// NO-FILE: superopt-run: error: expected an MLIR file; see --help

// RUN: %{run} %t.missing %{gives} MISSING
// MISSING: superopt-run: error: cannot read '{{.*}}.missing': No such file or directory

// RUN: %{run} %s other.mlir %{gives} TWO-FILES
// TWO-FILES: superopt-run: error: expected one file, but got '{{.*}}' and 'other.mlir'

// RUN: echo 'func.func @main() -> f32 { return }' | %{run} - %{gives} INVALID
// INVALID: superopt-run: error: <stdin>:1:28: 'func.return' op has 0 operands, {{.*}}

// RUN: %{run} %s --entry=mian %{gives} ENTRY
// ENTRY: superopt-run: error: there is no function 'mian'; the public ones are main, add, {{.*}}

// RUN: %{run} %s --benchmrak %{gives} OPTION
// OPTION: superopt-run: error: unknown option '--benchmrak'; did you mean --benchmark?

// RUN: %{run} %s --rtol --json %{gives} NO-VALUE
// NO-VALUE: superopt-run: error: --rtol needs a value

// RUN: %{run} %s --json=no %{gives} FLAG
// FLAG: superopt-run: error: --json takes no value

// RUN: %{run} %s --fp=fast %{gives} VALUE -DKEY=fp
// RUN: %{run} %s --rtol=small %{gives} VALUE -DKEY=rtol
// RUN: %{run} %s --atol=-1 %{gives} VALUE -DKEY=atol
// RUN: %{run} %s --evidence=some %{gives} VALUE -DKEY=evidence
// RUN: %{run} %s --optimize=maybe %{gives} VALUE -DKEY=optimize
// RUN: %{run} %s --threads=0 %{gives} VALUE -DKEY=--threads
// RUN: env SUPEROPT_NUM_THREADS=all %{run} %s %{gives} VALUE -DKEY=SUPEROPT_NUM_THREADS
// VALUE: superopt-run: error: [[KEY]] must be {{.*}}

// RUN: %{run} %s --target=tpu %{gives} TARGET
// TARGET: superopt-run: error: unknown target 'tpu'; {{.*}}

// RUN: env CUDA_VISIBLE_DEVICES=-1 %{run} %s --target=cuda %{gives} NO-GPU
// RUN: env CUDA_VISIBLE_DEVICES=-1 %{run} %s --target=sm_80 %{gives} NO-GPU
// NO-GPU: superopt-run: error: {{.*}}no GPU is available: {{.*}}

// RUN: env LD_LIBRARY_PATH=%lib/mock %{run} %s --target=sm_100 %{gives} OLD-GPU
// OLD-GPU: superopt-run: error: cannot run code for sm_100: the GPU is sm_90

// RUN: %{run} %s --input=4xf32 %{gives} COUNT
// COUNT: superopt-run: error: expected 2 --input, one for each argument, but got 1

// RUN: %{run} %s --input=5xf32 --input=f32 %{gives} SHAPE
// SHAPE: superopt-run: error: argument 0 ('5xf32'): expected 4xf32, but got 5xf32

// RUN: %{run} %s --input=4xf32 --input=f64 %{gives} TYPE
// TYPE: superopt-run: error: argument 1 ('f64'): expected f32, but got f64

// RUN: %{run} %s --input=4.npy --input=f32 %{gives} NO-INPUT
// NO-INPUT: superopt-run: error: argument 0 ('4.npy'): cannot read the file: No such file or directory

// RUN: %{run} %s --input=%s --input=f32 %{gives} NOT-NPY
// NOT-NPY: superopt-run: error: argument 0 ('{{.*}}'): not a .npy file

// RUN: %{run} %s --output=%t.0 --output=%t.1 %{gives} OUTPUTS
// OUTPUTS: superopt-run: error: expected at most 1 --output, {{.*}}, but got 2

// RUN: %{run} %s --output=%t.missing/r.npy %{gives} UNWRITABLE
// UNWRITABLE: superopt-run: error: cannot write '{{.*}}r.npy': No such file or directory

func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>)
                  outs(%a : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: %{run} %s --entry=add %{gives} DYNAMIC
// DYNAMIC: superopt-run: error: argument 0 has the dynamic shape ?xf32, so each argument needs an --input{{.*}}

// RUN: %{run} %s --entry=add --input=4xf32 --input=5xf32 %{gives} SIZES
// SIZES: superopt-run: error: the sizes of the inputs do not fit together: 4xf32, 5xf32

// RUN: %{run} %s --entry=add --input=999999999999999xf32 --input=1xf32 %{gives} HUGE
// HUGE: superopt-run: error: argument 0 ({{.*}}): an array of 999999999999999xf32 does not fit in memory

func.func @zero() -> i32 {
  %zero = arith.constant 0 : i32
  return %zero : i32
}

func.func @positive(%a: i32 {superopt.range = [1, unit]}) -> i32 {
  return %a : i32
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %r = arith.divsi %a, %b : i32
  return %r : i32
}

// RUN: superopt-run %s --entry=zero --output=%t.zero.npy

// RUN: %{run} %s --entry=positive --input=%t.zero.npy %{gives} RANGE
// RANGE: superopt-run: error: argument 0 ({{.*}}): element 0 is 0, outside the declared range [1, inf]

// RUN: %{run} %s --input=%t.zero.npy --input=f32 %{gives} DTYPE
// DTYPE: superopt-run: error: argument 0 ({{.*}}): expected float32 elements, but the file has int32

// RUN: %{run} %s --entry=divide --input=i32 --input=%t.zero.npy %{gives} TRAP
// TRAP: superopt-run: error: the function divided an integer by zero {{.*}}

// RUN: %{run} %s --entry=calls %{gives} EXTERNAL
// EXTERNAL: superopt-run: error: {{.*}}run-errors.mlir:[[#@LINE+3]]:1: 'nowhere' is defined neither here nor in the C library
// RUN: %{run} %s --entry=nowhere %{gives} BODY
// BODY: superopt-run: error: {{.*}}: the function 'nowhere' has no body
func.func private @nowhere(f32) -> f32

func.func @calls(%a: f32) -> f32 {
  %r = func.call @nowhere(%a) : (f32) -> f32
  return %r : f32
}

// RUN: %{run} %s --entry=unranked %{gives} SIGNATURE
// SIGNATURE: superopt-run: error: {{.*}}:[[#@LINE+1]]:1: argument 0 has the type 'tensor<*xf32>'; {{.*}}
func.func @unranked(%a: tensor<*xf32>) {
  return
}

// RUN: %{run} %s --output=%t.npy --output=%t.npy %{gives} SAME-OUTPUT
// SAME-OUTPUT: superopt-run: error: two outputs would be written to '{{.*}}.npy'

// RUN: %{run} %s --entry=unsigned %{gives} UNSIGNED
// UNSIGNED: superopt-run: error: {{.*}}:[[#@LINE+1]]:1: argument 0 has the type 'tensor<4xui8>'; {{.*}}
func.func @unsigned(%a: tensor<4xui8>) {
  return
}

// The function's own message comes first.
// RUN: %{run} %s --entry=asserts %{gives} ASSERT
// ASSERT: the sizes differ
// ASSERT-NEXT: superopt-run: error: the function aborted
func.func @asserts() {
  %false = arith.constant false
  cf.assert %false, "the sizes differ"
  return
}

// RUN: %{run} %s --entry=greedy --optimize=false %{gives} WORKSPACE
// WORKSPACE: superopt-run: error: cannot allocate the function's temporaries: {{.*}}
func.func @greedy(%k: f32) {
  %size = arith.constant 4611686018427387904 : index
  %buffer = memref.alloc(%size) : memref<?xf32>
  linalg.fill ins(%k : f32) outs(%buffer : memref<?xf32>)
  %last = arith.constant 9 : index
  memref.store %k, %buffer[%last] : memref<?xf32>
  return
}
