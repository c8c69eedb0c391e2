//===- NormalForms.cpp - Long sums and products, flattened ----------------===//
//
// Associativity would need exponentially many nodes to bring two given terms of
// a long sum together. This reads each sum once, as it was written, and adds
// only the forms that are worth having. It stops at values with other uses, but
// for small products, so it takes near-linear time.
//
//===----------------------------------------------------------------------===//

#include "Polynomial.h"
#include "WrittenForms.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

#include <map>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;
using StepId = Derivation::StepId;

/// The most bits in a real coefficient.
constexpr size_t maxCoefficientSize = 8192;
/// The most products with other uses that are opened for one term of a sum.
constexpr unsigned maxSharedProducts = 16;
/// The greatest power that is read as a product.
constexpr int64_t maxPower = 32;
/// The fewest terms of a polynomial for which Estrin's form is not Horner's.
constexpr size_t minEstrinTerms = 4;

namespace {
enum class Role {
  None,
  Add,
  Subtract,
  MultiplyAdd,
  Multiply,
  /// It multiplies its first operand by a constant.
  Scale,
  /// It raises its first operand to a small constant power.
  Power,
  /// An associative, commutative op for which `x op x` is `x`, or else 0.
  Idempotent,
  Xor,
};

/// One maximal expression.
struct Flattened {
  Ring ring;
  Polynomial terms;
  /// Its ops, the root first, and what they cost.
  SmallVector<Node> nodes;
  unsigned cost = 0;
  bool tooLarge = false;
};

class Normalizer : WrittenForms {
public:
  explicit Normalizer(ValueGraph &graph)
      : WrittenForms(graph), graph(graph), taken(forms.size()) {}
  void run();

private:
  Role getRole(Node node) const;
  Role getRole(ClassId id) const {
    return forms[id] ? getRole(*forms[id]) : Role::None;
  }
  std::optional<Rational> getScale(Node node) const;
  /// The exponent of a power, or 0 unless it is a small natural number.
  size_t getExponent(Node node) const;
  /// Makes the op of `id` a part of `flat`, and returns its operands.
  ArrayRef<ClassId> take(ClassId id, Flattened &flat);
  Monomial flattenProduct(Rational coefficient, ArrayRef<ClassId> operands,
                          Flattened &flat);
  Flattened flattenSum(ClassId root);
  bool openSharedProducts(Flattened &flat);
  Derivation start(const Flattened &flat, StringRef rule);
  void normalizeSum(ClassId root);
  bool addIfCheaper(const Flattened &flat, unsigned &costToBeat);
  void addEstrinForm(const Flattened &flat);
  void offerCancelled(const Flattened &flat);
  void normalizeChain(ClassId root);

  ValueGraph &graph;
  /// The classes that are inside an expression that has been flattened.
  std::vector<bool> taken;
  /// The expressions so far, by a hash of their factors.
  std::map<size_t, Flattened> seen;
};
} // namespace

std::optional<Rational> Normalizer::getScale(Node node) const {
  StringRef name = graph.getOperator(node).name;
  if (name == "arith.negf")
    return -1;
  const Constant *by = graph.getConstant(graph.tables.getChildren(node)[1]);
  if (!by || !by->number)
    return std::nullopt;
  if (name == "arith.divf")
    return *by->number == 0 ? std::nullopt
                            : std::optional(Rational(1) / *by->number);
  int64_t shift = by->number->getInteger().value_or(-1);
  if (shift < 0 || shift >= getBitWidth(by->bits.getType()))
    return std::nullopt;
  return Rational(2).pow(shift);
}

size_t Normalizer::getExponent(Node node) const {
  const Constant *by = graph.getConstant(graph.tables.getChildren(node)[1]);
  int64_t exponent =
      by && by->number ? by->number->getInteger().value_or(0) : 0;
  return exponent > 1 && exponent <= maxPower ? exponent : 0;
}

