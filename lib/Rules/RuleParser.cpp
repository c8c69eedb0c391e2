//===- RuleParser.cpp - The text format of rules --------------------------===//
//
//   file ::= `superopt-rules` `1` newline (rule newline)*
//   rule ::= (`exact` | `real` | `approx`) name `:` term `=>` term
//            (`if` guard (`,` guard)*)?
//   term ::= (variable | literal | `[` sum `]` | op) (`:` type)?
//   op   ::= name (`<` word (`,` word)* `>`)? dictionary?
//            `(` (term (`,` term)*)? `)` (`[` digits `]`)?
//
//===----------------------------------------------------------------------===//

#include "ExprParser.h"

#include "superopt/Support/TextFile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::superopt;

/// Bounds the nesting too, and with it every recursion over a term.
constexpr unsigned maxOpsPerSide = 64;
constexpr unsigned maxOperands = 16;

namespace {
class Parser : Lexer {
public:
  Parser(llvm::MemoryBufferRef buffer,
         function_ref<void(const llvm::SMDiagnostic &)> report)
      : Lexer(buffer, report), file(buffer.getBufferIdentifier()) {}

  FailureOr<std::vector<Rule>> parseFile();

  /// The ops that have been declared pure so far.
  llvm::StringSet<> pureOps;

private:
  ParseResult parseLineEnd();
  ParseResult parsePureOps();
  ParseResult parseRule();
  ParseResult parseTerm(Term &term);
  ParseResult parseValue(Term &term);
  ParseResult parseOp(StringRef name, Term &term);
  ParseResult parseModifier(Term &term);
  ParseResult parseOperands(StringRef name, Term &term);
  ParseResult parseResult(StringRef name, Term &term);
  ParseResult parseType(unsigned &type);

  StringRef file;
  llvm::StringSet<> ruleNames;

  /// The rule that is being read.
  Rule rule;
  RuleTypes types;
  bool inPattern = true;
  unsigned numOps = 0;
  /// Where each term starts, by its column.
  DenseMap<unsigned, StringRef> starts;
};
} // namespace

static bool isComparison(const Term &term) {
  return term.op && (term.op->signature == ScalarOp::IntegerComparison ||
                     term.op->signature == ScalarOp::FloatComparison);
}

static std::optional<uint64_t> parsePredicate(const ScalarOp &op,
                                              StringRef word) {
  if (op.signature == ScalarOp::IntegerComparison) {
    if (auto predicate = arith::symbolizeCmpIPredicate(word))
      return static_cast<uint64_t>(*predicate);
  } else if (auto predicate = arith::symbolizeCmpFPredicate(word)) {
    return static_cast<uint64_t>(*predicate);
  }
  return std::nullopt;
}

/// The flags that an `arith` or `math` op can have.
static Flags getPossibleFlags(const ScalarOp &op) {
  StringRef name = op.name.split('.').second;
  if (llvm::is_contained({"addi", "subi", "muli", "shli", "trunci"}, name))
    return Flags::NSW | Flags::NUW;
  if (llvm::is_contained({"divsi", "divui", "shrsi", "shrui"}, name))
    return Flags::Exact;
  bool takesFloats = llvm::is_contained({ScalarOp::Float, ScalarOp::FloatPower,
                                         ScalarOp::FloatComparison,
                                         ScalarOp::FloatCast, ScalarOp::Other},
                                        op.signature);
  return takesFloats ? Flags::FastMath : Flags::None;
}

ParseResult Parser::parseLineEnd() {
  if (!token.empty() && token != "\n")
    return error(token, "expected the end of the line");
  while (consume("\n"))
    ;
  return success();
}

ParseResult Parser::parseType(unsigned &type) {
  StringRef first = token;
  if (!atName() && token != "!")
    return error(token, "expected a type such as i32, or a name such as T");
  extendOver("");
  StringRef word = token;
  advance();
  if (llvm::isUpper(word[0])) {
    auto [entry, isNew] = types.names.try_emplace(word);
    if (isNew && !inPattern)
      return error(word, "'" + word + "' is not a type of the pattern");
    type = isNew ? entry->second = types.add() : entry->second;
    return success();
  }
  bool hasParameters = token == "<" && token.begin() == word.end();
  if (hasParameters && takeBracketed(word))
    return failure();
  type = types.addFixed(getTextSince(first), getPosition(first));
  return success();
}

