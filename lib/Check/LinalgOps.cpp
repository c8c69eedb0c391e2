//===- LinalgOps.cpp - The meaning of structured ops ----------------------===//

#include "FloatArithmetic.h"
#include "LoopNest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/Parallel.h"

#include <numeric>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// Of an op that is not deferred. More would take minutes.
constexpr double maxIterations = 0x1p29;
/// A result with more elements is deferred.
constexpr int64_t maxStored = 1 << 22;
/// The iterations that are worth a task for the thread pool.
constexpr int64_t taskIterations = 1 << 16;

static int64_t evaluate(AffineExpr expr, ArrayRef<int64_t> point) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return point[dim.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t a = evaluate(binary.getLHS(), point);
  int64_t b = evaluate(binary.getRHS(), point);
  if (expr.getKind() == AffineExprKind::Add)
    return a + b;
  if (expr.getKind() == AffineExprKind::Mul)
    return a * b;
  if (b <= 0)
    return -1; // Undefined, and so out of bounds.
  if (expr.getKind() == AffineExprKind::Mod)
    return llvm::mod(a, b);
  return expr.getKind() == AffineExprKind::FloorDiv
             ? llvm::divideFloorSigned(a, b)
             : llvm::divideCeilSigned(a, b);
}

Access::Access(Array array, AffineMap map) : array(array), map(map) {
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return;
  strides.emplace(map.getNumDims(), 0);
  for (auto [expr, stride] : llvm::zip_equal(map.getResults(), array.strides))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      (*strides)[dim.getPosition()] = stride;
}

int64_t Access::locate(ArrayRef<int64_t> point) const {
  if (strides)
    return std::inner_product(point.begin(), point.end(), strides->begin(),
                              array.offset);
  Indices element;
  for (AffineExpr expr : map.getResults())
    element.push_back(evaluate(expr, point));
  return array.contains(element) ? array.locate(element) : -1;
}

static Combiner getCombiner(linalg::LinalgOp op, OpOperand &output) {
  Value accumulator = op.getMatchingBlockArgument(&output);
  if (!accumulator.getType().isFloat() || !op.getNumReductionLoops())
    return Combiner::Sequence;
  Value next = op.getMatchingYieldValue(&output)->get();
  if (accumulator.hasOneUse() && next.hasOneUse()) {
    OpOperand &use = *accumulator.use_begin();
    Operation *user = use.getOwner();
    if (user == next.getDefiningOp()) {
      if (isa<arith::AddFOp>(user) ||
          (isa<arith::SubFOp>(user) && use.getOperandNumber() == 0) ||
          (isa<math::FmaOp>(user) && use.getOperandNumber() == 2))
        return Combiner::Sum;
      if (isa<arith::MulFOp>(user))
        return Combiner::Product;
    }
  }
  return Combiner::Sequence;
}

/// Whether the body of `op` is `out + a * b`, with `a` and `b` perhaps
/// extended.
static bool multipliesInputs(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  auto sum = body->back().getOperand(0).getDefiningOp<arith::AddFOp>();
  if (body->getNumArguments() != 3 || op.getNumDpsInputs() != 2 || !sum)
    return false;
  auto product = sum->getOperand(sum.getLhs() == body->getArgument(2))
                     .getDefiningOp<arith::MulFOp>();
  if (!product || product.getFastmath() != arith::FastMathFlags::none ||
      sum.getFastmath() != arith::FastMathFlags::none)
    return false;
  return llvm::equal(product->getOperands(), body->getArguments().drop_back(),
                     [](Value factor, Value input) {
                       auto extension = factor.getDefiningOp<arith::ExtFOp>();
                       return input == (extension ? extension.getIn() : factor);
                     });
}

LoopNest::LoopNest(linalg::LinalgOp op, Interpreter &interpreter)
    : op(op), interpreter(interpreter),
      body(interpreter.translate(op->getRegion(0))),
      numInputs(op.getNumDpsInputs()),
      results(interpreter.getSlots(op->getResults())) {
  bool bodyWrites = llvm::any_of(*op.getBlock(), [&](Operation &nested) {
    return interpreter.mayWrite(&nested);
  });
  op->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      indices.emplace_back(index.getDim(), interpreter.getSlot(index));
  });

  auto outputs = op.getDpsInitsMutable();
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop) {
    bool isOuter = !bodyWrites && llvm::all_of(outputs, [&](OpOperand &output) {
      return op.getMatchingIndexingMap(&output).getResultPosition(
          getAffineDimExpr(loop, op.getContext()));
    });
    (isOuter ? outerLoops : innerLoops).push_back(loop);
  }

  for (OpOperand &use : op->getOpOperands())
    operands.push_back(
        {interpreter.getSlot(use.get()), op.getMatchingIndexingMap(&use)});
  for (auto [use, argument] : llvm::zip(op.getOpOperandsMatchingBBargs(),
                                        op.getBlock()->getArguments()))
    if (!argument.use_empty())
      operands[use->getOperandNumber()].argument =
          interpreter.getSlot(argument);
  for (OpOperand &output : outputs) {
    Operand &operand = operands[output.getOperandNumber()];
    if (isa<TensorType>(output.get().getType()))
      operand.take = interpreter.takeTensor(output);
    if (operand.argument && llvm::none_of(innerLoops, [&](unsigned loop) {
          return operand.map.isFunctionOfDim(loop);
        }))
      operand.combiner = getCombiner(op, output);
  }

  isProduct = operands.back().combiner == Combiner::Sum && multipliesInputs(op);
  canDefer = op.hasPureTensorSemantics() && isMemoryEffectFree(op) &&
             llvm::all_of(outputs, [&](OpOperand &output) {
               AffineMap map = op.getMatchingIndexingMap(&output);
               return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
                      llvm::none_of(innerLoops, [&](unsigned loop) {
                        return map.isFunctionOfDim(loop);
                      });
             });
}

