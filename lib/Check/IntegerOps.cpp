//===- IntegerOps.cpp - The meaning of ops on integers --------------------===//

#include "Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;
namespace APIntOps = llvm::APIntOps;

namespace {
/// The result of an op that is not always defined.
struct Outcome {
  Outcome(APInt value, bool isPoison = false)
      : value(std::move(value)), isPoison(isPoison) {}

  APInt value;
  bool isPoison;
};

/// The flags by which an op promises not to overflow or to lose bits.
struct Promises {
  explicit Promises(Operation *op) : exact(op->hasAttr("isExact")) {
    if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
      nsw = flags.hasNoSignedWrap();
      nuw = flags.hasNoUnsignedWrap();
    }
  }

  bool nsw = false, nuw = false, exact;
};

using Int = const APInt &;
/// Gives nothing where the op's behavior is undefined.
using IntegerFn = std::function<std::optional<Outcome>(Int, Int)>;
using OverflowingFn = APInt (APInt::*)(Int, bool &) const;
} // namespace

static IntegerFn wrapping(Promises promises, OverflowingFn asSigned,
                          OverflowingFn asUnsigned) {
  return [=](Int a, Int b) {
    bool signedWrap, unsignedWrap;
    (void)(a.*asSigned)(b, signedWrap);
    APInt value = (a.*asUnsigned)(b, unsignedWrap);
    return Outcome(value, (promises.nsw && signedWrap) ||
                              (promises.nuw && unsignedWrap));
  };
}

static IntegerFn dividing(Promises promises, bool isSigned,
                          APInt::Rounding rounding) {
  return [=](Int a, Int b) -> std::optional<Outcome> {
    if (b.isZero() || (isSigned && a.isMinSignedValue() && b.isAllOnes()))
      return std::nullopt;
    APInt quotient = isSigned ? APIntOps::RoundingSDiv(a, b, rounding)
                              : APIntOps::RoundingUDiv(a, b, rounding);
    return Outcome(quotient, promises.exact && quotient * b != a);
  };
}

static IntegerFn shifting(IntegerFn shift) {
  return [=](Int a, Int b) {
    return b.uge(a.getBitWidth()) ? Outcome(a, /*isPoison=*/true) : shift(a, b);
  };
}

static std::optional<Outcome> raise(APInt base, APInt exponent) {
  APInt result(base.getBitWidth(), 1);
  if (exponent.isNegative()) {
    if (base.isZero())
      return std::nullopt;
    if (!base.abs().isOne())
      return APInt::getZero(base.getBitWidth());
  }
  for (; !exponent.isZero(); exponent.lshrInPlace(1), base *= base)
    if (exponent[0])
      result *= base;
  return result;
}

/// The `arith` op that does what an op of the `index` dialect does, or else the
/// op itself.
static StringRef getArithName(Operation *op) {
  return llvm::StringSwitch<StringRef>(op->getName().getStringRef())
      .Case("index.add", "arith.addi")
      .Case("index.sub", "arith.subi")
      .Case("index.mul", "arith.muli")
      .Case("index.divs", "arith.divsi")
      .Case("index.divu", "arith.divui")
      .Case("index.ceildivs", "arith.ceildivsi")
      .Case("index.ceildivu", "arith.ceildivui")
      .Case("index.floordivs", "arith.floordivsi")
      .Case("index.rems", "arith.remsi")
      .Case("index.remu", "arith.remui")
      .Case("index.maxs", "arith.maxsi")
      .Case("index.maxu", "arith.maxui")
      .Case("index.mins", "arith.minsi")
      .Case("index.minu", "arith.minui")
      .Case("index.shl", "arith.shli")
      .Case("index.shrs", "arith.shrsi")
      .Case("index.shru", "arith.shrui")
      .Case("index.and", "arith.andi")
      .Case("index.or", "arith.ori")
      .Case("index.xor", "arith.xori")
      .Case("index.casts", "arith.index_cast")
      .Case("index.castu", "arith.index_castui")
      .Default(op->getName().getStringRef());
}

