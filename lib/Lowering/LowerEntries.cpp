//===- LowerEntries.cpp - The C signatures of entries ---------------------===//
//
// The structures that are read here are those of superopt-c/Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Builders.h"
#include "Wrapper.h"
#include "superopt-c/Runtime.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

#include <cstddef>

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTLOWERENTRIES
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static_assert(int(Status::ShapeMismatch) == SUPEROPT_SHAPE_MISMATCH &&
              int(Status::LayoutMismatch) == SUPEROPT_LAYOUT_MISMATCH &&
              int(Status::WorkspaceTooSmall) == SUPEROPT_WORKSPACE_TOO_SMALL &&
              int(Status::DeviceError) == SUPEROPT_DEVICE_ERROR);

namespace {
class EntryLowering {
public:
  explicit EntryLowering(func::FuncOp function)
      : function(function), builder(function.getLoc(), function.getContext()),
        converter(function.getContext()),
        pointerType(LLVM::LLVMPointerType::get(function.getContext())),
        i64(builder.getI64Type()), isEntry(function->hasAttr(entryAttrName)),
        hasStatus(!function->hasAttr(workspaceAttrName)),
        takesOffsets(function->removeAttr(offsetsAttrName) != nullptr) {}

  void run() {
    Block &block = function.front();
    unsigned numOriginal = block.getNumArguments();
    auto addPointer = [&] {
      return block.addArgument(pointerType, function.getLoc());
    };
    Value context = isEntry ? addPointer() : Value();
    Value arguments = addPointer();
    results = hasStatus ? addPointer() : Value();

    builder.setInsertionPointToStart(&block);
    for (unsigned index : llvm::seq(numOriginal)) {
      Type type = block.getArgument(index).getType();
      Value value;
      if (auto position =
              function.getArgAttrOfType<IntegerAttr>(index, resultAttrName)) {
        shapedResults.insert(position.getInt());
        value = unpack(getBuffer(results, position.getInt()), type);
      } else {
        value = unpack(getBuffer(arguments, index), type);
      }
      block.getArgument(index).replaceAllUsesWith(value);
    }
    block.eraseArguments(0, numOriginal);

    function.walk([&](Operation *op) {
      builder.setInsertionPoint(op);
      if (auto workspace = dyn_cast<WorkspaceOp>(op); workspace && isEntry)
        lowerWorkspace(workspace, context);
      else if (auto exit = dyn_cast<func::ReturnOp>(op))
        lowerReturn(exit);
    });
    function.removeArgAttrsAttr();
    function.setFunctionType(builder.getFunctionType(
        block.getArgumentTypes(), hasStatus ? builder.getI32Type() : i64));
  }

private:
  Value advance(Value pointer, Type type, int32_t count) {
    return LLVM::GEPOp::create(builder, pointerType, type, pointer,
                               ArrayRef<LLVM::GEPArg>{count});
  }

  Value loadField(Value structure, size_t offset, Type type) {
    return LLVM::LoadOp::create(
        builder, type, advance(structure, builder.getI8Type(), offset));
  }

  Value getBuffer(Value buffers, unsigned index) {
    return advance(buffers, builder.getI8Type(),
                   index * sizeof(SuperoptBuffer));
  }

  Value getData(Value buffer) {
    return loadField(buffer, offsetof(SuperoptBuffer, data), pointerType);
  }

