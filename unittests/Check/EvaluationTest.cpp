//===- EvaluationTest.cpp - The reference gives each op its meaning -------===//

#include "Fixture.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using Ints = std::vector<int32_t>;

namespace {
class Evaluation : public CheckTest {
protected:
  /// Expects `output` to be the one right answer.
  void expectOnly(std::initializer_list<Values> inputs, Ints output,
                  const SmallVector<int64_t> &shape = {}) {
    EXPECT_TRUE(passes(inputs, {{output, shape}}));
    EXPECT_EQ(verdict.checked, int64_t(output.size()));
    ++output.back();
    EXPECT_FALSE(passes(inputs, {{output, shape}}));
  }

  void expectError(std::initializer_list<Values> inputs, Values output,
                   StringRef message) {
    EXPECT_TRUE(failed(check(inputs, {output})));
    EXPECT_TRUE(StringRef(errors).contains(message)) << errors;
  }

  void loadBinary(const Twine &body) {
    load("func.func @main(%x: i32, %y: i32) -> i32 {\n%r = " + body +
         " : i32\nreturn %r : i32\n}");
  }
};
} // namespace

TEST_F(Evaluation, Integers) {
  struct {
    StringRef op;
    int32_t x, y, result;
  } cases[] = {{"arith.addi", INT32_MAX, 1, INT32_MIN},
               {"arith.divsi", -1, 2, 0},
               {"arith.floordivsi", -1, 2, -1},
               {"arith.ceildivsi", INT32_MIN, 3, -715827882},
               {"arith.ceildivui", 7, 2, 4},
               {"arith.divui", -2, 4, 0x3fffffff},
               {"arith.remsi", -7, 2, -1},
               {"arith.shrui", -1, 28, 15},
               {"arith.shrsi", -16, 2, -4},
               {"arith.shli", 3, 31, INT32_MIN},
               {"arith.minui", -1, 5, 5},
               {"math.ipowi", -3, 5, -243},
               {"math.ipowi", -1, -3, -1}};
  for (auto [op, x, y, result] : cases) {
    SCOPED_TRACE(op.str());
    loadBinary(op + " %x, %y");
    expectOnly({x, y}, {result});
  }
}

TEST_F(Evaluation, PoisonAdmitsAnything) {
  loadBinary("arith.addi %x, %y overflow<nsw>");
  expectOnly({1, 2}, {3});
  EXPECT_TRUE(passes({INT32_MAX, 1}, {7}));
  EXPECT_EQ(verdict.checked, 0);
  EXPECT_EQ(verdict.undetermined, 1);
}

TEST_F(Evaluation, NothingIsFolded) {
  load(R"(func.func @main(%x: index) -> index {
            %narrow = arith.index_cast %x : index to i8
            %r = arith.index_cast %narrow : i8 to index
            return %r : index
          })");
  EXPECT_TRUE(passes({int64_t(256)}, {int64_t(0)}));
  EXPECT_FALSE(passes({int64_t(256)}, {int64_t(256)}));
}

TEST_F(Evaluation, Conversions) {
  load(R"(func.func @main(%x: i32) -> i32 {
            %real = arith.uitofp %x : i32 to f32
            %bits = arith.bitcast %real : f32 to i32
            %whole = arith.fptosi %real : f32 to i64
            %low = arith.trunci %whole : i64 to i32
            %r = arith.xori %bits, %low : i32
            return %r : i32
          })");
  expectOnly({-1}, {0x4f800000});
  expectOnly({3}, {0x40400003});
}

