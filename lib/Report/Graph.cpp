//===- Graph.cpp - An e-graph as the report keeps it ----------------------===//

#include "Graph.h"
#include "Text.h"

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Rules/Rational.h"
#include "superopt/Support/Decisions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::report;

//===----------------------------------------------------------------------===//
// Labels
//===----------------------------------------------------------------------===//

constexpr size_t maxLabel = 28;

static std::string spellType(Type type) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    for (int64_t size : tensor.getShape())
      os << (ShapedType::isDynamic(size) ? "?" : std::to_string(size)) << "×";
    type = tensor.getElementType();
  }
  os << type;
  return shorten(text, maxLabel);
}

static std::string spellNumber(const APFloat &number) {
  APFloat wide = number;
  bool inexact;
  wide.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &inexact);
  return formatNumber(wide.convertToDouble(), /*digits=*/6);
}

static std::string spellConstant(Attribute value) {
  if (auto number = dyn_cast<FloatAttr>(value))
    return spellNumber(number.getValue());
  if (auto flag = dyn_cast<BoolAttr>(value))
    return flag.getValue() ? "true" : "false";
  if (auto number = dyn_cast<IntegerAttr>(value))
    return llvm::toString(number.getValue(), /*Radix=*/10, /*Signed=*/true);
  return "constant";
}

/// A letter for each result, as `einsum` has them.
static std::string spellIndices(AffineMap map) {
  std::string text;
  for (AffineExpr result : map.getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(result);
    text += dim && dim.getPosition() < 18 ? char('i' + dim.getPosition()) : '_';
  }
  return text;
}

static std::string spellOp(StringRef name, DictionaryAttr properties) {
  StringRef symbol = llvm::StringSwitch<StringRef>(name)
                         .Cases({"arith.addf", "arith.addi"}, "+")
                         .Cases({"arith.subf", "arith.subi"}, "−")
                         .Cases({"arith.mulf", "arith.muli"}, "×")
                         .Case("arith.divf", "/")
                         .Case("arith.negf", "neg")
                         .Default(name.split('.').second);
  if (!properties)
    return symbol.str();
  auto getIndices = [&](StringRef key) {
    auto map = properties.getAs<AffineMapAttr>(key);
    return map ? spellIndices(map.getValue()) : "";
  };
  std::string qualifier;
  auto predicate = properties.getAs<IntegerAttr>("predicate");
  auto combiner = properties.getAs<StringAttr>("combiner");
  if (predicate && name == "arith.cmpi")
    qualifier = stringifyEnum(arith::CmpIPredicate(predicate.getInt()));
  else if (predicate && name == "arith.cmpf")
    qualifier = stringifyEnum(arith::CmpFPredicate(predicate.getInt()));
  else if (combiner && name == "rvsdg.reduce")
    qualifier = spellOp(combiner.getValue(), /*properties=*/nullptr);
  else if (name == "rvsdg.contract")
    qualifier = getIndices("lhsMap") + "," + getIndices("rhsMap");
  else if (name == "rvsdg.view")
    qualifier = getIndices("map");
  return symbol.str() + (qualifier.empty() ? "" : "[" + qualifier + "]");
}

static std::string getName(Value value, const ValueNames &names) {
  while (auto use = value.getDefiningOp<eqsat::UseOp>())
    value = use.getSource();
  return names.lookup_or(value, "value");
}

static Graph::Node describe(Operation *op,
                            const DenseMap<uint32_t, std::string> &leaves) {
  using Node = Graph::Node;
  Node node =
      llvm::TypeSwitch<Operation *, Node>(op)
          .Case([](eqsat::NodeOp op) -> Node {
            return {Node::Op, spellOp(op.getOpName(), op.getOpPropertiesAttr()),
                    op.getOpName().str()};
          })
          .Case([&](eqsat::LeafOp op) -> Node {
            return {Node::Leaf, leaves.lookup(op.getId()),
                    "a value of the RVSDG"};
          })
          .Case([](eqsat::ConstantOp op) -> Node {
            return {Node::Constant, spellConstant(op.getValue()), "a constant"};
          })
          .Case([](eqsat::RationalOp op) -> Node {
            return {Node::Constant,
                    spellNumber(
                        roundRational(op.getValue(), APFloat::IEEEdouble())),
                    "exactly " + shorten(op.getValue(), 80)};
          })
          .Case([](eqsat::ProjectOp op) -> Node {
            return {Node::Op, "result" + std::to_string(op.getIndex()),
                    "one result of an op"};
          })
          .Case([](eqsat::LiftOp) -> Node {
            return {Node::Conversion, "lift", "a machine value as a real"};
          })
          .Default([](Operation *) -> Node {
            return {Node::Conversion, "round", "a real as a machine value"};
          });
  node.label = shorten(node.label, maxLabel);
  if (auto rules = op->getAttrOfType<ArrayAttr>("rules"))
    for (auto [index, rule] : llvm::enumerate(rules))
      if (auto name = dyn_cast<StringAttr>(rule))
        node.detail += (index ? " " : ", by ") + name.str();
  return node;
}