  SmallVector<Value> loadArray(Value buffer, size_t offset, int64_t count) {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
      return loadField(loadField(buffer, offset, pointerType),
                       index * sizeof(int64_t), i64);
    });
  }

  Value isEqual(Value lhs, Value rhs) {
    return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, lhs, rhs);
  }

  Value getConstant(int64_t value) { return createInteger(builder, 64, value); }

  void require(Value condition, Status status) {
    if (hasStatus)
      RequireOp::create(builder, condition, status);
  }

  /// Checks `strides` against the type, and sets those that the type fixes. A
  /// stride that never separates two elements may be anything.
  void checkLayout(MemRefType type, ArrayRef<Value> sizes,
                   MutableArrayRef<Value> strides) {
    Value isEmpty = createInteger(builder, 1, 0);
    for (Value size : sizes)
      isEmpty =
          LLVM::OrOp::create(builder, isEmpty, isEqual(size, getConstant(0)));
    SmallVector<int64_t> fixed = type.getStridesAndOffset().first;
    Value dense = getConstant(1);
    for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
      Value expected = dense;
      dense = LLVM::MulOp::create(builder, dense, sizes[dim]);
      if (!type.getLayout().isIdentity()) {
        if (ShapedType::isDynamic(fixed[dim]))
          continue;
        expected = getConstant(fixed[dim]);
      }
      Value isIdle = LLVM::OrOp::create(builder, isEmpty,
                                        isEqual(sizes[dim], getConstant(1)));
      require(
          LLVM::OrOp::create(builder, isIdle, isEqual(strides[dim], expected)),
          Status::LayoutMismatch);
      strides[dim] = expected;
    }
  }

  Value createMemRef(MemRefType type, Value data, ArrayRef<Value> sizes,
                     ArrayRef<Value> strides, Value dynamicOffset = {}) {
    int64_t fixed = type.getStridesAndOffset().second;
    Value offset = ShapedType::isStatic(fixed) ? getConstant(fixed)
                   : dynamicOffset             ? dynamicOffset
                                               : getConstant(0);
    Value back = LLVM::SubOp::create(builder, getConstant(0), offset);
    Value base = LLVM::GEPOp::create(
        builder, pointerType, converter.convertType(type.getElementType()),
        data, ValueRange{back});
    SmallVector<Value> fields = {base, base, offset};
    llvm::append_range(fields, sizes);
    llvm::append_range(fields, strides);
    return castTo(builder, type,
                  MemRefDescriptor::pack(builder, builder.getLoc(), converter,
                                         type, fields));
  }

  Value unpack(Value buffer, Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref)
      return castTo(builder, type,
                    LLVM::LoadOp::create(builder, converter.convertType(type),
                                         getData(buffer)));
    SmallVector<Value> sizes =
        loadArray(buffer, offsetof(SuperoptBuffer, sizes), memref.getRank());
    for (auto [size, fixed] : llvm::zip(sizes, memref.getShape()))
      require(ShapedType::isStatic(fixed)
                  ? isEqual(size, getConstant(fixed))
                  : LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::sge,
                                         size, getConstant(0)),
              Status::ShapeMismatch);
    SmallVector<Value> strides =
        loadArray(buffer, offsetof(SuperoptBuffer, strides),
                  memref.getRank() + takesOffsets);
    Value offset = takesOffsets ? strides.pop_back_val() : Value();
    checkLayout(memref, sizes, strides);
    return createMemRef(memref, getData(buffer), sizes, strides, offset);
  }

  void lowerWorkspace(WorkspaceOp op, Value context) {
    op.replaceAllUsesWith(createMemRef(
        op.getType(),
        loadField(context, offsetof(SuperoptContext, workspace), pointerType),
        loadField(context, offsetof(SuperoptContext, workspaceBytes), i64),
        getConstant(1)));
    op.erase();
  }

  void lowerReturn(func::ReturnOp op) {
    if (!hasStatus)
      return op->setOperand(0, castTo(builder, i64, op.getOperand(0)));
    unsigned position = 0;
    for (Value value : op.getOperands()) {
      while (shapedResults.contains(position))
        ++position;
      Value address = isEntry ? getData(getBuffer(results, position))
                              : advance(results, i64, position);
      value = castTo(builder, converter.convertType(value.getType()), value);
      if (value.getType().isInteger(1))
        value = LLVM::ZExtOp::create(builder, builder.getI8Type(), value);
      LLVM::StoreOp::create(builder, value, address);
      ++position;
    }
    op->setOperands(createInteger(builder, 32, SUPEROPT_OK));
  }

  func::FuncOp function;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType, i64;
  bool isEntry, hasStatus;
  /// Whether the strides of each buffer are followed by its offset.
  bool takesOffsets;
  /// The buffers of an entry's results, or the sizes of a shapes function.
  Value results;
  DenseSet<int64_t> shapedResults;
};

struct LowerEntries : superopt::impl::SuperoptLowerEntriesBase<LowerEntries> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function.isExternal() || !(function->hasAttr(entryAttrName) ||
                                     function->hasAttr(shapesAttrName) ||
                                     function->hasAttr(workspaceAttrName)))
        continue;
      auto wrapper =
          dyn_cast_or_null<StringAttr>(function->removeAttr(wrapperAttrName));
      // The public entry has no room for offsets, so a copy takes them.
      func::FuncOp wrapped = function;
      if (function->hasAttr(offsetsAttrName)) {
        wrapped = function.clone();
        wrapped.setPrivate();
        symbols.insert(wrapped);
        function->removeAttr(offsetsAttrName);
      }
      if (wrapper && failed(createWrapper(wrapped, wrapper, symbols)))
        return signalPassFailure();
      if (wrapped != function)
        EntryLowering(wrapped).run();
      EntryLowering(function).run();
    }
  }
};
} // namespace