Role Normalizer::getRole(Node node) const {
  const ValueGraph::Operator &op = graph.getOperator(node);
  const ValueGraph::Payload &payload = graph.getPayload(node);
  if (!op.scalarOp || !op.plain || payload.data ||
      op.scalarOp->signature !=
          (op.real ? ScalarOp::Float : ScalarOp::Integer) ||
      (!op.real && !graph[graph.tables.getClass(node)].facts) ||
      llvm::any_of(graph.tables.getChildren(node), [&](ClassId child) {
        return graph.getType(child) != payload.type;
      }))
    return Role::None;
  Role role = llvm::StringSwitch<Role>(op.name.strref().split('.').second)
                  .Cases({"addi", "addf"}, Role::Add)
                  .Cases({"subi", "subf"}, Role::Subtract)
                  .Case("fma", Role::MultiplyAdd)
                  .Cases({"muli", "mulf"}, Role::Multiply)
                  .Cases({"negf", "divf", "shli"}, Role::Scale)
                  .Cases({"andi", "ori", "minsi", "maxsi", "minui", "maxui"},
                         Role::Idempotent)
                  .Case("powf", Role::Power)
                  .Case("xori", Role::Xor)
                  .Default(Role::None);
  if ((role == Role::Scale && !getScale(node)) ||
      (role == Role::Power && !getExponent(node)))
    return Role::None;
  return role;
}

static bool isSum(Role role) {
  return Role::Add <= role && role <= Role::MultiplyAdd;
}

static bool isProduct(Role role) {
  return Role::Multiply <= role && role <= Role::Power;
}

ArrayRef<ClassId> Normalizer::take(ClassId id, Flattened &flat) {
  taken[id] = true;
  flat.nodes.push_back(*forms[id]);
  Role role = getRole(id);
  flat.cost += role == Role::Multiply      ? flat.ring.getProductCost()
               : role == Role::MultiplyAdd ? 2
               : role == Role::Power       ? getExponent(*forms[id]) - 1
                                           : 1;
  return graph.tables.getChildren(*forms[id]);
}

Monomial Normalizer::flattenProduct(Rational coefficient,
                                    ArrayRef<ClassId> operands,
                                    Flattened &flat) {
  Monomial product{coefficient};
  auto scaleBy = [&](const Rational &number) {
    flat.tooLarge |= product.coefficient.getSize() > maxCoefficientSize;
    if (!flat.tooLarge)
      product.coefficient = flat.ring.reduce(product.coefficient * number);
  };
  for (SmallVector<ClassId> pending(operands); !pending.empty();) {
    ClassId id = pending.pop_back_val();
    bool mayOpen = uses[id] == 1 || flat.nodes.empty();
    if (const Constant *constant = graph.getConstant(id)) {
      scaleBy(*constant->number);
    } else if (!mayOpen || !isProduct(getRole(id))) {
      product.factors.push_back(id);
    } else if (getRole(id) == Role::Multiply) {
      llvm::append_range(pending, take(id, flat));
    } else if (getRole(id) == Role::Power) {
      product.factors.append(getExponent(*forms[id]), take(id, flat).front());
    } else {
      scaleBy(*getScale(*forms[id]));
      pending.push_back(take(id, flat).front());
    }
  }
  return product;
}

Flattened Normalizer::flattenSum(ClassId root) {
  Flattened flat{{graph.getType(root), graph.getOperator(*forms[root]).real}};
  Polynomial pending = {flattenProduct(1, root, flat)};
  while (!pending.empty()) {
    Monomial term = std::move(pending.back());
    pending.pop_back();
    ClassId id = term.factors.size() == 1 ? term.factors[0] : noClass;
    if (id == noClass || (uses[id] != 1 && id != root) || !isSum(getRole(id))) {
      flat.terms.push_back(std::move(term));
      continue;
    }
    ArrayRef<ClassId> operands = take(id, flat);
    const Rational &scale = term.coefficient;
    pending.push_back(flattenProduct(scale, operands.drop_back(), flat));
    pending.push_back(flattenProduct(
        getRole(id) == Role::Subtract ? -scale : scale, operands.back(), flat));
  }
  gatherTerms(flat.terms, flat.ring);
  return flat;
}

