//===- Selection.cpp - Reductions that pick one element -------------------===//
//
// A body of comparisons and selects sees only how each offer relates to its
// accumulator. There are few such relations, so running the body on all of them
// proves that it follows an order.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using Kind = arith::AtomicRMWKind;
using Member = Selection::Member;

/// No order needs more ops, and the walks here take time exponential in them.
static constexpr unsigned maxSteps = 256;

std::optional<Kind> superopt::getMonoid(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddFOp) { return Kind::addf; })
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::MulFOp) { return Kind::mulf; })
      .Case([](arith::MulIOp) { return Kind::muli; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MaximumFOp) { return Kind::maximumf; })
      .Case([](arith::MinimumFOp) { return Kind::minimumf; })
      .Case([](arith::MaxNumFOp) { return Kind::maxnumf; })
      .Case([](arith::MinNumFOp) { return Kind::minnumf; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Default([](Operation *) { return std::nullopt; });
}

static bool isMaximum(Operation *op) {
  return isa_and_nonnull<arith::MaximumFOp, arith::MaxNumFOp, arith::MaxSIOp,
                         arith::MaxUIOp>(op);
}

static bool isExtremum(Operation *op) {
  return isMaximum(op) || isa_and_nonnull<arith::MinimumFOp, arith::MinNumFOp,
                                          arith::MinSIOp, arith::MinUIOp>(op);
}

/// Finds the one value besides the accumulator that `value` may be.
static bool findOffer(Value value, Member &member,
                      function_ref<bool(Value)> isCarried, unsigned &steps) {
  if (value == member.accumulator)
    return true;
  if (!isCarried(value))
    return !member.offer ? bool(member.offer = value) : member.offer == value;
  Operation *op = value.getDefiningOp();
  if (++steps > maxSteps ||
      (!isa_and_nonnull<arith::SelectOp>(op) && !isExtremum(op)))
    return false;
  return llvm::all_of(op->getOperands().take_back(2), [&](Value arm) {
    return findOffer(arm, member, isCarried, steps);
  });
}

namespace {
/// How an offer relates to its accumulator.
enum Relation : uint8_t { Less, Greater, Equal, NewNaN, OldNaN, BothNaN };

/// Runs a body on one relation of the key and one of the tie-breaker.
class Model {
public:
  Model(ArrayRef<Member> members, unsigned key, std::optional<unsigned> tie)
      : members(members), key(key), tie(tie), isUnsigned(members.size()) {}

  bool takes(unsigned member, Relation ofKey, Relation ofTie) {
    keyRelation = ofKey;
    tieRelation = ofTie;
    steps = 0;
    return resolve(members[member].yielded).isOffer;
  }

  /// False once the body has done something that the model does not know.
  bool isValid = true;

private:
  struct Side {
    unsigned member = 0;
    bool isOffer = false;
  };

  Side resolve(Value value) {
    for (auto [number, member] : llvm::enumerate(members))
      if (value == member.offer || value == member.accumulator)
        return {unsigned(number), value == member.offer};
    Operation *op = value.getDefiningOp();
    isValid &= ++steps <= maxSteps &&
               (isa_and_nonnull<arith::SelectOp>(op) || isExtremum(op));
    if (!isValid)
      return {};
    if (isa<arith::SelectOp>(op))
      return resolve(op->getOperand(holds(op->getOperand(0)) ? 1 : 2));
    auto [lhs, rhs] = resolvePair(op);
    noteSign(lhs, isa<arith::MaxUIOp, arith::MinUIOp>(op));
    double left = getNumber(lhs), right = getNumber(rhs);
    if (std::isnan(left) != std::isnan(right))
      return std::isnan(left) == isa<arith::MaximumFOp, arith::MinimumFOp>(op)
                 ? lhs
                 : rhs;
    if (left == right || std::isnan(left))
      return lhs.isOffer ? rhs : lhs;
    return (left > right) == isMaximum(op) ? lhs : rhs;
  }

  std::pair<Side, Side> resolvePair(Operation *op) {
    Side lhs = resolve(op->getOperand(0)), rhs = resolve(op->getOperand(1));
    isValid &=
        lhs.member == rhs.member && (lhs.member == key || lhs.member == tie);
    return {lhs, rhs};
  }

  /// Signed and unsigned comparisons are different orders.
  void noteSign(Side side, bool value) {
    std::optional<bool> &known = isUnsigned[side.member];
    isValid &= known.value_or(value) == value;
    known = value;
  }

  double getNumber(Side side) const {
    Relation relation = side.member == key ? keyRelation : tieRelation;
    if (relation == BothNaN || relation == (side.isOffer ? NewNaN : OldNaN))
      return NAN;
    return relation == (side.isOffer ? Greater : Less) ? 1 : 0;
  }

  bool holds(Value condition) {
    Operation *op = condition.getDefiningOp();
    isValid &= op && ++steps <= maxSteps &&
               llvm::none_of(members, [&](const Member &member) {
                 return member.offer == condition;
               });
    if (!isValid)
      return false;
    if (APInt bit; matchPattern(condition, m_ConstantInt(&bit)))
      return bit.isOne();
    if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
      auto [lhs, rhs] = resolvePair(op);
      return arith::applyCmpPredicate(compare.getPredicate(),
                                      APFloat(getNumber(lhs)),
                                      APFloat(getNumber(rhs)));
    }
    if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
      auto [lhs, rhs] = resolvePair(op);
      arith::CmpIPredicate predicate = compare.getPredicate();
      if (predicate >= arith::CmpIPredicate::slt)
        noteSign(lhs, predicate >= arith::CmpIPredicate::ult);
      return arith::applyCmpPredicate(predicate, APInt(2, getNumber(lhs) == 1),
                                      APInt(2, getNumber(rhs) == 1));
    }
    if (isa<arith::SelectOp>(op))
      return holds(op->getOperand(holds(op->getOperand(0)) ? 1 : 2));
    isValid &= isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op);
    if (!isValid)
      return false;
    bool lhs = holds(op->getOperand(0)), rhs = holds(op->getOperand(1));
    if (isa<arith::XOrIOp>(op))
      return lhs != rhs;
    return isa<arith::AndIOp>(op) ? lhs && rhs : lhs || rhs;
  }

  ArrayRef<Member> members;
  unsigned key;
  std::optional<unsigned> tie;
  SmallVector<std::optional<bool>> isUnsigned;
  Relation keyRelation = Equal, tieRelation = Equal;
  unsigned steps = 0;
};
} // namespace

