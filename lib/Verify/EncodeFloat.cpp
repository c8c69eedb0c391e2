//===- EncodeFloat.cpp - The meaning of the ops on machine floats ---------===//
//
// Signs, classes and comparisons work on the encoding. Products and quotients
// take their sign apart from their magnitude, as IEEE 754 defines them, so that
// a rule that only moves signs needs no reasoning about a multiplier.
//
//===----------------------------------------------------------------------===//

#include "Encoder.h"
#include "Evaluator.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

static const llvm::fltSemantics &getFormat(Type type) {
  return cast<FloatType>(type).getFloatSemantics();
}

static unsigned getPrecision(Type type) {
  return APFloat::semanticsPrecision(getFormat(type));
}

FloatBits::FloatBits(const expr &bits, Type type)
    : sign(bits.extract(getBitWidth(type) - 1, getBitWidth(type) - 1)),
      magnitude(bits.extract(getBitWidth(type) - 2, 0)),
      exponent(bits.extract(getBitWidth(type) - 2, getPrecision(type) - 1)),
      fraction(bits.extract(getPrecision(type) - 2, 0)),
      infinity(getBits(bits.ctx(), APFloat::getInf(getFormat(type))
                                       .bitcastToAPInt()
                                       .trunc(getBitWidth(type) - 1))) {}

static z3::sort getSort(z3::context &context, Type type) {
  return context.fpa_sort(getBitWidth(type) - getPrecision(type),
                          getPrecision(type));
}

static expr toFloat(const expr &bits, Type type) {
  z3::context &context = bits.ctx();
  return {context, Z3_mk_fpa_to_fp_bv(context, bits, getSort(context, type))};
}

static expr getNaN(z3::context &context, Type type) {
  return getBits(context, APFloat::getQNaN(getFormat(type)).bitcastToAPInt());
}

/// Takes a new term of the C interface, before the next one replaces it.
static expr toBits(z3::context &context, Z3_ast term, Type type) {
  expr number(context, term);
  expr isNaN(context, Z3_mk_fpa_is_nan(context, number));
  expr bits(context, Z3_mk_fpa_to_ieee_bv(context, number));
  return ite(isNaN, getNaN(context, type), bits);
}

expr verify::divideToFloat(const expr &a, const expr &b, Type type) {
  z3::context &context = a.ctx();
  return toBits(context, applyFunction("/", {a, b}, getSort(context, type)),
                type);
}

/// Orders numbers as unsigned integers, with -0 before +0.
static expr getRank(const FloatBits &x) {
  return concat(~x.sign, ite(x.isNegative(), ~x.magnitude, x.magnitude));
}

static expr compareFloats(StringRef predicate, const expr &a, const expr &b,
                          Type type) {
  if (predicate == "true" || predicate == "false")
    return a.ctx().bool_val(predicate == "true");
  FloatBits x(a, type), y(b, type);
  expr unordered = x.isNaN() || y.isNaN();
  if (predicate == "ord" || predicate == "uno")
    return predicate == "ord" ? !unordered : unordered;
  StringRef relation = predicate.drop_front();
  std::string onRanks =
      (relation == "eq" || relation == "ne" ? "" : "u") + relation.str();
  expr holds =
      compareIntegers(onRanks, getRank(x),
                      ite(x.isZero() && y.isZero(), getRank(x), getRank(y)));
  return predicate[0] == 'o' ? !unordered && holds : unordered || holds;
}

expr Encoder::forgetZeroSign(const expr &bits) {
  expr magnitude = bits.extract(getWidth(bits) - 2, 0);
  return ite(magnitude == 0, concat(toBit(choose()), magnitude), bits);
}

static SmallVector<expr> getArguments(const TypedOp &op) {
  return llvm::map_to_vector(op.operands, [](const Symbolic &operand) {
    return isa<FloatType>(operand.type) ? toFloat(operand.value, operand.type)
                                        : operand.value;
  });
}

