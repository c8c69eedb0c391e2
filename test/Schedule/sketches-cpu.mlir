// DEFINE: %{sketch} =
// DEFINE: %{form} = superopt-opt %s --superopt-list-schedules="target=x86-64-v3 optimize=false"
// DEFINE: %{choose} = --superopt-choose-schedules="target=x86-64-v3 sketch=%{sketch}"
// DEFINE: %{apply} = --superopt-apply-schedules=target=x86-64-v3

// RUN: %{form} | superopt-opt --superopt-choose-schedules=target=x86-64-v3 > %t
// RUN: FileCheck %s --check-prefixes=ALL,PICK < %t
// RUN: superopt-opt %t %{apply} | superopt-opt | FileCheck %s --check-prefixes=ALL,CODE

// REDEFINE: %{sketch} = cblas
// RUN: %{form} | superopt-opt %{choose} %{apply} | FileCheck %s --check-prefixes=ALL,CBLAS

// REDEFINE: %{sketch} = packed{rows=8,vectors=2}
// RUN: %{form} | not superopt-opt %{choose} 2>&1 | FileCheck %s --check-prefix=REGISTERS
// REGISTERS: error: {{.*}} the tile needs 19 registers, and x86-64-v3 has 16

// REDEFINE: %{sketch} = packed{block_n=512,block_k=512}
// RUN: %{form} | not superopt-opt %{choose} 2>&1 | FileCheck %s --check-prefix=STACK
// STACK: error: {{.*}} the blocks take more than 655360 bytes of stack

// The exponentials are held, and the loop for the maximum has no `maximumf`.
// ALL-LABEL: @superopt_entry_softmax
// PICK: schedule<inner, {{.*}} hold = 256, unroll = 4, width = 8>
// CODE:     superopt.parallel_for
// CODE:       llvm.alloca
// CODE:       scf.for {{.*}} -> (vector<32xf32>, vector<16xi32>, vector<16xi32>)
// CODE-NOT:     arith.maximumf
// CODE:         scf.yield
// CODE:       math.exp {{.*}} : vector<32xf32>
// CODE-NOT:   math.exp
// CODE:       arith.divf {{.*}} : vector<32xf32>
func.func @softmax(%x: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %lowest = arith.constant dense<0xFF800000> : tensor<256xf32>
  %zeros = arith.constant dense<0.0> : tensor<256xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<256x256xf32>) outs(%lowest : tensor<256xf32>) dimensions = [1]
  %maxima = linalg.broadcast ins(%max : tensor<256xf32>) outs(%x : tensor<256x256xf32>) dimensions = [1]
  %shifted = arith.subf %x, %maxima : tensor<256x256xf32>
  %powers = math.exp %shifted : tensor<256x256xf32>
  %sum = linalg.reduce { arith.addf } ins(%powers : tensor<256x256xf32>) outs(%zeros : tensor<256xf32>) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : tensor<256xf32>) outs(%x : tensor<256x256xf32>) dimensions = [1]
  %y = arith.divf %powers, %sums : tensor<256x256xf32>
  return %y : tensor<256x256xf32>
}

// ALL-LABEL: @superopt_entry_short_sum
// PICK: schedule<inner,
// CODE-NOT: superopt.parallel_for
// CODE-NOT: masked
// CODE: return
func.func @short_sum(%x: memref<1024xf32>, %y: memref<f32>) {
  linalg.reduce { arith.addf } ins(%x : memref<1024xf32>) outs(%y : memref<f32>) dimensions = [0]
  return
}

// ALL-LABEL: @superopt_entry_long_sum
// PICK: schedule<outer, {{.*}} parts = 64,
// CODE: memref.alloc() : memref<64xf32>
// CODE: superopt.parallel_for
func.func @long_sum(%x: tensor<16777216xf32>, %y: tensor<f32>) -> tensor<f32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<16777216xf32>) outs(%y : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

// ALL-LABEL: @superopt_entry_column_sums
// PICK: schedule<panels, depth = 16,
// CODE: arith.addf {{.*}} : vector<32xf32>
func.func @column_sums(%x: tensor<4096x4096xf32>, %y: tensor<4096xf32>) -> tensor<4096xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4096x4096xf32>) outs(%y : tensor<4096xf32>) dimensions = [0]
  return %sum : tensor<4096xf32>
}

