//===- ExtractionTest.cpp - The greedy extractor --------------------------===//

#include "superopt/EGraph/Extraction.h"

#include "gtest/gtest.h"

#include <cmath>
#include <random>

using namespace egraph;
using Choices = std::vector<uint32_t>;

/// The cost of `choices`; infinite if they are cyclic or incomplete.
static double price(const ExtractionProblem &problem, const Choices &choices) {
  enum State { Unseen, Open, Done };
  std::vector<State> states(problem.numClasses, Unseen);
  auto visit = [&](auto &visit, uint32_t eclass) -> double {
    if (states[eclass] == Done)
      return 0;
    if (states[eclass] == Open || choices[eclass] == Extraction::none)
      return INFINITY;
    states[eclass] = Open;
    double cost = problem.nodes[choices[eclass]].cost;
    for (uint32_t child : problem.nodes[choices[eclass]].children)
      cost += visit(visit, child);
    states[eclass] = Done;
    return cost;
  };
  double cost = 0;
  for (uint32_t root : problem.roots)
    cost += visit(visit, root);
  return cost;
}

TEST(Extraction, CountsSharedNodesOnce) {
  // As trees, the two forms of the root cost 21 and 15.
  ExtractionProblem problem{
      4,
      {{0, 10, {}}, {1, 0, {0}}, {2, 0, {0}}, {3, 15, {}}, {3, 1, {1, 2}}},
      {3}};
  EXPECT_EQ(extractGreedy(problem).cost, 11);
}

TEST(Extraction, ReusesWhatAnotherRootNeeds) {
  ExtractionProblem problem{2, {{0, 10, {}}, {1, 5, {}}, {1, 1, {0}}}, {1, 0}};
  Extraction result = extractGreedy(problem);
  EXPECT_EQ(result.cost, 11);
  EXPECT_EQ(result.order, (Choices{0, 1}));
}

TEST(Extraction, TiesGoToTheEarlierNode) {
  ExtractionProblem problem{2, {{0, 0, {1}}, {0, 1, {}}, {1, 1, {}}}, {0}};
  EXPECT_EQ(extractGreedy(problem).choices[0], 0u);
}

TEST(Extraction, AvoidsFreeCycles) {
  ExtractionProblem problem{
      3, {{0, 0, {1}}, {1, 0, {0}}, {1, 3, {}}, {2, 0, {2}}}, {0, 2}};
  Extraction result = extractGreedy(problem);
  EXPECT_EQ(result.choices, (Choices{0, 2, Extraction::none}));
  EXPECT_EQ(result.cost, 3);
}

TEST(Extraction, CopesWithLongChainsAndManyRoots) {
  // Counted as a tree, this grows like the Fibonacci numbers.
  constexpr uint32_t length = 100000;
  ExtractionProblem problem{length, {{0, 1, {}}, {1, 1, {}}}, {}};
  for (uint32_t i = 2; i < length; ++i) {
    problem.nodes.push_back({i, 2, {i - 1}});
    problem.nodes.push_back({i, 1, {i - 1, i - 2}});
    if (i % 3 == 0)
      problem.roots.push_back(i);
  }
  EXPECT_EQ(extractGreedy(problem).cost, length);
}

TEST(Extraction, IsValidAndMostlyOptimalOnRandomGraphs) {
  constexpr uint32_t numClasses = 8, trials = 500;
  std::mt19937 random(1);
  unsigned solvable = 0, optimal = 0;
  for (unsigned trial = 0; trial < trials; ++trial) {
    ExtractionProblem problem{numClasses, {}, {0, 1}};
    for (uint32_t i = 0; i < 2 * numClasses; ++i) {
      problem.nodes.push_back({i / 2, double(random() % 8), {}});
      for (unsigned arity = random() % 3; arity > 0; --arity)
        problem.nodes.back().children.push_back(random() % numClasses);
    }
    double best = INFINITY;
    for (uint32_t bits = 0; bits < 1 << numClasses; ++bits) {
      Choices choices;
      for (uint32_t i = 0; i < numClasses; ++i)
        choices.push_back(2 * i + (bits >> i & 1));
      best = std::min(best, price(problem, choices));
    }
    Extraction result = extractGreedy(problem);
    if (std::isinf(best))
      continue;
    ASSERT_EQ(price(problem, result.choices), result.cost);
    ++solvable;
    optimal += result.cost == best;
  }
  EXPECT_GT(solvable, trials / 2);
  EXPECT_GT(optimal, 0.9 * solvable);
}
