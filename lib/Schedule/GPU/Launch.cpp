//===- Launch.cpp - GPU kernels and their launches ------------------------===//

#include "Launch.h"
#include "../Nest.h"
#include "../Sizes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

static constexpr int64_t maxBlocks = INT32_MAX;

/// Makes parameters of the host's values that `kernel` uses, and returns those.
static SmallVector<Value> capture(gpu::GPUFuncOp kernel) {
  SetVector<Value> captured;
  kernel.walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (!kernel.getBody().isAncestor(operand.getParentRegion()))
        captured.insert(operand);
  });
  Block &body = kernel.front();
  auto builder = OpBuilder::atBlockBegin(&body);
  SmallVector<Value> arguments;
  for (Value value : captured) {
    Value local;
    if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
      local = builder.clone(*constant)->getResult(0);
    } else {
      local = body.addArgument(value.getType(), value.getLoc());
      arguments.push_back(value);
    }
    replaceAllUsesInRegionWith(value, local, kernel.getBody());
  }
  kernel.setFunctionType(builder.getFunctionType(body.getArgumentTypes(), {}));
  return arguments;
}

static gpu::GPUFuncOp outline(ImplicitLocOpBuilder &builder,
                              SymbolTable &symbols, const Launch &launch,
                              function_ref<void()> buildThread) {
  OpBuilder::InsertionGuard guard(builder);
  builder.clearInsertionPoint();
  auto module = gpu::GPUModuleOp::create(builder, launch.name);
  symbols.insert(module);
  symbols.getOp()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                           builder.getUnitAttr());
  builder.setInsertionPointToStart(module.getBody());
  auto kernel = gpu::GPUFuncOp::create(builder, module.getName(),
                                       builder.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef<int32_t>{int32_t(launch.threads), 1, 1});
  if (launch.residentBlocks)
    kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    builder.getI32IntegerAttr(int32_t(launch.residentBlocks)));
  builder.setInsertionPointToStart(&kernel.front());
  buildThread();
  gpu::ReturnOp::create(builder);
  eraseDeadOps(kernel);
  return kernel;
}

LaunchedKernel superopt::emitLaunch(ImplicitLocOpBuilder &builder,
                                    SymbolTable &symbols, const Launch &launch,
                                    function_ref<void()> buildThread) {
  Int blocks(builder, launch.blocks);
  require(builder, blocks.le(maxBlocks), Status::DeviceError);
  gpu::GPUFuncOp kernel = outline(builder, symbols, launch, buildThread);
  Int one(builder, builder.getI64Type(), 1);
  Value sharedBytes;
  if (launch.dynamicSharedBytes)
    sharedBytes = Int(builder, builder.getI32Type(), launch.dynamicSharedBytes);
  std::optional<gpu::KernelDim3> cluster;
  if (launch.clusterSize > 1)
    cluster = {one * launch.clusterSize, one, one};
  auto op = gpu::LaunchFuncOp::create(
      builder, kernel, gpu::KernelDim3{blocks, one, one},
      gpu::KernelDim3{one * launch.threads, one, one}, sharedBytes,
      capture(kernel), /*asyncTokenType=*/Type(),
      /*asyncDependencies=*/ValueRange(), cluster);
  return {kernel, op};
}

bool superopt::narrowIfStatic(ImplicitLocOpBuilder &builder,
                              NestValues &values) {
  constexpr int64_t maxCount = 1 << 28;
  for (Value count : values.counts)
    if (getConstantIntValue(count).value_or(INT64_MAX) > maxCount)
      return false;
  for (const NestValues::Stream &stream : values.streams) {
    int64_t reach = 0;
    for (auto [size, stride] : llvm::zip(values.sizes, stream.strides)) {
      std::optional<int64_t> trips = getConstantIntValue(size);
      std::optional<int64_t> step = getConstantIntValue(stride);
      if (!trips || !step || !llvm::isInt<32>(*trips) ||
          !llvm::isInt<32>(*step))
        return false;
      reach += std::abs(*step) * *trips;
      if (!llvm::isInt<32>(reach))
        return false;
    }
  }
  auto narrow = [&](Value &value) {
    value = Int(builder, builder.getI32Type(), *getConstantIntValue(value));
  };
  llvm::for_each(values.sizes, narrow);
  llvm::for_each(values.counts, narrow);
  for (NestValues::Stream &stream : values.streams)
    llvm::for_each(stream.strides, narrow);
  return true;
}

Int superopt::createThreadId(ImplicitLocOpBuilder &builder, Type type) {
  Value id = gpu::ThreadIdOp::create(builder, gpu::Dimension::x);
  return {builder, arith::IndexCastUIOp::create(builder, type, id)};
}

Int superopt::createBlockId(ImplicitLocOpBuilder &builder, Type type) {
  Value id = gpu::BlockIdOp::create(builder, gpu::Dimension::x);
  return {builder, arith::IndexCastUIOp::create(builder, type, id)};
}

/// To NVPTX, an external array of no elements is the dynamic shared memory.
Value superopt::getDynamicShared(ImplicitLocOpBuilder &builder,
                                 unsigned alignment) {
  Region *region = builder.getBlock()->getParent();
  Block *module = region->getParentOfType<gpu::GPUModuleOp>().getBody();
  std::string name =
      "shared_" + std::to_string(module->getOperations().size() - 1);
  auto top = ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), module);
  auto global = LLVM::GlobalOp::create(
      top, LLVM::LLVMArrayType::get(top.getI8Type(), 0),
      /*isConstant=*/false, LLVM::Linkage::External, name,
      /*value=*/Attribute(), alignment, sharedAddressSpace);
  return LLVM::AddressOfOp::create(builder, global);
}

void superopt::createBarrier(ImplicitLocOpBuilder &builder) {
  gpu::BarrierOp::create(builder);
}

Value superopt::shuffleXor(ImplicitLocOpBuilder &builder, Value value,
                           unsigned mask) {
  Type type = value.getType(), word = builder.getI32Type();
  if (type.isInteger(32) || type.isF32())
    return NVVM::ShflOp::create(
        builder, type, Int(builder, word, -1), value, Int(builder, word, mask),
        Int(builder, word, warpSize - 1), NVVM::ShflKind::bfly, UnitAttr());
  auto shuffleAs = [&]<typename To, typename Back = To>(Type other) -> Value {
    return Back::create(
        builder, type,
        shuffleXor(builder, To::create(builder, other, value), mask));
  };
  if (type.isIndex())
    return shuffleAs.operator()<arith::IndexCastOp>(builder.getI64Type());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (type.isFloat())
    return shuffleAs.operator()<arith::BitcastOp>(builder.getIntegerType(bits));
  if (bits < 32)
    return shuffleAs.operator()<arith::ExtUIOp, arith::TruncIOp>(word);
  Int shift(builder, type, 32);
  auto shuffleHalf = [&](Value half) -> Value {
    half = arith::TruncIOp::create(builder, word, half);
    return arith::ExtUIOp::create(builder, type,
                                  shuffleXor(builder, half, mask));
  };
  Value high = shuffleHalf(arith::ShRUIOp::create(builder, value, shift));
  high = arith::ShLIOp::create(builder, high, shift);
  return arith::OrIOp::create(builder, high, shuffleHalf(value));
}