// A body that is not associative is never split.
// ALL-LABEL: @superopt_entry_in_order
// PICK: schedule<columns, grain = {{[0-9]+}}, width = 32>
func.func @in_order(%x: tensor<65536x64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %last = linalg.reduce ins(%x : tensor<65536x64xf32>) outs(%y : tensor<64xf32>) dimensions = [0]
    (%a: f32, %b: f32) {
      %r = arith.subf %a, %b : f32
      linalg.yield %r : f32
    }
  return %last : tensor<64xf32>
}

// ALL-LABEL: @superopt_entry_transpose
// PICK: schedule<transpose,
// CODE-NOT: gather
// CODE-COUNT-24: vector.shuffle
func.func @transpose(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %y = linalg.transpose ins(%x : tensor<512x512xf32>) outs(%x : tensor<512x512xf32>) permutation = [1, 0]
  return %y : tensor<512x512xf32>
}

// The prologue and the epilogue are in the kernel, or around the library.
// ALL-LABEL: @superopt_entry_product
// PICK: schedule<packed, {{.*}} rows = 6, vectors = 2>
// CODE-NOT: memref.alloc
// CODE: superopt.parallel_for
// CODE:   arith.negf {{.*}} : vector<8xf32>
// CODE-COUNT-12: math.fma {{.*}} : vector<8xf32>
// CODE:   math.absf {{.*}} : vector<8xf32>
// CBLAS: memref.alloc
// CBLAS: arith.negf
// CBLAS: llvm.call @superoptMultiplyMatrices
// CBLAS: scf.if
// CBLAS:   math.fma
// CBLAS: superopt.parallel_for
// CBLAS:   math.absf
func.func @product(%a: tensor<1024x1024xf32>, %b: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %negated = arith.negf %a : tensor<1024x1024xf32>
  %zeros = arith.constant dense<0.0> : tensor<1024x1024xf32>
  %product = linalg.matmul ins(%negated, %b : tensor<1024x1024xf32>, tensor<1024x1024xf32>)
      outs(%zeros : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  %y = math.absf %product : tensor<1024x1024xf32>
  return %y : tensor<1024x1024xf32>
}

// Few results and a deep sum: the threads split the sum.
// ALL-LABEL: @superopt_entry_deep_product
// PICK: schedule<panels, {{.*}} parts = 64,
func.func @deep_product(%a: tensor<33x903168xf32>, %b: tensor<903168x33xf32>, %c: tensor<33x33xf32>) -> tensor<33x33xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<33x903168xf32>, tensor<903168x33xf32>)
      outs(%c : tensor<33x33xf32>) -> tensor<33x33xf32>
  return %y : tensor<33x33xf32>
}

// The columns are many, so only few rows need another kernel.
// ALL-LABEL: @superopt_entry_any_rows
// PICK: schedule<by_size>
// CODE: scf.if
// CODE-COUNT-4: math.fma {{.*}} : vector<16xf32>
// CODE: } else {
// CODE-COUNT-12: math.fma {{.*}} : vector<8xf32>
func.func @any_rows(%a: tensor<?x1024xf32>, %b: tensor<1024x1024xf32>, %c: tensor<?x1024xf32>) -> tensor<?x1024xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x1024xf32>, tensor<1024x1024xf32>)
      outs(%c : tensor<?x1024xf32>) -> tensor<?x1024xf32>
  return %y : tensor<?x1024xf32>
}

// Four columns fill no register, so a vector goes on to the next terms.
// ALL-LABEL: @superopt_entry_narrow
// PICK: schedule<columns, {{.*}} rows = 4, unroll = 4, width = 4>
// CODE-COUNT-4: math.fma {{.*}} : vector<16xf32>
func.func @narrow(%a: tensor<4x512xf32>, %b: tensor<512x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<4x512xf32>, tensor<512x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// ALL-LABEL: @superopt_entry_three_columns
// PICK: schedule<columns, {{.*}} rows = 4, unroll = 2, width = 4>
// CODE-NOT: vector<16xf32>
// CODE-COUNT-8: math.fma {{.*}} : vector<4xf32>
func.func @three_columns(%a: tensor<4x512xf32>, %b: tensor<512x3xf32>, %c: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<4x512xf32>, tensor<512x3xf32>) outs(%c : tensor<4x3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}
