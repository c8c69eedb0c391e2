// RUN: superopt-opt %s --superopt-keep-entry=entry=f --superopt-generalize --superopt-check-sizes \
// RUN:   --superopt-create-entries --symbol-dce > %t.entries
// RUN: FileCheck %s --check-prefix=ENTRY --implicit-check-not=func.func < %t.entries
// RUN: superopt-opt %t.entries --superopt-bufferize > %t.buffers
// RUN: FileCheck %s --check-prefix=BUFFER --implicit-check-not=linalg.generic < %t.buffers
// RUN: superopt-opt %t.buffers --superopt-form-kernels=target=sm_80 --superopt-plan-workspace=target=sm_80 \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not=memref.alloc

// ENTRY: func.func @superopt_entry_f(%arg0: tensor<?xf32>, %arg1: f32,
// ENTRY-SAME: %arg2: memref<?xf32, strided<[?], offset: ?>> {superopt.result = 1 : i64}) -> f32
// ENTRY: superopt.require
// ENTRY: linalg.generic
// ENTRY-NOT: superopt.require
// ENTRY: materialize_in_destination %{{.*}} %arg2
// ENTRY: func.func @superopt_shapes_f(%arg0: tensor<?xf32>, %arg1: f32) -> index
// ENTRY: %[[SIZE:.*]] = tensor.dim %arg0
// ENTRY-NEXT: return %[[SIZE]]

// BUFFER: %[[TEMP:.*]] = memref.alloc
// BUFFER: linalg.generic {{.*}} outs(%[[TEMP]] :
// BUFFER: linalg.generic {{.*}} outs(%arg2 :

// PLAN: %[[SCRATCH:.*]] = superopt.workspace
// PLAN: superopt.require %{{.*}} else workspace_too_small
// PLAN: memref.view %[[SCRATCH]]
// PLAN-COUNT-2: superopt.kernel
// PLAN: func.func @superopt_workspace_f({{.*}}, %arg1: f32) -> index
func.func @f(%x: tensor<?xf32>, %k: f32) -> (f32, tensor<?xf32>) {
  %a = math.exp %x : tensor<?xf32>
  %b = arith.mulf %a, %a : tensor<?xf32>
  return %k, %b : f32, tensor<?xf32>
}

func.func @dropped() {
  return
}
