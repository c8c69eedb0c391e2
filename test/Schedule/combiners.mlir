// RUN: superopt-opt %s --superopt-print-schedules=target=sm_90a | FileCheck %s
// RUN: superopt-opt %s --superopt-apply-schedules=target=sm_90a -o %t

// Only an associative reduction can go across threads.

#all = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
#one_to_one = {indexing_maps = [#all, #none], iterator_types = ["reduction"]}
#one_to_two = {indexing_maps = [#all, #none, #none], iterator_types = ["reduction"]}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch cross_thread
// CHECK: reduction 0 (addf)
func.func @conditional_difference(%in0: memref<64xf32>, %out0: memref<f32>) {
  superopt.kernel {
    linalg.generic #one_to_one ins(%in0 : memref<64xf32>)
        outs(%out0 : memref<f32>) {
    ^bb0(%x: f32, %a: f32):
      %c = arith.cmpf ord, %x, %x : f32
      %d = arith.subf %a, %x : f32
      %r = arith.select %c, %d, %a : f32
      linalg.yield %r : f32
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @alternating(%in0: memref<64xf32>, %out0: memref<f32>) {
  superopt.kernel {
    linalg.generic #one_to_one ins(%in0 : memref<64xf32>)
        outs(%out0 : memref<f32>) {
    ^bb0(%x: f32, %a: f32):
      %r = arith.subf %x, %a : f32
      linalg.yield %r : f32
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @two_monoids(%in0: memref<64xi32>, %out0: memref<i32>) {
  superopt.kernel {
    linalg.generic #one_to_one ins(%in0 : memref<64xi32>)
        outs(%out0 : memref<i32>) {
    ^bb0(%x: i32, %a: i32):
      %s = arith.addi %a, %x : i32
      %r = arith.maxsi %s, %x : i32
      linalg.yield %r : i32
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch cross_thread
// CHECK: reduction 0 (mulf)
func.func @sum_and_product(%in0: memref<64xf16>, %out0: memref<f16>, %out1: memref<f16>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xf16>)
        outs(%out0, %out1 : memref<f16>, memref<f16>) {
    ^bb0(%x: f16, %a: f16, %b: f16):
      %r = arith.mulf %a, %x : f16
      %s = arith.addf %b, %x : f16
      linalg.yield %r, %s : f16, f16
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @sum_of_running_sums(%in0: memref<64xf32>, %out0: memref<f32>, %out1: memref<f32>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xf32>)
        outs(%out0, %out1 : memref<f32>, memref<f32>) {
    ^bb0(%x: f32, %a: f32, %b: f32):
      %r = arith.addf %a, %x : f32
      %s = arith.addf %b, %r : f32
      linalg.yield %r, %s : f32, f32
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch cross_thread
// CHECK: reduction 0 (selection)
func.func @maximum_by_select(%in0: memref<64xf32>, %out0: memref<f32>) {
  superopt.kernel {
    linalg.generic #one_to_one ins(%in0 : memref<64xf32>)
        outs(%out0 : memref<f32>) {
    ^bb0(%x: f32, %a: f32):
      %c = arith.cmpf ogt, %x, %a : f32
      %r = arith.select %c, %x, %a : f32
      linalg.yield %r : f32
    }
  }
  return
}

// A NaN replaces the maximum, and the next element replaces the NaN.
// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @forgets_at_nan(%in0: memref<64xf32>, %out0: memref<f32>) {
  superopt.kernel {
    linalg.generic #one_to_one ins(%in0 : memref<64xf32>)
        outs(%out0 : memref<f32>) {
    ^bb0(%x: f32, %a: f32):
      %c = arith.cmpf ogt, %a, %x : f32
      %r = arith.select %c, %a, %x : f32
      linalg.yield %r : f32
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch cross_thread
// CHECK: reduction 0 (selection)
func.func @argmax(%in0: memref<64xf32>, %out0: memref<f32>, %out1: memref<index>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xf32>)
        outs(%out0, %out1 : memref<f32>, memref<index>) {
    ^bb0(%x: f32, %a: f32, %b: index):
      %i = linalg.index 0 : index
      %r = arith.maximumf %x, %a : f32
      %c = arith.cmpf ogt, %x, %a : f32
      %s = arith.select %c, %i, %b : index
      linalg.yield %r, %s : f32, index
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch cross_thread
// CHECK: reduction 0 (selection)
func.func @argmin_with_explicit_ties(%in0: memref<64xf32>, %out0: memref<f32>, %out1: memref<index>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xf32>)
        outs(%out0, %out1 : memref<f32>, memref<index>) {
    ^bb0(%x: f32, %a: f32, %b: index):
      %i = linalg.index 0 : index
      %less = arith.cmpf olt, %a, %x : f32
      %nan = arith.cmpf une, %a, %a : f32
      %keep = arith.ori %less, %nan : i1
      %equal = arith.cmpf oeq, %a, %x : f32
      %earlier = arith.cmpi slt, %b, %i : index
      %tie = arith.andi %equal, %earlier : i1
      %stay = arith.ori %keep, %tie : i1
      %r = arith.select %keep, %a, %x : f32
      %s = arith.select %stay, %b, %i : index
      linalg.yield %r, %s : f32, index
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @index_against_the_key(%in0: memref<64xi32>, %out0: memref<i32>, %out1: memref<index>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xi32>)
        outs(%out0, %out1 : memref<i32>, memref<index>) {
    ^bb0(%x: i32, %a: i32, %b: index):
      %i = linalg.index 0 : index
      %r = arith.maxsi %x, %a : i32
      %c = arith.cmpi slt, %x, %a : i32
      %s = arith.select %c, %i, %b : index
      linalg.yield %r, %s : i32, index
    }
  }
  return
}

// CHECK: kernel {{[0-9]+}} has
// CHECK-NEXT: sketch row_stream
func.func @two_orders(%in0: memref<64xi32>, %out0: memref<i32>, %out1: memref<index>) {
  superopt.kernel {
    linalg.generic #one_to_two ins(%in0 : memref<64xi32>)
        outs(%out0, %out1 : memref<i32>, memref<index>) {
    ^bb0(%x: i32, %a: i32, %b: index):
      %i = linalg.index 0 : index
      %r = arith.maxsi %x, %a : i32
      %c = arith.cmpi ugt, %x, %a : i32
      %s = arith.select %c, %i, %b : index
      linalg.yield %r, %s : i32, index
    }
  }
  return
}
