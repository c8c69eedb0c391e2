//===- Contraction.cpp - Kernels around one matrix product ----------------===//

#include "Contraction.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// The multiplication in a body that yields its `outs` plus a product.
static Operation *findMultiplication(linalg::GenericOp op) {
  if (op.getNumDpsInits() != 1)
    return nullptr;
  Block *body = op.getBody();
  Operation *sum = body->getTerminator()->getOperand(0).getDefiningOp();
  Value output = body->getArguments().back();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(sum) ||
      sum->getBlock() != body || !output.hasOneUse() ||
      *output.user_begin() != sum)
    return nullptr;
  Operation *product =
      sum->getOperand(sum->getOperand(0) == output).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product) ||
      product->getBlock() != body)
    return nullptr;
  return product;
}

/// The operand of `op` of which `value` is a cast. Each cast keeps 0.
static std::optional<unsigned> findFactor(linalg::GenericOp op, Value value,
                                          SmallVectorImpl<Operation *> &casts) {
  while (Operation *cast = value.getDefiningOp()) {
    if (!isa<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp,
             arith::TruncIOp, arith::SIToFPOp, arith::UIToFPOp>(cast))
      return std::nullopt;
    casts.insert(casts.begin(), cast);
    value = cast->getOperand(0);
  }
  auto argument = cast<BlockArgument>(value);
  if (argument.getOwner() != op.getBody() ||
      !isa<MemRefType>(op->getOperand(argument.getArgNumber()).getType()))
    return std::nullopt;
  return argument.getArgNumber();
}

std::optional<Contraction> Contraction::match(KernelOp kernel) {
  linalg::GenericOp op;
  for (auto other : kernel.getBody()->getOps<linalg::GenericOp>())
    if (other.getNumReductionLoops() > 0 && std::exchange(op, other))
      return std::nullopt;
  Operation *multiplication = op ? findMultiplication(op) : nullptr;
  if (!multiplication || !superopt::isVectorizable(op))
    return std::nullopt;
  Contraction result;
  result.kernel = kernel;
  for (Side side : {Lhs, Rhs}) {
    std::optional<unsigned> operand =
        findFactor(op, multiplication->getOperand(side), result.casts[side]);
    if (!operand)
      return std::nullopt;
    result.operands[side] = *operand;
  }
  std::optional<StageGraph> graph = StageGraph::build(kernel, op);
  if (!graph)
    return std::nullopt;
  result.graph = std::move(*graph);

  const Stage &product = result.getProduct();
  LoopMap output = product.getSubscripts(result.getOutputOperand());
  llvm::erase(output, std::nullopt);
  auto moves = [&](Side side, std::optional<unsigned> loop) {
    return llvm::is_contained(product.getSubscripts(result.operands[side]),
                              loop);
  };
  if (!output.empty() && !moves(Rhs, output.back())) {
    std::swap(result.operands[Lhs], result.operands[Rhs]);
    std::swap(result.casts[Lhs], result.casts[Rhs]);
  }
  for (std::optional<unsigned> loop : output) {
    Group group = !moves(Lhs, loop) ? N : moves(Rhs, loop) ? Batch : M;
    result.groups[group].push_back(*loop);
  }
  LoopMap reduced = product.getSubscripts(result.operands[Lhs]);
  llvm::append_range(reduced, product.loops);
  for (std::optional<unsigned> loop : reduced)
    if (loop && !llvm::is_contained(output, loop) &&
        !llvm::is_contained(result.groups[K], *loop))
      result.groups[K].push_back(*loop);

  for (auto [position, stage] : llvm::enumerate(result.graph.stages)) {
    if (position == result.graph.anchor)
      continue;
    bool isStored = llvm::is_contained(stage.isStored, true);
    bool isEpilogue = llvm::is_contained(result.graph.getSlice(position),
                                         result.graph.anchor);
    if (!isStored && !isEpilogue)
      continue;
    LoopMap loops = stage.loops;
    llvm::erase(loops, std::nullopt);
    if (!isEpilogue || !std::is_permutation(loops.begin(), loops.end(),
                                            output.begin(), output.end()))
      return std::nullopt;
    result.epilogue.push_back(position);
  }
  return result;
}

Type Contraction::getOperandType(Side side) const {
  return getElementTypeOrSelf(getProduct().op->getOperand(operands[side]));
}

bool Contraction::onlyExtends(Side side) const {
  return llvm::all_of(casts[side], llvm::IsaPred<arith::ExtFOp>);
}

Type Contraction::getOutputType() const {
  return getElementTypeOrSelf(getProduct().op->getOperand(getOutputOperand()));
}

