//===- ExtractionTest.cpp - The extractors --------------------------------===//

#include "superopt/EGraph/Extraction.h"

#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

#include <array>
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

TEST(Extraction, CheckRefusesCyclesAndGaps) {
  ExtractionProblem problem{2, {{0, 1, {1}}, {1, 1, {0}}, {1, 2, {}}}, {0}};
  EXPECT_EQ(checkChoices(problem, {0, 2})->cost, 3);
  EXPECT_FALSE(checkChoices(problem, {0, 1}));
  EXPECT_FALSE(checkChoices(problem, {0, Extraction::none}));
}

/// Each root costs 2 on its own, or nothing once class 0 is paid for, which no
/// single swap makes worthwhile.
static ExtractionProblem makeTrap() {
  ExtractionProblem problem{6, {{0, 7, {}}}, {1, 2, 3, 4, 5}};
  for (uint32_t root : problem.roots) {
    problem.nodes.push_back({root, 2, {}});
    problem.nodes.push_back({root, 0, {0}});
  }
  return problem;
}

TEST(Extraction, IsNoWorseThanAnInitialChoice) {
  ASSERT_EQ(extractGreedy(makeTrap()).cost, 10);
  EXPECT_EQ(extractGreedy(makeTrap(), {0, 2, 4, 6, 8, 10}).cost, 7);
  // A worse one does no harm, and neither does one with gaps.
  EXPECT_EQ(extractGreedy(makeTrap(), {0, 2, 3, 5, 7, 9}).cost, 10);
  EXPECT_EQ(extractGreedy(makeTrap(), {Extraction::none, 2, 3, 5, 7, 9}).cost,
            10);
}

TEST(Extraction, TheBoundAloneSolvesManyTraps) {
  constexpr unsigned count = 100;
  ExtractionProblem trap = makeTrap(), problem{};
  for (unsigned i = 0; i < count; ++i) {
    uint32_t first = problem.numClasses;
    problem.numClasses += trap.numClasses;
    for (uint32_t root : trap.roots)
      problem.roots.push_back(first + root);
    for (auto node : trap.nodes) {
      node.eclass += first;
      for (uint32_t &child : node.children)
        child += first;
      problem.nodes.push_back(node);
    }
  }
  Extraction result =
      extractExact(problem, extractGreedy(problem), {.rounds = 0});
  EXPECT_TRUE(result.optimal);
  EXPECT_EQ(result.cost, 7 * count);
}

/// Classes of `width` nodes, with cycles, and costs in multiples of `unit`.
static ExtractionProblem makeRandom(std::mt19937 &random, uint32_t numClasses,
                                    uint32_t width, double unit) {
  ExtractionProblem problem{numClasses, {}, {0, 1, 2}};
  for (uint32_t i = 0; i < width * numClasses; ++i) {
    unsigned arity = random() % 4;
    double cost = random() % 8 + (arity == 0 ? 12 : 0);
    problem.nodes.push_back({i / width, unit * cost, {}});
    for (; arity > 0; --arity)
      problem.nodes.back().children.push_back(random() % numClasses);
  }
  return problem;
}

/// Tries every choice for the classes that are needed.
static double findOptimum(const ExtractionProblem &problem, Choices &choices,
                          Choices needed) {
  while (!needed.empty() && choices[needed.back()] != Extraction::none)
    needed.pop_back();
  if (needed.empty())
    return price(problem, choices);
  double best = INFINITY;
  uint32_t width = problem.nodes.size() / problem.numClasses;
  for (uint32_t i = 0; i < width; ++i) {
    uint32_t node = choices[needed.back()] = needed.back() * width + i;
    Choices more = needed;
    llvm::append_range(more, problem.nodes[node].children);
    best = std::min(best, findOptimum(problem, choices, more));
  }
  choices[needed.back()] = Extraction::none;
  return best;
}

TEST(Extraction, AgreesWithBruteForceOnRandomGraphs) {
  ASSERT_FALSE(llvm::errorToBool(loadSolver()));
  constexpr unsigned trials = 400;
  std::mt19937 random(1);
  unsigned solvable = 0, greedyOptimal = 0, neededSolver = 0;
  for (unsigned trial = 0; trial < trials; ++trial) {
    SCOPED_TRACE(trial);
    double unit = std::array{1.0, 6.0, 1e-9, 1e12 / 3}[trial % 4];
    ExtractionProblem problem = makeRandom(random, 8, 3, unit);
    Choices choices(problem.numClasses, Extraction::none);
    double best = findOptimum(problem, choices, problem.roots);
    if (std::isinf(best))
      continue;
    ++solvable;

    Extraction greedy = extractGreedy(problem);
    ASSERT_DOUBLE_EQ(price(problem, greedy.choices), greedy.cost);
    greedyOptimal += greedy.cost < best + unit / 2;

    Extraction exact = extractExact(problem, greedy, {});
    ASSERT_TRUE(exact.optimal);
    ASSERT_NEAR(exact.cost, best, unit / 2);
    ASSERT_DOUBLE_EQ(price(problem, exact.choices), exact.cost);

    Extraction presolved = extractExact(problem, greedy, {.rounds = 0});
    ASSERT_LE(presolved.cost, greedy.cost);
    ASSERT_TRUE(!presolved.optimal || presolved.cost < best + unit / 2);
    neededSolver += !presolved.optimal;
  }
  EXPECT_GT(solvable, trials / 2);
  EXPECT_GT(greedyOptimal, 0.7 * solvable);
  EXPECT_LT(greedyOptimal, solvable);
  EXPECT_GT(neededSolver, 10u);
}

TEST(Extraction, ExactClaimsNothingAtALimit) {
  ASSERT_FALSE(llvm::errorToBool(loadSolver()));
  std::mt19937 random(1);
  ExtractionProblem problem = makeRandom(random, 300, 6, 1);
  for (uint32_t root = 3; root < 100; ++root)
    problem.roots.push_back(root);
  Extraction greedy = extractGreedy(problem);
  for (SolverLimits limits : {SolverLimits{.seconds = 0}, {.nodes = 10}}) {
    Extraction result = extractExact(problem, greedy, limits);
    EXPECT_FALSE(result.optimal);
    EXPECT_LE(price(problem, result.choices), greedy.cost);
  }
}
