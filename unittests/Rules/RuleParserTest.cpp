//===- RuleParserTest.cpp - The text format of rules ----------------------===//

#include "superopt/Rules/Rule.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;

/// The names of the rules, or else `line:column: message`.
static std::string parse(const Twine &text) {
  std::string result, storage = text.str();
  auto rules = parseRules({storage, "test"}, [&](const auto &mistake) {
    result += (Twine(mistake.getLineNo()) + ":" +
               Twine(mistake.getColumnNo() + 1) + ": " + mistake.getMessage())
                  .str();
  });
  if (succeeded(rules))
    for (const Rule &rule : *rules)
      result += rule.name + ";";
  return result;
}

TEST(RuleParser, LayoutChangesNothing) {
  EXPECT_EQ(parse("\xEF\xBB\xBF# note\r\n\r\nsuperopt-rules\t1\r\n"
                  "\texact a:arith.mulf(x,1)=>x # note\r\n\r\n"
                  "real b-2 : math.powf ( x , n ) => x if n>=1,n<=1"),
            "a;b-2;");
}

TEST(RuleParser, NeedsItsVersion) {
  EXPECT_EQ(parse(""),
            "1:1: expected 'superopt-rules 1' before the first rule");
  EXPECT_EQ(parse("superopt-rules 2"),
            "1:16: this superopt reads only version 1 of rule files");
}

TEST(RuleParser, PointsAtTheMistake) {
  const std::pair<StringRef, StringRef> cases[] = {
      {"fast a: x", "2:1: expected 'exact' or 'real'"},
      {"exact : x", "2:7: expected the name of the rule"},
      {"exact a: x => x", "2:10: a pattern must start with an op"},
      {"exact a: arith.mul(x)", "2:10: 'arith.mul' is not an arith or math op"},
      {"exact a: arith.mulf(x)", "2:10: 'arith.mulf' takes 2 operands"},
      {"exact a: math.exp(x, y, z)", "2:10: 'math.exp' takes 1 operand"},
      {"exact a: math.exp(x => x", "2:21: expected ')'"},
      {"exact a: math.exp(x)\n=> x", "2:21: expected '=>'"},
      {"exact a: math.exp(x) => y",
       "2:25: 'y' is not a variable of the pattern"},
      {"exact a: math.exp(x) => x x", "2:27: expected the end of the line"},
      {"exact a: math.exp(x) => x+1",
       "2:25: a variable has only letters, digits and '_'"},
      {"exact a: math.exp(1/0)",
       "2:19: expected a number such as 2, -0.5, 1e-3 or 1/3"},
      {"exact a: math.exp(x) => x if big(x)",
       "2:30: expected 'constant', 'invertible', 'even' or 'odd'"},
      {"real a: arith.addi(x, 0)",
       "2:9: a real rule can use only ops on floats"},
      {"exact a: math.exp(x) => arith.select(1, x, x)",
       "2:38: the condition of a new select must be a variable"},
      {"real a: math.exp(x) => x\nreal a:",
       "3:6: there is already a rule named 'a'"}};
  for (auto [text, message] : cases)
    EXPECT_EQ(parse("superopt-rules 1\n" + text), message.str());
}

TEST(RuleParser, RefusesDeepNesting) {
  std::string text = "superopt-rules 1\nreal a: ";
  for (unsigned i = 0; i < 100000; ++i)
    text += "math.exp(";
  EXPECT_EQ(parse(text), "2:585: one side of a rule has at most 64 ops");
}

TEST(RuleParser, ReadsOrRefusesEveryPrefix) {
  StringRef text = "superopt-rules 1\nreal a: math.powf(x, n) => "
                   "arith.mulf(x, -1.5e3) if odd(n), n > 1/2";
  for (size_t size = 17; size++ < text.size();)
    EXPECT_NE(parse(text.take_front(size)), "") << size;
}