TEST_F(Evaluation, BranchesLoopsAndCalls) {
  load(R"(func.func private @factorial(%n: i32) -> i32 {
            %one = arith.constant 1 : i32
            cf.switch %n : i32, [default: ^more, 0: ^done(%one : i32)]
          ^more:
            %less = arith.subi %n, %one : i32
            %rest = func.call @factorial(%less) : (i32) -> i32
            %product = arith.muli %n, %rest : i32
            cf.br ^done(%product : i32)
          ^done(%r: i32):
            return %r : i32
          }
          func.func @main(%x: i32) -> i32 {
            %zero = arith.constant 0 : i32
            %two = arith.constant 2 : i32
            %negative = arith.cmpi slt, %x, %zero : i32
            cf.cond_br %negative, ^done(%x : i32), ^count
          ^count:
            %f = func.call @factorial(%x) : (i32) -> i32
            %odd = scf.while (%n = %f) : (i32) -> i32 {
              %rest = arith.remsi %n, %two : i32
              %even = arith.cmpi eq, %rest, %zero : i32
              scf.condition(%even) %n : i32
            } do {
            ^bb0(%n: i32):
              %half = arith.divsi %n, %two : i32
              scf.yield %half : i32
            }
            cf.br ^done(%odd : i32)
          ^done(%r: i32):
            return %r : i32
          })");
  expectOnly({-4}, {-4});
  expectOnly({6}, {45});
  expectError({5000}, 0, "nests more than 1000 calls");
}

TEST_F(Evaluation, AffineLoopsAndViews) {
  load(R"(memref.global constant @weights : memref<2xi32> = dense<[1, 10]>
          func.func @main(%m: memref<2x3xi32>) -> i32 {
            %weights = memref.get_global @weights : memref<2xi32>
            %column = memref.subview %m[0, 2] [2, 1] [1, 1]
                : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 2>>
            %copy = memref.alloc() : memref<2xi32>
            memref.copy %column, %copy
                : memref<2xi32, strided<[3], offset: 2>> to memref<2xi32>
            %r = affine.parallel (%i) = (0) to (2) reduce ("addi") -> i32 {
              %a = affine.load %copy[1 - %i] : memref<2xi32>
              %b = affine.load %weights[%i] : memref<2xi32>
              %p = arith.muli %a, %b : i32
              affine.yield %p : i32
            }
            memref.dealloc %copy : memref<2xi32>
            return %r : i32
          })");
  expectOnly({{Ints{1, 2, 3, 4, 5, 6}, {2, 3}}}, {36});
}

TEST_F(Evaluation, TensorsAreValues) {
  load(R"(func.func @main(%t: tensor<2x2xi32>, %v: i32) -> tensor<9xi32> {
            %c0 = arith.constant 0 : index
            %doubled = arith.addi %t, %t : tensor<2x2xi32>
            %row = tensor.extract_slice %doubled[0, 0] [1, 2] [1, 1]
                : tensor<2x2xi32> to tensor<2xi32>
            %changed = tensor.insert %v into %doubled[%c0, %c0] : tensor<2x2xi32>
            %empty = tensor.empty() : tensor<2x2xi32>
            %turned = linalg.transpose ins(%changed : tensor<2x2xi32>)
                outs(%empty : tensor<2x2xi32>) permutation = [1, 0]
            %flat = tensor.collapse_shape %turned [[0, 1]]
                : tensor<2x2xi32> into tensor<4xi32>
            %padded = tensor.pad %row low[1] high[2] {
            ^bb0(%i: index):
              %n = arith.index_cast %i : index to i32
              tensor.yield %n : i32
            } : tensor<2xi32> to tensor<5xi32>
            %r = tensor.concat dim(0) %flat, %padded
                : (tensor<4xi32>, tensor<5xi32>) -> tensor<9xi32>
            return %r : tensor<9xi32>
          })");
  expectOnly({{Ints{10, 20, 30, 40}, {2, 2}}, 7},
             {7, 60, 40, 80, 0, 20, 40, 3, 4}, {9});
  EXPECT_FALSE(passes({{Ints{10, 20, 30, 40}, {2, 2}}, 7}, {Ints{7}}));
  EXPECT_EQ(verdict.worst->reference, "shape [9]");
}

