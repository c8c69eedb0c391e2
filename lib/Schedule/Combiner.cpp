//===- Combiner.cpp - Reductions that can be taken in parts ---------------===//

#include "Combiner.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using Kind = arith::AtomicRMWKind;

static constexpr unsigned maxResults = 64;

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

/// The type in which a monoid accumulates values of `type`.
static Type getWideType(Type type) {
  return isHalf(type) ? Float32Type::get(type.getContext()) : type;
}

/// `element`, or a vector of it if `model` is one.
static Type shapeLike(Value model, Type element) {
  auto vector = dyn_cast<VectorType>(model.getType());
  return vector ? Type(vector.clone(element)) : element;
}

static Value widen(ImplicitLocOpBuilder &builder, Value value) {
  if (!isHalf(getElementTypeOrSelf(value)))
    return value;
  return arith::ExtFOp::create(builder, shapeLike(value, builder.getF32Type()),
                               value);
}

static Value createLike(ImplicitLocOpBuilder &builder, Value model,
                        TypedAttr constant) {
  if (auto vector = dyn_cast<VectorType>(shapeLike(model, constant.getType())))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return arith::ConstantOp::create(builder, constant);
}

static TypedAttr getIdentity(ImplicitLocOpBuilder &builder, Kind kind,
                             Type type) {
  // Upstream's is +0, which a sum of -0 is not.
  if (kind == Kind::addf)
    return builder.getFloatAttr(type, -0.0);
  TypedAttr identity = arith::getIdentityValueAttr(
      kind, type.isIndex() ? builder.getI64Type() : type, builder,
      builder.getLoc());
  if (type.isIndex())
    return builder.getIndexAttr(cast<IntegerAttr>(identity).getInt());
  return identity;
}

/// The product that a sum takes in by a fused multiply-add, or null.
static arith::MulFOp getFusedProduct(Operation *step, Value term) {
  auto product = term.getDefiningOp<arith::MulFOp>();
  return isa<arith::AddFOp>(step) && product &&
                 product->getBlock() == step->getBlock() &&
                 !product->hasAttr(rvsdg::keepAttrName)
             ? product
             : nullptr;
}

namespace {
/// For each value of a body, the accumulators that it depends on, as bits.
class Dependences {
public:
  explicit Dependences(linalg::GenericOp op) {
    for (auto [result, argument] : llvm::enumerate(op.getRegionOutputArgs()))
      masks[argument] = uint64_t(1) << result;
    for (Operation &outer : *op.getBody()) {
      uint64_t mask = 0;
      outer.walk([&](Operation *inner) {
        for (Value operand : inner->getOperands())
          mask |= get(operand);
      });
      for (Value result : outer.getResults())
        masks[result] = mask;
    }
  }

  uint64_t get(Value value) const { return masks.lookup(value); }

private:
  DenseMap<Value, uint64_t> masks;
};

/// Follows a result back to its accumulator through ops of one monoid.
struct ChainMatcher {
  bool match(Value value) {
    if (value == accumulator || !seen.insert(value).second)
      return true;
    Operation *op = value.getDefiningOp();
    if (!op || !dependences.get(value))
      return false;
    if (auto narrow = dyn_cast<arith::TruncFOp>(op);
        narrow && narrow.getRoundingmode())
      return false;
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      return isHalf(accumulator.getType()) &&
             (value.getType().isF32() ||
              value.getType() == accumulator.getType()) &&
             match(op->getOperand(0));
    if (isa<arith::SelectOp>(op))
      return take(op->getOperand(0)) && match(op->getOperand(1)) &&
             match(op->getOperand(2));
    if (isa<math::FmaOp>(op))
      return is(Kind::addf) && take(op->getOperand(0)) &&
             take(op->getOperand(1)) && match(op->getOperand(2));
    if (isa<arith::SubFOp, arith::SubIOp>(op))
      return is(isa<arith::SubFOp>(op) ? Kind::addf : Kind::addi) &&
             take(op->getOperand(1)) && match(op->getOperand(0));
    std::optional<Kind> monoid = getMonoid(op);
    if (!monoid || !is(*monoid))
      return false;
    Value carried = op->getOperand(0), term = op->getOperand(1);
    if (!dependences.get(carried))
      std::swap(carried, term);
    if (arith::MulFOp product = getFusedProduct(op, term))
      return take(product.getLhs()) && take(product.getRhs()) && match(carried);
    return take(term) && match(carried);
  }