Type Contraction::getAccumulatorType() const {
  Type type = getOutputType();
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

TypedAttr Contraction::getConstantInitial() const {
  std::optional<StageResult> source = getProduct().sources[getOutputOperand()];
  if (!source)
    return {};
  linalg::GenericOp op = graph.stages[source->stage].op;
  Value value = op.getBody()->getTerminator()->getOperand(source->result);
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && argument.getOwner() == op.getBody())
    value = op->getOperand(argument.getArgNumber());
  TypedAttr constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

bool Contraction::isVectorizable() const {
  return llvm::all_of(graph.stages, [](const Stage &stage) {
    return superopt::isVectorizable(stage.op);
  });
}

Value Contraction::getOperandValue(Point &point, Side side) const {
  const Lanes &lanes = point.lanes;
  Value value = point.getOperand(graph.anchor, operands[side]);
  if (!lanes.numActive || lanes.count == 1)
    return value;
  if (std::optional<unsigned> stream = findStream(*point.values.nest, side);
      stream &&
      !isZeroInteger(point.values.streams[*stream].strides[point.laneLoop]))
    return value;
  Value zero = arith::ConstantOp::create(
      lanes.builder, lanes.builder.getZeroAttr(value.getType()));
  return arith::SelectOp::create(lanes.builder, lanes.createMask(), value,
                                 zero);
}

/// From the output's type to the accumulator's.
static Value extend(const Lanes &lanes, Value value, Type accumulator) {
  Type type = lanes.widen(accumulator);
  if (value.getType() == type)
    return value;
  return arith::ExtFOp::create(lanes.builder, type, value);
}

Value Contraction::cast(const Lanes &lanes, Side side, Value value) const {
  for (Operation *original : casts[side]) {
    Operation *copy = lanes.builder.clone(*original);
    copy->setOperand(0, value);
    value = copy->getResult(0);
    value.setType(lanes.widen(value.getType()));
  }
  return extend(lanes, value, getAccumulatorType());
}

Value Contraction::getInitial(Point &point) const {
  return extend(point.lanes, point.getOperand(graph.anchor, getOutputOperand()),
                getAccumulatorType());
}

void Contraction::setTotal(Point &point, Value total) const {
  if (Type type = point.lanes.widen(getOutputType()); type != total.getType())
    total = arith::TruncFOp::create(point.lanes.builder, type, total);
  point.setResult({graph.anchor, 0}, total);
}

void Contraction::finish(Point &point, Value total) const {
  setTotal(point, total);
  SmallVector<unsigned> stages = {graph.anchor};
  llvm::append_range(stages, epilogue);
  point.store(stages);
}

KernelOp Contraction::splitOff(Parts parts) const {
  // The ops that leave the kernel: those of the parts, and all that they need.
  DenseSet<Operation *> before, after;
  auto moveSource = [&](std::optional<StageResult> source) {
    if (source)
      for (unsigned stage : graph.getSlice(source->stage))
        before.insert(graph.stages[stage].op);
  };
  const Stage &product = getProduct();
  for (auto [isMoved, operand] : {std::pair(parts.lhs, operands[Lhs]),
                                  std::pair(parts.rhs, operands[Rhs]),
                                  std::pair(parts.initial, getOutputOperand())})
    if (isMoved)
      moveSource(product.sources[operand]);
  if (parts.epilogue)
    for (unsigned stage : epilogue) {
      after.insert(graph.stages[stage].op);
      for (std::optional<StageResult> source : graph.stages[stage].sources)
        if (source && source->stage != graph.anchor &&
            !llvm::is_contained(epilogue, source->stage))
          moveSource(source);
    }

  KernelOp original = kernel;
  ImplicitLocOpBuilder builder(original.getLoc(), original);
  IRMapping mapping;
  SmallVector<Value> scratch;
  for (auto allocation : original.getBody()->getOps<memref::AllocaOp>()) {
    if (llvm::none_of(allocation->getUsers(), [&](Operation *user) {
          return before.contains(user) || after.contains(user);
        }))
      continue;
    scratch.push_back(memref::AllocOp::create(builder, allocation.getType(),
                                              allocation.getDynamicSizes()));
    mapping.map(allocation.getResult(), scratch.back());
  }
  auto createKernel = [&](function_ref<bool(Operation &)> belongs) {
    auto result = KernelOp::create(builder, ScheduleAttr());
    auto inside = OpBuilder::atBlockEnd(&result.getRegion().emplaceBlock());
    for (Operation &op : *original.getBody())
      if (belongs(op))
        inside.clone(op, mapping);
    return result;
  };
  auto createEach = [&](const DenseSet<Operation *> &ops) {
    for (Operation &op : *original.getBody())
      if (ops.contains(&op))
        createKernel([&](Operation &other) { return &other == &op; });
  };
  createEach(before);
  KernelOp rest = createKernel([&](Operation &op) {
    if (isa<memref::AllocaOp>(op))
      return !mapping.contains(op.getResult(0));
    return !before.contains(&op) && !after.contains(&op);
  });
  createEach(after);
  for (Value buffer : scratch)
    memref::DeallocOp::create(builder, buffer);
  return rest;
}
