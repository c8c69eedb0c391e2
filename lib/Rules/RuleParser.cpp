//===- RuleParser.cpp - The text format of rules --------------------------===//
//
//   file  ::= `superopt-rules` `1` newline (rule newline)*
//   rule  ::= (`exact` | `real`) name `:` term `=>` term
//             (`if` guard (`,` guard)*)?
//   term  ::= variable | literal | op `(` term (`,` term)* `)`
//   guard ::= name `(` variable `)`
//           | variable (`<` | `<=` | `>` | `>=`) literal
//
//===----------------------------------------------------------------------===//

#include "superopt/Rules/Rule.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::superopt;

/// Bounds the nesting too, and with it every recursion over a term.
constexpr unsigned maxOpsPerSide = 64;
constexpr size_t maxWordSize = 256;

namespace {
class Parser {
public:
  Parser(llvm::MemoryBufferRef buffer,
         function_ref<void(const llvm::SMDiagnostic &)> report)
      : rest(buffer.getBuffer()), report(report) {
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(
                                   buffer, /*RequiresNullTerminator=*/false),
                               SMLoc());
    rest.consume_front("\xEF\xBB\xBF");
    advance();
  }

  FailureOr<std::vector<Rule>> parseFile();

private:
  enum class Side { Pattern, Replacement };

  void advance();
  bool consume(StringRef text) {
    if (token != text)
      return false;
    advance();
    return true;
  }
  ParseResult expect(StringRef text) {
    return consume(text) ? success() : error(token, "expected '" + text + "'");
  }
  ParseResult error(StringRef where, const Twine &message) {
    report(sources.GetMessage(SMLoc::getFromPointer(where.data()),
                              llvm::SourceMgr::DK_Error, message));
    return failure();
  }
  bool atName() const {
    return !token.empty() && (llvm::isAlpha(token[0]) || token[0] == '_');
  }

  ParseResult parseLineEnd();
  ParseResult parseRule(Rule &rule);
  ParseResult parseTerm(const Rule &rule, Side side, Term &term);
  ParseResult parseOperands(const Rule &rule, Side side, StringRef name,
                            Term &term);
  ParseResult parseLiteral(Literal &literal);
  ParseResult parseGuard(Guard &guard);
  ParseResult resolve(StringRef name, unsigned &variable);

  llvm::SourceMgr sources;
  /// A word, a symbol or a newline; empty at the end of the file.
  StringRef token;
  StringRef rest;
  function_ref<void(const llvm::SMDiagnostic &)> report;
  llvm::StringSet<> ruleNames;
  SmallVector<StringRef> variables;
  unsigned numOps = 0;
};
} // namespace

void Parser::advance() {
  rest = rest.ltrim(" \t\r");
  if (rest.starts_with("#"))
    rest = rest.drop_until([](char c) { return c == '\n'; });
  token = rest.take_while([](char c) {
    return llvm::isAlnum(c) || StringRef("_.-+/").contains(c);
  });
  if (token.empty()) {
    bool isPair = llvm::is_contained({"=>", "<=", ">="}, rest.take_front(2));
    token = rest.take_front(isPair ? 2 : 1);
  }
  rest = rest.drop_front(token.size());
}

ParseResult Parser::parseLineEnd() {
  if (!token.empty() && token != "\n")
    return error(token, "expected the end of the line");
  while (consume("\n"))
    ;
  return success();
}

ParseResult Parser::resolve(StringRef name, unsigned &variable) {
  variable = llvm::find(variables, name) - variables.begin();
  if (variable == variables.size())
    return error(name, "'" + name + "' is not a variable of the pattern");
  return success();
}

ParseResult Parser::parseLiteral(Literal &literal) {
  if (token.size() > maxWordSize)
    return error(token,
                 "a number has at most " + Twine(maxWordSize) + " characters");
  // As a signed integer of one bit, true is -1.
  std::optional<Rational> number = token == "true"    ? Rational(-1)
                                   : token == "false" ? Rational(0)
                                                      : Rational::parse(token);
  if (!number)
    return error(token, "expected a number such as 2, -0.5, 1e-3 or 1/3");
  literal = {*number, number->getSign() == 0 && token.starts_with("-")};
  advance();
  return success();
}

ParseResult Parser::parseOperands(const Rule &rule, Side side, StringRef name,
                                  Term &term) {
  term.op = ScalarOp::lookup(name);
  if (!term.op)
    return error(name, "'" + name + "' is not an arith or math op");
  ScalarOp::Signature signature = term.op->signature;
  if (signature == ScalarOp::Other)
    return error(name, "rules cannot use casts, comparisons or ops with "
                       "several results");
  if (rule.kind == Rule::Kind::Real && signature != ScalarOp::Float)
    return error(name, "a real rule can use only ops on floats");
  if (side == Side::Replacement && signature == ScalarOp::FloatPower)
    return error(name, "a rule cannot create '" + name + "'");
  if (++numOps > maxOpsPerSide)
    return error(name, "one side of a rule has at most " +
                           Twine(maxOpsPerSide) + " ops");
  StringRef first = token;
  do {
    if (parseTerm(rule, side, term.operands.emplace_back()))
      return failure();
  } while (term.operands.size() <= term.op->arity && consume(","));
  if (term.operands.size() != term.op->arity && (token == ")" || token == ","))
    return error(name, "'" + name + "' takes " + Twine(term.op->arity) +
                           (term.op->arity == 1 ? " operand" : " operands"));
  if (expect(")"))
    return failure();
  if (side == Side::Replacement && signature == ScalarOp::Select &&
      term.operands[0].kind != Term::Kind::Variable)
    return error(first, "the condition of a new select must be a variable");
  return success();
}

