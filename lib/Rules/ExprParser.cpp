//===- ExprParser.cpp - The text of guards and computed constants ---------===//
//
//   guard  ::= sum (`<` | `<=` | `>` | `>=` | `==` | `!=`) sum | call
//   sum    ::= product ((`+` | `-`) product)*
//   product ::= factor ((`*` | `/`) factor)*
//   factor ::= number | variable | call | `-` factor | `(` sum `)`
//   call   ::= name `(` sum (`,` sum)? `)`
//
//===----------------------------------------------------------------------===//

#include "ExprParser.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::superopt;

using Kind = RuleExpr::Kind;

/// Bounds the nesting too, and with it every recursion over an expression.
constexpr unsigned maxFactors = 128;

namespace {
struct Spelling {
  StringLiteral text;
  Kind kind;
};
} // namespace

constexpr Spelling functions[] = {{"unsigned", Kind::Unsigned},
                                  {"constant", Kind::IsConstant},
                                  {"invertible", Kind::IsInvertible},
                                  {"smin", Kind::SignedMin},
                                  {"smax", Kind::SignedMax},
                                  {"umin", Kind::UnsignedMin},
                                  {"umax", Kind::UnsignedMax},
                                  {"maybe_ones", Kind::MaybeOnes},
                                  {"known_ones", Kind::KnownOnes},
                                  {"fmin", Kind::FloatMin},
                                  {"fmax", Kind::FloatMax},
                                  {"sign_clear", Kind::IsSignClear},
                                  {"moderate", Kind::IsModerate},
                                  {"not_nan", Kind::IsNotNaN},
                                  {"finite", Kind::IsFinite},
                                  {"broadcast", Kind::IsBroadcast},
                                  {"width", Kind::Width},
                                  {"integer", Kind::IsInteger},
                                  {"index", Kind::IsIndex},
                                  {"float", Kind::IsFloat},
                                  {"abs", Kind::Abs},
                                  {"floor", Kind::Floor},
                                  {"ceil", Kind::Ceil},
                                  {"log2", Kind::Log2},
                                  {"pow2", Kind::Pow2},
                                  {"even", Kind::IsEven},
                                  {"odd", Kind::IsOdd},
                                  {"power_of_two", Kind::IsPowerOfTwo},
                                  {"mod", Kind::Mod},
                                  {"min", Kind::Min},
                                  {"max", Kind::Max},
                                  {"and", Kind::BitAnd},
                                  {"or", Kind::BitOr}};
constexpr Spelling relations[] = {
    {"==", Kind::Equal},  {"!=", Kind::NotEqual},
    {"<", Kind::Less},    {"<=", Kind::LessEqual},
    {">", Kind::Greater}, {">=", Kind::GreaterEqual}};
/// By precedence.
constexpr Spelling operators[2][2] = {
    {{"+", Kind::Add}, {"-", Kind::Subtract}},
    {{"*", Kind::Multiply}, {"/", Kind::Divide}}};

static std::optional<Kind> lookup(ArrayRef<Spelling> table, StringRef text) {
  for (const Spelling &spelling : table)
    if (spelling.text == text)
      return spelling.kind;
  return std::nullopt;
}

static bool isTest(Kind kind) {
  return (Kind::IsSignClear <= kind && kind <= Kind::IsBroadcast) ||
         llvm::is_contained({Kind::IsConstant, Kind::IsInvertible,
                             Kind::IsInteger, Kind::IsIndex, Kind::IsFloat,
                             Kind::IsEven, Kind::IsOdd, Kind::IsPowerOfTwo},
                            kind);
}

/// Makes `expr` the left operand of a new root, and returns the right one.
static RuleExpr &wrapIn(Kind kind, RuleExpr &expr) {
  RuleExpr root{kind};
  root.operands.push_back(std::move(expr));
  expr = std::move(root);
  return expr.operands.emplace_back();
}

ParseResult ExprParser::resolve(StringRef name, unsigned &variable) const {
  auto found = llvm::find_if(rule.variables, [&](const Rule::Variable &known) {
    return known.name == name;
  });
  if (found == rule.variables.end())
    return lexer.error(name, "'" + name + "' is not a variable of the pattern");
  variable = found - rule.variables.begin();
  return success();
}

ParseResult ExprParser::parseCall(StringRef name, RuleExpr &expr) {
  std::optional<Kind> kind = lookup(functions, name);
  if (!kind)
    return lexer.error(name, "there is no function named '" + name + "'");
  expr.kind = *kind;
  if (expr.readsFacts() && !inGuard)
    return lexer.error(name, "only a guard can use '" + name + "'");

  if (!expr.readsConstant() && !expr.readsFacts() && !expr.readsType()) {
    if (parseOperators(expr.operands.emplace_back(), 0))
      return failure();
    if (*kind >= Kind::Add &&
        (lexer.expect(",") || parseOperators(expr.operands.emplace_back(), 0)))
      return failure();
    return lexer.expect(")");
  }

  if (!lexer.atName())
    return lexer.error(lexer.token, "expected a variable");
  if (expr.readsType() && types.names.contains(lexer.token))
    expr.index = types.names.at(lexer.token);
  else if (resolve(lexer.token, expr.index))
    return failure();
  else if (expr.readsType())
    expr.index = rule.variables[expr.index].type;
  lexer.advance();
  return lexer.expect(")");
}

ParseResult ExprParser::parseFactor(RuleExpr &expr) {
  StringRef first = lexer.token;
  if (++numFactors > maxFactors)
    return lexer.error(first, "an expression has at most " + Twine(maxFactors) +
                                  " parts");
  if (lexer.consume("-")) {
    expr.kind = Kind::Negate;
    return parseFactor(expr.operands.emplace_back());
  }
  if (lexer.consume("("))
    return failure(parseOperators(expr, 0) || lexer.expect(")"));
  if (!first.empty() && llvm::isDigit(first[0]))
    return lexer.takeNumber(expr.number);
  if (!lexer.atName())
    return lexer.error(first, "expected a number, a variable or a function");
  lexer.advance();
  if (lexer.consume("("))
    return parseCall(first, expr);
  expr.kind = Kind::Value;
  return resolve(first, expr.index);
}

ParseResult ExprParser::parseOperators(RuleExpr &expr, unsigned precedence) {
  if (precedence == std::size(operators))
    return parseFactor(expr);
  if (parseOperators(expr, precedence + 1))
    return failure();
  while (std::optional<Kind> kind =
             lookup(operators[precedence], lexer.token)) {
    lexer.advance();
    if (parseOperators(wrapIn(*kind, expr), precedence + 1))
      return failure();
  }
  return success();
}

ParseResult ExprParser::parseComputed(RuleExpr &expr) {
  return parseOperators(expr, 0);
}

ParseResult ExprParser::parseGuard(Guard &guard) {
  inGuard = true;
  StringRef first = lexer.token;
  if (parseOperators(guard.condition, 0))
    return failure();
  if (!isTest(guard.condition.kind)) {
    std::optional<Kind> relation = lookup(relations, lexer.token);
    if (!relation)
      return lexer.error(lexer.token,
                         "expected '<', '<=', '>', '>=', '==' or '!='");
    lexer.advance();
    if (parseOperators(wrapIn(*relation, guard.condition), 0))
      return failure();
  }
  guard.text = lexer.getTextSince(first);
  return success();
}
