//===- Lanes.cpp - Values and accesses for neighbouring points ------------===//
//
// Memory is reached through pointers and not memrefs: a kernel then has one
// parameter for a buffer, and each access states its width and alignment.
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"
#include "Loops.h"
#include "Maps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isVectorizable(linalg::GenericOp op) {
  WalkResult result = op.getBody()->walk([](Operation *nested) {
    bool isLaneWise = isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp,
                          scf::IfOp, scf::YieldOp>(nested) ||
                      (OpTrait::hasElementwiseMappableTraits(nested) &&
                       nested->getNumRegions() == 0 && canSpeculate(nested));
    return isLaneWise &&
                   llvm::all_of(nested->getResultTypes(), isElementType) &&
                   llvm::all_of(nested->getOperandTypes(), isElementType)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !result.wasInterrupted();
}

Type superopt::getStorageType(Type element) {
  if (element.isFloat())
    return element;
  return IntegerType::get(element.getContext(), 8 * getStorageBytes(element));
}

Value superopt::advance(ImplicitLocOpBuilder &builder, Value pointer,
                        Type element, Value offset) {
  return LLVM::GEPOp::create(builder, pointer.getType(),
                             getStorageType(element), pointer,
                             ValueRange{offset});
}

Type Lanes::widen(Type element) const {
  return count == 1 ? element : VectorType::get(count, element);
}

Value Lanes::splat(Value scalar) const {
  if (count == 1)
    return scalar;
  auto type = VectorType::get(count, scalar.getType());
  // Later passes choose implementations by constant operands.
  if (auto constant = scalar.getDefiningOp<arith::ConstantOp>())
    return arith::ConstantOp::create(
        builder, DenseElementsAttr::get(type, constant.getValue()));
  return vector::BroadcastOp::create(builder, type, scalar);
}

Value Lanes::createNumbers(Type type) const {
  SmallVector<Attribute> numbers;
  for (unsigned lane : llvm::seq(count))
    numbers.push_back(builder.getIntegerAttr(type, lane));
  return arith::ConstantOp::create(
      builder, DenseElementsAttr::get(VectorType::get(count, type), numbers));
}

Value Lanes::createMask() const {
  if (!numActive || count == 1)
    return splat(Int::boolean(builder, true));
  Type type = builder.getI32Type();
  Value limit = numActive;
  if (limit.getType() != type)
    limit = builder.createOrFold<arith::TruncIOp>(type, limit);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                               createNumbers(type), splat(limit));
}

static unsigned getAlignment(const Lanes &lanes, unsigned bytes) {
  return lanes.isAligned ? std::min(lanes.count * bytes, Lanes::maxAlignment)
                         : bytes;
}

static Value createPointers(const Lanes &lanes, Type stored, Value first,
                            Value stride) {
  Value offsets = arith::MulIOp::create(lanes.builder,
                                        lanes.createNumbers(stride.getType()),
                                        lanes.splat(stride));
  return LLVM::GEPOp::create(lanes.builder, lanes.widen(first.getType()),
                             stored, first, ValueRange{offsets});
}

/// Converts between an integer and the whole bytes that store it.
static Value convert(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  Type from = getElementTypeOrSelf(value), to = getElementTypeOrSelf(type);
  if (from.isIndex() || to.isIndex())
    return arith::IndexCastOp::create(builder, type, value);
  if (to.getIntOrFloatBitWidth() < from.getIntOrFloatBitWidth())
    return arith::TruncIOp::create(builder, type, value);
  return arith::ExtUIOp::create(builder, type, value);
}

/// Whether an access has to test its stride. It then goes on without the flag.
static bool takeStrideTest(Lanes &lanes, Value stride) {
  return std::exchange(lanes.testsStride, false) && lanes.count > 1 &&
         !getConstantIntValue(stride);
}

static Value reverseLanes(const Lanes &lanes, Value vector) {
  return vector::ShuffleOp::create(
      lanes.builder, vector, vector,
      llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(lanes.count))));
}

/// The address of each lane.
static SmallVector<Value> walkLanes(const Lanes &lanes, Type element,
                                    Value first, Value stride) {
  SmallVector<Value> pointers{first};
  while (pointers.size() < lanes.count)
    pointers.push_back(
        advance(lanes.builder, pointers.back(), element, stride));
  return pointers;
}