ParseResult Parser::parseTerm(const Rule &rule, Side side, Term &term) {
  StringRef name = token;
  if (name == "true" || name == "false" ||
      (!name.empty() && (llvm::isDigit(name[0]) || name[0] == '-'))) {
    term.kind = Term::Kind::Literal;
    return parseLiteral(term.literal);
  }
  if (!atName())
    return error(token, "expected an op, a variable or a number");
  advance();
  if (consume("(")) {
    term.kind = Term::Kind::Op;
    return parseOperands(rule, side, name, term);
  }
  if (name.contains('.'))
    return error(token, "expected '('");
  if (name.find_first_of("-+/") != StringRef::npos)
    return error(name, "a variable has only letters, digits and '_'");
  term.kind = Term::Kind::Variable;
  if (side == Side::Pattern && !llvm::is_contained(variables, name))
    variables.push_back(name);
  return resolve(name, term.variable);
}

ParseResult Parser::parseGuard(Guard &guard) {
  using Kind = Guard::Kind;
  StringRef name = token;
  if (!atName())
    return error(token, "expected a guard");
  advance();
  if (consume("(")) {
    auto kind = llvm::StringSwitch<std::optional<Kind>>(name)
                    .Case("constant", Kind::Constant)
                    .Case("invertible", Kind::Invertible)
                    .Case("even", Kind::Even)
                    .Case("odd", Kind::Odd)
                    .Default(std::nullopt);
    if (!kind)
      return error(name, "expected 'constant', 'invertible', 'even' or 'odd'");
    guard.kind = *kind;
    if (!atName())
      return error(token, "expected a variable");
    if (resolve(token, guard.variable))
      return failure();
    advance();
    return expect(")");
  }
  auto kind = llvm::StringSwitch<std::optional<Kind>>(token)
                  .Case("<", Kind::Less)
                  .Case("<=", Kind::LessEqual)
                  .Case(">", Kind::Greater)
                  .Case(">=", Kind::GreaterEqual)
                  .Default(std::nullopt);
  if (!kind)
    return error(token, "expected '<', '<=', '>' or '>='");
  advance();
  Literal bound;
  if (resolve(name, guard.variable) || parseLiteral(bound))
    return failure();
  guard.kind = *kind;
  guard.bound = bound.number;
  return success();
}

ParseResult Parser::parseRule(Rule &rule) {
  if (token != "exact" && token != "real")
    return error(token, "expected 'exact' or 'real'");
  rule.kind = token == "exact" ? Rule::Kind::Exact : Rule::Kind::Real;
  advance();
  if (!atName())
    return error(token, "expected the name of the rule");
  if (!ruleNames.insert(token).second)
    return error(token, "there is already a rule named '" + token + "'");
  rule.name = token;
  advance();
  if (expect(":"))
    return failure();

  variables.clear();
  numOps = 0;
  StringRef start = token;
  if (parseTerm(rule, Side::Pattern, rule.pattern))
    return failure();
  if (!rule.pattern.op)
    return error(start, "a pattern must start with an op");
  rule.numVariables = variables.size();
  numOps = 0;
  if (expect("=>") || parseTerm(rule, Side::Replacement, rule.replacement))
    return failure();
  if (consume("if")) {
    do {
      if (parseGuard(rule.guards.emplace_back()))
        return failure();
    } while (consume(","));
  }
  return parseLineEnd();
}

FailureOr<std::vector<Rule>> Parser::parseFile() {
  while (consume("\n"))
    ;
  if (!consume("superopt-rules"))
    return error(token, "expected 'superopt-rules 1' before the first rule");
  if (!consume("1"))
    return error(token, "this superopt reads only version 1 of rule files");
  if (parseLineEnd())
    return failure();
  std::vector<Rule> rules;
  while (!token.empty())
    if (parseRule(rules.emplace_back()))
      return failure();
  return rules;
}

FailureOr<std::vector<Rule>>
superopt::parseRules(llvm::MemoryBufferRef buffer,
                     function_ref<void(const llvm::SMDiagnostic &)> report) {
  return Parser(buffer, report).parseFile();
}

FailureOr<std::vector<Rule>> superopt::loadRules(StringRef path,
                                                 MLIRContext *context) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return emitError(UnknownLoc::get(context))
           << "cannot read the rule file '" << path
           << "': " << buffer.getError().message();
  return parseRules(**buffer, [&](const llvm::SMDiagnostic &mistake) {
    emitError(FileLineColLoc::get(context, path, mistake.getLineNo(),
                                  mistake.getColumnNo() + 1),
              mistake.getMessage());
  });
}
