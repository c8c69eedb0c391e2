//===- LowerRuntime.cpp - Calls of the runtime ----------------------------===//

#include "Builders.h"
#include "superopt-c/Runtime.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"
#include "superopt/Lowering/Embed.h"
#include "superopt/Lowering/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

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
    if (failed(TypeSwitch<Operation *, LogicalResult>(op)
                   .Case<ParallelForOp, gpu::LaunchFuncOp, DeviceConstantOp,
                         MultiprocessorsOp, TensorMapOp, CublasOp, gpu::WaitOp>(
                       [&](auto known) { return replace(known); })))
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

  LogicalResult replace(ParallelForOp op) {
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

  /// Declares the constant that the object of `binary` will become.
  LLVM::GlobalOp declareImage(gpu::BinaryOp binary) {
    std::string name = getImageName(binary);
    if (auto known = symbols.lookup<LLVM::GlobalOp>(name))
      return known;
    auto object = cast<gpu::ObjectAttr>(binary.getObjects()[0]);
    ImplicitLocOpBuilder detached(builder.getLoc(), builder.getContext());
    auto image = LLVM::GlobalOp::create(
        detached, getStringType(object.getObject()), /*isConstant=*/true,
        LLVM::Linkage::External, name, /*value=*/Attribute());
    symbols.insert(image);
    return image;
  }

  /// Defines the `SuperoptKernel` for a launch.
  LLVM::GlobalOp createKernel(gpu::BinaryOp binary, StringRef name) {
    LLVM::GlobalOp image = declareImage(binary);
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
    FlatSymbolRefAttr fields[] = {SymbolRefAttr::get(image),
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

  /// Ends the entry unless `value` is in the relation `predicate` to 0.
  void requireOfDevice(LLVM::ICmpPredicate predicate, Value value) {
    Value zero = LLVM::ZeroOp::create(builder, value.getType());
    RequireOp::create(builder,
                      LLVM::ICmpOp::create(builder, predicate, value, zero),
                      Status::DeviceError);
  }

  /// Calls a function that returns a status.
  LogicalResult callDevice(StringRef name, ValueRange arguments) {
    FailureOr<LLVM::CallOp> status =
        call(name, builder.getI32Type(), arguments);
    if (succeeded(status))
      requireOfDevice(LLVM::ICmpPredicate::eq, status->getResult());
    return status;
  }

  Value toAddress(Value pointer) {
    if (pointer.getType() == pointerType)
      return pointer;
    Value address =
        LLVM::PtrToIntOp::create(builder, builder.getI64Type(), pointer);
    return LLVM::IntToPtrOp::create(builder, pointerType, address);
  }

  LogicalResult replace(DeviceConstantOp op) {
    MemRefType type = op.getType();
    auto original = symbols.lookup<memref::GlobalOp>(op.getName());
    if (!original || original.getType() != type)
      return op.emitOpError("must name a memref.global of its type");
    LLVM::GlobalOp &state = constants[original];
    if (!state)
      state = createGlobal("constant", pointerType, /*isConstant=*/false,
                           LLVM::Linkage::Internal,
                           LLVM::ZeroAttr::get(op.getContext()));
    MemRefDescriptor onHost(
        toLLVM(memref::GetGlobalOp::create(builder, type, op.getName())));
    int64_t bytes = llvm::PowerOf2Ceil(
        DataLayout(module).getTypeSize(type.getElementType()));
    FailureOr<LLVM::CallOp> copy =
        call("superoptUploadConstant", pointerType,
             {LLVM::AddressOfOp::create(builder, state),
              onHost.alignedPtr(builder, op.getLoc()),
              createInteger(builder, 64, bytes * type.getNumElements())});
    if (failed(copy))
      return failure();
    requireOfDevice(LLVM::ICmpPredicate::ne, copy->getResult());
    op.replaceAllUsesWith(
        castTo(builder, type,
               MemRefDescriptor::fromStaticShape(
                   builder, op.getLoc(), converter, type, copy->getResult())));
    return success();
  }

  LogicalResult replace(MultiprocessorsOp op) {
    FailureOr<LLVM::CallOp> count =
        call("superoptCountMultiprocessors", op.getType(), {});
    if (failed(count))
      return failure();
    requireOfDevice(LLVM::ICmpPredicate::sgt, count->getResult());
    op.replaceAllUsesWith(count->getResult());
    return success();
  }

  LogicalResult replace(TensorMapOp op) {
    LLVM::AllocaOp map = spill(builder, {});
    map.setElemType(
        LLVM::LLVMArrayType::get(builder.getI8Type(), tensorMapBytes));
    map.setAlignment(tensorMapBytes);
    tensorMaps.insert(map);
    op.replaceAllUsesWith(map.getResult());
    auto toConstant = [&](int64_t value) {
      return createInteger(builder, 32, value);
    };
    return callDevice(
        "superoptEncodeTensorMap",
        {map, toAddress(op.getData()),
         toConstant(op.getElement().getIntOrFloatBitWidth() / 8),
         toConstant(op.getSizes().size()), spill(builder, op.getSizes()),
         spill(builder, op.getStrides()),
         spill(builder, llvm::map_to_vector(op.getBox(), toConstant)),
         toConstant(op.getSwizzle())});
  }

  LogicalResult replace(CublasOp op) {
    auto getCode = [](Type type) -> int64_t {
      return TypeSwitch<Type, int64_t>(type)
          .Case([](Float16Type) { return SUPEROPT_F16; })
          .Case([](BFloat16Type) { return SUPEROPT_BF16; })
          .Case([](FloatTF32Type) { return SUPEROPT_TF32; })
          .Case([](Float32Type) { return SUPEROPT_F32; })
          .Default(int64_t(SUPEROPT_F64));
    };
    SmallVector<Value> fields;
    for (ValueRange list :
         {op.getSizes(), op.getLhs(), op.getRhs(), op.getOut()})
      llvm::append_range(fields, list);
    Value bias = op.getBias();
    fields.append({bias ? bias : createInteger(builder, 64, 0),
                   op.getWorkspace(), op.getWorkspaceBytes()});
    for (int64_t field :
         {getCode(op.getFactorType()), getCode(op.getOutType()),
          int64_t(op.getAccumulates()), int64_t(op.getActivation()),
          int64_t(op.getAlgorithm())})
      fields.push_back(createInteger(builder, 64, field));
    FailureOr<LLVM::CallOp> done =
        call("superoptTryCublas", builder.getI32Type(),
             {entry.getArgument(0), spill(builder, fields)});
    if (failed(done))
      return failure();
    op.replaceAllUsesWith(LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne,
                                               done->getResult(),
                                               createInteger(builder, 32, 0))
                              .getResult());
    return success();
  }

  LogicalResult replace(gpu::WaitOp op) {
    if (op.getAsyncToken() || !op.getAsyncDependencies().empty())
      return emitError(op.getLoc(),
                       "only a wait without tokens can be lowered");
    static_assert(offsetof(SuperoptContext, stream) == 0);
    Value stream =
        LLVM::LoadOp::create(builder, pointerType, entry.getArgument(0));
    return callDevice("superoptSynchronizeStream", stream);
  }

  /// An array of pointers to the parameters of a launch.
  Value createParameters(gpu::LaunchFuncOp op) {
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
    for (auto [index, value] : llvm::enumerate(values))
      parameters.push_back(
          tensorMaps.contains(value)
              ? value
              : getField(builder, storage, storage.getElemType(), index));
    return spill(builder, parameters);
  }

  /// The `SuperoptGeometry` of a launch.
  Value createGeometry(gpu::LaunchFuncOp op) {
    SmallVector<Value> fields;
    for (Value size : std::initializer_list<Value>{
             op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ(),
             op.getBlockSizeX(), op.getBlockSizeY(), op.getBlockSizeZ(),
             op.getClusterSizeX(), op.getClusterSizeY(), op.getClusterSizeZ()})
      fields.push_back(size ? toI32(size) : createInteger(builder, 32, 1));
    Value shared = op.getDynamicSharedMemorySize();
    fields.push_back(shared ? shared : createInteger(builder, 32, 0));
    return spill(builder, fields);
  }

  LogicalResult replace(gpu::LaunchFuncOp op) {
    auto binary = symbols.lookup<gpu::BinaryOp>(op.getKernelModuleName());
    if (!binary || op.getAsyncToken() || op.getAsyncObject() ||
        !op.getAsyncDependencies().empty())
      return emitError(op.getLoc(), "only a launch of a gpu.binary, without "
                                    "tokens, can be lowered");
    // The name of its image, as the linker sees it, must be free.
    while (symbols.lookup(getImageName(binary).substr(1)))
      if (failed(symbols.renameToUnique(binary, {})))
        return emitError(binary.getLoc(), "cannot rename this binary");
    return callDevice("superoptLaunch",
                      {entry.getArgument(0),
                       LLVM::AddressOfOp::create(
                           builder, createKernel(binary, op.getKernelName())),
                       createGeometry(op), createParameters(op)});
  }

  ModuleOp module;
  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType;
  func::FuncOp entry;
  DenseSet<Value> tensorMaps;
  /// The `SuperoptConstant` of each global.
  DenseMap<Operation *, LLVM::GlobalOp> constants;
};

struct LowerRuntime : superopt::impl::SuperoptLowerRuntimeBase<LowerRuntime> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<ParallelForOp, gpu::LaunchFuncOp, DeviceConstantOp,
              MultiprocessorsOp, TensorMapOp, CublasOp, gpu::WaitOp>(op))
        ops.push_back(op);
    });
    RuntimeLowering lowering(getOperation());
    for (Operation *op : ops)
      if (failed(lowering.lower(op)))
        return signalPassFailure();
  }
};
} // namespace
