// RUN: split-file %s %t
// RUN: superopt-opt %t/input.mlir --eqsat-saturate='rules=%t/good.rules builtin-rules=false' | FileCheck %s
// RUN: superopt-opt %t/input.mlir -o %t/same.mlir
// RUN: superopt-opt %t/input.mlir --eqsat-saturate=rules=%t/wrong.rules 2> %t/log | diff - %t/same.mlir
// RUN: FileCheck %s --check-prefix=WRONG < %t/log
// RUN: not superopt-opt %t/input.mlir --eqsat-saturate=rules=%t/typo.rules 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TYPO --strict-whitespace
// RUN: not superopt-opt %t/input.mlir --eqsat-saturate=rules=%t/none.rules 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING

// CHECK:      eqsat.node "arith.muli"(%[[X:.*]], %{{.*}})
// CHECK-NEXT: eqsat.node "arith.addi"(%[[X]], %[[X]]) by ["double"]
// CHECK-NEXT: }
// CHECK:      } {assumed = ["double"]}

// WRONG: warning: the rules make {{.*}} equal, so one of them is wrong

// TYPO:      typo.rules:2:13: error: 'arith.mull' is not an arith or math op
// TYPO-NEXT: {{^}}exact typo: arith.mull(x, 2) => x
// TYPO-NEXT: {{^}}            ^

// MISSING: error: cannot read the rule file '{{.*}}none.rules': No such file

//--- input.mlir
func.func @f() {
  eqsat.graph {
    %x = eqsat.class i8 { eqsat.leaf 0 }
    %two = eqsat.class i8 { eqsat.constant 2 : i8 }
    %p = eqsat.class i8 { eqsat.node "arith.muli"(%x, %two) }
    eqsat.root 0 = %p
  }
  return
}

//--- good.rules
superopt-rules 1
exact double: arith.muli(x, 2) => arith.addi(x, x)
exact unused: arith.subi(x, x) => 0
exact guarded: arith.muli(x, c) => x if c > 2
exact too-wide: arith.muli(x, 2) => arith.muli(x, 258)

//--- wrong.rules
superopt-rules 1
exact zero: arith.muli(x, 2) => 0
exact one: arith.muli(x, 2) => 1

//--- typo.rules
superopt-rules 1
exact typo: arith.mull(x, 2) => x
