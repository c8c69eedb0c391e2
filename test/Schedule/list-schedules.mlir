// RUN: superopt-opt %s --superopt-list-schedules="target=sm_90a samples=2" | FileCheck %s
// RUN: superopt-opt %s --superopt-list-schedules="target=x86-64-v3 schedule-rules=vectorize" \
// RUN:   | FileCheck %s --check-prefix=RULES

// CHECK:      // kernel 0 has {{[0-9]+}} sketch
// CHECK:      //   sketch map
// CHECK-NEXT: //     give the points to threads in row-major order
// CHECK-NEXT: //       threads in 64, 128, 256, 512, 1024
// CHECK-NEXT: //     vectorize: take several points in an access
// CHECK-NEXT: //       width in 1, 2, 4, 8, 16
// CHECK-NEXT: //     unroll: give a thread several accesses
// CHECK-NEXT: //       unroll in 1, 2, 4, 8
// CHECK-NEXT: //     heuristic: map{threads=256,unroll=1,width=4} (about {{.*}} us)
// CHECK-COUNT-2: //     sample: map{threads={{[0-9]+}},unroll={{[0-9]+}},width={{[0-9]+}}}
// CHECK:      //   chosen: map{threads=256,unroll=1,width=4}

// The steps of other rules are gone, and their decisions are neutral.
// RULES:      //   sketch map
// RULES-NEXT: //     vectorize:
// RULES-NEXT: //       width in
// RULES-NEXT: //     heuristic: map{grain=4611686018427387904,unroll=1,width=8}
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.negf %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
