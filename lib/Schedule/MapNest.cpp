//===- MapNest.cpp - The loops and addresses of a map ---------------------===//

#include "MapNest.h"
#include "Buffers.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// A product of a constant and values, which unlike IR can be compared.
struct Product {
  explicit Product(int64_t factor) : factor(factor) {}
  explicit Product(Int value) : factor(value.getConstant().value_or(1)) {
    if (!value.getConstant())
      terms.push_back(value);
  }

  Product operator*(const Product &other) const {
    Product result = *this;
    result.factor = static_cast<uint64_t>(factor) * other.factor;
    llvm::append_range(result.terms, other.terms);
    if (result.factor == 0)
      result.terms.clear();
    return result;
  }

  bool operator==(const Product &other) const {
    return factor == other.factor &&
           std::is_permutation(terms.begin(), terms.end(), other.terms.begin(),
                               other.terms.end());
  }

  Int build(ImplicitLocOpBuilder &builder) const {
    Int result(builder, builder.getIndexType(), factor);
    for (Value term : terms)
      result = result * term;
    return result;
  }

  int64_t factor;
  SmallVector<Value, 2> terms;
};

struct Loop {
  Product size;
  /// One for each stream.
  SmallVector<Product> strides;
};
} // namespace

static std::optional<unsigned> getLoop(AffineExpr subscript) {
  if (auto dim = dyn_cast<AffineDimExpr>(subscript))
    return dim.getPosition();
  return std::nullopt;
}

/// Appends the strides of one more stream to `loops`. Returns whether they are
/// the true ones.
static Int addStrides(ImplicitLocOpBuilder &builder, const Placement &buffer,
                      MemRefType type, AffineMap map, bool assumeContiguous,
                      MutableArrayRef<Loop> loops) {
  for (Loop &loop : loops)
    loop.strides.emplace_back(0);
  bool isKnown = llvm::all_of(buffer.strides, [](Int stride) {
    return stride.getConstant().has_value();
  });
  bool isContiguous = type.getLayout().isIdentity();
  Int isValid = Int::boolean(builder, true);
  Product dense(1);
  for (unsigned dim : llvm::reverse(llvm::seq(map.getNumResults()))) {
    std::optional<unsigned> position = getLoop(map.getResult(dim));
    if (!position) {
      dense = dense * Product(buffer.sizes[dim]);
      continue;
    }
    Loop &loop = loops[*position];
    Product stride(buffer.strides[dim]);
    if (isContiguous) {
      stride = dense;
    } else if (assumeContiguous && !isKnown) {
      stride = dense;
      isValid = isValid & (buffer.sizes[dim].eq(1) |
                           buffer.strides[dim].eq(dense.build(builder)));
    }
    // A loop that subscripts twice walks a diagonal.
    Product &total = loop.strides.back();
    total = total.factor == 0
                ? stride
                : Product(total.build(builder) + stride.build(builder));
    dense = dense * loop.size;
  }
  return isValid;
}

static bool canMerge(const Loop &outer, const Loop &inner) {
  return llvm::all_of_zip(outer.strides, inner.strides,
                          [&](const Product &far, const Product &near) {
                            return far == near * inner.size;
                          });
}