ParseResult Parser::parseModifier(Term &term) {
  if (isComparison(term) && !term.predicate) {
    if (!(term.predicate = parsePredicate(*term.op, token)))
      return error(token, "expected a predicate of '" + term.name + "'");
  } else {
    Flags flag = parseFlag(token);
    if (flag == Flags::None)
      return error(token, "expected a flag such as nsw, nnan or contract");
    if (term.op && !hasAny(getPossibleFlags(*term.op), flag))
      return error(token, "'" + term.name + "' has no flag '" + token + "'");
    if (!inPattern)
      return error(token, "a replacement cannot set flags");
    if (rule.kind != Rule::Kind::Exact)
      return error(token, "real numbers have no flags");
    term.flags |= flag;
  }
  advance();
  return success();
}

ParseResult Parser::parseOperands(StringRef name, Term &term) {
  if (expect("("))
    return failure();
  unsigned most = term.op ? term.op->arity : maxOperands;
  if (token != ")") {
    do {
      if (parseTerm(term.operands.emplace_back()))
        return failure();
    } while (term.operands.size() <= most && consume(","));
  }
  if (term.op && term.operands.size() != most && (token == ")" || token == ","))
    return error(name, "'" + name + "' takes " + Twine(most) +
                           (most == 1 ? " operand" : " operands"));
  if (term.operands.size() > most)
    return error(name, "an op has at most " + Twine(most) + " operands here");
  return expect(")");
}

ParseResult Parser::parseResult(StringRef name, Term &term) {
  bool hasTwo = (term.op && term.op->signature == ScalarOp::Extended) ||
                name == "arith.addui_extended" || name == "math.sincos";
  if (token != "[")
    return hasTwo ? error(token, "expected [0] or [1], to pick a result")
                  : success();
  if (term.op && !hasTwo)
    return error(token, "'" + name + "' has one result");
  advance();
  uint16_t index = 0;
  if (token.getAsInteger(10, index) || (hasTwo && index > 1))
    return error(token, "expected the number of a result");
  term.result = index;
  advance();
  return expect("]");
}

ParseResult Parser::parseOp(StringRef name, Term &term) {
  term.kind = Term::Kind::Op;
  term.name = name;
  term.op = ScalarOp::lookup(name);
  term.declaredPure = pureOps.contains(name);
  if (!term.op && (name.starts_with("arith.") || name.starts_with("math.")))
    return error(
        name, "'" + name + "' is not an arith or math op" +
                  (name == "arith.constant" ? " here: write its number" : ""));
  if (rule.kind != Rule::Kind::Exact &&
      (!term.op || term.op->signature != ScalarOp::Float))
    return error(name,
                 Twine(rule.kind == Rule::Kind::Real ? "a real" : "an approx") +
                     " rule can use only ops on floats");
  if (++numOps > maxOpsPerSide)
    return error(name, "one side of a rule has at most " +
                           Twine(maxOpsPerSide) + " ops");

  if (consume("<")) {
    do {
      if (parseModifier(term))
        return failure();
    } while (consume(","));
    if (expect(">"))
      return failure();
  }
  if (isComparison(term) && !term.predicate)
    return error(token, "expected a predicate in '<' and '>'");
  StringRef properties;
  if (token == "{" && takeBracketed(properties))
    return failure();
  if (rule.kind == Rule::Kind::Approx && !properties.empty())
    return error(name, "the ops of an approx rule have no properties");
  term.properties = properties;
  if (parseOperands(name, term) || parseResult(name, term))
    return failure();
  if (failed(types.constrain(term)))
    return error(name, "'" + name + "' cannot take operands of these types");
  return success();
}

ParseResult Parser::parseValue(Term &term) {
  StringRef first = token;
  if (consume("true") || consume("false")) {
    // As a signed integer of one bit, true is -1.
    term.literal.number = first == "true" ? -1 : 0;
    term.type = types.addFixed("i1", term.position);
    return success();
  }
  if (first == "-" || (!first.empty() && llvm::isDigit(first[0]))) {
    extendOver("+-/");
    if (takeNumber(term.literal.number))
      return failure();
    term.literal.negativeZero =
        first == "-" && term.literal.number.getSign() == 0;
    return success();
  }

  ExprParser expressions(*this, rule, types);
  if (!inPattern && consume("[")) {
    term.kind = Term::Kind::Computed;
    return failure(expressions.parseComputed(term.computed) || expect("]"));
  }
  if (!atName())
    return error(token, "expected an op, a variable or a number");
  advance();
  if (first.contains('.'))
    return parseOp(first, term);
  if (token == "(")
    return error(first, "expected an op's full name, such as arith.addi");

  term.kind = Term::Kind::Variable;
  if (inPattern && llvm::none_of(rule.variables, [&](const auto &variable) {
        return variable.name == first;
      }))
    rule.variables.push_back({first.str(), term.type});
  if (expressions.resolve(first, term.variable))
    return failure();
  term.type = rule.variables[term.variable].type;
  return success();
}