/// A product that several terms share hides its factors from the others.
/// Returns whether there was one.
bool Normalizer::openSharedProducts(Flattened &flat) {
  llvm::SmallDenseSet<ClassId> opened;
  for (Monomial &term : flat.terms) {
    unsigned budget = maxSharedProducts;
    for (auto pending = std::exchange(term.factors, {}); !pending.empty();) {
      ClassId id = pending.pop_back_val();
      if (const Constant *constant = graph.getConstant(id)) {
        term.coefficient = term.coefficient * *constant->number;
      } else if (budget == 0 || getRole(id) != Role::Multiply) {
        term.factors.push_back(id);
      } else {
        --budget;
        llvm::append_range(pending, graph.tables.getChildren(*forms[id]));
        if (opened.insert(id).second)
          flat.nodes.push_back(*forms[id]);
      }
    }
  }
  flat.cost += opened.size() * flat.ring.getProductCost();
  if (!opened.empty())
    gatherTerms(flat.terms, flat.ring);
  return !opened.empty();
}

static Polynomial dropZeros(Polynomial terms) {
  llvm::erase_if(terms,
                 [](const Monomial &term) { return term.coefficient == 0; });
  return terms;
}

static bool cancels(const Flattened &flat) {
  return llvm::any_of(flat.terms, [](const Monomial &term) {
    return term.coefficient == 0 && !term.factors.empty();
  });
}

Derivation Normalizer::start(const Flattened &flat, StringRef rule) {
  Derivation derivation(graph, flat.nodes.front(), graph.ruleSets.get(rule));
  for (Node node : flat.nodes)
    derivation.lookThrough(node);
  return derivation;
}

/// Dropping a real term loses its NaN and infinity. That form is kept apart, as
/// `round` keeps things apart, so that the others survive if it is rejected.
void Normalizer::offerCancelled(const Flattened &flat) {
  Type type = flat.ring.type;
  Derivation derivation = start(flat, "cancel-terms");
  StepId value = PolynomialWriter(graph, derivation, flat.ring)
                     .write(dropZeros(flat.terms), /*factor=*/true);
  // A constant tensor would have nothing to take its sizes from.
  auto tensor = dyn_cast<TensorType>(type);
  if (tensor && !tensor.hasStaticShape() && derivation.getConstant(value))
    return;
  value = derivation.addNode(graph.getOperator(Form::Round, /*real=*/false),
                             type, value);
  derivation.offer(derivation.addNode(
      graph.getOperator(Form::Lift, /*real=*/true), type, value));
}

bool Normalizer::addIfCheaper(const Flattened &flat, unsigned &costToBeat) {
  bool added = false;
  for (bool factor : {false, true}) {
    Derivation derivation =
        start(flat, factor ? "factor-terms" : "gather-terms");
    PolynomialWriter writer(graph, derivation, flat.ring);
    StepId result = writer.write(
        flat.ring.real ? flat.terms : dropZeros(flat.terms), factor);
    if (writer.getCost() >= costToBeat)
      continue;
    costToBeat = writer.getCost();
    added = true;
    if (!flat.ring.real && cancels(flat))
      derivation.uniteAndRetireRoot(result);
    else
      derivation.unite(result);
  }
  return added;
}

