// RUN: superopt-opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @regions
func.func @regions(%x: f32, %p: i1, %n: index, %m: memref<?xf32>) -> f32 {
  // CHECK: rvsdg.lambda -> f32 {
  %r = rvsdg.lambda -> f32 {
  ^bb0(%s0: !rvsdg.state):
    // CHECK: rvsdg.gamma %{{.*}}, %arg1 : i1 -> f32 {
    %s1, %a = rvsdg.gamma %s0, %p : i1 -> f32 {
    ^bb0(%t: !rvsdg.state):
      // CHECK: rvsdg.effect %{{.*}} -> f32 {
      %t1, %v = rvsdg.effect %t -> f32 {
        %0 = memref.load %m[%n] : memref<?xf32>
        rvsdg.yield %0 : f32
      }
      rvsdg.yield %t1, %v : !rvsdg.state, f32
    }, {
    ^bb0(%t: !rvsdg.state):
      rvsdg.yield %t, %x : !rvsdg.state, f32
    }
    // CHECK: rvsdg.for unsigned %{{.*}}, %arg2 to %arg2 step %arg2 : index carry(%{{.*}} : f32) -> f32 {
    %s2, %b = rvsdg.for unsigned %s1, %n to %n step %n : index carry(%a : f32) -> f32 {
    ^bb0(%t: !rvsdg.state, %i: index, %v: f32):
      rvsdg.yield %t, %v : !rvsdg.state, f32
    }
    // CHECK: rvsdg.theta %{{.*}} carry(%{{.*}} : f32) -> f32 test {
    // CHECK: } body {
    %s3, %c = rvsdg.theta %s2 carry(%b : f32) -> f32 test {
    ^bb0(%t: !rvsdg.state, %v: f32):
      rvsdg.yield %t, %p, %v : !rvsdg.state, i1, f32
    } body {
    ^bb0(%t: !rvsdg.state, %v: f32):
      rvsdg.yield %t, %v : !rvsdg.state, f32
    }
    rvsdg.yield %s3, %c : !rvsdg.state, f32
  // CHECK: } original {
  } original {
    rvsdg.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: @tensors
func.func @tensors(%row: memref<8xf32>, %out: memref<?x8xf32>, %n: index) {
  rvsdg.lambda linalg {
  ^bb0(%s0: !rvsdg.state):
    // CHECK: rvsdg.read %{{.*}}, %arg0 : memref<8xf32> -> tensor<8xf32>
    %s1, %t = rvsdg.read %s0, %row : memref<8xf32> -> tensor<8xf32>
    // CHECK: rvsdg.view %{{.*}} by (d0, d1) -> (d1) sizes(%arg2) : tensor<8xf32> to tensor<?x8xf32>
    %v = rvsdg.view %t by (i, j) -> (j) sizes(%n) : tensor<8xf32> to tensor<?x8xf32>
    // CHECK: rvsdg.write %{{.*}} into %arg1 : tensor<?x8xf32> into memref<?x8xf32>
    %s2 = rvsdg.write %s1, %v into %out : tensor<?x8xf32> into memref<?x8xf32>
    rvsdg.yield %s2 : !rvsdg.state
  }
  return
}