bool LoopNest::isExactProduct(ArrayRef<Access> accesses) const {
  return isProduct && accesses[2].array.getFormat().width < 64 &&
         llvm::all_of(
             accesses.take_front(2),
             [](const Access &factor) {
               return factor.strides && factor.array.storage &&
                      factor.array.storage->isExact();
             });
}

void LoopNest::sumProducts(Frame &frame, ArrayRef<Access> accesses,
                           Indices &point, ArrayRef<int64_t> sizes) const {
  const Access &lhs = accesses[0], &rhs = accesses[1];
  const Format &format = accesses[2].array.getFormat();
  Scalar &output = (*accesses[2].array.storage)[accesses[2].locate(point)];
  Sum sum(output, format);
  (void)forEachPoint(sizes, [&](const Indices &inner) {
    for (size_t index = 0; index < inner.size(); ++index)
      point[innerLoops[index]] = inner[index];
    // A double holds the product of two narrower floats.
    double product = lhs.array.storage->read(lhs.locate(point)).machine *
                     rhs.array.storage->read(rhs.locate(point)).machine;
    Scalar term = Scalar::fromFloat(format.round(product));
    term.reference = product;
    term.bound = std::isfinite(product) ? format.getRoundingError(product) : 0;
    sum.add(term);
    return success();
  });
  frame.store(output, sum.getResult(), format);
}

LogicalResult LoopNest::runInnerLoops(Frame &frame, ArrayRef<Access> accesses,
                                      Indices &point,
                                      ArrayRef<int64_t> sizes) const {
  if (isExactProduct(accesses)) {
    sumProducts(frame, accesses, point, sizes);
    return success();
  }
  // The body adds one term to a zero, and the terms are summed out here.
  SmallVector<std::optional<Sum>, 1> sums(operands.size() - numInputs);
  auto getOutput = [&](size_t output) -> Scalar & {
    const Access &access = accesses[numInputs + output];
    return (*access.array.storage)[access.locate(point)];
  };
  auto getCombiner = [&](size_t output) {
    return operands[numInputs + output].combiner;
  };
  auto getFormat = [&](size_t output) -> const Format & {
    return accesses[numInputs + output].array.getFormat();
  };

  Data values;
  LogicalResult status = forEachPoint(sizes, [&](const Indices &inner) {
    for (size_t index = 0; index < inner.size(); ++index)
      point[innerLoops[index]] = inner[index];
    for (auto [loop, slot] : indices)
      frame.getScalar(slot) = Scalar::fromInteger(point[loop]);
    for (size_t index = 0; index < operands.size(); ++index) {
      const Operand &operand = operands[index];
      const std::shared_ptr<Storage> &storage = accesses[index].array.storage;
      int64_t position = accesses[index].locate(point);
      if (position < 0)
        return frame.fail(op, "is out of bounds on these inputs");
      if (operand.argument)
        frame.getScalar(*operand.argument) =
            !storage                            ? frame.getScalar(operand.slot)
            : operand.combiner == Combiner::Sum ? Scalar::fromFloat(-0.0)
                                                : storage->read(position);
    }
    if (failed(body.run(frame, values)))
      return failure();
    for (size_t output = 0; output < sums.size(); ++output) {
      const Scalar &value = values[output].scalar;
      if (getCombiner(output) == Combiner::Sum) {
        if (!sums[output])
          sums[output].emplace(getOutput(output), getFormat(output));
        sums[output]->add(value);
      } else {
        frame.store(getOutput(output), value, getFormat(output));
      }
    }
    return success();
  });
  if (failed(status))
    return failure();

  for (size_t output = 0; output < sums.size(); ++output) {
    if (getCombiner(output) == Combiner::Sum) {
      frame.store(getOutput(output), sums[output]->getResult(),
                  getFormat(output));
    } else if (getCombiner(output) == Combiner::Product) {
      admitRelaxed(getOutput(output), getFormat(output));
      getOutput(output).flags |= Scalar::Summed;
    }
  }
  return success();
}