  bool is(Kind other) {
    return std::exchange(kind, other).value_or(other) == other;
  }

  bool take(Value element) {
    elements.push_back(element);
    return !dependences.get(element);
  }

  const Dependences &dependences;
  Value accumulator;
  std::optional<Kind> kind = {};
  SmallVector<Value> elements = {};
  DenseSet<Value> seen = {};
};

/// Builds such a chain again, in the wide type and without flags.
struct ChainBuilder {
  Value build(Value value) {
    if (!links.contains(value))
      links.map(value, buildLink(value.getDefiningOp()));
    return links.lookup(value);
  }

  Value buildLink(Operation *op) {
    auto get = [&](Value value) {
      return widen(builder, elements.lookup(value));
    };
    auto fma = [&](Value lhs, Value rhs, Value sum) -> Value {
      SmallVector<Value> operands{get(lhs), get(rhs), build(sum)};
      return math::FmaOp::create(builder, operands[0], operands[1],
                                 operands[2]);
    };
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      return build(op->getOperand(0));
    if (isa<math::FmaOp>(op))
      return fma(op->getOperand(0), op->getOperand(1), op->getOperand(2));
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      Value taken = build(select.getTrueValue());
      Value other = build(select.getFalseValue());
      return arith::SelectOp::create(builder, get(select.getCondition()), taken,
                                     other);
    }
    Value carried = op->getOperand(0), term = op->getOperand(1);
    if (!dependences.get(carried))
      std::swap(carried, term);
    if (arith::MulFOp product = getFusedProduct(op, term))
      return fma(product.getLhs(), product.getRhs(), carried);
    Value lhs = build(carried), rhs = get(term);
    if (isa<arith::SubFOp>(op))
      return arith::SubFOp::create(builder, lhs, rhs);
    if (isa<arith::SubIOp>(op))
      return arith::SubIOp::create(builder, lhs, rhs);
    return arith::getReductionOp(*getMonoid(op), builder, builder.getLoc(), lhs,
                                 rhs);
  }

  ImplicitLocOpBuilder &builder;
  const Dependences &dependences;
  const IRMapping &elements;
  IRMapping links = {};
};
} // namespace

std::optional<Combiner> Combiner::match(linalg::GenericOp op) {
  unsigned numResults = op.getNumDpsInits();
  if (numResults > maxResults)
    return std::nullopt;
  Dependences dependences(op);
  OperandRange yielded = op.getBody()->getTerminator()->getOperands();

  // Results that read each other's accumulators form a group.
  SmallVector<uint64_t> groups;
  for (auto [result, value] : llvm::enumerate(yielded)) {
    uint64_t group = dependences.get(value) | uint64_t(1) << result;
    llvm::erase_if(groups, [&](uint64_t other) {
      return other & group ? (group |= other, true) : false;
    });
    groups.push_back(group);
  }

  Combiner combiner;
  combiner.op = op;
  combiner.kinds.resize(numResults);
  for (uint64_t group : groups) {
    auto results =
        llvm::filter_to_vector(llvm::seq(numResults), [&](unsigned result) {
          return group >> result & 1;
        });
    ChainMatcher chain{dependences, op.getRegionOutputArgs()[results[0]]};
    if (results.size() == 1 && chain.match(yielded[results[0]]) && chain.kind) {
      combiner.kinds[results[0]] = chain.kind;
      combiner.elements.insert_range(chain.elements);
      continue;
    }
    std::optional<Selection> selection = Selection::match(
        op, results, [&](Value value) { return dependences.get(value) != 0; });
    if (!selection)
      return std::nullopt;
    for (const Selection::Member &member : selection->members)
      combiner.elements.insert(member.offer);
    combiner.selections.push_back(*selection);
  }
  return combiner;
}

static bool hasPayload(const Selection &selection) {
  return selection.payload.has_value();
}

bool Combiner::needsPosition() const {
  return llvm::any_of(selections, hasPayload);
}

