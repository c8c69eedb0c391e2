//===- ArrayOps.cpp - The meaning of constant, tensor and memref ops ------===//

#include "Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

namespace {
/// A list of integers, each static or in a slot.
class IndexList {
public:
  IndexList(ArrayRef<int64_t> statics, ValueRange dynamics,
            Interpreter &interpreter)
      : statics(statics), slots(interpreter.getSlots(dynamics)) {}
  IndexList(ValueRange dynamics, Interpreter &interpreter)
      : IndexList(Indices(dynamics.size(), ShapedType::kDynamic), dynamics,
                  interpreter) {}

  /// The integers, on which `op` acts like a branch.
  Indices get(Frame &frame, Operation *op) const {
    Indices values = statics;
    const Slot *slot = slots.begin();
    for (int64_t &value : values)
      if (ShapedType::isDynamic(value))
        value = frame.decide(op, *slot++);
    return values;
  }

private:
  Indices statics;
  Slots slots;
};

/// Translates one op. Its first operand is `source` and its result `result`.
class ArrayOpTranslator {
public:
  ArrayOpTranslator(Operation *op, Interpreter &interpreter)
      : op(op), interpreter(interpreter) {
    if (op->getNumOperands())
      source = interpreter.getSlot(op->getOperand(0));
    if (op->getNumResults())
      result = interpreter.getSlot(op->getResult(0));
  }

  Step translate();

private:
  Step define(Datum datum);
  Step allocate(ValueRange dynamicSizes, Value filler = {});
  Step load(ValueRange indices);
  Step insert(tensor::InsertOp insert);
  Step store(memref::StoreOp store);
  Step slice(const llvm::SmallBitVector &dropped);
  Step insertSlice(tensor::InsertSliceOp insert);
  Step reshape(std::function<Indices(Frame &)> getSizes);
  Step collapse(ArrayRef<ReassociationIndices> groups);
  std::function<FailureOr<Array>(Frame &, const Array &)>
  getSlicer(const llvm::SmallBitVector &dropped);

  Operation *op;
  Interpreter &interpreter;
  Slot source = 0, result = 0;
};
} // namespace

constexpr StringLiteral outOfBounds = "is out of bounds on these inputs";

Step ArrayOpTranslator::define(Datum datum) {
  return [datum, result = result](Frame &frame) {
    frame.slots[result] = datum;
    return success();
  };
}

Step ArrayOpTranslator::allocate(ValueRange dynamicSizes, Value filler) {
  auto type = cast<ShapedType>(op->getResultTypes().front());
  return
      [*this, sizeList = IndexList(type.getShape(), dynamicSizes, interpreter),
       format = getFormat(op->getResult(0)), filler](Frame &frame) {
        Indices sizes = sizeList.get(frame, op);
        if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
          return frame.fail(op, "has a negative size on these inputs");
        Array &array = frame.getArray(result) = Array::create(format, sizes);
        for (int64_t index = 0; filler && index < array.storage->size; ++index)
          (*array.storage)[index] = frame.getScalar(source);
        return success();
      };
}

Step ArrayOpTranslator::load(ValueRange indices) {
  return [*this, list = IndexList(indices, interpreter)](Frame &frame) {
    Indices point = list.get(frame, op);
    if (!frame.getArray(source).contains(point))
      return frame.fail(op, outOfBounds);
    frame.getScalar(result) = frame.getArray(source).read(point);
    return success();
  };
}

Step ArrayOpTranslator::insert(tensor::InsertOp insert) {
  return
      [*this, list = IndexList(insert.getIndices(), interpreter),
       take = interpreter.takeTensor(insert.getDestMutable())](Frame &frame) {
        Indices point = list.get(frame, op);
        Array &array = frame.getArray(result) = take(frame);
        if (!array.contains(point))
          return frame.fail(op, outOfBounds);
        array[point] = frame.getScalar(source);
        return success();
      };
}

Step ArrayOpTranslator::store(memref::StoreOp store) {
  return [*this, list = IndexList(store.getIndices(), interpreter),
          target = interpreter.getSlot(store.getMemRef())](Frame &frame) {
    Indices point = list.get(frame, op);
    const Array &array = frame.getArray(target);
    if (!array.contains(point))
      return frame.fail(op, outOfBounds);
    frame.store(array[point], frame.getScalar(source), array.getFormat());
    return success();
  };
}

