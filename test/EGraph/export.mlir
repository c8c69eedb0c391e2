// RUN: superopt-egraph export %s > %t.json
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// RUN: superopt-egraph extract %t.json | FileCheck %s --check-prefix=BACK
// RUN: superopt-egraph export --format=dot - < %s | FileCheck %s --check-prefix=DOT

// RUN: printf 'superopt-costs 1\narith.addi 9' > "%t it's {a} b=c"
// RUN: superopt-egraph export %s --target=sm_90a --costs="%t it's {a} b=c" \
// RUN:   | superopt-egraph extract - | FileCheck %s --check-prefix=COSTS

// RUN: superopt-opt %root/examples/gelu_ufunc.mlir --superopt-inline --convert-to-rvsdg \
// RUN:   --convert-rvsdg-to-eqsat=fp=relaxed --eqsat-saturate | superopt-egraph export - \
// RUN:   | superopt-egraph extract --extractor=exact - | FileCheck %s --check-prefix=GELU
// GELU: "optimal": true

// RUN: not superopt-egraph export %root/examples/gelu_ufunc.mlir 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: there is no 'eqsat.graph' to export
// RUN: not superopt-egraph export %s --format='dot target=z80' 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: error: format must be 'json' or 'dot', not 'dot target=z80'

// JSON:      "0.0": {
// JSON-NEXT:   "op": "leaf 0",
// JSON:      "2.0": {
// JSON-NEXT:   "op": "arith.muli",
// JSON-NEXT:   "eclass": "2",
// JSON-NEXT:   "cost": 2,
// JSON-NEXT:   "children": [
// JSON-NEXT:     "0.0",
// JSON-NEXT:     "1.0"
// JSON:        "op": "odd.\"] &lt;\\l\n� {n = 1 : i64}",
// JSON:      "root_eclasses": [
// JSON-NEXT:   "2",
// JSON-NEXT:   "3"
// JSON:      "type": "tensor<4xf32>"

// BACK:  "cost": 16.5,
// BACK:  "2": "2.1",
// COSTS: "cost": 18,
// COSTS: "2": "2.0",

// DOT:      subgraph cluster_1 {
// DOT-NEXT:   label="1: i32"
// DOT-NEXT:   style=dotted
// DOT-NEXT:   "1.0" [label="constant 2\ncost 0.00"]
// DOT:      subgraph cluster_3 {
// DOT:        style=bold
// DOT-NEXT:   "3.0" [label="odd.\"] &amp;lt;\\l\\0A� {n = 1 : i64}\ncost 16.00"]
// DOT:      "2.0" -> "1.0" [taillabel=1 lhead=cluster_1]
// DOT:      "2.2" -> "2.0" [taillabel=0]

eqsat.graph {
  %x = eqsat.class i32 { eqsat.leaf 0 }
  %two = eqsat.class i32 { eqsat.constant 2 : i32 }
  %twice = eqsat.class i32 {
    eqsat.node "arith.muli"(%x, %two)
    eqsat.node "arith.addi"(%x, %x)
    eqsat.node "arith.ori"(%twice, %twice)
  }
  eqsat.root 0 = %twice
}
eqsat.graph {
  %odd = eqsat.class tensor<4xf32> {
    eqsat.node "odd.\22] &lt;\\l\0A\FF"() with {n = 1}
  }
  eqsat.root 0 = %odd
}
