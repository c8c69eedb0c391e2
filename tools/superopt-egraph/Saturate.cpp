//===- Saturate.cpp - superopt-egraph saturate ----------------------------===//
//
// Runs the engine on uninterpreted terms. The input is a subset of egglog's
// language, so that one file can be given to both:
//
//   (datatype Math (Zero) (X) (Add Math Math))
//   (rewrite (Add a (Zero)) a)
//   (Add (X) (Zero))
//
//===----------------------------------------------------------------------===//

#include "Commands.h"

#include "superopt/EGraph/Runner.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

using namespace egraph;
using namespace llvm;

/// Terms are walked recursively.
constexpr unsigned maxDepth = 256;

namespace {
/// A variable, or an operator with its operands.
struct Term {
  StringRef name;
  bool isVariable = false;
  /// The number of the variable or the operator.
  unsigned id = 0;
  std::vector<Term> operands;
};

class Program {
public:
  explicit Program(const SourceMgr &sources)
      : sources(sources), text(sources.getMemoryBuffer(1)->getBuffer()) {}

  /// Returns false after an error.
  bool load();

  EGraph graph;
  std::vector<Rewrite> rewrites;

private:
  bool error(StringRef place, const Twine &message) const {
    sources.PrintMessage(SMLoc::getFromPointer(place.data()),
                         SourceMgr::DK_Error, message);
    return false;
  }
  /// Skips blanks and comments, and says whether anything is left.
  bool skipBlanks();
  bool parse(Term &term, unsigned depth);
  bool declare(const Term &datatype);
  bool resolve(Term &term, SmallVectorImpl<StringRef> &variables,
               bool mayBind) const;
  bool addRewrite(Term &rule);
  ClassId build(const Term &term, ArrayRef<ClassId> bindings, ClassId into);

  const SourceMgr &sources;
  StringRef text;
  /// The number and the arity of each operator.
  StringMap<std::pair<OperatorId, size_t>> operators;
};
} // namespace

bool Program::skipBlanks() {
  for (text = text.ltrim(); text.starts_with(";"); text = text.ltrim())
    text = text.substr(text.find('\n'));
  return !text.empty();
}

bool Program::parse(Term &term, unsigned depth) {
  if (depth > maxDepth)
    return error(text, "terms nest more than " + Twine(maxDepth) + " deep");
  term.isVariable = !text.consume_front("(");
  skipBlanks();
  term.name = text.substr(0, text.find_first_of("(); \t\r\n"));
  text = text.drop_front(term.name.size());
  if (term.name.empty())
    return error(text, "expected a name");
  while (!term.isVariable) {
    if (!skipBlanks())
      return error(term.name, "this term has no closing ')'");
    if (text.consume_front(")"))
      break;
    if (!parse(term.operands.emplace_back(), depth + 1))
      return false;
  }
  return true;
}

bool Program::declare(const Term &datatype) {
  if (datatype.operands.empty())
    return error(datatype.name, "expected the name of a sort");
  for (const Term &op : drop_begin(datatype.operands)) {
    size_t arity = op.operands.size();
    if (!operators.try_emplace(op.name, graph.addOperator(arity), arity).second)
      return error(op.name, "'" + op.name + "' is declared twice");
  }
  return true;
}

bool Program::resolve(Term &term, SmallVectorImpl<StringRef> &variables,
                      bool mayBind) const {
  if (term.isVariable) {
    term.id = find(variables, term.name) - variables.begin();
    if (term.id < variables.size())
      return true;
    variables.push_back(term.name);
    return mayBind || error(term.name, "no pattern binds '" + term.name + "'");
  }
  auto entry = operators.find(term.name);
  if (entry == operators.end())
    return error(term.name, "no datatype declares '" + term.name + "'");
  auto [id, arity] = entry->second;
  term.id = id;
  if (term.operands.size() != arity)
    return error(term.name,
                 "'" + term.name + "' takes " + Twine(arity) + " operands");
  return all_of(term.operands, [&](Term &operand) {
    return resolve(operand, variables, mayBind);
  });
}

/// The variables are the first terms of `pattern`.
static Pattern::TermId addTerm(Pattern &pattern, const Term &term) {
  if (term.isVariable)
    return term.id;
  SmallVector<Pattern::TermId> children;
  for (const Term &operand : term.operands)
    children.push_back(addTerm(pattern, operand));
  return pattern.addNode(term.id, children);
}

bool Program::addRewrite(Term &rule) {
  if (rule.operands.size() != 2 || rule.operands[0].isVariable)
    return error(rule.name, "expected (rewrite (OPERATOR ...) REPLACEMENT)");
  SmallVector<StringRef> variables;
  if (!resolve(rule.operands[0], variables, /*mayBind=*/true) ||
      !resolve(rule.operands[1], variables, /*mayBind=*/false))
    return false;
  Rewrite &rewrite = rewrites.emplace_back();
  for (size_t i = 0; i < variables.size(); ++i)
    rewrite.pattern.addVariable();
  addTerm(rewrite.pattern, rule.operands[0]);
  rewrite.apply = [this, replacement = rule.operands[1]](
                      Node root, ArrayRef<ClassId> bindings) {
    build(replacement, bindings, graph.getClass(root));
  };
  return true;
}

ClassId Program::build(const Term &term, ArrayRef<ClassId> bindings,
                       ClassId into) {
  if (term.isVariable)
    return graph.merge(bindings[term.id], into);
  SmallVector<ClassId, 4> children;
  for (const Term &operand : term.operands)
    children.push_back(operand.isVariable ? bindings[operand.id]
                                          : build(operand, bindings, noClass));
  return graph.add(term.id, /*payload=*/0, children, /*origin=*/0, into);
}

bool Program::load() {
  text.consume_front("\xEF\xBB\xBF");
  while (skipBlanks()) {
    Term term;
    SmallVector<StringRef> variables;
    if (!parse(term, /*depth=*/0))
      return false;
    if (term.name == "datatype" || term.name == "rewrite") {
      if (!(term.name == "datatype" ? declare(term) : addRewrite(term)))
        return false;
    } else if (resolve(term, variables, /*mayBind=*/false)) {
      build(term, {}, noClass);
    } else {
      return false;
    }
  }
  return true;
}

int tool::runSaturate(Arguments arguments) {
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE.egg"),
                            cl::cat(getCategory()));
  cl::opt<unsigned> iterations("iterations", cl::init(30),
                               cl::desc("The most iterations (30)"),
                               cl::cat(getCategory()));
  cl::opt<unsigned> maxNodes("max-nodes", cl::init(10'000'000),
                             cl::desc("The most nodes (10000000)"),
                             cl::cat(getCategory()));
  parseOptions(arguments);

  std::unique_ptr<MemoryBuffer> buffer = readFile(path);
  if (!buffer)
    return 1;
  SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  Program program(sources);
  if (!program.load())
    return 1;

  // A rewrite rests only if its matches alone could fill the graph.
  Limits limits{iterations, maxNodes, /*matches=*/maxNodes};
  json::Array sizes;
  RunReport report = saturate(program.graph, program.rewrites, limits, [&] {
    sizes.push_back(program.graph.getNumNodes());
    return true;
  });
  outs() << json::Value(json::Object{{"nodes", std::move(sizes)},
                                     {"stop", toString(report.reason)}})
         << "\n";
  return 0;
}
