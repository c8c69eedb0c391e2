//===- RemezTest.cpp - Minimax fits ---------------------------------------===//

#include "../../lib/Approximation/Remez.h"

#include "gtest/gtest.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;

/// `function` on Chebyshev's points of [-1, 1], with a tolerance of 1.
static std::vector<FitPoint> tabulate(double (*function)(double)) {
  constexpr int count = 400;
  std::vector<FitPoint> points;
  for (int index = 0; index <= count; ++index) {
    double u = -std::cos(std::numbers::pi * index / count);
    points.push_back({{u}, {function(u)}, 1});
  }
  return points;
}

TEST(Remez, FindsChebyshevsPolynomial) {
  // x^8 less its best fit of degree 7 is T8 / 128.
  std::optional<Fit> fit =
      fitMinimax(tabulate([](double x) { return std::pow(x, 8); }), 7, 0);
  ASSERT_TRUE(fit);
  EXPECT_NEAR(fit->share * 128, 1, 0.04);
  EXPECT_NEAR(fit->p[6].high, 2, 0.01);
  EXPECT_EQ(fit->peaks.size(), 9u);
}

TEST(Remez, ReachesTheKnownErrorsOfExp) {
  std::vector<FitPoint> points = tabulate(std::exp);
  EXPECT_NEAR(fitMinimax(points, 4, 0)->share / 5.47e-4, 1, 0.04);
  EXPECT_NEAR(fitMinimax(points, 2, 2)->share / 8.69e-5, 1, 0.04);
}

TEST(Remez, FollowsTheTolerance) {
  std::vector<FitPoint> points = tabulate(std::exp);
  points.front().tolerance = 1e-6;
  std::optional<Fit> fit = fitMinimax(points, 1, 0);
  ASSERT_TRUE(fit);
  EXPECT_NEAR(fit->p[0].high - fit->p[1].high, std::exp(-1), 1e-6);
}

TEST(Remez, RefusesAPole) {
  EXPECT_FALSE(
      fitMinimax(tabulate([](double x) { return 1 / (x - 0.123); }), 0, 1));
}