ParseResult Parser::parseTerm(Term &term) {
  term.position = getPosition(token);
  term.type = types.add();
  starts[term.position.column] = token;
  if (parseValue(term))
    return failure();
  if (!consume(":"))
    return success();
  StringRef start = token;
  unsigned type = 0;
  if (parseType(type))
    return failure();
  if (failed(types.unify(term.type, type)))
    return error(start, "the term cannot have this type");
  return success();
}

ParseResult Parser::parsePureOps() {
  do {
    if (!atName() || !token.contains('.'))
      return error(token, "expected an op's full name, such as toy.add");
    pureOps.insert(token);
    advance();
  } while (consume(","));
  return parseLineEnd();
}

ParseResult Parser::parseRule() {
  rule = Rule();
  types = RuleTypes();
  if (token != "exact" && token != "real" && token != "approx")
    return error(token, "expected 'exact', 'real' or 'approx'");
  rule.kind = token == "exact"  ? Rule::Kind::Exact
              : token == "real" ? Rule::Kind::Real
                                : Rule::Kind::Approx;
  rule.file = file;
  rule.position = getPosition(token);
  advance();
  if (!atName())
    return error(token, "expected the name of the rule");
  extendOver("+-/");
  if (!ruleNames.insert(token).second)
    return error(token, "there is already a rule named '" + token + "'");
  rule.name = token;
  advance();

  inPattern = true;
  numOps = 0;
  if (expect(":") || parseTerm(rule.pattern))
    return failure();
  auto getStart = [&](const Term &term) {
    return starts[term.position.column];
  };
  if (rule.pattern.kind != Term::Kind::Op)
    return error(getStart(rule.pattern), "a pattern must start with an op");

  inPattern = false;
  numOps = 0;
  if (expect("=>") || parseTerm(rule.replacement))
    return failure();
  if (failed(types.unify(rule.pattern.type, rule.replacement.type)))
    return error(getStart(rule.replacement),
                 "the replacement cannot have the type of the pattern");
  if (const Term *term = types.findUntyped(rule))
    return error(getStart(*term),
                 "nothing tells the type of this term; add one after a ':'");

  if (consume("if")) {
    do {
      if (ExprParser(*this, rule, types).parseGuard(rule.guards.emplace_back()))
        return failure();
    } while (consume(","));
  }
  types.finish(rule);
  return parseLineEnd();
}

FailureOr<std::vector<Rule>> Parser::parseFile() {
  while (consume("\n"))
    ;
  extendOver("-");
  if (!consume("superopt-rules"))
    return error(token, "expected 'superopt-rules 1' before the first rule");
  if (!consume("1"))
    return error(token, "this superopt reads only version 1 of rule files");
  if (parseLineEnd())
    return failure();
  std::vector<Rule> rules;
  while (!token.empty()) {
    bool isRule = !consume("pure");
    if (isRule ? parseRule() : parsePureOps())
      return failure();
    if (isRule)
      rules.push_back(std::move(rule));
  }
  return rules;
}

FailureOr<std::vector<Rule>>
superopt::parseRules(llvm::MemoryBufferRef buffer,
                     function_ref<void(const llvm::SMDiagnostic &)> report) {
  return Parser(buffer, report).parseFile();
}

/// Reads and parses a file, and hands over the ops that it declares pure.
static FailureOr<std::vector<Rule>> load(StringRef path, MLIRContext *context,
                                         llvm::StringSet<> &pureOps) {
  auto buffer = readTextFile(path);
  if (!buffer)
    return emitError(UnknownLoc::get(context))
           << "cannot read the rule file '" << path
           << "': " << toString(buffer.takeError());
  auto report = [&](const llvm::SMDiagnostic &mistake) {
    emitError(FileLineColLoc::get(context, path, mistake.getLineNo(),
                                  mistake.getColumnNo() + 1),
              mistake.getMessage());
  };
  Parser parser(**buffer, report);
  FailureOr<std::vector<Rule>> rules = parser.parseFile();
  pureOps = std::move(parser.pureOps);
  return rules;
}

FailureOr<std::vector<Rule>> superopt::loadRules(StringRef path,
                                                 MLIRContext *context) {
  llvm::StringSet<> pureOps;
  return load(path, context, pureOps);
}

FailureOr<llvm::StringSet<>> superopt::loadPureOps(StringRef path,
                                                   MLIRContext *context) {
  llvm::StringSet<> pureOps;
  if (failed(load(path, context, pureOps)))
    return failure();
  return pureOps;
}