Graph::Graph(const ExtractionAction &extraction, const ValueNames &names)
    : replacesSource(extraction.replacesSource) {
  auto graph = cast<eqsat::GraphOp>(extraction.op);
  DenseMap<uint32_t, std::string> leaves;
  // Nested units have graphs and leaves of their own.
  graph->getParentRegion()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto bind = dyn_cast<eqsat::BindOp>(op))
      leaves[bind.getId()] = getName(bind.getValue(), names);
    return op->getName() == graph->getParentOp()->getName()
               ? WalkResult::skip()
               : WalkResult::advance();
  });

  DenseMap<Value, unsigned> classIds;
  DenseMap<Operation *, unsigned> nodeIds;
  for (auto eclass : graph.getOps<eqsat::ClassOp>()) {
    classIds[eclass] = classes.size();
    classes.push_back({spellType(eclass.getValueType()), eclass.getReal()});
  }
  for (auto eclass : graph.getOps<eqsat::ClassOp>()) {
    for (Operation &op : eclass.getOps()) {
      nodeIds[&op] = nodes.size();
      classes[classIds[eclass]].nodes.push_back(nodes.size());
      Node &node = nodes.emplace_back(describe(&op, leaves));
      node.eclass = classIds[eclass];
      for (Value child : op.getOperands())
        node.children.push_back(classIds[child]);
    }
  }

  for (const ExtractionAction::Form &form : extraction.forms) {
    forms.emplace_back().rules = form.rules;
    for (Operation *op : form.nodes)
      forms.back().choices[nodes[nodeIds[op]].eclass] = nodeIds[op];
  }
  auto find = [&](Value eclass) {
    return eclass ? std::optional(classIds[eclass]) : std::nullopt;
  };
  for (const ExtractionAction::Root &root : extraction.roots)
    roots.push_back(
        {getName(root.use->getResult(0), names), find(root.strict),
         find(root.relaxed), root.forms,
         matchPattern(cast<eqsat::UseOp>(root.use).getSource(), m_Constant())});
}

//===----------------------------------------------------------------------===//
// Formulas
//===----------------------------------------------------------------------===//

namespace {
/// Spells a term, with a name for each op that it uses twice.
class Speller {
public:
  Speller(const Graph &graph, const Graph::Form &form)
      : graph(graph), form(form) {}

  std::string run(unsigned root) {
    SmallVector<unsigned> stack = {root};
    while (!stack.empty())
      if (const Graph::Node &node = getNode(stack.pop_back_val());
          ++uses[&node] == 1)
        llvm::append_range(stack, node.children);
    expand(getNode(root));
    // A definition may name further ops.
    for (size_t index = 0; index < named.size() && !isFull(); ++index) {
      text += (index ? ",\n      t" : "\nwhere t") + std::to_string(index + 1) +
              " = ";
      expand(*named[index]);
    }
    return shorten(text, maxLength);
  }

private:
  static constexpr size_t maxLength = 600, maxDepth = 64;

  bool isFull() const { return text.size() > 4 * maxLength; }

  const Graph::Node &getNode(unsigned eclass) const {
    const Graph::Node &node = graph.nodes[form.choices.at(eclass)];
    return node.kind == Graph::Node::Conversion ? getNode(node.children[0])
                                                : node;
  }

  /// 0 for what is no infix operator.
  static int getPrecedence(const Graph::Node &node) {
    return llvm::StringSwitch<int>(node.label)
        .Cases({"+", "−"}, 1)
        .Cases({"×", "/"}, 2)
        .Default(0);
  }

  /// An operator that binds no more tightly than `outer` gets parentheses.
  void refer(unsigned eclass, int outer) {
    const Graph::Node &node = getNode(eclass);
    if (isFull())
      return;
    if (!node.children.empty() && (uses[&node] > 1 || depth == maxDepth)) {
      named.insert(&node);
      text +=
          "t" + std::to_string(llvm::find(named, &node) - named.begin() + 1);
      return;
    }
    bool wraps = getPrecedence(node) && getPrecedence(node) <= outer;
    text += wraps ? "(" : "";
    ++depth;
    expand(node);
    --depth;
    text += wraps ? ")" : "";
  }

  void expand(const Graph::Node &node) {
    if (int precedence = getPrecedence(node);
        precedence && node.children.size() == 2) {
      refer(node.children[0], precedence - 1);
      text += " " + node.label + " ";
      return refer(node.children[1], precedence);
    }
    text += node.label;
    for (auto [index, child] : llvm::enumerate(node.children)) {
      text += index ? ", " : "(";
      refer(child, /*outer=*/0);
    }
    text += node.children.empty() ? "" : ")";
  }

  const Graph &graph;
  const Graph::Form &form;
  DenseMap<const Graph::Node *, unsigned> uses;
  llvm::SetVector<const Graph::Node *> named;
  std::string text;
  size_t depth = 0;
};
} // namespace

std::string Graph::spell(const Root &root, unsigned form) const {
  std::optional<unsigned> eclass = root.getClass(form);
  return eclass ? Speller(*this, forms[form]).run(*eclass) : "as in the source";
}
