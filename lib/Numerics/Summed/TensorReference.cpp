//===- TensorReference.cpp - A summed source over the reals ---------------===//
//
// A `long double` has eleven bits more than an f64. That is enough for a rule
// that compares errors by norm, and much quicker than MPFR.
//
//===----------------------------------------------------------------------===//

#include "../Real.h"
#include "TensorEvaluator.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

using Number = long double;
using NumberOperands = ArrayRef<ArrayRef<Number>>;

namespace {
class Calculator {
public:
  /// With `isNarrow`, a function need only be much better than an f32.
  Number apply(Opcode opcode, Number x, Number y, Number z, bool isNarrow) {
    switch (opcode) {
    case Opcode::AddF:
      return x + y;
    case Opcode::SubF:
      return x - y;
    case Opcode::MulF:
      return x * y;
    case Opcode::DivF:
      return x / y;
    case Opcode::Fma:
      return x * y + z;
    case Opcode::NegF:
      return -x;
    case Opcode::Sqrt:
      return std::sqrt(x);
    case Opcode::ExtF:
    case Opcode::TruncF:
    case Opcode::SIToFP:
      return x;
    case Opcode::Select:
      return x != 0 ? y : z;
    case Opcode::Maximum:
      return std::isnan(y) || y > x ? y : x;
    case Opcode::MaxNum:
      return std::isnan(x) || y > x ? y : x;
    default:
      break;
    }
    if (isNarrow)
      if (std::optional<double> value = applyQuickly(opcode, x, y))
        return *value;
    mpfr_set_ld(first, x, MPFR_RNDN);
    mpfr_set_ld(second, y, MPFR_RNDN);
    mpfr_ptr operands[] = {first, second};
    applyReal(opcode, result, operands);
    return mpfr_get_ld(result, MPFR_RNDN);
  }

private:
  Real first{64}, second{64}, result{64};
};
} // namespace

/// Whether the reference computes `node`, rather than take the machine's value.
static bool isReal(const Node &node) {
  if (!node.type.format || node.operands.empty())
    return false;
  return !node.formula ||
         (node.formula->opcode != Opcode::UIToFP &&
          getKind(node.formula->opcode) != OpcodeKind::Decision);
}

static Number reduce(const Node &node, const Layout &layout,
                     NumberOperands operands, size_t element,
                     Calculator &calculator) {
  const Number *lhs = &operands[0][layout.offsets[0][element]];
  const Number *rhs = &operands[1][layout.offsets[1][element]];
  const uint32_t *lhsAt = layout.termOffsets.front().data();
  const uint32_t *rhsAt = layout.termOffsets.back().data();
  Number total = operands.back()[layout.offsets.back()[element]];
  if (node.isContraction()) {
    for (auto [index, weight] : llvm::enumerate(layout.weights))
      total += weight * lhs[lhsAt[index]] * rhs[rhsAt[index]];
    return total;
  }
  for (auto [index, weight] : llvm::enumerate(layout.weights)) {
    Number term = lhs[lhsAt[index]];
    if (node.combiner == Opcode::AddF)
      term *= weight;
    else if (node.combiner == Opcode::MulF && weight != 1)
      term = calculator.apply(Opcode::PowI, term, weight, 0, false);
    total = calculator.apply(node.combiner, total, term, 0, false);
  }
  return total;
}

std::vector<Number> numerics::computeReference(Miniature &miniature,
                                               ArrayRef<NodeId> cone,
                                               const Run &run) {
  Calculator calculator;
  bool isNarrow = miniature.tape[cone.back()].type.width < 64;
  DenseMap<NodeId, std::vector<Number>> values;
  for (NodeId id : cone) {
    const Node &node = miniature.tape[id];
    const Layout &layout = miniature.getLayout(id);
    SmallVector<ArrayRef<Number>, 3> operands;
    for (NodeId operand : node.operands)
      operands.push_back(values.at(operand));

    std::vector<Number> numbers(layout.size());
    if (!isReal(node)) {
      for (auto [number, cell] :
           llvm::zip_equal(numbers, run.lookup(id)->cells))
        number = node.type.format ? Number(cell.real) : Number(cell.integer);
    } else if (node.kind == Node::Map) {
      for (auto [element, number] : llvm::enumerate(numbers)) {
        Number x[3] = {};
        for (auto [index, operand] : llvm::enumerate(operands))
          x[index] = operand[layout.offsets[index][element]];
        number =
            calculator.apply(node.formula->opcode, x[0], x[1], x[2], isNarrow);
      }
    } else if (node.kind == Node::Sum) {
      for (auto [element, number] : llvm::enumerate(numbers))
        number = reduce(node, layout, operands, element, calculator);
    } else {
      numbers = gather<Number>(operands, layout.offsets[0]);
    }
    values[id] = std::move(numbers);
  }
  return std::move(values[cone.back()]);
}