expr Encoder::admits(const TypedOp &op, const expr &result) {
  SmallVector<expr> arguments = getArguments(op);
  arguments.push_back(toFloat(result, op.type));
  return applyFunction(admitsPrefix + op.name, arguments, context.bool_sort());
}

std::optional<expr> Encoder::encodeFloat(const TypedOp &op, expr &poison) {
  auto assume = [&](const expr &bits, Type type) {
    if (isa<FloatType>(type) && op.has(Flags::NNaN))
      poison = poison || FloatBits(bits, type).isNaN();
    if (isa<FloatType>(type) && op.has(Flags::NInf))
      poison = poison || FloatBits(bits, type).isInfinite();
  };
  // In other ops, the sign of a zero operand shows only in a zero result.
  bool readsZeroSign =
      llvm::is_contained({"arith.divf", "math.atan2", "math.copysign",
                          "math.fpowi", "math.powf", "math.rsqrt"},
                         op.name);
  TypedOp plain = op;
  for (Symbolic &operand : plain.operands) {
    assume(operand.value, operand.type);
    if (op.has(Flags::NSZ) && readsZeroSign && operand.type == op.type)
      operand.value = forgetZeroSign(operand.value);
  }
  std::optional<expr> result = op.type == op.operands[0].type
                                   ? encodeFloatArithmetic(plain)
                                   : encodeFloatCast(plain, poison);
  if (!result || !isa<FloatType>(op.type))
    return result;
  assume(*result, op.type);
  return op.has(Flags::NSZ) ? forgetZeroSign(*result) : *result;
}

std::optional<expr> Encoder::encodeFloatCast(const TypedOp &op, expr &poison) {
  StringRef name = op.name.split('.').second;
  const expr &a = op.operands[0].value;
  Type from = op.operands[0].type;
  if (name == "bitcast")
    return a;
  expr nearest(context, Z3_mk_fpa_rne(context));
  if (name == "sitofp" || name == "uitofp") {
    // One more bit, so that the solver never sees a lone sign.
    expr wide = resize(a, getWidth(a) + 1, /*isSigned=*/name == "sitofp");
    z3::sort sort = getSort(context, op.type);
    return toBits(context, Z3_mk_fpa_to_fp_signed(context, nearest, wide, sort),
                  op.type);
  }

  FloatBits x(a, from);
  expr number = toFloat(a, from);
  if (name == "extf" || name == "truncf") {
    z3::sort sort = getSort(context, op.type);
    return toBits(context,
                  Z3_mk_fpa_to_fp_float(context, nearest, number, sort),
                  op.type);
  }
  if (name == "fptosi" || name == "fptoui") {
    bool isSigned = name == "fptosi";
    unsigned width = getBitWidth(op.type);
    // The integers next to the range, rounded away from it.
    Rational size = Rational(2).pow(width - isSigned);
    auto getBound = [&](const Rational &integer, llvm::RoundingMode away) {
      APFloat bound(getFormat(from));
      llvm::cantFail(bound.convertFromString(integer.str(), away));
      return getBits(context, bound.bitcastToAPInt());
    };
    expr below =
        getBound((isSigned ? -size : 0) - 1, APFloat::rmTowardNegative);
    expr above = getBound(size, APFloat::rmTowardPositive);
    poison = poison || compareFloats("ule", a, below, from) ||
             compareFloats("uge", a, above, from);
    expr truncate(context, Z3_mk_fpa_rtz(context));
    expr wide(context, Z3_mk_fpa_to_sbv(context, truncate, number, width + 1));
    return wide.extract(width - 1, 0);
  }

  if (name == "cmpf")
    return toBit(compareFloats(op.predicate, a, op.operands[1].value, from));
  if (name == "isnan")
    return toBit(x.isNaN());
  if (name == "isinf")
    return toBit(x.isInfinite());
  if (name == "isfinite")
    return toBit(x.isFinite());
  if (name == "isnormal")
    return toBit(x.isNormal());
  return std::nullopt;
}