/// The first result of `op`. An op with one operand gets it twice.
static IntegerFn getIntegerFunction(Operation *op) {
  if (op->getNumResults() == 0)
    return nullptr;
  unsigned width = getFormat(op->getResult(0)).width;
  Promises promises(op);
  StringRef name = getArithName(op);
  using enum APInt::Rounding;
#define OP(Op, ...)                                                            \
  if (name == Op::getOperationName())                                          \
    return __VA_ARGS__;
#define TOTAL(Op, ...)                                                         \
  OP(Op, [=](Int a, Int b) { return Outcome(__VA_ARGS__); })
  OP(arith::AddIOp, wrapping(promises, &APInt::sadd_ov, &APInt::uadd_ov))
  OP(arith::SubIOp, wrapping(promises, &APInt::ssub_ov, &APInt::usub_ov))
  OP(arith::MulIOp, wrapping(promises, &APInt::smul_ov, &APInt::umul_ov))
  OP(arith::DivSIOp, dividing(promises, /*isSigned=*/true, TOWARD_ZERO))
  OP(arith::DivUIOp, dividing(promises, /*isSigned=*/false, TOWARD_ZERO))
  OP(arith::CeilDivSIOp, dividing(promises, /*isSigned=*/true, UP))
  OP(arith::CeilDivUIOp, dividing(promises, /*isSigned=*/false, UP))
  OP(arith::FloorDivSIOp, dividing(promises, /*isSigned=*/true, DOWN))
  OP(arith::RemSIOp, [](Int a, Int b) {
    return b.isZero() ? std::optional<Outcome>() : a.srem(b);
  })
  OP(arith::RemUIOp, [](Int a, Int b) {
    return b.isZero() ? std::optional<Outcome>() : a.urem(b);
  })
  OP(arith::ShLIOp,
     shifting(wrapping(promises, &APInt::sshl_ov, &APInt::ushl_ov)))
  OP(arith::ShRSIOp, shifting([=](Int a, Int b) {
       return Outcome(a.ashr(b), promises.exact && b.ugt(a.countr_zero()));
     }))
  OP(arith::ShRUIOp, shifting([=](Int a, Int b) {
       return Outcome(a.lshr(b), promises.exact && b.ugt(a.countr_zero()));
     }))
  OP(math::IPowIOp, raise)
  TOTAL(arith::AndIOp, a & b)
  TOTAL(arith::OrIOp, a | b)
  TOTAL(arith::XOrIOp, a ^ b)
  TOTAL(arith::MaxSIOp, APIntOps::smax(a, b))
  TOTAL(arith::MaxUIOp, APIntOps::umax(a, b))
  TOTAL(arith::MinSIOp, APIntOps::smin(a, b))
  TOTAL(arith::MinUIOp, APIntOps::umin(a, b))
  TOTAL(arith::AddUIExtendedOp, a + b)
  TOTAL(arith::MulSIExtendedOp, a * b)
  TOTAL(arith::MulUIExtendedOp, a * b)
  TOTAL(arith::ExtSIOp, a.sext(width))
  TOTAL(arith::ExtUIOp, a.zext(width))
  TOTAL(arith::IndexCastOp, a.sextOrTrunc(width))
  TOTAL(arith::IndexCastUIOp, a.zextOrTrunc(width))
  TOTAL(arith::TruncIOp, a.trunc(width),
        (promises.nsw && !a.isSignedIntN(width)) ||
            (promises.nuw && !a.isIntN(width)))
  TOTAL(math::AbsIOp, a.abs())
  TOTAL(math::CountLeadingZerosOp, APInt(width, a.countl_zero()))
  TOTAL(math::CountTrailingZerosOp, APInt(width, a.countr_zero()))
  TOTAL(math::CtPopOp, APInt(width, a.popcount()))
  std::optional<arith::CmpIPredicate> predicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    predicate = compare.getPredicate();
  else if (auto compare = dyn_cast<index::CmpOp>(op))
    predicate = arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred()));
  if (!predicate)
    return nullptr;
  return [=](Int a, Int b) {
    return APInt(1, arith::applyCmpPredicate(*predicate, a, b));
  };
}

static IntegerFn getSecondResult(Operation *op) {
  StringRef name = op->getName().getStringRef();
  TOTAL(arith::AddUIExtendedOp, APInt(1, (a + b).ult(a)))
  TOTAL(arith::MulSIExtendedOp, APIntOps::mulhs(a, b))
  TOTAL(arith::MulUIExtendedOp, APIntOps::mulhu(a, b))
#undef TOTAL
#undef OP
  return nullptr;
}

ScalarFn check::translateIntegerOp(Operation *op) {
  IntegerFn first = getIntegerFunction(op);
  if (!first)
    return nullptr;
  return [first, second = getSecondResult(op), last = op->getNumOperands() - 1,
          width = getFormat(op->getOperand(0)).width](const Scalar *const *in,
                                                      Scalar *out) {
    APInt a(width, in[0]->getInteger(), /*isSigned=*/true);
    APInt b(width, in[last]->getInteger(), /*isSigned=*/true);
    uint8_t flags = in[0]->flags | in[last]->flags;
    auto wrap = [&](const Outcome &outcome) {
      return Scalar::fromInteger(outcome.value.getSExtValue(),
                                 outcome.isPoison ? flags | Scalar::Undetermined
                                                  : flags);
    };
    std::optional<Outcome> outcome = first(a, b);
    if (!outcome)
      return failure();
    out[0] = wrap(*outcome);
    if (second)
      out[1] = wrap(*second(a, b));
    return success();
  };
}
