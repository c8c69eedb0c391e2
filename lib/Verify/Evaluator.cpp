//===- Evaluator.cpp - Runs formulas on concrete values -------------------===//

#include "Evaluator.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

using namespace mlir;
using namespace mlir::superopt::verify;

static const llvm::fltSemantics &getFormat(const z3::sort &sort) {
  for (const llvm::fltSemantics *format :
       {&APFloat::IEEEhalf(), &APFloat::BFloat(), &APFloat::IEEEsingle(),
        &APFloat::IEEEdouble()})
    if (APFloat::semanticsPrecision(*format) == sort.fpa_sbits())
      return *format;
  llvm_unreachable("no such float type is checked");
}

static const Function *getFunction(const z3::func_decl &decl) {
  switch (decl.decl_kind()) {
  case Z3_OP_ADD:
    return Function::lookup("+");
  case Z3_OP_SUB:
    return Function::lookup("-");
  case Z3_OP_MUL:
    return Function::lookup("*");
  case Z3_OP_DIV:
    return Function::lookup("/");
  case Z3_OP_UMINUS:
    return Function::lookup("neg");
  case Z3_OP_FPA_SQRT:
    return Function::lookup("math.sqrt");
  case Z3_OP_UNINTERPRETED: {
    std::string text = decl.name().str();
    StringRef name = text;
    name.consume_front(admitsPrefix);
    return Function::lookup(name);
  }
  default:
    return nullptr;
  }
}

Evaluator::Evaluator(ArrayRef<z3::expr> inputs, ArrayRef<z3::expr> outputs) {
  for (const z3::expr &input : inputs)
    schedule.push_back(compile(input));
  for (const z3::expr &output : outputs)
    outputSteps.push_back(compile(output));
}

unsigned Evaluator::compile(const z3::expr &formula) {
  if (auto it = stepOfFormula.find(formula.id()); it != stepOfFormula.end())
    return it->second;
  Step step{formula.decl().decl_kind()};
  for (unsigned i = 0, e = formula.num_args(); i != e; ++i)
    step.operands.push_back(compile(formula.arg(i)));
  z3::sort sort = formula.get_sort();
  if (sort.is_bv()) {
    step.width = sort.bv_size();
  } else if (sort.is_fpa()) {
    step.format = &getFormat(sort);
    step.width = APFloat::getSizeInBits(*step.format);
  } else if (sort.is_real()) {
    step.result.real.emplace();
  }
  if (step.kind == Z3_OP_EXTRACT)
    step.lowBit = formula.lo();

  if (step.kind == Z3_OP_BNUM) {
    step.result.bits =
        APInt(step.width, Z3_get_numeral_string(formula.ctx(), formula),
              /*radix=*/10);
  } else if (step.kind == Z3_OP_ANUM) {
    mpq_t fraction;
    mpq_init(fraction);
    mpq_set_str(fraction, Z3_get_numeral_string(formula.ctx(), formula), 10);
    mpfr_set_q(step.result.real->lo.value, fraction, MPFR_RNDD);
    mpfr_set_q(step.result.real->hi.value, fraction, MPFR_RNDU);
    mpq_clear(fraction);
  } else if (step.operands.empty()) {
    // An input, a truth value or a rounding mode.
    step.result.bits = APInt(step.width, step.kind == Z3_OP_TRUE);
  } else {
    step.function = getFunction(formula.decl());
    if (llvm::any_of(step.operands, [&](unsigned operand) {
          return llvm::binary_search(schedule, operand);
        }))
      schedule.push_back(steps.size());
    else
      execute(step);
  }
  steps.push_back(std::move(step));
  return stepOfFormula[formula.id()] = steps.size() - 1;
}

void Evaluator::run(const Sample &sample) {
  for (auto [step, bits] : llvm::zip(steps, sample)) {
    step.result.bits = bits;
    if (std::optional<Interval> &real = step.result.real) {
      mpfr_set_d(real->lo.value, bits.bitsToDouble(), MPFR_RNDN);
      real->hi = real->lo;
    }
  }
  for (unsigned index : ArrayRef(schedule).drop_front(sample.size()))
    execute(steps[index]);
}

