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
      {"fast a: x", "2:1: expected 'exact', 'real' or 'approx'"},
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
      {"exact a: math.exp(x) => x+1", "2:26: expected the end of the line"},
      {"exact a: math.exp(1/0)",
       "2:19: expected a number such as 2, -0.5, 1e-3 or 1/3"},
      {"exact a: math.exp(x) => x if big(x)",
       "2:30: there is no function named 'big'"},
      {"real a: arith.addi(x, 0)",
       "2:9: a real rule can use only ops on floats"},
      {"exact a: math.exp(x) => arith.select(x, x, x)",
       "2:25: 'arith.select' cannot take operands of these types"},
      {"exact a: math.exp(x): i8 => x", "2:23: the term cannot have this type"},
      {"exact a: arith.fptosi(x) => x",
       "2:29: the replacement cannot have the type of the pattern"},
      {"exact a: math.absi(x) => arith.trunci(arith.extsi(x))",
       "2:39: nothing tells the type of this term; add one after a ':'"},
      {"exact a: math.absi(x) => x: T",
       "2:29: 'T' is not a type of the pattern"},
      {"exact a: arith.cmpi(x, x)",
       "2:20: expected a predicate in '<' and '>'"},
      {"exact a: arith.cmpi<olt>(x, x)",
       "2:21: expected a predicate of 'arith.cmpi'"},
      {"exact a: arith.andi<nsw>(x, x)",
       "2:21: 'arith.andi' has no flag 'nsw'"},
      {"exact a: math.exp(x) => math.exp<afn>(x)",
       "2:34: a replacement cannot set flags"},
      {"exact a: arith.mului_extended(x, x) => x",
       "2:37: expected [0] or [1], to pick a result"},
      {"exact a: math.absi(x) => [smin(x)]",
       "2:27: only a guard can use 'smin'"},
      {"exact a: math.absi(x) => x if x + 1",
       "2:36: expected '<', '<=', '>', '>=', '==' or '!='"},
      {"exact a: my.op{a = [1}(x",
       "2:15: this bracket is not closed on its line"},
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
  EXPECT_EQ(parse("superopt-rules 1\nreal a: math.exp(x) => x if " +
                  std::string(100000, '(')),
            "2:157: an expression has at most 128 parts");
}

TEST(RuleParser, HasLimitsOnSize) {
  auto parseRule = [](const Twine &text) {
    return parse("superopt-rules 1\nexact a: " + text + " => x");
  };
  EXPECT_EQ(parseRule("arith.mulf(x, 1e-9999)"), "a;");
  EXPECT_EQ(parseRule("arith.mulf(x, -1.5e+99999999999999999999)"),
            "2:24: an exponent has at most 4 digits");
  EXPECT_EQ(parseRule("arith.mulf(x, " + std::string(256, '7') + ")"), "a;");
  EXPECT_EQ(parseRule("arith.mulf(x, " + std::string(257, '7') + ")"),
            "2:24: a number has at most 256 characters");
  EXPECT_EQ(parseRule("my.op{" + std::string(1022, '-') + "}(x)"), "a;");
  EXPECT_EQ(parseRule("my.op{" + std::string(1023, '-') + "}(x)"),
            "2:15: brackets span at most 1024 characters here");
  EXPECT_EQ(parseRule("my.op{a = " + std::string(32, '[')),
            "2:15: brackets nest at most 32 deep here");
  EXPECT_EQ(parseRule("my.op(x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x)"), "a;");
  EXPECT_EQ(parseRule("my.op(x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x,x)"),
            "2:10: an op has at most 16 operands here");
}

TEST(RuleParser, ComputesExactly) {
  for (StringRef guard :
       {"1 + 2 * 3 - 4 / 8 == 6.5", "7 - 2 - 1 == 4", "floor(-7 / 2) == -4",
        "ceil(7/2) == 4", "mod(-7, 3) == 2", "log2(pow2(200) - 1) == 199",
        "and(-4, 7) == or(4, 0)", "min(1e-1, 1) < max(0, abs(-2))", "odd(-3)",
        "power_of_two(pow2(70))", "1 != 2"}) {
    auto holds = [](const Twine &condition) {
      std::string text =
          ("superopt-rules 1\nreal a: math.exp(x) => x if " + condition).str();
      auto rules = parseRules({text, "test"}, [](const auto &) {});
      return succeeded(rules) && rules->front().guards[0].holds({}, {});
    };
    EXPECT_TRUE(holds(guard)) << guard.str();
    EXPECT_FALSE(holds("1 / 0 * 0 + " + guard)) << guard.str();
  }
}

TEST(RuleParser, ReadsOrRefusesEveryPrefix) {
  StringRef text = "superopt-rules 1\nexact a: my.op<nnan>{b = \"}\"}(x: "
                   "!my.t<2>, n)[1]: T => arith.mulf([-n], -1.5e3) if odd(n), "
                   "width(T) > 1/2";
  for (size_t size = 17; size++ < text.size();)
    EXPECT_NE(parse(text.take_front(size)), "") << size;
}