std::function<FailureOr<Array>(Frame &, const Array &)>
ArrayOpTranslator::getSlicer(const llvm::SmallBitVector &dropped) {
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  IndexList offsetList(slice.getStaticOffsets(), slice.getOffsets(),
                       interpreter);
  IndexList sizeList(slice.getStaticSizes(), slice.getSizes(), interpreter);
  IndexList stepList(slice.getStaticStrides(), slice.getStrides(), interpreter);
  return [=, op = op](Frame &frame, const Array &whole) -> FailureOr<Array> {
    Indices first = offsetList.get(frame, op), last = first;
    Indices sizes = sizeList.get(frame, op), steps = stepList.get(frame, op);
    Array part{whole.storage, whole.locate(first)};
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      if (sizes[dim] < 0)
        return frame.fail(op, outOfBounds);
      last[dim] += (sizes[dim] - 1) * steps[dim];
      if (dropped[dim])
        continue;
      part.sizes.push_back(sizes[dim]);
      part.strides.push_back(steps[dim] * whole.strides[dim]);
    }
    if (part.getNumElements() &&
        !(whole.contains(first) && whole.contains(last)))
      return frame.fail(op, outOfBounds);
    return part;
  };
}

Step ArrayOpTranslator::slice(const llvm::SmallBitVector &dropped) {
  return [*this, slicer = getSlicer(dropped)](Frame &frame) {
    FailureOr<Array> part = slicer(frame, frame.getArray(source));
    if (succeeded(part))
      frame.getArray(result) = *part;
    return LogicalResult(part);
  };
}

Step ArrayOpTranslator::insertSlice(tensor::InsertSliceOp insert) {
  return [*this, slicer = getSlicer(insert.getDroppedDims()),
          take =
              interpreter.takeTensor(insert.getDestMutable())](Frame &frame) {
    FailureOr<Array> part = slicer(frame, frame.getArray(result) = take(frame));
    if (failed(part))
      return failure();
    if (part->sizes != frame.getArray(source).sizes)
      return frame.fail(op, "has operands of different sizes");
    part->assign(frame.getArray(source));
    return success();
  };
}

Step ArrayOpTranslator::reshape(std::function<Indices(Frame &)> getSizes) {
  bool canCopy = isa<TensorType>(op->getResultTypes().front());
  return [*this, getSizes, canCopy](Frame &frame) {
    const Array &array = frame.getArray(source);
    Indices sizes = getSizes(frame);
    if (llvm::product_of(sizes) != array.getNumElements())
      return frame.fail(op, "changes the number of elements");
    std::optional<Array> view = array.reshape(sizes);
    if (!view && !canCopy)
      return frame.fail(op, "merges dimensions that are not contiguous");
    frame.getArray(result) = view ? *view : *array.clone().reshape(sizes);
    return success();
  };
}

Step ArrayOpTranslator::collapse(ArrayRef<ReassociationIndices> groups) {
  return reshape(
      [source = source, groups = llvm::to_vector(groups)](Frame &frame) {
        Indices sizes(groups.size(), 1);
        for (auto [size, group] : llvm::zip_equal(sizes, groups))
          for (int64_t dim : group)
            size *= frame.getArray(source).sizes[dim];
        return sizes;
      });
}

