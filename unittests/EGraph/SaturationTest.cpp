//===- SaturationTest.cpp - The runner ------------------------------------===//

#include "superopt/EGraph/Runner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "gtest/gtest.h"

using namespace egraph;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {
/// Terms are in prefix notation. In a rule, `a`, `b`, `c` and `x` are
/// variables.
class SaturationTest : public testing::Test {
protected:
  ClassId addTerm(StringRef text) { return build(text, {}); }

  void addRule(StringRef left, StringRef right) {
    Rewrite &rewrite = rewrites.emplace_back();
    std::string names;
    for (char name : variables)
      if (llvm::is_contained(llvm::split(left, ' '), StringRef(&name, 1))) {
        rewrite.pattern.addVariable();
        names += name;
      }
    compile(left, names, rewrite.pattern);
    rewrite.apply = [this, right, names](Node root, ArrayRef<ClassId> ids) {
      StringRef text = right;
      build(text, names, ids, graph.getClass(root));
    };
  }

  void addSum(unsigned numTerms) {
    addRule("+ a b", "+ b a");
    addRule("+ a + b c", "+ + a b c");
    std::string sum;
    for (unsigned i = 1; i < numTerms; ++i)
      sum += "+ " + std::to_string(i) + " ";
    addTerm(sum + "0");
  }

  EGraph graph;
  std::vector<Rewrite> rewrites;

private:
  static constexpr StringRef variables = "abcx";

  static StringRef takeWord(StringRef &text) {
    auto [word, rest] = text.split(' ');
    text = rest;
    return word;
  }
  static unsigned getArity(StringRef word) { return word == "+" ? 2 : 0; }
  OperatorId getOperator(StringRef word) {
    auto [entry, isNew] = operators.try_emplace(word);
    if (isNew)
      entry->second = graph.addOperator(getArity(word));
    return entry->second;
  }

  Pattern::TermId compile(StringRef &text, StringRef names, Pattern &pattern) {
    StringRef word = takeWord(text);
    if (names.contains(word))
      return names.find(word);
    llvm::SmallVector<Pattern::TermId, 2> children(getArity(word));
    for (Pattern::TermId &child : children)
      child = compile(text, names, pattern);
    return pattern.addNode(getOperator(word), children);
  }

  ClassId build(StringRef &text, StringRef names, ArrayRef<ClassId> ids = {},
                ClassId into = noClass) {
    StringRef word = takeWord(text);
    if (size_t index = names.find(word); index != StringRef::npos)
      return into == noClass ? ids[index] : graph.merge(ids[index], into);
    llvm::SmallVector<ClassId, 2> children(getArity(word));
    for (ClassId &child : children)
      child = build(text, names, ids);
    return graph.add(getOperator(word), 0, children, /*origin=*/0, into);
  }

  llvm::StringMap<OperatorId> operators;
};
} // namespace

TEST_F(SaturationTest, BackOffDelaysButReachesTheSameGraph) {
  addSum(6);
  EGraph start = graph;
  RunReport eager = saturate(graph, rewrites, {});
  // A class for each subset, and a node for each way to split it.
  EXPECT_EQ(graph.getNumClasses(), 63u);
  EXPECT_EQ(graph.getNumNodes(), 608u);

  graph = start;
  RunReport patient = saturate(graph, rewrites, {.matches = 4});
  EXPECT_EQ(patient.reason, StopReason::Saturated);
  EXPECT_GT(patient.iterations, eager.iterations);
  EXPECT_EQ(graph.getNumNodes(), 608u);
}

TEST_F(SaturationTest, StopsAtTheNodeLimit) {
  addSum(20);
  EXPECT_EQ(saturate(graph, rewrites, {.nodes = 1000}).reason,
            StopReason::NodeLimit);
  EXPECT_LE(graph.getNumNodes(), 1001u);
}

TEST_F(SaturationTest, AnalysisCanAbort) {
  addSum(6);
  unsigned calls = 0;
  RunReport report = saturate(graph, rewrites, {}, [&] { return ++calls < 3; });
  EXPECT_EQ(report.reason, StopReason::Aborted);
  EXPECT_EQ(report.iterations, 2u);
}