/// Whether all members do as `judge` does, and it follows an order.
static bool isOrder(ArrayRef<Member> members, unsigned key,
                    std::optional<unsigned> tie, unsigned judge) {
  Model model(members, key, tie);
  auto takes = [&](Relation ofKey, Relation ofTie = Less) {
    return model.takes(judge, ofKey, ofTie);
  };
  bool hasNaN = members[key].offer.getType().isFloat();
  bool skipsNaN = hasNaN && !takes(NewNaN) && !takes(OldNaN);
  if (takes(Less) == takes(Greater) ||
      (hasNaN && takes(NewNaN) && takes(OldNaN)))
    return false;
  for (Relation ofKey : {Less, Greater, Equal, NewNaN, OldNaN, BothNaN}) {
    if (ofKey > Equal && !hasNaN)
      break;
    bool isTied = ofKey == Equal || ofKey == BothNaN;
    bool heedsTie = isTied && takes(ofKey, Less) != takes(ofKey, Greater);
    for (Relation ofTie : {Less, Greater, Equal}) {
      bool taken = takes(ofKey, ofTie);
      if ((!heedsTie && taken != takes(ofKey)) ||
          (ofKey == BothNaN && skipsNaN && taken))
        return false;
      for (unsigned member : llvm::seq<unsigned>(members.size())) {
        // A maximum may keep a NaN that its index skips. That is the result of
        // an order in which the NaN comes last.
        bool isFree = member == key ? isTied || (ofKey == NewNaN && skipsNaN)
                                    : member == tie && ofTie == Equal;
        if (model.takes(member, ofKey, ofTie) != taken && !isFree)
          return false;
      }
    }
  }
  return model.isValid;
}

std::optional<Selection> Selection::match(linalg::GenericOp op,
                                          ArrayRef<unsigned> results,
                                          function_ref<bool(Value)> isCarried) {
  Selection selection;
  DenseSet<Value> offers;
  for (unsigned result : results) {
    Member member{result, op.getRegionOutputArgs()[result], Value(),
                  op.getBody()->getTerminator()->getOperand(result)};
    unsigned steps = 0;
    if (!findOffer(member.yielded, member, isCarried, steps) || !member.offer ||
        !offers.insert(member.offer).second)
      return std::nullopt;
    selection.members.push_back(member);
  }
  auto numbers = llvm::seq<unsigned>(results.size());
  for (unsigned key : numbers)
    for (unsigned other : numbers) {
      std::optional<unsigned> tie;
      if (other != key && !selection.members[other].offer.getType().isFloat())
        tie = other;
      selection.payload = tie;
      for (unsigned member : numbers)
        if (member != key && member != tie)
          selection.payload = member;
      if (isOrder(selection.members, key, tie, selection.payload.value_or(key)))
        return selection;
    }
  return std::nullopt;
}

/// Builds `value` again on what `mapping` holds, whose values have `shape`.
static Value rebuild(ImplicitLocOpBuilder &builder, Value value,
                     IRMapping &mapping, VectorType shape) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  Type type = shape ? Type(shape.clone(value.getType())) : value.getType();
  if (auto constant = dyn_cast<arith::ConstantOp>(op); constant && shape)
    return arith::ConstantOp::create(
        builder,
        DenseElementsAttr::get(cast<ShapedType>(type), constant.getValue()));
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return rebuild(builder, operand, mapping, shape);
  });
  Operation *copy = builder.clone(*op, mapping);
  copy->setOperands(operands);
  copy->getResult(0).setType(type);
  return copy->getResult(0);
}

SmallVector<Value> Selection::apply(ImplicitLocOpBuilder &builder,
                                    ValueRange kept, ValueRange offered) const {
  IRMapping mapping;
  for (auto [member, old, offer] : llvm::zip(members, kept, offered)) {
    mapping.map(member.accumulator, old);
    mapping.map(member.offer, offer);
  }
  auto get = [&](Value value) {
    return rebuild(builder, value, mapping,
                   dyn_cast<VectorType>(kept[0].getType()));
  };
  SmallVector<Value> next;
  for (const Member &member : members)
    next.push_back(get(member.yielded));
  if (!payload)
    return next;

  // The position goes the way that the payload does.
  const Member &leader = members[*payload];
  std::function<Value(Value)> follow = [&](Value value) -> Value {
    if (value == leader.accumulator || value == leader.offer)
      return value == leader.offer ? offered.back() : kept.back();
    if (auto select = value.getDefiningOp<arith::SelectOp>()) {
      Value taken = follow(select.getTrueValue());
      Value other = follow(select.getFalseValue());
      return arith::SelectOp::create(builder, get(select.getCondition()), taken,
                                     other);
    }
    Value isKept = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                         get(value), kept[*payload]);
    return arith::SelectOp::create(builder, isKept, kept.back(),
                                   offered.back());
  };
  next.push_back(follow(leader.yielded));
  return next;
}