Step ArrayOpTranslator::translate() {
  return TypeSwitch<Operation *, Step>(op)
      .Case([&](arith::ConstantOp constant) -> Step {
        if (auto array =
                Array::fromAttribute(getFormat(constant), constant.getValue()))
          return define({{}, *array});
        if (!isa<IntegerAttr, FloatAttr>(constant.getValue()))
          return nullptr;
        return define({Scalar::fromAttribute(constant.getValue())});
      })
      .Case<index::ConstantOp, index::BoolConstantOp>([&](auto constant) {
        return define({Scalar::fromAttribute(constant.getValueAttr())});
      })
      .Case([&](index::SizeOfOp size) {
        return define({Scalar::fromInteger(getFormat(size).width)});
      })
      .Case([&](ub::PoisonOp poison) {
        return isa<ShapedType>(poison.getType()) ? nullptr : define({});
      })
      .Case([&](memref::GetGlobalOp get) -> Step {
        auto global =
            interpreter.symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
                op, get.getNameAttr());
        Array &array = interpreter.getGlobal(global);
        if (!array.storage && global.isUninitialized())
          array = Array::create(getFormat(get), get.getType().getShape());
        else if (!array.storage)
          array =
              Array::fromAttribute(getFormat(get), global.getInitialValueAttr())
                  .value_or(Array());
        return array.storage ? define({{}, array}) : nullptr;
      })
      .Case<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(
          [&](auto create) { return allocate(create.getDynamicSizes()); })
      .Case([&](tensor::SplatOp splat) {
        return allocate(splat.getDynamicSizes(), splat.getInput());
      })
      .Case([&](tensor::FromElementsOp from) {
        return [*this, create = allocate({}),
                elements =
                    interpreter.getSlots(from.getElements())](Frame &frame) {
          (void)create(frame);
          for (auto [position, slot] : llvm::enumerate(elements))
            (*frame.getArray(result).storage)[position] = frame.getScalar(slot);
          return success();
        };
      })
      .Case([](memref::DeallocOp) { return [](Frame &) { return success(); }; })
      .Case<tensor::CastOp, memref::CastOp, memref::AssumeAlignmentOp,
            memref::MemorySpaceCastOp>([&](auto) {
        return [*this](Frame &frame) {
          frame.slots[result] = frame.slots[source];
          return success();
        };
      })
      .Case<tensor::RankOp, memref::RankOp>([&](auto) {
        auto type = cast<ShapedType>(op->getOperandTypes().front());
        return define({Scalar::fromInteger(type.getRank())});
      })
      .Case<tensor::DimOp, memref::DimOp>([&](auto dim) {
        return
            [*this, slot = interpreter.getSlot(dim.getIndex())](Frame &frame) {
              const Indices &sizes = frame.getArray(source).sizes;
              uint64_t index = frame.decide(op, slot);
              if (index >= sizes.size())
                return frame.fail(op, outOfBounds);
              frame.getScalar(result) = Scalar::fromInteger(sizes[index]);
              return success();
            };
      })
      .Case<tensor::ExtractOp, memref::LoadOp>([&](auto read) {
        return interpreter.containBranches(op, load(read.getIndices()));
      })
      .Case([&](tensor::InsertOp write) { return insert(write); })
      .Case([&](memref::StoreOp write) { return store(write); })
      .Case([&](memref::CopyOp copy) {
        return [*this,
                slot = interpreter.getSlot(copy.getTarget())](Frame &frame) {
          const Array &from = frame.getArray(source),
                      &to = frame.getArray(slot);
          if (from.sizes != to.sizes)
            return frame.fail(op, "has operands of different sizes");
          return forEachPoint(to.sizes, [&](const Indices &point) {
            frame.store(to[point], from.read(point), to.getFormat());
            return success();
          });
        };
      })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto view) { return slice(view.getDroppedDims()); })
      .Case([&](tensor::InsertSliceOp write) { return insertSlice(write); })
      .Case([&](memref::TransposeOp transpose) {
        return [*this, map = transpose.getPermutation()](Frame &frame) {
          Array &view = frame.getArray(result) = frame.getArray(source);
          view.sizes = applyPermutationMap<int64_t>(map, view.sizes);
          view.strides = applyPermutationMap<int64_t>(map, view.strides);
          return success();
        };
      })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>(
          [&](auto view) { return collapse(view.getReassociationIndices()); })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto view) {
        IndexList sizes(view.getStaticOutputShape(), view.getOutputShape(),
                        interpreter);
        return reshape(
            [=, op = op](Frame &frame) { return sizes.get(frame, op); });
      })
      .Case<tensor::ReshapeOp, memref::ReshapeOp>([&](auto view) {
        return reshape(
            [slot = interpreter.getSlot(view.getShape())](Frame &frame) {
              const Array &shape = frame.getArray(slot);
              Indices sizes;
              for (int64_t dim = 0; dim < shape.sizes[0]; ++dim)
                sizes.push_back(shape.read(dim).getInteger());
              return sizes;
            });
      })
      .Default(nullptr);
}

Step check::translateArrayOp(Operation *op, Interpreter &interpreter) {
  return ArrayOpTranslator(op, interpreter).translate();
}
