//===- EncodeReal.cpp - The meaning of the ops on real numbers ------------===//

#include "Encoder.h"
#include "Functions.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

/// Powers up to this one are products, which the solver can reason about.
constexpr int64_t maxRealExponent = 64;

expr verify::getReal(z3::context &context, const Rational &number) {
  return context.real_val(number.str().c_str());
}

static expr compareReals(StringRef predicate, const expr &a, const expr &b) {
  if (llvm::is_contained({"true", "false", "ord", "uno"}, predicate))
    return a.ctx().bool_val(predicate == "true" || predicate == "ord");
  StringRef relation = predicate.drop_front();
  if (relation == "eq" || relation == "ne")
    return relation == "eq" ? a == b : a != b;
  if (relation[0] == 'l')
    return relation == "lt" ? a < b : a <= b;
  return relation == "gt" ? a > b : a >= b;
}

/// Where the function `name` has no real value.
static expr isOutsideDomain(StringRef name, const expr &a, const expr &b) {
  if (name == "sqrt")
    return a < 0;
  if (llvm::is_contained({"log", "log2", "log10", "rsqrt"}, name))
    return a <= 0;
  if (name == "log1p")
    return a <= -1;
  if (name == "acos" || name == "asin")
    return a < -1 || a > 1;
  if (name == "acosh")
    return a < 1;
  if (name == "atanh")
    return a <= -1 || a >= 1;
  if (name == "atan2")
    return a == 0 && b == 0;
  // The sign of a real zero is free, so copysign cannot read it.
  if (name == "divf" || name == "remf" || name == "copysign")
    return b == 0;
  if (name == "powf")
    return (a == 0 && b < 0) || (a < 0 && !is_int(b));
  return a.ctx().bool_val(false);
}

std::optional<expr> Encoder::encodeReal(const TypedOp &op, expr &poison) {
  StringRef name = op.name.split('.').second;
  const expr &a = op.operands[0].value, &c = op.operands.back().value;
  expr b = op.operands[op.operands.size() > 1].value;
  if (name == "fpowi" && b.is_numeral()) {
    name = "powf";
    b = expr(context, Z3_mk_bv2int(context, b, /*is_signed=*/true));
    b = to_real(b).simplify();
  }
  if (!a.is_real() || !b.is_real())
    return std::nullopt;

  if (int64_t exponent;
      name == "powf" && b.simplify().is_numeral_i64(exponent) &&
      -maxRealExponent <= exponent && exponent <= maxRealExponent) {
    expr power = context.real_val(1);
    for (int64_t i = 0; i != std::abs(exponent); ++i)
      power = power * a;
    if (exponent >= 0)
      return power;
    poison = poison || a == 0;
    return 1 / power;
  }

  poison = poison || isOutsideDomain(name, a, b);
  auto larger = [](const expr &x, const expr &y) { return ite(x < y, y, x); };
  auto smaller = [](const expr &x, const expr &y) { return ite(x < y, x, y); };
  if (name == "extf" || name == "truncf")
    return a;
  if (name == "addf")
    return a + b;
  if (name == "subf")
    return a - b;
  if (name == "mulf")
    return a * b;
  if (name == "divf")
    return a / b;
  if (name == "fma")
    return a * b + c;
  if (name == "negf")
    return -a;
  if (name == "absf")
    return larger(a, -a);
  if (name == "copysign")
    return ite(b < 0, smaller(a, -a), larger(a, -a));
  if (name == "maximumf" || name == "maxnumf")
    return larger(a, b);
  if (name == "minimumf" || name == "minnumf")
    return smaller(a, b);
  if (name == "clampf")
    return smaller(larger(a, b), c);
  if (name == "cmpf")
    return toBit(compareReals(op.predicate, a, b));
  if (name == "rsqrt")
    return 1 / applyFunction("math.sqrt", {a}, a.get_sort());
  if (!Function::lookup(op.name))
    return std::nullopt;
  return applyFunction(op.name, ArrayRef({a, b}).take_front(op.operands.size()),
                       a.get_sort());
}