static Value loadTested(const Lanes &lanes, Type element, Value first,
                        Value stride) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Int one(builder, stride.getType(), 1);
  auto choose = [&](Int condition, function_ref<Value()> then,
                    function_ref<Value()> otherwise) {
    return buildBranch(
        builder, condition, [&] { return SmallVector<Value>{then()}; },
        [&] { return SmallVector<Value>{otherwise()}; })[0];
  };
  auto loadBackwards = [&] {
    Value last = advance(builder, first, element, one - lanes.count);
    return reverseLanes(lanes, lanes.load(element, last, one));
  };
  auto loadEach = [&]() -> Value {
    SmallVector<Value> scalars;
    for (Value pointer : walkLanes(lanes, element, first, stride))
      scalars.push_back(Lanes{builder}.load(element, pointer, one));
    return vector::FromElementsOp::create(builder, lanes.widen(element),
                                          scalars);
  };
  return choose(
      one.eq(stride), [&] { return lanes.load(element, first, one); },
      [&] {
        if (lanes.numActive)
          return lanes.load(element, first, stride);
        return choose(Int(builder, stride).eq(-1), loadBackwards, loadEach);
      });
}

static void storeTested(const Lanes &lanes, Value value, Value first,
                        Value stride) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Type element = getElementTypeOrSelf(value);
  Int one(builder, stride.getType(), 1);
  auto storeBackwards = [&] {
    Value last = advance(builder, first, element, one - lanes.count);
    lanes.store(reverseLanes(lanes, value), last, one);
  };
  auto storeEach = [&] {
    for (auto [lane, pointer] :
         llvm::enumerate(walkLanes(lanes, element, first, stride)))
      Lanes{builder}.store(vector::ExtractOp::create(builder, value, lane),
                           pointer, one);
  };
  buildIf(
      builder, one.eq(stride), [&] { lanes.store(value, first, one); },
      [&] {
        if (lanes.numActive)
          return lanes.store(value, first, stride);
        buildIf(builder, Int(builder, stride).eq(-1), storeBackwards,
                storeEach);
      });
}

Value Lanes::load(Type element, Value first, Value stride) const {
  if (Lanes lanes = *this; takeStrideTest(lanes, stride))
    return convert(builder,
                   loadTested(lanes, getStorageType(element), first, stride),
                   widen(element));
  Type stored = getStorageType(element);
  unsigned bytes = getStorageBytes(element);
  if (count == 1 || isZeroInteger(stride))
    return splat(convert(
        builder, LLVM::LoadOp::create(builder, stored, first, bytes), element));
  Type type = widen(stored);
  Value value;
  if (isOneInteger(stride) && !numActive) {
    value =
        LLVM::LoadOp::create(builder, type, first, getAlignment(*this, bytes));
    // Otherwise LLVM splits a load whose lanes are only used one by one.
    if (isAligned)
      value = LLVM::FreezeOp::create(builder, value);
  } else {
    // Idle lanes hold 0, and not a subnormal or a NaN that would be slow.
    Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
    if (isOneInteger(stride)) {
      value = LLVM::MaskedLoadOp::create(builder, type, first, createMask(),
                                         zero, bytes);
    } else {
      Value pointers = createPointers(*this, stored, first, stride);
      value = LLVM::masked_gather::create(builder, type, pointers, createMask(),
                                          zero, bytes);
    }
  }
  return convert(builder, value, widen(element));
}

void Lanes::store(Value value, Value first, Value stride) const {
  Type stored = getStorageType(getElementTypeOrSelf(value));
  unsigned bytes = getStorageBytes(stored);
  value = convert(builder, value, widen(stored));
  if (Lanes lanes = *this; takeStrideTest(lanes, stride))
    return storeTested(lanes, value, first, stride);
  if (count == 1 || (isOneInteger(stride) && !numActive)) {
    LLVM::StoreOp::create(builder, value, first, getAlignment(*this, bytes));
  } else if (isOneInteger(stride)) {
    LLVM::MaskedStoreOp::create(builder, value, first, createMask(), bytes);
  } else {
    Value pointers = createPointers(*this, stored, first, stride);
    LLVM::masked_scatter::create(builder, value, pointers, createMask(), bytes);
  }
}

/// The value of `linalg.index` in one lane.
static Value createIndex(ImplicitLocOpBuilder &builder, LaneIndex index,
                         unsigned lane) {
  if (!index.first)
    return Int(builder, builder.getIndexType(), index.isRising ? lane : 0);
  Int first(builder, index.first);
  return arith::IndexCastUIOp::create(builder, builder.getIndexType(),
                                      index.isRising ? first + lane : first);
}