LogicalResult LoopNest::operator()(Frame &frame) const {
  SmallVector<Access> accesses;
  Indices sizes(outerLoops.size() + innerLoops.size(), -1);
  for (const Operand &operand : operands) {
    const Array &array = frame.getArray(operand.slot);
    for (auto [expr, size] : llvm::zip(operand.map.getResults(), array.sizes)) {
      auto dim = dyn_cast<AffineDimExpr>(expr);
      if (dim &&
          !llvm::is_contained({int64_t(-1), size},
                              std::exchange(sizes[dim.getPosition()], size)))
        return frame.fail(op, "has operands of different sizes");
    }
  }
  double iterations = llvm::product_of(sizes, 1.0);
  bool seesDeferred = llvm::any_of(
      frame.slots, [](const Datum &datum) { return datum.array.isDeferred(); });
  bool defers = canDefer && iterations > 0 &&
                (iterations > quickWork ||
                 llvm::any_of(operands, [&](const Operand &operand) {
                   const Array &array = frame.getArray(operand.slot);
                   return array.isDeferred() ||
                          (operand.take && array.getNumElements() > maxStored);
                 }));

  for (const Operand &operand : operands)
    accesses.emplace_back(operand.take && !defers
                              ? operand.take(frame)
                              : frame.getArray(operand.slot),
                          operand.map);
  for (auto [index, slot] : llvm::enumerate(results))
    frame.getArray(slot) = accesses[numInputs + index].array;
  if (iterations == 0)
    return success();
  for (const Access &access : accesses)
    if (access.array.getNumElements() == 0)
      return frame.fail(op, "is out of bounds on these inputs");
  if (defers)
    return defer(frame, std::move(accesses), sizes);
  if (iterations > maxIterations)
    return frame.fail(op, "is too large: it has more than 2^29 iterations");
  for (const Access &output : ArrayRef(accesses).drop_front(numInputs))
    output.array.storage->materialize();

  auto getSize = [&](unsigned loop) { return sizes[loop]; };
  auto outerSizes = llvm::map_to_vector(outerLoops, getSize);
  auto innerSizes = llvm::map_to_vector(innerLoops, getSize);
  int64_t count = llvm::product_of(outerSizes);
  int64_t perTask =
      seesDeferred
          ? count
          : llvm::divideCeil(taskIterations, llvm::product_of(innerSizes));
  auto runTask = [&](Frame &frame, int64_t task) {
    Indices point(sizes.size(), 0);
    int64_t end = std::min(count, (task + 1) * perTask);
    for (int64_t position = task * perTask; position < end; ++position) {
      Indices outer = getPoint(position, outerSizes);
      for (size_t index = 0; index < outer.size(); ++index)
        point[outerLoops[index]] = outer[index];
      if (failed(runInnerLoops(frame, accesses, point, innerSizes)))
        return failure();
    }
    return success();
  };
  if (count <= perTask)
    return runTask(frame, 0);

  std::vector<Thread> threads(llvm::divideCeil(count, perTask), *frame.thread);
  llvm::parallelFor(0, threads.size(), [&](size_t task) {
    Frame copy{&threads[task], frame.slots};
    (void)runTask(copy, task);
  });
  for (const Thread &thread : threads) {
    if (thread.failedOp || thread.openBranch)
      *frame.thread = thread;
    if (thread.failedOp)
      return failure();
  }
  return success();
}

/// Frontends transpose all weights. As a view, such a tensor stays in the
/// host's memory, where products read it quickly.
static Step viewIfExact(linalg::TransposeOp op, Interpreter &interpreter,
                        Step otherwise) {
  return [otherwise = std::move(otherwise), order = op.getPermutation(),
          input = interpreter.getSlot(op.getInput()),
          init = interpreter.getSlot(op.getInit()),
          result = interpreter.getSlot(op->getResult(0))](Frame &frame) {
    Array view = frame.getArray(input);
    applyPermutationToVector(view.sizes, order);
    applyPermutationToVector(view.strides, order);
    if (!view.storage->isExact() || view.sizes != frame.getArray(init).sizes)
      return otherwise(frame);
    frame.getArray(result) = std::move(view);
    return success();
  };
}

Step check::translateLinalgOp(Operation *op, Interpreter &interpreter) {
  // The enclosing loop nest sets its slot.
  if (isa<linalg::IndexOp>(op))
    return [](Frame &) { return success(); };
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return nullptr;
  Step step =
      interpreter.containBranches(op, LoopNest(structured, interpreter));
  if (auto transpose = dyn_cast<linalg::TransposeOp>(op);
      transpose && transpose.hasPureTensorSemantics())
    return viewIfExact(transpose, interpreter, std::move(step));
  return step;
}
