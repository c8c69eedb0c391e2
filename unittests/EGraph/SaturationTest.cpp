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
  static unsigned getArity(StringRef word) {
    if (word.size() == 1)
      return StringRef("+-*/^DI").contains(word) ? 2 : 0;
    return llvm::is_contained({"sin", "cos", "ln", "sqrt"}, word);
  }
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

// The `math` benchmark of egg and egglog, whose sizes egglog 12 confirms.
TEST_F(SaturationTest, MathBenchmarkHasTheKnownSizes) {
  const std::pair<StringRef, StringRef> rules[] = {
      {"+ a b", "+ b a"},
      {"* a b", "* b a"},
      {"+ a + b c", "+ + a b c"},
      {"* a * b c", "* * a b c"},
      {"- a b", "+ a * -1 b"},
      {"+ a 0", "a"},
      {"* a 0", "0"},
      {"* a 1", "a"},
      {"- a a", "0"},
      {"* a + b c", "+ * a b * a c"},
      {"+ * a b * a c", "* a + b c"},
      {"* ^ a b ^ a c", "^ a + b c"},
      {"^ a 1", "a"},
      {"^ a 2", "* a a"},
      {"D x + a b", "+ D x a D x b"},
      {"D x * a b", "+ * a D x b * b D x a"},
      {"D x sin x", "cos x"},
      {"D x cos x", "* -1 sin x"},
      {"I 1 x", "x"},
      {"I cos x x", "sin x"},
      {"I sin x x", "* -1 cos x"},
      {"I + a b x", "+ I a x I b x"},
      {"I - a b x", "- I a x I b x"},
      {"I * a b x", "- * a I b x I * D x a I b x x"}};
  for (auto [left, right] : rules)
    addRule(left, right);
  for (StringRef term :
       {"I ln x x", "I + x cos x x", "I * cos x x x", "D x + 1 * 2 x",
        "D x - ^ x 3 * 7 ^ x 2", "+ * y + x y - + x 2 + x x",
        "/ 1 - / + 1 sqrt five 2 / - 1 sqrt five 2"})
    addTerm(term);

  std::vector<size_t> sizes;
  RunReport report = saturate(graph, rewrites, {.iterations = 10}, [&] {
    sizes.push_back(graph.getNumNodes());
    return true;
  });
  EXPECT_EQ(report.reason, StopReason::IterationLimit);
  EXPECT_EQ(sizes, (std::vector<size_t>{35, 69, 118, 208, 389, 784, 1576, 3160,
                                        8113, 28303, 136446}));
}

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
