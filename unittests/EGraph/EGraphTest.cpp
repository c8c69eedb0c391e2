//===- EGraphTest.cpp - Congruence and matching ---------------------------===//

#include "superopt/EGraph/Pattern.h"

#include "gtest/gtest.h"

#include <numeric>
#include <random>

using namespace egraph;

namespace {
struct EGraphTest : testing::Test {
  ClassId leaf(uint32_t name) { return graph.add(symbol, name, {}); }

  EGraph graph;
  OperatorId symbol = graph.addOperator(0), neg = graph.addOperator(1),
             sub = graph.addOperator(2),
             add = graph.addOperator(2, /*commutative=*/true);
};
} // namespace

TEST_F(EGraphTest, KeyIsOperatorPayloadAndChildren) {
  ClassId x = leaf(0), y = leaf(1);
  EXPECT_EQ(graph.add(add, 0, {x, y}), graph.add(add, 0, {y, x}, /*origin=*/7));
  EXPECT_NE(graph.add(sub, 0, {x, y}), graph.add(sub, 0, {y, x}));
  EXPECT_NE(graph.add(add, 0, {x, y}), graph.add(add, 1, {x, y}));
}

TEST_F(EGraphTest, OldestOfEqualNodesSurvives) {
  ClassId x = leaf(0), y = leaf(1);
  ClassId first = graph.add(neg, 0, {y}, /*origin=*/1);
  graph.add(neg, 0, {x}, /*origin=*/2);
  graph.merge(x, y);
  graph.rebuild();
  ASSERT_EQ(graph.getNodes(first).size(), 1u);
  EXPECT_EQ(graph.getOrigin(graph.getNodes(first)[0]), 1u);
}

TEST_F(EGraphTest, MergeClimbsLongChainsOfMixedOperators) {
  ClassId x = leaf(0), y = leaf(1), tops[] = {x, y};
  for (ClassId &top : tops)
    for (unsigned i = 0; i < 25000; ++i)
      top = graph.add(neg, 0, {graph.add(sub, 0, {top, top})});
  graph.merge(x, y);
  graph.rebuild();
  EXPECT_EQ(graph.find(tops[0]), graph.find(tops[1]));
  EXPECT_EQ(graph.getNumClasses(), 50001u);
}

TEST_F(EGraphTest, AgreesWithNaiveCongruenceClosure) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 100; ++trial) {
    struct Term {
      OperatorId op;
      unsigned left, right;
    };
    EGraph tables = graph;
    std::vector<Term> terms(6, {symbol, 0, 0});
    std::vector<ClassId> ids;
    for (unsigned i = 0; i < terms.size(); ++i)
      ids.push_back(tables.add(symbol, i, {}));
    std::vector<unsigned> colors(50);
    std::iota(colors.begin(), colors.end(), 0);
    auto paint = [&](unsigned a, unsigned b) {
      unsigned from = colors[a], to = colors[b];
      std::replace(colors.begin(), colors.end(), from, to);
      return from != to;
    };
    while (terms.size() < colors.size()) {
      unsigned a = random() % terms.size(), b = random() % terms.size();
      terms.push_back({random() % 2 ? add : sub, a % 12, b % 12});
      ids.push_back(tables.add(terms.back().op, 0, {ids[a % 12], ids[b % 12]}));
      if (random() % 6 == 0 && paint(a, b))
        tables.merge(ids[a], ids[b]);
      if (random() % 16 == 0)
        tables.rebuild();
    }
    tables.rebuild();

    auto congruent = [&](Term a, Term b) {
      auto same = [&](unsigned left, unsigned right) {
        return colors[a.left] == colors[left] &&
               colors[a.right] == colors[right];
      };
      return a.op == b.op && a.op != symbol &&
             (same(b.left, b.right) || (a.op == add && same(b.right, b.left)));
    };
    for (bool changed = true; std::exchange(changed, false);)
      for (unsigned a = 0; a < terms.size(); ++a)
        for (unsigned b = 0; b < a; ++b)
          changed |= congruent(terms[a], terms[b]) && paint(a, b);
    for (unsigned a = 0; a < terms.size(); ++a)
      for (unsigned b = 0; b < a; ++b)
        ASSERT_EQ(tables.find(ids[a]) == tables.find(ids[b]),
                  colors[a] == colors[b]);
  }
}

TEST_F(EGraphTest, MatchesCommutativeOperatorsInBothOrders) {
  ClassId x = leaf(0), y = leaf(1), minusX = graph.add(neg, 0, {x});
  for (OperatorId op : {add, sub}) {
    graph.add(op, 0, {x, minusX});
    graph.add(op, 0, {minusX, y});
  }
  graph.rebuild();
  auto searchCancelling = [&](OperatorId op) {
    Pattern pattern;
    Pattern::TermId a = pattern.addVariable();
    pattern.addNode(op, {pattern.addNode(neg, {a}), a});
    return *pattern.search(graph, /*limit=*/10);
  };
  Matches matches = searchCancelling(add);
  ASSERT_EQ(matches.size(), 1u);
  EXPECT_EQ(matches.getBindings(0)[0], x);
  EXPECT_EQ(searchCancelling(sub).size(), 0u);
}

TEST_F(EGraphTest, SearchHeedsFiltersLimitsAndHiddenNodes) {
  ClassId x = leaf(0);
  for (uint32_t name = 0; name < 4; ++name)
    graph.add(neg, /*payload=*/name, {leaf(name)});
  graph.rebuild();
  Pattern pattern;
  pattern.addNode(neg,
                  {pattern.addVariable([&](ClassId id) { return id != x; })});
  EXPECT_EQ(pattern.search(graph, 3)->size(), 3u);
  EXPECT_FALSE(pattern.search(graph, 2));
  graph.hide({neg, 3});
  EXPECT_EQ(pattern.search(graph, 3)->size(), 2u);
  graph.rebuild();
  EXPECT_EQ(pattern.search(graph, 3)->size(), 3u);
}
