// No built-in rule, cost or line of superopt knows these dialects.
// RUN: split-file %s %t
// RUN: superopt-opt %t/input.mlir --superopt='rules=%t/good.rules' | FileCheck %s
// RUN: superopt-opt %t/input.mlir --superopt='rules=%t/good.rules' -o %t/threads
// RUN: superopt-opt %t/input.mlir --superopt='rules=%t/good.rules' --mlir-disable-threading | diff - %t/threads

// DEFINE: %{rule} = none
// DEFINE: %{fails} = printf 'superopt-rules 1\n%%s\n' '%{rule}' > %t/bad.rules && \
// DEFINE:   not superopt-opt %t/input.mlir --superopt=rules=%t/bad.rules 2>&1 | FileCheck %s --check-prefix

// REDEFINE: %{rule} = exact a: nope.add(x, y) => x
// RUN: %{fails} DIALECT
// DIALECT: bad.rules:2:10: error: there is no dialect named 'nope'
// REDEFINE: %{rule} = exact a: index.ad(x, y) => x
// RUN: %{fails} OP
// OP: bad.rules:2:10: error: the dialect 'index' has no op 'index.ad'
// REDEFINE: %{rule} = exact a: index.add(x) => x
// RUN: %{fails} ARITY
// ARITY: bad.rules:2:10: error: 'index.add' takes 2 operands
// REDEFINE: %{rule} = exact a: index.cmp{predicate = 1}(x, y) => true
// RUN: %{fails} PROPERTY
// PROPERTY: bad.rules:2:10: error: 'index.cmp' has no property 'predicate'
// REDEFINE: %{rule} = exact a: index.add(x: int, y) => x
// RUN: %{fails} TYPE
// TYPE: bad.rules:2:23: error: cannot read 'int'
// REDEFINE: %{rule} = exact a: index.add(x, y) => complex.add(x, y)
// RUN: %{fails} INVALID
// INVALID: bad.rules:2:29: error: 'complex.add' op operand #0 must be complex
// REDEFINE: %{rule} = exact a: arith.muli(x, y) => arith.extsi(x)
// RUN: %{fails} CAST
// CAST: bad.rules:2:30: error: 'arith.extsi' op

//--- input.mlir
// CHECK-LABEL: @constants_and_properties
// CHECK-SAME:  superopt.accuracy = {assumed = ["add-zero", "never-less"], evidence = "assumed"}
// CHECK:       %[[C:.*]] = index.cmp ule(%arg0, %arg0)
// CHECK-NEXT:  return %false, %[[C]]
func.func @constants_and_properties(%x: index) -> (i1, i1) {
  %zero = index.constant 0
  %0 = index.add %x, %zero
  %1 = index.cmp ult(%0, %x)
  %2 = index.cmp ule(%0, %x)
  return %1, %2 : i1, i1
}

// The input does not load the llvm dialect.
// CHECK-LABEL: @creates
// CHECK-NEXT:  llvm.intr.fshl(%arg0, %arg0, %arg1) : (i64, i64, i64) -> i64
func.func @creates(%x: i64, %n: i64) -> i64 {
  %c64 = arith.constant 64 : i64
  %0 = arith.shli %x, %n : i64
  %1 = arith.subi %c64, %n : i64
  %2 = arith.shrui %x, %1 : i64
  %3 = arith.ori %0, %2 : i64
  return %3 : i64
}

// CHECK-LABEL: @never_creates_a_trap
// CHECK-NOT:   superopt.accuracy
// CHECK-NEXT:  math.ipowi
func.func @never_creates_a_trap(%x: i32, %y: i32) -> (i32, i32) {
  %0 = math.ipowi %x, %y : i32
  %1 = arith.muli %x, %y : i32
  return %0, %1 : i32, i32
}

//--- good.rules
superopt-rules 1
exact add-zero: index.add(x, 0) => x
exact never-less: index.cmp{pred = #index<cmp_predicate ult>}(x, x) => false
exact rotate: arith.ori(arith.shli(x, n), arith.shrui(x, arith.subi(w, n))) => llvm.intr.fshl(x, x, n) if w == width(x)
exact traps: math.ipowi(x, y) => arith.divui(x, y)
exact traps-too: math.ipowi(x, y) => llvm.udiv(x, y)
