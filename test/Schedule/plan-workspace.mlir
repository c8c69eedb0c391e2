// RUN: superopt-opt %s --superopt-free-buffers --superopt-plan-workspace | FileCheck %s

// The third buffer takes the place of the first, which is dead by then.
// CHECK-LABEL: @superopt_entry_chain
// CHECK: memref.view %{{.*}}[%[[FIRST:.*]]][]
// CHECK-NOT: [%[[FIRST]]][]
// CHECK: memref.view
// CHECK: memref.view %{{.*}}[%[[FIRST]]][]
// CHECK-LABEL: @superopt_workspace_chain
// CHECK: arith.constant 8192 : index
func.func @superopt_entry_chain(%x: memref<1024xf32>) attributes {superopt.entry} {
  %a = memref.alloc() : memref<1024xf32>
  %b = memref.alloc() : memref<1024xf32>
  %c = memref.alloc() : memref<1024xf32>
  linalg.copy ins(%x : memref<1024xf32>) outs(%a : memref<1024xf32>)
  linalg.copy ins(%a : memref<1024xf32>) outs(%b : memref<1024xf32>)
  linalg.copy ins(%b : memref<1024xf32>) outs(%c : memref<1024xf32>)
  linalg.copy ins(%c : memref<1024xf32>) outs(%x : memref<1024xf32>)
  return
}

// The next trip reads %a again.
// CHECK-LABEL: @superopt_workspace_loop
// CHECK: arith.constant 8192 : index
func.func @superopt_entry_loop(%x: memref<1024xf32>) attributes {superopt.entry} {
  %a = memref.alloc() : memref<1024xf32>
  linalg.copy ins(%x : memref<1024xf32>) outs(%a : memref<1024xf32>)
  affine.for %i = 0 to 4 {
    linalg.copy ins(%a : memref<1024xf32>) outs(%x : memref<1024xf32>)
    %b = memref.alloc() : memref<1024xf32>
    linalg.exp ins(%x : memref<1024xf32>) outs(%b : memref<1024xf32>)
    linalg.copy ins(%b : memref<1024xf32>) outs(%x : memref<1024xf32>)
  }
  return
}