void Evaluator::execute(Step &step) {
  if (step.kind == Z3_OP_AND || step.kind == Z3_OP_OR || step.kind == Z3_OP_ITE)
    return executeLogic(step);
  step.result.known = true;
  bool takesFloats = false;
  for (unsigned operand : step.operands) {
    step.result.known &= steps[operand].result.known;
    takesFloats |= steps[operand].format != nullptr;
  }
  if (!step.result.known)
    return;
  if (getOperand(step, 0).result.real)
    executeReal(step);
  else if (step.function)
    step.result.bits = executeFunction(step);
  else if (step.format || takesFloats)
    step.result.bits = executeFloat(step);
  else
    step.result.bits = executeBits(step);
}

/// The ops whose result can be known although an operand is not.
void Evaluator::executeLogic(Step &step) {
  Result &result = step.result;
  if (step.kind == Z3_OP_ITE) {
    const Result &condition = getOperand(step, 0).result;
    result = getOperand(step, condition.bits.isOne() ? 1 : 2).result;
    result.known &= condition.known;
    return;
  }
  bool deciding = step.kind == Z3_OP_OR;
  result.known = true;
  result.bits = APInt(1, !deciding);
  for (unsigned index : step.operands) {
    const Result &operand = steps[index].result;
    if (operand.known && operand.bits.isOne() == deciding) {
      result = operand;
      return;
    }
    result.known &= operand.known;
  }
}

void Evaluator::executeReal(Step &step) {
  const Interval &a = *getOperand(step, 0).result.real;
  const Interval &b = *steps[step.operands.back()].result.real;
  if (step.function) {
    step.result.known = step.result.real->enclose(*step.function, a, b);
    return;
  }
  auto decide = [&](bool surely, bool surelyNot) {
    step.result.known = surely || surelyNot;
    step.result.bits = APInt(1, surely);
  };
  bool less = mpfr_less_p(a.hi.value, b.lo.value);
  bool greater = mpfr_less_p(b.hi.value, a.lo.value);
  bool atMost = mpfr_lessequal_p(a.hi.value, b.lo.value);
  bool atLeast = mpfr_lessequal_p(b.hi.value, a.lo.value);
  switch (step.kind) {
  case Z3_OP_EQ:
    return decide(atMost && atLeast, less || greater);
  case Z3_OP_DISTINCT:
    return decide(less || greater, atMost && atLeast);
  case Z3_OP_LT:
    return decide(less, atLeast);
  case Z3_OP_LE:
    return decide(atMost, greater);
  case Z3_OP_GT:
    return decide(greater, atMost);
  case Z3_OP_GE:
    return decide(atLeast, less);
  case Z3_OP_IS_INT: {
    BigFloat next;
    mpfr_ceil(next.value, a.lo.value);
    return decide(atMost && mpfr_integer_p(a.lo.value),
                  mpfr_less_p(a.hi.value, next.value));
  }
  default:
    llvm::report_fatal_error("the evaluator lacks an op on reals");
  }
}

APInt Evaluator::executeBits(const Step &step) const {
  const APInt &a = getOperand(step, 0).result.bits;
  const APInt &b = steps[step.operands.back()].result.bits;
  switch (step.kind) {
  case Z3_OP_EQ:
    return APInt(1, a == b);
  case Z3_OP_DISTINCT:
    return APInt(1, a != b);
  case Z3_OP_ULT:
    return APInt(1, a.ult(b));
  case Z3_OP_ULEQ:
    return APInt(1, a.ule(b));
  case Z3_OP_SLT:
    return APInt(1, a.slt(b));
  case Z3_OP_SLEQ:
    return APInt(1, a.sle(b));
  case Z3_OP_NOT:
  case Z3_OP_BNOT:
    return ~a;
  case Z3_OP_BAND:
    return a & b;
  case Z3_OP_BOR:
    return a | b;
  case Z3_OP_BXOR:
    return a ^ b;
  case Z3_OP_BNEG:
    return -a;
  case Z3_OP_BADD:
    return a + b;
  case Z3_OP_BSUB:
    return a - b;
  case Z3_OP_BMUL:
    return a * b;
  // Division is total in SMT-LIB.
  case Z3_OP_BUDIV:
    return b.isZero() ? ~b : a.udiv(b);
  case Z3_OP_BSDIV:
    return b.isZero() ? (a.isNegative() ? b + 1 : ~b) : a.sdiv(b);
  case Z3_OP_BUREM:
    return b.isZero() ? a : a.urem(b);
  case Z3_OP_BSREM:
    return b.isZero() ? a : a.srem(b);
  case Z3_OP_BSHL:
    return a.shl(b);
  case Z3_OP_BLSHR:
    return a.lshr(b);
  case Z3_OP_BASHR:
    return a.ashr(b);
  case Z3_OP_CONCAT:
    return a.concat(b);
  case Z3_OP_EXTRACT:
    return a.extractBits(step.width, step.lowBit);
  case Z3_OP_SIGN_EXT:
    return a.sext(step.width);
  case Z3_OP_ZERO_EXT:
    return a.zext(step.width);
  default:
    llvm::report_fatal_error("the evaluator lacks an op on bits");
  }
}