/// Rebuilds `op` on vectors, with both arms of each branch.
static void vectorize(const Lanes &lanes, Operation &op, IRMapping &mapping,
                      function_ref<LaneIndex(unsigned)> getIndex) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  auto lookup = [&](Value scalar) {
    Value vector = mapping.lookupOrNull(scalar);
    return vector ? vector : lanes.splat(scalar);
  };
  if (isa<arith::ConstantOp>(op) || op.getNumResults() == 0)
    return;
  if (auto indexOp = dyn_cast<linalg::IndexOp>(op)) {
    LaneIndex index = getIndex(indexOp.getDim());
    Value vector = lanes.splat(createIndex(builder, index, 0));
    if (index.isRising)
      vector = arith::AddIOp::create(
          builder, vector, lanes.createNumbers(builder.getIndexType()));
    mapping.map(indexOp.getResult(), vector);
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Value condition = lookup(branch.getCondition());
    auto vectorizeArm = [&](Block *arm) {
      for (Operation &nested : *arm)
        vectorize(lanes, nested, mapping, getIndex);
      return llvm::map_to_vector(arm->getTerminator()->getOperands(), lookup);
    };
    SmallVector<Value> taken = vectorizeArm(branch.thenBlock());
    SmallVector<Value> other = vectorizeArm(branch.elseBlock());
    for (auto [result, lhs, rhs] : llvm::zip(op.getResults(), taken, other))
      mapping.map(result,
                  arith::SelectOp::create(builder, condition, lhs, rhs));
  } else {
    SmallVector<Value> operands = llvm::map_to_vector(op.getOperands(), lookup);
    Operation *vector = builder.clone(op, mapping);
    vector->setOperands(operands);
    for (Value result : vector->getResults())
      result.setType(lanes.widen(result.getType()));
  }
}

/// The ops of `body` that `wanted` need, or all if there are none, in order.
static SmallVector<Operation *> getSlice(Block &body, ValueRange wanted) {
  DenseSet<Value> needed(llvm::from_range, wanted);
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    if (!wanted.empty() && llvm::none_of(op.getResults(), [&](Value result) {
          return needed.contains(result);
        }))
      continue;
    op.walk(
        [&](Operation *nested) { needed.insert_range(nested->getOperands()); });
    ops.push_back(&op);
  }
  std::ranges::reverse(ops);
  return ops;
}

SmallVector<Value>
Lanes::evaluate(linalg::GenericOp op, ArrayRef<Value> arguments,
                function_ref<LaneIndex(unsigned loop)> getIndex,
                ValueRange wanted) const {
  Block &body = *op.getBody();
  SmallVector<Operation *> ops = getSlice(body, wanted);
  if (wanted.empty())
    wanted = body.getTerminator()->getOperands();
  auto computeLane = [&](ArrayRef<Value> scalars, unsigned lane) {
    IRMapping mapping;
    mapping.map(body.getArguments(), scalars);
    for (Operation *original : ops) {
      builder.clone(*original, mapping);
      original->walk([&](linalg::IndexOp index) {
        Value copy = mapping.lookup(index.getResult());
        OpBuilder::InsertionGuard guard(builder);
        builder.setInsertionPointAfterValue(copy);
        Value replacement =
            createIndex(builder, getIndex(index.getDim()), lane);
        copy.replaceAllUsesWith(replacement);
        mapping.map(index.getResult(), replacement);
        copy.getDefiningOp()->erase();
      });
    }
    return llvm::map_to_vector(
        wanted, [&](Value value) { return mapping.lookupOrDefault(value); });
  };
  if (count == 1)
    return computeLane(arguments, 0);
  if (isVectorizable(op)) {
    IRMapping mapping;
    mapping.map(body.getArguments(), arguments);
    for (Operation *original : ops)
      vectorize(*this, *original, mapping, getIndex);
    return llvm::map_to_vector(wanted, [&](Value scalar) {
      Value vector = mapping.lookupOrNull(scalar);
      return vector ? vector : splat(scalar);
    });
  }

  SmallVector<SmallVector<Value>> columns(wanted.size());
  for (unsigned lane : llvm::seq(count)) {
    auto scalars = llvm::map_to_vector(arguments, [&](Value vector) -> Value {
      return vector ? vector::ExtractOp::create(builder, vector, lane)
                    : Value();
    });
    for (auto [column, result] : llvm::zip(columns, computeLane(scalars, lane)))
      column.push_back(result);
  }
  return llvm::map_to_vector(columns, [&](ValueRange column) -> Value {
    return vector::FromElementsOp::create(
        builder, widen(column.front().getType()), column);
  });
}
