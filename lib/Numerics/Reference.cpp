//===- Reference.cpp - The source over the reals --------------------------===//

#include "superopt/Numerics/Reference.h"
#include "Real.h"
#include "Trace.h"
#include "superopt/Numerics/Evaluator.h"

#include <deque>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Enough to add 1 to the largest f32 and still get it back.
constexpr mpfr_prec_t precision = 192;
/// A sum that loses more bits than this leaves too few to judge an f64 by.
constexpr mpfr_exp_t maxCancellation = 120;
/// The relative step of a difference quotient is 2 to the minus this.
constexpr long stepExponent = 64;

/// Whether `opcode` can bring a number back from beyond the reference's range.
static bool shrinks(Opcode opcode) {
  using enum Opcode;
  return llvm::is_contained({Log, Log2, Log10, Log1p, Asinh, Acosh}, opcode);
}

namespace {
class RealEvaluator {
public:
  explicit RealEvaluator(const Program &program)
      : program(program), machine(program) {
    for (const Step &step : program) {
      Node &node = nodes.emplace_back();
      node.isReal = isReal(step);
      node.rounds = node.isReal && rounds(step.opcode);
      node.shrinks = shrinks(step.opcode);
      node.isConstant = step.opcode != Opcode::Variable;
      for (auto [index, operand] : llvm::enumerate(step.operands)) {
        node.operands[index] = nodes[operand].value;
        node.isConstant &= nodes[operand].isConstant;
      }
      order.push_back(&node);
    }
  }

  std::vector<Reference> run(const Samples &samples,
                             const std::optional<Budget> &budget) {
    std::vector<Reference> references;
    for (size_t first = 0; first < samples.size();) {
      unsigned size = machine.run(samples, first);
      for (unsigned lane = 0; lane < size; ++lane) {
        Reference reference = evaluate(lane, references.empty());
        mpfr_prec_t wider = hasCancelled ? getWiderPrecision(lane) : precision;
        if (wider != precision) {
          setPrecision(wider);
          reference = evaluate(lane, /*withConstants=*/true);
        }
        if (std::isfinite(reference.ref) &&
            !(budget && std::abs(reference.source - reference.ref) <=
                            getBudgetAllowance(*budget, reference.ref)))
          reference.sourceBound = getErrorBound(lane);
        references.push_back(reference);
        if (wider != precision)
          setPrecision(precision);
      }
      first += size;
    }
    return references;
  }

private:
  struct Node {
    Real value{precision};
    /// The derivative of the result by this value.
    Real adjoint{precision};
    mpfr_ptr operands[3] = {};
    bool isReal, rounds, shrinks, isConstant;
  };

  /// Enough to add 1 to the square of any input, or of its reciprocal.
  mpfr_prec_t getWiderPrecision(unsigned lane) const {
    int greatest = 0;
    for (auto [slot, step] : llvm::enumerate(program))
      if (double x = machine.get(slot)[lane].real;
          step.opcode == Opcode::Variable && step.type.format &&
          std::isfinite(x) && x != 0)
        greatest = std::max(greatest, std::abs(std::ilogb(x)));
    return 2 * greatest > maxCancellation ? precision + 2 * greatest
                                          : precision;
  }

  void setPrecision(mpfr_prec_t bits) {
    for (Node &node : nodes)
      mpfr_prec_round(node.value, bits, MPFR_RNDN);
    mpfr_set_prec(scratch, bits);
    mpfr_set_prec(moved, bits);
  }

  /// Whether the value of `node` is what little its operands have left.
  static bool cancels(Opcode opcode, Node &node) {
    using enum Opcode;
    bool isSum = opcode == AddF || opcode == SubF || opcode == Fma;
    if (!isSum && opcode != Log && opcode != Log2 && opcode != Log10)
      return false;
    mpfr_ptr term = node.operands[opcode == Fma ? 2 : 0];
    return mpfr_regular_p(term) &&
           (mpfr_zero_p(node.value) ||
            (mpfr_regular_p(node.value) &&
             mpfr_get_exp(node.value) <
                 (isSum ? mpfr_get_exp(term) : 0) - maxCancellation));
  }

  Reference evaluate(unsigned lane, bool withConstants) {
    Reference reference;
    hasCancelled = false;
    mpfr_clear_inexflag();
    mpfr_clear_overflow();
    for (Slot slot = 0; slot < program.size(); ++slot) {
      const Step &step = program[slot];
      Node &node = *order[slot];
      if (node.isConstant && !withConstants)
        continue;
      Cell outcome = machine.get(slot)[lane];
      if (step.opcode == Opcode::Variable && step.type.format)
        reference.hasFiniteInputs &= std::isfinite(outcome.real);
      if (!node.isReal) {
        if (step.type.format)
          mpfr_set_d(node.value, outcome.real, MPFR_RNDN);
        else
          mpfr_set_sj(node.value, outcome.integer, MPFR_RNDN);
        continue;
      }
      apply(slot, node.operands, lane, node.value);
      hasCancelled |= mpfr_inexflag_p() && cancels(step.opcode, node);
      if (node.shrinks && mpfr_overflow_p() && mpfr_inf_p(node.operands[0]))
        reference.isUnknown = true;
      if (std::isinf(outcome.real) && hasFiniteOperands(step, lane) &&
          (mpfr_number_p(node.value) || mpfr_overflow_p()))
        reference.overflowed = true;
      if (std::isnan(outcome.real) &&
          (step.opcode == Opcode::AddF || step.opcode == Opcode::SubF))
        reference.cancelledInfinities |=
            llvm::all_of(step.operands, [&](Slot operand) {
              return std::isinf(machine.get(operand)[lane].real);
            });
    }
    Wide ref = toWide(order.back()->value, scratch);
    reference.ref = ref.high;
    reference.refLow = ref.low;
    reference.source = machine.getResult()[lane].real;
    reference.isUnknown |= std::isnan(ref.high) && mpfr_overflow_p();
    return reference;
  }

