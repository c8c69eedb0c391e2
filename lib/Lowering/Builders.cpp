//===- Builders.cpp - Small pieces of code in the LLVM dialect ------------===//

#include "Builders.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::superopt;

Value superopt::castTo(ImplicitLocOpBuilder &builder, Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

Value superopt::createInteger(ImplicitLocOpBuilder &builder, unsigned width,
                              int64_t value) {
  return LLVM::ConstantOp::create(builder, builder.getIntegerType(width),
                                  value);
}

Value superopt::getField(ImplicitLocOpBuilder &builder, Value pointer,
                         Type type, int32_t index) {
  return LLVM::GEPOp::create(builder, pointer.getType(), type, pointer,
                             ArrayRef<LLVM::GEPArg>{0, index});
}

LLVM::AllocaOp superopt::spill(ImplicitLocOpBuilder &builder,
                               ValueRange values) {
  MLIRContext *context = builder.getContext();
  auto type = LLVM::LLVMStructType::getLiteral(
      context, llvm::to_vector(values.getTypes()));
  Region *body = builder.getBlock()->getParent();
  while (!isa<func::FuncOp>(body->getParentOp()))
    body = body->getParentRegion();
  auto top =
      ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), &body->front());
  auto slot = LLVM::AllocaOp::create(top, LLVM::LLVMPointerType::get(context),
                                     type, createInteger(top, 64, 1));
  for (auto [index, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(builder, value, getField(builder, slot, type, index));
  return slot;
}
