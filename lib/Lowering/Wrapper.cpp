//===- Wrapper.cpp - Entries with the source's signature ------------------===//
//
// The structures that are built here are those of superopt-c/Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Wrapper.h"
#include "Builders.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"

using namespace mlir;
using namespace mlir::superopt;

template <typename... Ops>
static bool contains(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return isa<Ops...>(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
class WrapperBuilder {
public:
  WrapperBuilder(func::FuncOp entry, StringRef name)
      : entry(entry), name(name), builder(entry.getLoc(), entry.getContext()),
        converter(entry.getContext()),
        pointerType(LLVM::LLVMPointerType::get(entry.getContext())) {}

  LogicalResult run(SymbolTable &symbols) {
    auto wrapper = func::FuncOp::create(builder, name, getSourceType());
    wrapper->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                     builder.getUnitAttr());
    symbols.insert(wrapper);
    builder.setInsertionPointToStart(wrapper.addEntryBlock());

    SmallVector<Value> storage;
    for (Value argument : wrapper.getArguments())
      storage.push_back(isa<MemRefType>(argument.getType())
                            ? argument
                            : spill(builder, toLLVM(argument)));
    Value arguments = describe(storage);
    SmallVector<Value> results =
        allocateResults(wrapper.getResultTypes(), arguments);
    Value bytes = call(getCompiledName("workspace", name), builder.getI64Type(),
                       arguments);
    if (failed(contains<gpu::LaunchFuncOp, gpu::WaitOp, CublasOp>(entry)
                   ? callOnDevice(storage, results, bytes)
                   : callOnHost(arguments, describe(results), bytes)))
      return failure();

    for (auto [result, type] : llvm::zip(results, wrapper.getResultTypes()))
      if (!isa<MemRefType>(type))
        result = load(result, type);
    func::ReturnOp::create(builder, results);
    return success();
  }

private:
  FunctionType getSourceType() {
    SmallVector<Type> arguments, results(entry.getResultTypes());
    for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes())) {
      auto position =
          entry.getArgAttrOfType<IntegerAttr>(index, resultAttrName);
      if (position)
        results.insert(
            results.begin() + position.getInt(),
            MemRefType(
                MemRefType::Builder(cast<MemRefType>(type)).setLayout({})));
      else
        arguments.push_back(type);
    }
    return builder.getFunctionType(arguments, results);
  }

  Value getNull() { return LLVM::ZeroOp::create(builder, pointerType); }

  Value toLLVM(Value value) {
    return castTo(builder, converter.convertType(value.getType()), value);
  }

  Value load(Value pointer, Type type) {
    return castTo(
        builder, type,
        LLVM::LoadOp::create(builder, converter.convertType(type), pointer));
  }

  Value getData(Value memref) {
    return MemRefDescriptor(toLLVM(memref))
        .bufferPtr(builder, builder.getLoc(), converter,
                   cast<MemRefType>(memref.getType()));
  }

  /// An array of `SuperoptBuffer`, for memrefs and pointers to scalars.
  Value describe(ArrayRef<Value> storage) {
    SmallVector<Value> fields;
    for (Value value : storage) {
      auto type = dyn_cast<MemRefType>(value.getType());
      if (!type) {
        fields.append({value, getNull(), getNull()});
        continue;
      }
      MemRefDescriptor descriptor(toLLVM(value));
      SmallVector<Value> sizes, strides;
      for (unsigned dim : llvm::seq<unsigned>(type.getRank())) {
        sizes.push_back(descriptor.size(builder, builder.getLoc(), dim));
        strides.push_back(descriptor.stride(builder, builder.getLoc(), dim));
      }
      if (entry->hasAttr(offsetsAttrName))
        strides.push_back(descriptor.offset(builder, builder.getLoc()));
      fields.append(
          {getData(value), spill(builder, sizes), spill(builder, strides)});
    }
    return spill(builder, fields);
  }

  /// A memref on the heap for each shaped result, and a slot for each scalar.
  SmallVector<Value> allocateResults(TypeRange types, Value arguments) {
    int64_t numSizes = 0;
    for (Type type : types)
      if (auto memref = dyn_cast<MemRefType>(type))
        numSizes += memref.getRank();
    auto allocate = [&](Type type, int64_t count) -> Value {
      return LLVM::AllocaOp::create(builder, pointerType,
                                    converter.convertType(type),
                                    createInteger(builder, 64, count));
    };
    Value next = allocate(builder.getI64Type(), numSizes);
    check(call(getCompiledName("shapes", name), builder.getI32Type(),
               {arguments, next}));
    return llvm::map_to_vector(types, [&](Type type) -> Value {
      auto memref = dyn_cast<MemRefType>(type);
      if (!memref)
        return allocate(type, 1);
      SmallVector<Value> sizes;
      for (int64_t size : memref.getShape()) {
        if (ShapedType::isDynamic(size))
          sizes.push_back(load(next, builder.getIndexType()));
        next = LLVM::GEPOp::create(builder, pointerType, builder.getI64Type(),
                                   next, ArrayRef<LLVM::GEPArg>{1});
      }
      return memref::AllocOp::create(builder, memref, sizes);
    });
  }

  LogicalResult callOnHost(Value arguments, Value results, Value bytes) {
    Value workspace = memref::AllocOp::create(
        builder, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
        castTo(builder, builder.getIndexType(), bytes),
        builder.getI64IntegerAttr(workspaceAlignment));
    // An entry without parallel loops needs no runtime.
    FailureOr<Value> pool =
        contains<ParallelForOp>(entry)
            ? callRuntime("superoptGetSharedThreadPool", pointerType, {})
            : getNull();
    if (failed(pool))
      return failure();
    Value context =
        spill(builder, {getNull(), *pool, getData(workspace), bytes});
    check(call(entry.getName(), builder.getI32Type(),
               {context, arguments, results}));
    memref::DeallocOp::create(builder, workspace);
    return success();
  }

  LogicalResult callOnDevice(ArrayRef<Value> arguments, ArrayRef<Value> results,
                             Value bytes) {
    auto getInteger = [&](int64_t value) {
      return createInteger(builder, 32, value);
    };
    SmallVector<Value> buffers(arguments), types;
    llvm::append_range(buffers, results);
    DataLayout layout = DataLayout::closest(entry);
    for (Value buffer : buffers) {
      auto type = dyn_cast<MemRefType>(buffer.getType());
      types.push_back(getInteger(type ? type.getRank() : 0));
      types.push_back(getInteger(
          type ? llvm::PowerOf2Ceil(layout.getTypeSize(type.getElementType()))
               : 0));
    }
    Type status = builder.getI32Type();
    Value address = toLLVM(func::ConstantOp::create(
        builder,
        builder.getFunctionType({pointerType, pointerType, pointerType},
                                status),
        entry.getName()));
    FailureOr<Value> outcome =
        callRuntime("superoptCallOnCopies", status,
                    {address, bytes, describe(buffers), spill(builder, types),
                     getInteger(arguments.size()), getInteger(results.size())});
    if (succeeded(outcome))
      check(*outcome);
    return outcome;
  }

  FailureOr<Value> callRuntime(StringRef function, Type result,
                               ValueRange operands) {
    FailureOr<LLVM::LLVMFuncOp> callee =
        LLVM::lookupOrCreateFn(builder, entry->getParentOp(), function,
                               llvm::to_vector(operands.getTypes()), result);
    if (failed(callee))
      return failure();
    return Value(LLVM::CallOp::create(builder, *callee, operands).getResult());
  }

  Value call(StringRef callee, Type result, ValueRange operands) {
    return func::CallOp::create(builder, callee, result, operands).getResult(0);
  }

  void check(Value status) {
    Value isOk = LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, status,
                                      createInteger(builder, 32, 0));
    cf::AssertOp::create(
        builder, isOk,
        (name + ": the sizes or strides of the arguments do not fit").str());
  }

  func::FuncOp entry;
  StringRef name;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType;
};
} // namespace

LogicalResult superopt::createWrapper(func::FuncOp entry, StringRef name,
                                      SymbolTable &symbols) {
  // The source's function is still there if it calls itself, and a kernel may
  // have taken its name.
  Operation *other = symbols.lookup(name);
  auto function = dyn_cast_or_null<func::FuncOp>(other);
  if (llvm::is_contained({"abort", "fflush", "free", "malloc", "puts"}, name) ||
      (function ? function.isExternal() : other && !isa<gpu::BinaryOp>(other)))
    return emitError(entry.getLoc())
           << "compiled code needs the name '" << name
           << "'; rename this function, or set wrappers=false";
  if (other && failed(symbols.renameToUnique(other, {})))
    return emitError(other->getLoc(), "cannot rename this function");
  // Its host code touches the workspace, which only the wrapper makes fit.
  if (contains<gpu::WaitOp>(entry))
    entry.setPrivate();
  return WrapperBuilder(entry, name).run(symbols);
}
