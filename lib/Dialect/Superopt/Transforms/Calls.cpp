//===- Calls.cpp - Calls to intrinsics and math libraries -----------------===//

#include "MathLowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;

using Callee = function_ref<Value(ValueRange)>;

//===----------------------------------------------------------------------===//
// Fitting operands to a callee
//===----------------------------------------------------------------------===//

static Value createLaneIndex(OpBuilder &builder, Location loc, int64_t lane) {
  return LLVM::ConstantOp::create(builder, loc, builder.getI32Type(), lane);
}

/// Calls a scalar function on each lane of the operands.
static Value callOnScalars(OpBuilder &builder, Location loc,
                           ValueRange operands, Callee callee) {
  auto type = dyn_cast<VectorType>(operands.front().getType());
  if (!type)
    return callee(operands);
  Value result = LLVM::PoisonOp::create(builder, loc, type);
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane) {
    Value index = createLaneIndex(builder, loc, lane);
    SmallVector<Value> scalars;
    for (Value operand : operands)
      scalars.push_back(
          LLVM::ExtractElementOp::create(builder, loc, operand, index));
    result = LLVM::InsertElementOp::create(builder, loc, result,
                                           callee(scalars), index);
  }
  return result;
}

/// The `count` lanes of `vector` from `first` on. Those beyond its ends repeat
/// the nearest one, since other padding could send a library down a slow path.
static Value takeLanes(OpBuilder &builder, Location loc, Value vector,
                       int first, int count) {
  int size = cast<VectorType>(vector.getType()).getNumElements();
  if (first == 0 && count == size)
    return vector;
  SmallVector<int32_t> mask;
  for (int lane = first; lane < first + count; ++lane)
    mask.push_back(std::clamp(lane, 0, size - 1));
  return LLVM::ShuffleVectorOp::create(builder, loc, vector, vector, mask);
}

/// Calls a function of `lanes` lanes on vectors of any length.
static Value callOnPieces(OpBuilder &builder, Location loc, ValueRange operands,
                          int lanes, Callee callee) {
  int size = cast<VectorType>(operands.front().getType()).getNumElements();
  Value result;
  for (int first = 0; first < size; first += lanes) {
    SmallVector<Value> pieces;
    for (Value operand : operands)
      pieces.push_back(takeLanes(builder, loc, operand, first, lanes));
    Value placed = takeLanes(builder, loc, callee(pieces), -first, size);
    if (!result) {
      result = placed;
      continue;
    }
    SmallVector<int32_t> mask;
    for (int lane = 0; lane < size; ++lane)
      mask.push_back(lane < first ? lane : size + lane);
    result = LLVM::ShuffleVectorOp::create(builder, loc, result, placed, mask);
  }
  return result;
}

/// As above, and on scalars too: they take the same function, so that a result
/// does not depend on whether its element fell into a loop's tail.
static Value callOnVectors(OpBuilder &builder, Location loc,
                           ValueRange operands, int lanes, Callee callee) {
  Type type = operands.front().getType();
  if (isa<VectorType>(type))
    return callOnPieces(builder, loc, operands, lanes, callee);
  Value index = createLaneIndex(builder, loc, 0);
  Value empty = LLVM::PoisonOp::create(builder, loc, VectorType::get(1, type));
  SmallVector<Value> vectors;
  for (Value operand : operands)
    vectors.push_back(
        LLVM::InsertElementOp::create(builder, loc, empty, operand, index));
  return LLVM::ExtractElementOp::create(
      builder, loc, callOnPieces(builder, loc, vectors, lanes, callee), index);
}

//===----------------------------------------------------------------------===//
// Intrinsics
//===----------------------------------------------------------------------===//

static Value callIntrinsic(OpBuilder &builder, Location loc, StringRef name,
                           ValueRange operands, LLVM::FastmathFlags flags) {
  return callOnScalars(builder, loc, operands, [&](ValueRange scalars) {
    auto call =
        LLVM::CallIntrinsicOp::create(builder, loc, scalars.front().getType(),
                                      builder.getStringAttr(name), scalars);
    call.setFastmathFlags(flags);
    return call.getResult(0);
  });
}

static Value callX86Estimate(OpBuilder &builder, ApproxOp op,
                             const Target &target) {
  Location loc = op.getLoc();
  StringRef name = op.getInstruction().drop_front();
  unsigned bits = target.getVectorBits();
  std::string intrinsic =
      llvm::formatv("llvm.x86.{0}.{1}.{2}.{3}", bits == 512 ? "avx512" : "avx",
                    name.drop_back(2), name.take_back(2), bits);
  int lanes = bits / getElementTypeOrSelf(op.getType()).getIntOrFloatBitWidth();
  return callOnVectors(
      builder, loc, op.getInputs(), lanes, [&](ValueRange vectors) {
        SmallVector<Value> arguments = vectors;
        // What masked lanes would keep, and the mask.
        if (bits == 512)
          arguments.append(
              {vectors.front(), LLVM::ConstantOp::create(
                                    builder, loc, builder.getIntegerType(lanes),
                                    APInt::getAllOnes(lanes))});
        return LLVM::CallIntrinsicOp::create(
                   builder, loc, vectors.front().getType(),
                   builder.getStringAttr(intrinsic), arguments)
            .getResult(0);
      });
}