  void apply(Slot slot, const mpfr_ptr *operands, unsigned lane,
             mpfr_ptr result) {
    const Step &step = program[slot];
    if (step.opcode == Opcode::CopySign) {
      // The sign is a decision.
      double sign = machine.get(step.operands[1])[lane].real;
      mpfr_setsign(result, operands[0], std::signbit(sign), MPFR_RNDN);
    } else if (step.opcode == Opcode::UIToFP) {
      Slot operand = step.operands[0];
      mpfr_set_uj(
          result,
          machine.get(operand)[lane].integer &
              llvm::maskTrailingOnes<uint64_t>(program[operand].type.width),
          MPFR_RNDN);
    } else {
      applyReal(step.opcode, result, operands);
    }
  }

  bool hasFiniteOperands(const Step &step, unsigned lane) const {
    return llvm::all_of(step.operands, [&](Slot operand) {
      return !program[operand].type.format ||
             std::isfinite(machine.get(operand)[lane].real);
    });
  }

  /// Differentiates backwards from the result. A term that is not finite is
  /// left out, which can only make the allowance smaller.
  double getErrorBound(unsigned lane) {
    for (Node *node : order)
      mpfr_set_zero(node->adjoint, /*sign=*/1);
    mpfr_set_ui(order.back()->adjoint, 1, MPFR_RNDN);
    double bound = 0;
    for (Slot slot = program.size(); slot-- > 0;) {
      const Step &step = program[slot];
      Node &node = *order[slot];
      if (!node.isReal || !mpfr_regular_p(node.adjoint) ||
          !mpfr_number_p(node.value))
        continue;
      bool isExact = node.isConstant &&
                     mpfr_cmp_d(node.value, machine.get(slot)[lane].real) == 0;
      if (node.rounds && !isExact) {
        long exponent = APFloat::semanticsMinExponent(*step.type.format);
        if (!mpfr_zero_p(node.value))
          exponent = std::max<long>(exponent, mpfr_get_exp(node.value) - 1);
        mpfr_mul_2si(scratch, node.adjoint, exponent - step.type.getPrecision(),
                     MPFR_RNDN);
        bound += std::abs(mpfr_get_d(scratch, MPFR_RNDN));
      }
      for (unsigned index = 0; index < step.operands.size(); ++index) {
        Node &operand = *order[step.operands[index]];
        if (operand.isReal && differentiate(slot, index, lane))
          mpfr_fma(operand.adjoint, node.adjoint, scratch, operand.adjoint,
                   MPFR_RNDN);
      }
    }
    return bound;
  }

  /// Puts the derivative of a step by one operand in `scratch`, and returns
  /// whether it is finite. At this precision a difference quotient is as good
  /// as a table of derivatives.
  bool differentiate(Slot slot, unsigned index, unsigned lane) {
    Node &node = *order[slot];
    mpfr_ptr operands[3];
    llvm::copy(node.operands, operands);
    mpfr_ptr at = std::exchange(operands[index], moved);
    if (!mpfr_number_p(at))
      return false;
    long exponent = (mpfr_zero_p(at) ? 0 : mpfr_get_exp(at)) - stepExponent;
    // Towards zero, which stays within most domains.
    int sign = mpfr_sgn(at) > 0 ? -1 : 1;
    mpfr_set_si_2exp(moved, sign, exponent, MPFR_RNDN);
    mpfr_add(moved, moved, at, MPFR_RNDN);
    apply(slot, operands, lane, scratch);
    mpfr_sub(scratch, scratch, node.value, MPFR_RNDN);
    mpfr_mul_2si(scratch, scratch, -exponent, MPFR_RNDN);
    if (sign < 0)
      mpfr_neg(scratch, scratch, MPFR_RNDN);
    return mpfr_number_p(scratch);
  }

  const Program &program;
  Evaluator machine;
  std::deque<Node> nodes;
  std::vector<Node *> order;
  Real scratch{precision}, moved{precision};
  /// Of the last evaluation.
  bool hasCancelled = false;
};
} // namespace

std::vector<Reference>
numerics::computeReferences(const Program &source, const Samples &samples,
                            const std::optional<Budget> &budget) {
  return RealEvaluator(source).run(samples, budget);
}