SmallVector<unsigned> Combiner::getPlaces(unsigned selection) const {
  SmallVector<unsigned> places;
  for (const Selection::Member &member : selections[selection].members)
    places.push_back(member.result);
  if (hasPayload(selections[selection]))
    places.push_back(
        kinds.size() +
        llvm::count_if(ArrayRef(selections).take_front(selection), hasPayload));
  return places;
}

SmallVector<Type> Combiner::getTypes(Type positionType) const {
  SmallVector<Type> types;
  for (auto [kind, argument] : llvm::zip(kinds, op.getRegionOutputArgs()))
    types.push_back(kind ? getWideType(argument.getType())
                         : argument.getType());
  types.append(llvm::count_if(selections, hasPayload), positionType);
  return types;
}

Partial Combiner::begin(ImplicitLocOpBuilder &builder, ValueRange initial,
                        Type positionType) const {
  // A selection needs no identity, since it may see the initial values twice.
  Partial partial;
  for (auto [place, type] : llvm::enumerate(getTypes(positionType))) {
    if (place >= kinds.size())
      partial.push_back(
          createLike(builder, initial[0], builder.getIntegerAttr(type, -1)));
    else if (std::optional<Kind> kind = kinds[place])
      partial.push_back(
          createLike(builder, initial[0], getIdentity(builder, *kind, type)));
    else
      partial.push_back(initial[place]);
  }
  return partial;
}

static SmallVector<Value> gather(const Partial &partial,
                                 ArrayRef<unsigned> places) {
  return llvm::map_to_vector(places,
                             [&](unsigned place) { return partial[place]; });
}

static void scatter(Partial &partial, ArrayRef<unsigned> places,
                    ValueRange values) {
  for (auto [place, value] : llvm::zip_equal(places, values))
    partial[place] = value;
}

Partial Combiner::accumulate(ImplicitLocOpBuilder &builder,
                             const Partial &partial, ValueRange values,
                             Value position) const {
  IRMapping mapping;
  mapping.map(getElements(), values);
  Dependences dependences(op);
  ChainBuilder chains{builder, dependences, mapping};
  chains.links.map(op.getRegionOutputArgs(), partial);
  Partial next = partial;
  for (auto [result, kind] : llvm::enumerate(kinds))
    if (kind)
      next[result] =
          chains.build(op.getBody()->getTerminator()->getOperand(result));
  for (auto [number, selection] : llvm::enumerate(selections)) {
    SmallVector<Value> offered;
    for (const Selection::Member &member : selection.members)
      offered.push_back(mapping.lookup(member.offer));
    if (selection.payload)
      offered.push_back(position);
    SmallVector<unsigned> places = getPlaces(number);
    scatter(next, places,
            selection.apply(builder, gather(partial, places), offered));
  }
  return next;
}

Partial Combiner::merge(ImplicitLocOpBuilder &builder, const Partial &lhs,
                        const Partial &rhs) const {
  Partial merged = lhs;
  for (auto [result, kind] : llvm::enumerate(kinds))
    if (kind)
      merged[result] = arith::getReductionOp(*kind, builder, builder.getLoc(),
                                             lhs[result], rhs[result]);
  for (auto [number, selection] : llvm::enumerate(selections)) {
    SmallVector<unsigned> places = getPlaces(number);
    SmallVector<Value> early = gather(lhs, places), late = gather(rhs, places);
    if (selection.payload) {
      Value isInOrder = arith::CmpIOp::create(
          builder, arith::CmpIPredicate::slt, early.back(), late.back());
      for (auto [first, second] : llvm::zip(early, late)) {
        Value other =
            arith::SelectOp::create(builder, isInOrder, second, first);
        first = arith::SelectOp::create(builder, isInOrder, first, second);
        second = other;
      }
    }
    scatter(merged, places, selection.apply(builder, early, late));
  }
  return merged;
}

SmallVector<Value> Combiner::finish(ImplicitLocOpBuilder &builder,
                                    ValueRange initial,
                                    const Partial &partial) const {
  SmallVector<Value> results;
  for (auto [kind, first, value] : llvm::zip(kinds, initial, partial)) {
    Value result = value;
    if (kind)
      result = arith::getReductionOp(*kind, builder, builder.getLoc(),
                                     widen(builder, first), value);
    if (result.getType() != first.getType())
      result = arith::TruncFOp::create(builder, first.getType(), result);
    results.push_back(result);
  }
  return results;
}