FailureOr<Value> superopt::callEstimate(OpBuilder &builder, ApproxOp op,
                                        const Target &target) {
  StringRef name = op.getInstruction();
  if (!target.hasInstruction(name))
    return op.emitOpError("names an instruction that the target lacks: ")
           << op.getInstructionAttr();
  const Instruction *instruction = lookupInstruction(name);
  if (op.getNumOperands() != instruction->numOperands ||
      !getElementTypeOrSelf(op.getType()).isFloat(instruction->width) ||
      !isa<Float32Type, Float64Type>(getElementTypeOrSelf(op.getType())))
    return op.emitOpError("needs ")
           << instruction->numOperands << " f" << instruction->width
           << " operand(s) for " << op.getInstructionAttr();
  if (!target.isGpu())
    return callX86Estimate(builder, op, target);

  // LLVM has no intrinsic for tanh.approx, but selects it for this flag.
  if (name == "tanh.approx.f32")
    return callIntrinsic(builder, op.getLoc(), "llvm.tanh.f32", op.getInputs(),
                         LLVM::FastmathFlags::afn);
  StringRef stem = name.rsplit('.').first;
  StringRef suffix = llvm::StringSwitch<StringRef>(stem)
                         .StartsWith("div.full", "")
                         .StartsWith("ex2", ".f32")
                         .Default(instruction->width == 64 ? ".d" : ".f");
  return callIntrinsic(builder, op.getLoc(),
                       ("llvm.nvvm." + stem + suffix).str(), op.getInputs(),
                       LLVM::FastmathFlags::none);
}

Value superopt::callExactSqrt(OpBuilder &builder, Location loc, Value operand) {
  bool isF32 = getElementTypeOrSelf(operand).isF32();
  return callIntrinsic(builder, loc, isF32 ? "llvm.sqrt.f32" : "llvm.sqrt.f64",
                       operand, LLVM::FastmathFlags::none);
}

//===----------------------------------------------------------------------===//
// Libraries
//===----------------------------------------------------------------------===//

/// The name of `op` in C's math library.
static std::string getCName(Operation *op, Type element) {
  StringRef name = op->getName().stripDialect();
  if (isa<math::PowFOp>(op))
    name = "pow";
  else if (isa<arith::RemFOp>(op))
    name = "fmod";
  return (name + (element.isF32() ? "f" : "")).str();
}

/// The prefix that the x86 vector function ABI gives a variant.
static std::string getVectorPrefix(const Target &target, int lanes,
                                   unsigned numOperands) {
  unsigned bits = target.getVectorBits();
  char isa = bits == 512 ? 'e' : bits == 256 ? 'd' : 'b';
  return llvm::formatv("_ZGV{0}N{1}{2}_", isa, lanes,
                       std::string(numOperands, 'v'));
}

static FailureOr<LLVM::LLVMFuncOp> declare(Operation *user, StringRef name,
                                           Type type, SymbolTable &symbols) {
  auto signature = LLVM::LLVMFunctionType::get(
      type, SmallVector<Type>(user->getNumOperands(), type));
  if (Operation *existing = symbols.lookup(name)) {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(existing);
    if (function && function.isExternal() &&
        function.getFunctionType() == signature)
      return function;
    return user->emitOpError("needs the library function '")
           << name.str() << "', but the program has a symbol of that name";
  }
  OpBuilder builder(user->getContext());
  auto function =
      LLVM::LLVMFuncOp::create(builder, user->getLoc(), name, signature);
  function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
      user->getContext(),
      SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  function.setNoUnwind(true);
  function.setWillReturn(true);
  symbols.insert(function);
  return function;
}

FailureOr<Value> superopt::callLibrary(OpBuilder &builder, Operation *op,
                                       const Target &target,
                                       SymbolTable &symbols) {
  Location loc = op->getLoc();
  Type element = getElementTypeOrSelf(op->getResult(0));
  int lanes = target.getVectorBits() / element.getIntOrFloatBitWidth();
  std::string prefix =
      target.isGpu() ? "__nv_"
                     : getVectorPrefix(target, lanes, op->getNumOperands());
  FailureOr<LLVM::LLVMFuncOp> function = declare(
      op, prefix + getCName(op, element),
      target.isGpu() ? element : VectorType::get(lanes, element), symbols);
  if (failed(function))
    return failure();

  auto call = [&](ValueRange operands) -> Value {
    return LLVM::CallOp::create(builder, loc, *function, operands).getResult();
  };
  if (target.isGpu())
    return callOnScalars(builder, loc, op->getOperands(), call);
  return callOnVectors(builder, loc, op->getOperands(), lanes, call);
}