static llvm::RoundingMode getRounding(Z3_decl_kind kind) {
  switch (kind) {
  case Z3_OP_FPA_RM_NEAREST_TIES_TO_AWAY:
    return APFloat::rmNearestTiesToAway;
  case Z3_OP_FPA_RM_TOWARD_POSITIVE:
    return APFloat::rmTowardPositive;
  case Z3_OP_FPA_RM_TOWARD_NEGATIVE:
    return APFloat::rmTowardNegative;
  case Z3_OP_FPA_RM_TOWARD_ZERO:
    return APFloat::rmTowardZero;
  default:
    return APFloat::rmNearestTiesToEven;
  }
}

APInt Evaluator::executeFloat(const Step &step) const {
  if (step.kind == Z3_OP_FPA_IS_NAN)
    return APInt(1, getFloat(step, 0).isNaN());
  if (step.kind == Z3_OP_FPA_LT)
    return APInt(1, getFloat(step, 0) < getFloat(step, 1));
  // A float from its encoding, or the reverse.
  if (step.operands.size() == 1)
    return getOperand(step, 0).result.bits;

  llvm::RoundingMode rounding = getRounding(getOperand(step, 0).kind);
  if (const Step &source = getOperand(step, 1); !source.format) {
    APFloat x(*step.format);
    x.convertFromAPInt(source.result.bits,
                       /*IsSigned=*/step.kind == Z3_OP_FPA_TO_FP, rounding);
    return x.bitcastToAPInt();
  }
  APFloat x = getFloat(step, 1);
  bool ignored;
  switch (step.kind) {
  case Z3_OP_FPA_ADD:
    x.add(getFloat(step, 2), rounding);
    break;
  case Z3_OP_FPA_MUL:
    x.multiply(getFloat(step, 2), rounding);
    break;
  case Z3_OP_FPA_DIV:
    x.divide(getFloat(step, 2), rounding);
    break;
  case Z3_OP_FPA_FMA:
    x.fusedMultiplyAdd(getFloat(step, 2), getFloat(step, 3), rounding);
    break;
  case Z3_OP_FPA_ROUND_TO_INTEGRAL:
    x.roundToIntegral(rounding);
    break;
  case Z3_OP_FPA_TO_FP:
    x.convert(*step.format, rounding, &ignored);
    break;
  case Z3_OP_FPA_TO_SBV:
  case Z3_OP_FPA_TO_UBV: {
    APSInt integer(step.width, /*isUnsigned=*/step.kind == Z3_OP_FPA_TO_UBV);
    x.convertToInteger(integer, rounding, &ignored);
    return integer;
  }
  default:
    llvm::report_fatal_error("the evaluator lacks an op on floats");
  }
  return x.bitcastToAPInt();
}

APInt Evaluator::executeFunction(const Step &step) const {
  auto getArgument = [&](unsigned index) {
    const Step &operand = getOperand(step, index);
    const APInt &bits = operand.result.bits;
    BigFloat x(/*precision=*/operand.width + 1);
    if (operand.format)
      mpfr_set_d(x.value, getFloat(step, index).convertToDouble(), MPFR_RNDN);
    else if (bits.isSignedIntN(32))
      mpfr_set_si(x.value, bits.getSExtValue(), MPFR_RNDN);
    else
      mpfr_set_str(x.value, toString(bits, 16, /*Signed=*/true).c_str(), 16,
                   MPFR_RNDN);
    return x;
  };
  // A square root's first operand is its rounding mode.
  unsigned first = step.kind == Z3_OP_FPA_SQRT;
  BigFloat a = getArgument(first);
  BigFloat b = getArgument(step.function->unary ? first : 1);
  if (step.format)
    return step.function->round(a, b, *step.format).bitcastToAPInt();
  APFloat result = getFloat(step, step.operands.size() - 1);
  return APInt(1, step.function->admits(a, b, result));
}
