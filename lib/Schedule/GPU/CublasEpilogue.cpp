//===- CublasEpilogue.cpp - What cuBLASLt can do around a product ---------===//

#include "CublasEpilogue.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;

static bool hasFlags(Operation *op, arith::FastMathFlags flags) {
  return bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
      flags);
}

/// cuBLASLt does not say what its ReLU makes of NaN or of -0.
static bool isRelu(Value value, Value input) {
  Operation *op = value.getDefiningOp();
  return isa_and_nonnull<arith::MaximumFOp, arith::MaxNumFOp>(op) &&
         hasFlags(op, arith::FastMathFlags::nnan | arith::FastMathFlags::nsz) &&
         llvm::is_contained(op->getOperands(), input) &&
         matchPattern(op->getOperand(op->getOperand(0) == input),
                      m_AnyZeroFloat());
}

/// Whether `op` is a hyperbolic tangent that may be the hardware's estimate.
static bool isLooseTanh(Operation *op) {
  if (auto estimate = dyn_cast<ApproxOp>(op))
    return estimate.getInstruction() == "tanh.approx.f32";
  return isa<math::TanhOp>(op) && hasFlags(op, arith::FastMathFlags::afn);
}

/// The value of a polynomial in the keys of `known`, or NaN for anything else.
static double evaluate(Value value, DenseMap<Value, double> &known) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  if (APFloat constant(0.0); matchPattern(value, m_ConstantFloat(&constant)))
    return constant.convertToDouble();
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                       math::FmaOp>(op))
    return NAN;
  double lhs = evaluate(op->getOperand(0), known);
  double rhs = evaluate(op->getOperand(1), known);
  double result = isa<arith::AddFOp>(op)   ? lhs + rhs
                  : isa<arith::SubFOp>(op) ? lhs - rhs
                                           : lhs * rhs;
  if (isa<math::FmaOp>(op))
    result += evaluate(op->getOperand(2), known);
  return known[value] = result;
}

/// cuBLASLt's GELU is `x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3)))`,
/// to no stated accuracy. Both polynomials may be spelled in any way, so they
/// are compared at points of very different sizes.
static bool isGelu(Value value, Value input) {
  auto ops = llvm::make_pointer_range(*input.getParentBlock());
  auto tanh = llvm::find_if(ops, isLooseTanh);
  if (tanh == ops.end() || !input.getType().isF32())
    return false;
  auto isNear = [](double actual, double wanted) {
    return std::abs(actual - wanted) <= 0x1p-21 * std::abs(wanted);
  };
  for (double x : {-1e9, -37.0, -3.0, -0.7, 1e-9, 0.01, 1.3, 5.0, 1e4})
    for (double t : {-0.6, 0.1, 0.9}) {
      DenseMap<Value, double> known{{input, x}, {(*tanh)->getResult(0), t}};
      if (!isNear(evaluate(value, known), x / 2 * (1 + t)) ||
          !isNear(evaluate((*tanh)->getOperand(0), known),
                  std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)))
        return false;
    }
  return true;
}

/// The stream that a value of a stage's body is, but for an extension, if it
/// can be the bias of a result of `type`.
static std::optional<unsigned>
findBias(const GPUProduct &product, unsigned stage, Value value, Type type) {
  if (auto extension = value.getDefiningOp<arith::ExtFOp>())
    value = extension.getIn();
  auto argument = dyn_cast<BlockArgument>(value);
  const Stage &reader = product.graph.stages[stage];
  if (!argument || argument.getOwner() != reader.op.getBody() ||
      value.getType() != type || reader.sources[argument.getArgNumber()])
    return std::nullopt;
  const Nest &nest = product.nest;
  std::optional<unsigned> stream =
      nest.findStream(stage, argument.getArgNumber());
  if (!stream)
    return std::nullopt;
  for (auto [loop, stride] : llvm::enumerate(nest.streams[*stream].strides))
    if ((stride != 0) != (product.getGroupOf(loop) == Contraction::N))
      return std::nullopt;
  return stream;
}

static Value getYielded(const GPUProduct &product, StageResult result) {
  Block *body = product.graph.stages[result.stage].op.getBody();
  return body->getTerminator()->getOperand(result.result);
}

static bool matchEpilogue(const GPUProduct &product, CublasEpilogue &epilogue) {
  std::optional<StageResult> result = product.getOnlyResult();
  if (!result || product.epilogue.size() != 1 ||
      product.getOutputType() != product.getAccumulatorType())
    return false;
  const Stage &stage = product.graph.stages[result->stage];
  Value value = getYielded(product, *result), sum;
  epilogue.resultType = value.getType();
  if (auto rounding = value.getDefiningOp<arith::TruncFOp>();
      rounding && !rounding.getRoundingmode())
    value = rounding.getIn();
  for (auto [source, argument] :
       llvm::zip(stage.sources, stage.op.getBody()->getArguments()))
    if (source && source->stage == product.graph.anchor)
      sum = argument;
  if (!sum || value.getType() != sum.getType())
    return false;

  if (auto addition = sum.hasOneUse()
                          ? dyn_cast<arith::AddFOp>(*sum.user_begin())
                          : arith::AddFOp()) {
    epilogue.bias = findBias(product, result->stage,
                             addition->getOperand(addition.getLhs() == sum),
                             epilogue.resultType);
    if (epilogue.bias)
      sum = addition;
  }
  if (isRelu(value, sum))
    epilogue.activation = Activation::Relu;
  else if (isGelu(value, sum))
    epilogue.activation = Activation::Gelu;
  return value == sum || epilogue.activation != Activation::None;
}

std::optional<CublasEpilogue> CublasEpilogue::match(const GPUProduct &product,
                                                    bool withEpilogue) {
  CublasEpilogue epilogue{product.getOutputType()};
  withEpilogue &= product.hasEpilogue();
  if (withEpilogue && !matchEpilogue(product, epilogue))
    return std::nullopt;
  if (epilogue.resultType != product.getAccumulatorType() &&
      epilogue.resultType != product.getOperandType(Contraction::Lhs))
    return std::nullopt;

  std::optional<StageResult> initial =
      product.getProduct().sources[product.getOutputOperand()];
  if (!initial) {
    epilogue.accumulates = true;
    return withEpilogue ? std::nullopt : std::optional(epilogue);
  }
  if (TypedAttr constant = product.getConstantInitial();
      constant && matchPattern(constant, m_AnyZeroFloat()))
    return epilogue;
  if (epilogue.bias)
    return std::nullopt;
  epilogue.bias = findBias(product, initial->stage,
                           getYielded(product, *initial), epilogue.resultType);
  return epilogue.bias ? std::optional(epilogue) : std::nullopt;
}
