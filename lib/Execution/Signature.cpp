//===- Signature.cpp - What a caller must know about a function -----------===//

#include "superopt/Execution/Signature.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::superopt;

/// Whether `user`, which is not a call, may itself write `memref`.
static bool mayWrite(Operation *user, Value memref) {
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(user))
    return true;
  auto interface = dyn_cast<MemoryEffectOpInterface>(user);
  // Control flow only passes the memref on, and the new name is an alias.
  if (!interface)
    return !user->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !user->hasTrait<OpTrait::IsTerminator>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  return llvm::any_of(effects, [&](MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect()) &&
           (!effect.getValue() || effect.getValue() == memref);
  });
}

/// Whether `argument` may be written, through any alias and in any callee.
static bool isWritten(Value argument, const BufferViewFlowAnalysis &aliases) {
  llvm::SetVector<Value> arguments;
  arguments.insert(argument);
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (Value alias : aliases.resolve(arguments[i])) {
      if (!isa<BaseMemRefType>(alias.getType()))
        continue;
      for (Operation *user : alias.getUsers()) {
        auto call = dyn_cast<CallOpInterface>(user);
        if (!call) {
          if (mayWrite(user, alias))
            return true;
          continue;
        }
        auto callee =
            dyn_cast_or_null<FunctionOpInterface>(call.resolveCallable());
        if (!callee || callee.isExternal())
          return true;
        for (auto [actual, formal] :
             llvm::zip(call.getArgOperands(), callee.getArguments()))
          if (actual == alias)
            arguments.insert(formal);
      }
    }
  }
  return false;
}

static std::optional<Parameter> getParameter(Type type) {
  bool shaped = isa<RankedTensorType, MemRefType>(type);
  Type element = shaped ? cast<ShapedType>(type).getElementType() : type;
  std::optional<ElementType> elementType =
      ElementType::get(debugString(element));
  if (!elementType)
    return std::nullopt;
  if (!shaped)
    return Parameter{Parameter::Scalar, *elementType};

  auto memref = dyn_cast<MemRefType>(type);
  Parameter parameter{memref ? Parameter::MemRef : Parameter::Tensor,
                      *elementType,
                      llvm::to_vector(cast<ShapedType>(type).getShape())};
  int64_t offset;
  if (memref && !memref.getLayout().isIdentity() &&
      failed(memref.getStridesAndOffset(parameter.strides, offset)))
    return std::nullopt;
  return parameter;
}

FailureOr<Signature> Signature::get(FunctionOpInterface function) {
  auto convert = [&](ArrayRef<Type> types, StringRef noun,
                     SmallVectorImpl<Parameter> &parameters) -> LogicalResult {
    for (auto [index, type] : llvm::enumerate(types)) {
      std::optional<Parameter> parameter = getParameter(type);
      if (!parameter)
        return emitError(function.getLoc())
               << noun << " " << index << " has the type " << type
               << "; an entry takes and returns scalars, ranked tensors and "
                  "strided memrefs of i1, i8 to i64, index, f16, bf16, f32 or "
                  "f64";
      parameters.push_back(*parameter);
    }
    return success();
  };
  Signature signature;
  if (failed(convert(function.getArgumentTypes(), "argument",
                     signature.arguments)) ||
      failed(convert(function.getResultTypes(), "result", signature.results)))
    return failure();

  std::optional<BufferViewFlowAnalysis> aliases;
  for (auto [index, argument] : llvm::enumerate(signature.arguments)) {
    FailureOr<std::optional<InputRange>> range = getRange(function, index);
    if (failed(range))
      return failure();
    argument.range = *range;
    if (argument.kind != Parameter::MemRef)
      continue;
    if (!aliases)
      aliases.emplace(function->getParentOp());
    argument.written = isWritten(function.getArgument(index), *aliases);
  }
  return signature;
}

SmallVector<unsigned> Signature::getWrittenArguments() const {
  SmallVector<unsigned> indices;
  for (auto [index, argument] : llvm::enumerate(arguments))
    if (argument.written)
      indices.push_back(index);
  return indices;
}