MapNest superopt::buildNest(ImplicitLocOpBuilder &builder, linalg::GenericOp op,
                            bool assumeContiguous, unsigned addressSpace) {
  auto toI64 = [&](Value index) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(),
                                                    index);
  };
  OpOperand *output = op.getDpsInitOperand(0);
  Placement outputBuffer(builder, output->get());
  SmallVector<int64_t> staticSizes(op.getNumLoops(), ShapedType::kDynamic);
  for (OpOperand &operand : op->getOpOperands())
    for (auto [subscript, size] :
         llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                   op.getShape(&operand)))
      if (std::optional<unsigned> loop = getLoop(subscript);
          loop && ShapedType::isStatic(size))
        staticSizes[*loop] = size;
  SmallVector<Loop> loops(op.getNumLoops(), Loop{Product(1), {}});
  SmallVector<unsigned> order;
  for (auto [subscript, size] : llvm::zip(
           op.getMatchingIndexingMap(output).getResults(), outputBuffer.sizes))
    if (std::optional<unsigned> loop = getLoop(subscript)) {
      loops[*loop].size = ShapedType::isStatic(staticSizes[*loop])
                              ? Product(staticSizes[*loop])
                              : Product(size);
      order.push_back(*loop);
    }

  MapNest nest;
  nest.op = op;
  Int isValid = Int::boolean(builder, true);
  auto pointerType = LLVM::LLVMPointerType::get(op.getContext(), addressSpace);
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type ||
        (op.isDpsInput(&operand) && !op.payloadUsesValueFromOperand(&operand)))
      continue;
    Placement buffer =
        &operand == output ? outputBuffer : Placement(builder, operand.get());
    isValid = isValid & addStrides(builder, buffer, type,
                                   op.getMatchingIndexingMap(&operand),
                                   assumeContiguous, loops);
    Value address = toI64(buffer.address);
    nest.streams.push_back(
        {&operand,
         address,
         LLVM::IntToPtrOp::create(builder, pointerType, address),
         {}});
  }
  nest.isValid = isValid;

  bool usesIndex = op.walk([](linalg::IndexOp) {
                       return WalkResult::interrupt();
                     }).wasInterrupted();
  SmallVector<Loop> merged;
  nest.positions.resize(loops.size());
  for (unsigned position : order) {
    Loop loop = loops[position];
    if (loop.size == Product(1))
      continue;
    if (!merged.empty() && !usesIndex && canMerge(merged.back(), loop))
      loop.size = loop.size * merged.pop_back_val().size;
    nest.positions[position] = merged.size();
    merged.push_back(loop);
  }
  if (merged.empty())
    merged.push_back(
        {Product(1), SmallVector<Product>(nest.streams.size(), Product(1))});

  Product count(1);
  for (const Loop &loop : merged) {
    count = count * loop.size;
    nest.sizes.push_back(toI64(loop.size.build(builder)));
    for (auto [stream, stride] : llvm::zip(nest.streams, loop.strides))
      stream.strides.push_back(toI64(stride.build(builder)));
  }
  nest.count = merged.size() == 1 ? nest.sizes[0] : toI64(count.build(builder));
  return nest;
}

SmallVector<Value> superopt::delinearize(Int position, ArrayRef<Value> sizes) {
  SmallVector<Value> coordinates(sizes.size());
  for (size_t loop = sizes.size() - 1; loop > 0; --loop) {
    coordinates[loop] = position % sizes[loop];
    position = position / sizes[loop];
  }
  coordinates[0] = position;
  return coordinates;
}

void superopt::buildIf(ImplicitLocOpBuilder &builder, Int condition,
                       function_ref<void()> then,
                       function_ref<void()> otherwise) {
  if (condition.isTrue())
    return then();
  if (condition.isFalse())
    return otherwise ? otherwise() : void();
  OpBuilder::InsertionGuard guard(builder);
  auto branch = scf::IfOp::create(builder, condition, bool(otherwise));
  builder.setInsertionPoint(branch.thenYield());
  then();
  if (!otherwise)
    return;
  builder.setInsertionPoint(branch.elseYield());
  otherwise();
}

void superopt::buildFor(ImplicitLocOpBuilder &builder, Int begin, Int end,
                        int64_t step, function_ref<void(Int)> body) {
  if (begin.eq(end).isTrue())
    return;
  OpBuilder::InsertionGuard guard(builder);
  auto loop = scf::ForOp::create(builder, begin, end,
                                 Int(builder, Value(begin).getType(), step));
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  body(Int(builder, loop.getInductionVar()));
}