/// It takes more products than Horner's form, unless the squares are there
/// anyway, and has a shorter chain of dependent ones.
void Normalizer::addEstrinForm(const Flattened &flat) {
  if (!flat.ring.real || flat.terms.size() < minEstrinTerms || cancels(flat))
    return;
  ClassId variable = flat.terms.back().factors.front();
  std::vector<Rational> coefficients;
  for (const Monomial &term : flat.terms) {
    size_t degree = term.factors.size();
    if (size_t(llvm::count(term.factors, variable)) != degree)
      return;
    coefficients.resize(std::max(coefficients.size(), degree + 1));
    coefficients[degree] = term.coefficient;
  }
  Derivation derivation = start(flat, "estrin");
  derivation.unite(PolynomialWriter(graph, derivation, flat.ring)
                       .writeEstrin(coefficients, variable));
}

void Normalizer::normalizeSum(ClassId root) {
  Flattened flat = flattenSum(root);
  if (flat.tooLarge)
    return;
  if (flat.ring.real && cancels(flat))
    offerCancelled(flat);
  if (flat.nodes.size() < 2)
    return;

  unsigned costToBeat = flat.cost;
  bool added = addIfCheaper(flat, costToBeat);
  Flattened opened = flat;
  if (flat.terms.size() > 1 && openSharedProducts(opened)) {
    costToBeat += opened.cost - flat.cost;
    addIfCheaper(opened, costToBeat);
  }
  addEstrinForm(opened);
  if (added || cancels(flat))
    return;

  // The same terms in another order are the same value.
  llvm::hash_code hash = llvm::hash_value(flat.terms.size());
  for (const Monomial &term : flat.terms)
    hash = llvm::hash_combine(hash, llvm::hash_combine_range(term.factors),
                              term.coefficient.str());
  auto [entry, isNew] = seen.try_emplace(hash, flat);
  const Flattened &twin = entry->second;
  if (isNew || twin.terms != flat.terms || twin.ring.type != flat.ring.type)
    return;
  Derivation derivation = start(flat, "reorder-terms");
  for (Node node : twin.nodes)
    derivation.lookThrough(node);
  derivation.unite(
      derivation.addClass(graph.tables.getClass(twin.nodes.front())));
}

void Normalizer::normalizeChain(ClassId root) {
  Node first = *forms[root];
  Type type = graph.getType(root);
  Flattened flat{{type, /*real=*/false}};
  std::map<ClassId, unsigned> counts;
  std::optional<Constant> constant;
  for (SmallVector<ClassId> pending = {root}; !pending.empty();) {
    ClassId id = pending.pop_back_val();
    if (const Constant *next = graph.getConstant(id))
      constant = constant ? fold(*graph.getOperator(first).scalarOp,
                                 {&*constant, next}, /*properties=*/nullptr,
                                 getElementTypeOrSelf(type))
                          : *next;
    else if ((uses[id] == 1 || id == root) && getRole(id) != Role::None &&
             forms[id]->op == first.op)
      llvm::append_range(pending, take(id, flat));
    else
      ++counts[id];
  }

  Derivation derivation = start(flat, "gather-terms");
  SmallVector<StepId> operands;
  for (auto [id, count] : counts)
    if (getRole(first) == Role::Idempotent || count % 2)
      operands.push_back(derivation.addClass(id));
  bool drops = operands.size() != counts.size();
  if (!constant && operands.empty())
    constant = Constant(IntegerAttr::get(getElementTypeOrSelf(type), 0));
  if (constant)
    operands.push_back(derivation.addConstant(*constant, type));
  if (operands.size() > flat.nodes.size())
    return;
  StepId result = operands.front();
  for (StepId operand : llvm::drop_begin(operands))
    result = derivation.addNode(first.op, type, {result, operand});
  if (drops)
    derivation.uniteAndRetireRoot(result);
  else
    derivation.unite(result);
}

void Normalizer::run() {
  for (ClassId id = forms.size(); id-- != 0;) {
    Role role = uses[id] && !taken[id] && !graph.getConstant(id) ? getRole(id)
                                                                 : Role::None;
    if (isSum(role) || isProduct(role))
      normalizeSum(id);
    else if (role != Role::None)
      normalizeChain(id);
  }
}

void eqsat::addNormalForms(ValueGraph &graph) { Normalizer(graph).run(); }
