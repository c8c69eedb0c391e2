//===- Wrapper.cpp - Entries with the source's signature ------------------===//
//
// The structures that are built here are those of superopt-c/Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Wrapper.h"
#include "Common.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"

using namespace mlir;
using namespace mlir::superopt;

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
    Value bytes = call("workspace", builder.getI64Type(), arguments);
    Value workspace = memref::AllocOp::create(
        builder, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
        castTo(builder, builder.getIndexType(), bytes),
        builder.getI64IntegerAttr(workspaceAlignment));
    FailureOr<Value> pool = getPool();
    if (failed(pool))
      return failure();
    Value context =
        spill(builder, {getNull(), *pool, getData(workspace), bytes});
    callChecked("entry", {context, arguments, describe(results)});
    memref::DeallocOp::create(builder, workspace);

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
    callChecked("shapes", {arguments, next});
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

  /// Null for an entry without parallel loops, which then needs no runtime.
  FailureOr<Value> getPool() {
    if (!entry.walk([](ParallelForOp) { return WalkResult::interrupt(); })
             .wasInterrupted())
      return getNull();
    FailureOr<LLVM::LLVMFuncOp> callee =
        LLVM::lookupOrCreateFn(builder, entry->getParentOp(),
                               "superoptGetSharedThreadPool", {}, pointerType);
    if (failed(callee))
      return failure();
    return Value(
        LLVM::CallOp::create(builder, *callee, ValueRange()).getResult());
  }

  Value call(StringRef role, Type result, ValueRange operands) {
    return func::CallOp::create(builder, getCompiledName(role, name), result,
                                operands)
        .getResult(0);
  }

  void callChecked(StringRef role, ValueRange operands) {
    Value isOk =
        LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq,
                             call(role, builder.getI32Type(), operands),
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
  // The source's function is still there if it calls itself.
  if (Operation *other = symbols.lookup(name)) {
    auto function = dyn_cast<func::FuncOp>(other);
    if (!function || function.isExternal())
      return emitError(entry.getLoc())
             << "compiled code needs the name '" << name
             << "'; rename this function, or set wrappers=false";
    if (failed(symbols.renameToUnique(other, {})))
      return emitError(other->getLoc(), "cannot rename this function");
  }
  return WrapperBuilder(entry, name).run(symbols);
}