TEST_F(Evaluation, StructuredOps) {
  load(R"(#map = affine_map<(i) -> (i)>
          func.func @main(%x: tensor<4xi32>, %k: tensor<2xi32>) -> tensor<3xi32> {
            %one = arith.constant 1 : i32
            %empty = tensor.empty() : tensor<3xi32>
            %ones = linalg.fill ins(%one : i32) outs(%empty : tensor<3xi32>)
                -> tensor<3xi32>
            %conv = linalg.conv_1d ins(%x, %k : tensor<4xi32>, tensor<2xi32>)
                outs(%ones : tensor<3xi32>) -> tensor<3xi32>
            %squares = linalg.generic
                {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
                ins(%conv : tensor<3xi32>) outs(%empty : tensor<3xi32>) {
            ^bb0(%in: i32, %out: i32):
              %i = linalg.index 0 : index
              %n = arith.index_cast %i : index to i32
              %p = arith.muli %in, %n : i32
              linalg.yield %p : i32
            } -> tensor<3xi32>
            %sums = linalg.generic
                {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
                ins(%squares : tensor<3xi32>) outs(%ones : tensor<3xi32>) {
            ^bb0(%in: i32, %out: i32):
              %s = arith.addi %in, %out : i32
              linalg.yield %s : i32
            } -> tensor<3xi32>
            %r = linalg.map { arith.subi }
                ins(%sums, %ones : tensor<3xi32>, tensor<3xi32>)
                outs(%empty : tensor<3xi32>)
            return %r : tensor<3xi32>
          })");
  expectOnly({Ints{1, 2, 3, 4}, Ints{1, 10}}, {0, 33, 88}, {3});
}

TEST_F(Evaluation, Softmax) {
  load(R"(func.func @main(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
            %empty = tensor.empty() : tensor<1x3xf32>
            %r = linalg.softmax dimension(1) ins(%x : tensor<1x3xf32>)
                outs(%empty : tensor<1x3xf32>) -> tensor<1x3xf32>
            return %r : tensor<1x3xf32>
          })");
  auto row = [](float a, float b, float c) {
    return Values(std::vector{a, b, c}, {1, 3});
  };
  EXPECT_TRUE(passes({row(-INFINITY, 100, 100)}, {row(0, 0.5, 0.5)}));
  EXPECT_FALSE(passes({row(-INFINITY, 100, 100)}, {row(NAN, 0.5, 0.5)}));
  EXPECT_FALSE(passes({row(-INFINITY, 100, 100)}, {row(0, 0.5, 0.5001)}));
}

TEST_F(Evaluation, WhatCannotBeEvaluatedIsALocatedError) {
  loadBinary("arith.divsi %x, %y");
  expectError({1, 0}, 0,
              ":2:6): cannot check the results: 'arith.divsi' has undefined");
  expectError({1}, 0, "do not match the function's signature");

  load(R"(func.func private @unknown() -> i32
          func.func @main(%m: memref<1xi32>, %i: index) -> i32 {
            %element = memref.load %m[%i] : memref<1xi32>
            %r = func.call @unknown() : () -> i32
            return %r : i32
          })");
  expectError({Ints{1}, int64_t(1)}, 0, "'memref.load' is out of bounds");
  expectError({Ints{1}, int64_t(0)}, 0, "calls a function that has no body");

  load(R"(func.func @main(%x: i32) -> i32 {
            %wide = arith.extsi %x : i32 to i128
            return %x : i32
          })");
  expectError({1}, 1, "'arith.extsi' has a type that the reference does not");

  load(R"(func.func @main(%x: f32, %m: memref<4xf32>) -> f32 {
            %e = math.exp %x : f32
            %n = arith.fptosi %e : f32 to i32
            %i = arith.index_cast %n : i32 to index
            memref.store %x, %m[%i] : memref<4xf32>
            return %x : f32
          })");
  expectError(
      {std::log(3.f), std::vector<float>(4)}, 0.f,
      "'memref.store' branches on a value that the source does not fix");
}
