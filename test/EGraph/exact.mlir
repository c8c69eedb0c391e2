// DEFINE: %{opt} = superopt-opt %s --remarks-filter-analyse=superopt
// RUN: %{opt} --eqsat-extract 2>&1 | FileCheck %s --check-prefix=GREEDY --implicit-check-not=Optimal
// RUN: %{opt} --eqsat-extract=extractor=exact 2>&1 | FileCheck %s

// RUN: superopt-opt %root/examples/gelu_ufunc.mlir --superopt='fp=relaxed extractor=exact' \
// RUN:   --remarks-filter-analyse=superopt 2>&1 | FileCheck %s --check-prefix=PIPELINE
// PIPELINE: ExactExtraction {{.*}} Function=main {{.*}} Optimal=true

// RUN: not %{opt} --superopt=extractor=best 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: extractor must be 'greedy' or 'exact', not 'best'
// RUN: env SUPEROPT_CBC=%t.none not %{opt} --eqsat-extract=extractor=exact 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: env SUPEROPT_CBC=%t.none %{opt} --eqsat-extract | FileCheck %s --check-prefix=GREEDY
// ABSENT: error: the exact extractor needs the CBC solver

// The product pays only if both roots use it, which no single swap finds.
// GREEDY-COUNT-2: arith.muli
// CHECK:      ExactExtraction {{.*}} Optimal=true
// CHECK:      %[[SHARED:.*]] = arith.muli %arg0, %arg1
// CHECK-NEXT: arith.addi %[[SHARED]], %arg0
// CHECK-NEXT: arith.subi %[[SHARED]], %arg0
func.func @shared(%x: i32, %y: i32) -> (i32, i32) {
  %r:2 = rvsdg.lambda -> i32, i32 {
  ^bb0(%s: !rvsdg.state):
    eqsat.graph {
      %a = eqsat.class i32 { eqsat.leaf 0 }
      %b = eqsat.class i32 { eqsat.leaf 1 }
      %product = eqsat.class i32 { eqsat.node "arith.muli"(%a, %b) }
      %first = eqsat.class i32 {
        eqsat.node "arith.muli"(%a, %a)
        eqsat.node "arith.addi"(%product, %a)
      }
      %second = eqsat.class i32 {
        eqsat.node "arith.muli"(%b, %b)
        eqsat.node "arith.subi"(%product, %a)
      }
      eqsat.root 0 = %first
      eqsat.root 1 = %second
    }
    eqsat.bind 0 = %x : i32
    eqsat.bind 1 = %y : i32
    %xx = arith.muli %x, %x : i32
    %yy = arith.muli %y, %y : i32
    %0 = eqsat.use 0 for %xx : i32
    %1 = eqsat.use 1 for %yy : i32
    rvsdg.yield %s, %0, %1 : !rvsdg.state, i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
