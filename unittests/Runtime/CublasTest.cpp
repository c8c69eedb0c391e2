//===- CublasTest.cpp - Products through a mock of cuBLASLt ---------------===//

#include "superopt-c/Runtime.h"

#include "MockCublas.h"

#include "gtest/gtest.h"

#include <algorithm>
#include <vector>

using namespace mock_cublas;

namespace {

constexpr int64_t batches = 2, rows = 3, columns = 5, depth = 4;

/// Small integers, with gaps between the rows or between the columns.
struct Matrices {
  explicit Matrices(bool isByRows = true)
      : view{reinterpret_cast<uint64_t>(data), 64, isByRows ? 8 : 1,
             isByRows ? 1 : 8} {
    for (float &element : data)
      element = float(next++ * 7 % 11 - 5);
  }
  float at(int64_t batch, int64_t row, int64_t column) const {
    return data[batch * 64 + row * view.rowStride + column * view.columnStride];
  }

  static inline int next = 0;
  alignas(256) float data[128];
  SuperoptDeviceMatrices view;
};

SuperoptDeviceProduct describe(const Matrices &lhs, const Matrices &rhs,
                               const Matrices &result) {
  return {batches,
          rows,
          columns,
          depth,
          lhs.view,
          rhs.view,
          result.view,
          /*bias=*/0,
          /*workspace=*/0,
          /*workspaceBytes=*/0,
          SUPEROPT_F32,
          SUPEROPT_F32,
          /*accumulates=*/0,
          SUPEROPT_IDENTITY,
          /*algorithm=*/1};
}

/// Expects `finish(sum, batch, row, column)` in each element.
void expectProduct(const Matrices &lhs, const Matrices &rhs,
                   const Matrices &result, auto finish) {
  for (int64_t batch = 0; batch < batches; ++batch)
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column) {
        float sum = 0;
        for (int64_t k = 0; k < depth; ++k)
          sum += lhs.at(batch, row, k) * rhs.at(batch, k, column);
        ASSERT_EQ(result.at(batch, row, column),
                  finish(sum, batch, row, column));
      }
}

TEST(Cublas, EachOperandByRowsOrByColumns) {
  for (int layouts = 0; layouts < 8; ++layouts) {
    Matrices lhs(layouts & 1), rhs(layouts & 2), result(layouts & 4);
    Matrices before = result;
    SuperoptDeviceProduct product = describe(lhs, rhs, result);
    product.accumulates = 1;
    ASSERT_TRUE(superoptTryCublas(nullptr, &product));
    expectProduct(lhs, rhs, result, [&](float sum, auto... place) {
      return sum + before.at(place...);
    });
  }
}

TEST(Cublas, APlanServesOtherAddresses) {
  Matrices lhs, rhs, result, biases[2];
  SuperoptDeviceProduct product = describe(lhs, rhs, result);
  product.activation = SUPEROPT_RELU;
  searches = 0;
  for (const Matrices &bias : biases) {
    product.bias = bias.view.address;
    ASSERT_TRUE(superoptTryCublas(nullptr, &product));
    expectProduct(lhs, rhs, result, [&](float sum, auto, auto, int64_t column) {
      return std::max(sum + bias.data[column], 0.0f);
    });
  }
  EXPECT_LE(searches, 1);
}

TEST(Cublas, AlgorithmIsARank) {
  Matrices lhs, rhs, result;
  SuperoptDeviceProduct product = describe(lhs, rhs, result);
  for (int rank : {1, 2, 9}) {
    product.algorithm = rank;
    ASSERT_TRUE(superoptTryCublas(nullptr, &product));
    EXPECT_EQ(lastRank, std::min(rank, 3));
  }
}

TEST(Cublas, NothingIsNarrowerThanAsked) {
  constexpr uint64_t tf32 = 4 << 16, inComputeType = 2;
  Matrices lhs, rhs, result;
  SuperoptDeviceProduct product = describe(lhs, rhs, result);
  product.factorType = SUPEROPT_TF32;
  ASSERT_TRUE(superoptTryCublas(nullptr, &product));
  EXPECT_TRUE(lastImplementations & tf32);
  product.factorType = product.resultType = SUPEROPT_F16;
  ASSERT_TRUE(superoptTryCublas(nullptr, &product));
  EXPECT_FALSE(lastImplementations & tf32);
  EXPECT_EQ(lastReductions, inComputeType);
}

TEST(Cublas, RefusesWhatIsNoMatrix) {
  Matrices lhs, rhs, result;
  for (int64_t rowStride : {0, 2, -8}) {
    SuperoptDeviceProduct product = describe(lhs, rhs, result);
    product.lhs.rowStride = rowStride;
    EXPECT_FALSE(superoptTryCublas(nullptr, &product));
  }
}

} // namespace
