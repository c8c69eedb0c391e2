//===- LowerRuntime.cpp - Calls of the runtime ----------------------------===//

#include "Common.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTLOWERRUNTIME
#include "superopt/Lowering/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
class RuntimeLowering {
public:
  explicit RuntimeLowering(ModuleOp module)
      : module(module), symbols(module),
        builder(module.getLoc(), module.getContext()),
        converter(module.getContext()),
        pointerType(LLVM::LLVMPointerType::get(module.getContext())) {}

  LogicalResult lower(Operation *op) {
    entry = op->getParentOfType<func::FuncOp>();
    if (!entry || !entry->hasAttr(entryAttrName) ||
        entry.getNumArguments() == 0 ||
        entry.getArgument(0).getType() != pointerType)
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' needs a context, which only a lowered entry has";
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (failed(launch ? lowerLaunch(launch)
                      : lowerParallel(cast<ParallelForOp>(op))))
      return failure();
    op->erase();
    return success();
  }

private:
  FailureOr<LLVM::CallOp> call(StringRef name, Type result,
                               ValueRange arguments) {
    FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
        builder, module, name, llvm::to_vector(arguments.getTypes()), result);
    if (failed(callee))
      return failure();
    return LLVM::CallOp::create(builder, *callee, arguments);
  }

  Value toLLVM(Value value) {
    return castTo(builder, converter.convertType(value.getType()), value);
  }

  LogicalResult lowerParallel(ParallelForOp op) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegion(), captured);
    auto isConstant = [](Value value) {
      return bool(value.getDefiningOp<arith::ConstantOp>());
    };
    SmallVector<Value> fields;
    for (Value value : captured) {
      if (!converter.convertType(value.getType()))
        return emitError(value.getLoc())
               << "the back end cannot compile type " << value.getType();
      if (!isConstant(value))
        fields.push_back(toLLVM(value));
    }
    LLVM::AllocaOp closure = spill(builder, fields);

    Type i64 = builder.getI64Type();
    auto body = func::FuncOp::create(
        op.getLoc(), "superopt_body",
        builder.getFunctionType({pointerType, i64, i64}, {}));
    body.setPrivate();
    symbols.insert(body);
    body.getBody().takeBody(op.getRegion());
    {
      OpBuilder::InsertionGuard guard(builder);
      Value pointer = body.front().insertArgument(0u, pointerType, op.getLoc());
      builder.setInsertionPointToStart(&body.front());
      unsigned index = 0;
      for (Value value : captured) {
        Value local;
        if (isConstant(value)) {
          local = builder.clone(*value.getDefiningOp())->getResult(0);
        } else {
          local = LLVM::LoadOp::create(
              builder, fields[index].getType(),
              getField(builder, pointer, closure.getElemType(), index));
          local = castTo(builder, value.getType(), local);
          ++index;
        }
        replaceAllUsesInRegionWith(value, local, body.getBody());
      }
      builder.setInsertionPointToEnd(&body.front());
      func::ReturnOp::create(builder);
    }
    Value address = toLLVM(func::ConstantOp::create(
        builder, body.getFunctionType(), body.getName()));
    return call("superoptParallelFor",
                LLVM::LLVMVoidType::get(builder.getContext()),
                {entry.getArgument(0), op.getCount(),
                 createInteger(builder, 64, op.getGrain()), address, closure});
  }

  LLVM::GlobalOp createGlobal(const Twine &name, Type type, bool isConstant,
                              LLVM::Linkage linkage, Attribute value = {}) {
    ImplicitLocOpBuilder detached(builder.getLoc(), builder.getContext());
    auto global = LLVM::GlobalOp::create(detached, type, isConstant, linkage,
                                         ("superopt_" + name).str(), value,
                                         /*alignment=*/16);
    symbols.insert(global);
    return global;
  }

  /// The type of `text` with a NUL.
  Type getStringType(StringRef text) {
    return LLVM::LLVMArrayType::get(builder.getI8Type(), text.size() + 1);
  }

  /// Defines the `SuperoptKernel` for a launch.
  LLVM::GlobalOp createKernel(gpu::BinaryOp binary, StringRef name) {
    if (!binary.getOffloadingHandlerAttr() ||
        !isa<EmbedAttr>(binary.getOffloadingHandlerAttr())) {
      auto object = cast<gpu::ObjectAttr>(binary.getObjects()[0]);
      LLVM::GlobalOp image =
          createGlobal(name + "_image", getStringType(object.getObject()),
                       /*isConstant=*/true, LLVM::Linkage::External);
      binary.setOffloadingHandlerAttr(
          EmbedAttr::get(builder.getContext(), SymbolRefAttr::get(image)));
    }
    LLVM::GlobalOp string = createGlobal(
        name + "_name", getStringType(name), /*isConstant=*/true,
        LLVM::Linkage::Internal, builder.getStringAttr(name.str() + '\0'));
    auto type = LLVM::LLVMStructType::getLiteral(
        builder.getContext(), {pointerType, pointerType, pointerType});
    LLVM::GlobalOp kernel = createGlobal(
        name + "_kernel", type, /*isConstant=*/false, LLVM::Linkage::Internal);

    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(&kernel.getInitializerRegion());
    Value value = LLVM::ZeroOp::create(builder, type);
    FlatSymbolRefAttr fields[] = {
        cast<EmbedAttr>(binary.getOffloadingHandlerAttr()).getImage(),
        SymbolRefAttr::get(string)};
    for (auto [index, symbol] : llvm::enumerate(fields))
      value = LLVM::InsertValueOp::create(
          builder, value,
          LLVM::AddressOfOp::create(builder, pointerType, symbol),
          ArrayRef<int64_t>(index));
    LLVM::ReturnOp::create(builder, value);
    return kernel;
  }

  Value toI32(Value size) {
    size = toLLVM(size);
    if (size.getType().isInteger(32))
      return size;
    return LLVM::TruncOp::create(builder, builder.getI32Type(), size);
  }

  LogicalResult lowerLaunch(gpu::LaunchFuncOp op) {
    auto binary = symbols.lookup<gpu::BinaryOp>(op.getKernelModuleName());
    if (!binary || op.hasClusterSize() || op.getAsyncToken() ||
        op.getAsyncObject() || !op.getAsyncDependencies().empty())
      return emitError(op.getLoc(), "only a launch of a gpu.binary, without "
                                    "clusters or tokens, can be lowered");
    SmallVector<Value> values;
    for (Value operand : op.getKernelOperands()) {
      Value value = toLLVM(operand);
      if (auto memref = dyn_cast<MemRefType>(operand.getType()))
        MemRefDescriptor::unpack(builder, op.getLoc(), value, memref, values);
      else if (value.getType().isInteger(1))
        values.push_back(
            LLVM::ZExtOp::create(builder, builder.getI8Type(), value));
      else
        values.push_back(value);
    }
    LLVM::AllocaOp storage = spill(builder, values);
    SmallVector<Value> parameters;
    for (size_t index : llvm::seq(values.size()))
      parameters.push_back(
          getField(builder, storage, storage.getElemType(), index));
    SmallVector<Value> geometry;
    for (Value size :
         {op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ(),
          op.getBlockSizeX(), op.getBlockSizeY(), op.getBlockSizeZ()})
      geometry.push_back(toI32(size));
    Value shared = op.getDynamicSharedMemorySize();

    FailureOr<LLVM::CallOp> status =
        call("superoptLaunch", builder.getI32Type(),
             {entry.getArgument(0),
              LLVM::AddressOfOp::create(
                  builder, createKernel(binary, op.getKernelName())),
              spill(builder, geometry),
              shared ? shared : createInteger(builder, 32, 0),
              spill(builder, parameters)});
    if (failed(status))
      return failure();
    RequireOp::create(builder,
                      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq,
                                           status->getResult(),
                                           createInteger(builder, 32, 0)),
                      Status::DeviceError);
    return success();
  }

  ModuleOp module;
  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType;
  func::FuncOp entry;
};

struct LowerRuntime : superopt::impl::SuperoptLowerRuntimeBase<LowerRuntime> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<ParallelForOp, gpu::LaunchFuncOp>(op))
        ops.push_back(op);
    });
    RuntimeLowering lowering(getOperation());
    for (Operation *op : ops)
      if (failed(lowering.lower(op)))
        return signalPassFailure();
  }
};
} // namespace
