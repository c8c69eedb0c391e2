//===- ArrayTest.cpp - Host arrays and random inputs ----------------------===//

#include "superopt/Execution/Inputs.h"
#include "superopt/Runtime/BFloat.h"

#include "llvm/ADT/APFloat.h"
#include "gtest/gtest.h"

#include <cmath>
#include <set>

using namespace mlir;
using namespace mlir::superopt;
using superopt_rt::roundToBFloat;

TEST(ArrayTest, BFloatRoundsOnce) {
  // Each tie, and the doubles beside it, which a float would round to the tie.
  for (uint32_t bits = 0; bits < 0x7f80; ++bits) {
    double tie = std::bit_cast<float>(bits << 16 | 0x8000);
    for (double value :
         {tie, -tie, std::nextafter(tie, 0), std::nextafter(tie, INFINITY)}) {
      APFloat expected(value);
      bool losesInfo;
      expected.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven,
                       &losesInfo);
      ASSERT_EQ(roundToBFloat(value), expected.bitcastToAPInt()) << value;
    }
  }
  EXPECT_EQ(roundToBFloat(1e300), 0x7f80);
  EXPECT_EQ(roundToBFloat(-INFINITY), 0xff80);
  EXPECT_GT(roundToBFloat(NAN) & 0x7fff, 0x7f80);
}

static std::set<double> draw(StringRef type, std::optional<InputRange> range) {
  Parameter argument{Parameter::Tensor, *ElementType::get(type), {500}};
  argument.range = range;
  std::vector<Array> inputs = cantFail(makeInputs(argument, {}));
  std::set<double> values;
  for (int64_t i = 0; i < inputs[0].getNumElements(); ++i)
    values.insert(inputs[0].get(i));
  return values;
}

TEST(ArrayTest, RandomInputsKeepTheirRange) {
  for (StringRef type : {"f16", "bf16", "f32", "f64"}) {
    for (InputRange range : {InputRange{0.1, 0.11},
                             InputRange{-1e308, 1e308},
                             InputRange{0.3, INFINITY},
                             {-INFINITY, -0.3}}) {
      std::set<double> values = draw(type, range);
      EXPECT_GT(values.size(), 10u);
      for (double value : values)
        ASSERT_TRUE(value >= range.lo && value <= range.hi &&
                    std::isfinite(value))
            << type.str() << " " << value;
    }
  }
  EXPECT_EQ(draw("i8", InputRange{-1.5, 2}), (std::set<double>{-1, 0, 1, 2}));
  EXPECT_EQ(draw("i8", InputRange{126, 999}), (std::set<double>{126, 127}));
  EXPECT_EQ(draw("i1", std::nullopt), (std::set<double>{0, 1}));
  EXPECT_EQ(draw("f32", std::nullopt), draw("f32", std::nullopt));
}