/// Sorts the operands of a commutative op, since the solver is slow to find
/// that their order does not matter.
static void sortOperands(expr &a, expr &b) {
  if (a.simplify().hash() > b.simplify().hash())
    std::swap(a, b);
}

std::optional<expr> Encoder::encodeFloatArithmetic(const TypedOp &op) {
  StringRef name = op.name.split('.').second;
  Type type = op.type;
  expr a = op.operands[0].value;
  FloatBits x(a, type);
  expr plus = context.bv_val(0, 1), nearest(context, Z3_mk_fpa_rne(context));
  auto finish = [&](Z3_ast term) { return toBits(context, term, type); };

  if (name == "bitcast")
    return a;
  if (name == "negf")
    return concat(~x.sign, x.magnitude);
  if (name == "absf")
    return concat(plus, x.magnitude);
  if (name == "sqrt")
    return finish(Z3_mk_fpa_sqrt(context, nearest, toFloat(a, type)));
  if (auto *getMode = llvm::StringSwitch<Z3_ast (*)(Z3_context)>(name)
                          .Case("floor", Z3_mk_fpa_rtn)
                          .Case("ceil", Z3_mk_fpa_rtp)
                          .Case("trunc", Z3_mk_fpa_rtz)
                          .Case("round", Z3_mk_fpa_rna)
                          .Case("roundeven", Z3_mk_fpa_rne)
                          .Default(nullptr)) {
    expr mode(context, getMode(context));
    return finish(Z3_mk_fpa_round_to_integral(context, mode, toFloat(a, type)));
  }
  if (name == "sincos")
    return finish(applyFunction(op.result == 0 ? "math.sin" : "math.cos",
                                getArguments(op), getSort(context, type)));
  if (Function::lookup(op.name))
    return finish(
        applyFunction(op.name, getArguments(op), getSort(context, type)));
  if (op.operands.size() < 2)
    return std::nullopt;

  expr b = op.operands[1].value;
  FloatBits y(b, type);
  if (name == "copysign")
    return concat(y.sign, x.magnitude);
  if (name == "addf" || name == "subf") {
    if (name == "subf")
      b = concat(~y.sign, y.magnitude);
    sortOperands(a, b);
    return finish(
        Z3_mk_fpa_add(context, nearest, toFloat(a, type), toFloat(b, type)));
  }
  if (name == "mulf" || name == "divf") {
    a = concat(plus, x.magnitude);
    b = concat(plus, y.magnitude);
    if (name == "mulf")
      sortOperands(a, b);
    FloatBits result(finish((name == "mulf" ? Z3_mk_fpa_mul : Z3_mk_fpa_div)(
                         context, nearest, toFloat(a, type), toFloat(b, type))),
                     type);
    return concat(ite(result.isNaN(), plus, x.sign ^ y.sign), result.magnitude);
  }
  if (name == "fma") {
    a = concat(plus, x.magnitude);
    b = concat(plus, y.magnitude);
    sortOperands(a, b);
    a = concat(x.sign ^ y.sign, FloatBits(a, type).magnitude);
    return finish(Z3_mk_fpa_fma(context, nearest, toFloat(a, type),
                                toFloat(b, type),
                                toFloat(op.operands[2].value, type)));
  }

  auto pick = [&](const expr &a, const expr &b, bool larger, bool skipsNaN) {
    FloatBits x(a, type), y(b, type);
    expr less = ult(getRank(x), getRank(y));
    if (skipsNaN)
      less = ite(x.isZero() && y.isZero(), choose(), less);
    expr number = larger ? ite(less, b, a) : ite(less, a, b);
    return skipsNaN
               ? ite(x.isNaN(), b, ite(y.isNaN(), a, number))
               : ite(x.isNaN() || y.isNaN(), getNaN(context, type), number);
  };
  if (llvm::is_contained({"maximumf", "minimumf", "maxnumf", "minnumf"}, name))
    return pick(a, b, /*larger=*/name.starts_with("max"),
                /*skipsNaN=*/name.ends_with("numf"));
  // The documentation of math.clampf leaves NaN and crossed bounds open.
  return std::nullopt;
}
