//===- NvptxFaults.cpp - Code that LLVM 22 turns into wrong PTX -----------===//

#include "NvptxFaults.h"

#include "llvm/CodeGen/AtomicExpandUtils.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

/// The same shift amount, through an instruction that LLVM cannot see into.
static llvm::Value *hideAmount(llvm::IRBuilderBase &builder,
                               llvm::Value *amount) {
  if (auto *type = llvm::dyn_cast<llvm::FixedVectorType>(amount->getType())) {
    for (unsigned lane = 0; lane < type->getNumElements(); ++lane) {
      llvm::Value *hidden =
          hideAmount(builder, builder.CreateExtractElement(amount, lane));
      amount = builder.CreateInsertElement(amount, hidden, lane);
    }
    return amount;
  }
  llvm::Type *word = builder.getInt32Ty();
  auto *move = llvm::InlineAsm::get(
      llvm::FunctionType::get(word, word, /*isVarArg=*/false),
      "mov.b32 $0, $1;", "=r,r", /*hasSideEffects=*/false);
  llvm::CallInst *call =
      builder.CreateCall(move, builder.CreateZExtOrTrunc(amount, word));
  call->setDoesNotAccessMemory();
  return builder.CreateZExtOrTrunc(call, amount->getType());
}

static void respellShift(llvm::Instruction &shift) {
  llvm::Value *amount = shift.getOperand(1);
  // `n < width ? x << n : 0` becomes PTX's clamping shift, which sees only 32
  // bits of `n`.
  if (!llvm::isa<llvm::Constant>(amount)) {
    llvm::IRBuilder<> builder(&shift);
    shift.setOperand(1, hideAmount(builder, amount));
    return;
  }
  // A shift into the sign bit, if it is then extended, becomes a wide product
  // with a negative factor.
  auto *bits = llvm::dyn_cast<llvm::ConstantInt>(amount);
  if (shift.getOpcode() == llvm::Instruction::Shl &&
      (amount->getType()->isVectorTy() ||
       (bits && bits->equalsInt(bits->getBitWidth() - 1))))
    shift.setHasNoSignedWrap(false);
}

/// A float's conversion to one bit becomes a comparison of its bits with zero.
static void respellConversion(llvm::CastInst &conversion) {
  llvm::Type *type = conversion.getType();
  if (!type->isIntOrIntVectorTy(1))
    return;
  llvm::IRBuilder<> builder(&conversion);
  llvm::Value *word =
      builder.CreateCast(conversion.getOpcode(), conversion.getOperand(0),
                         type->getWithNewBitWidth(32));
  conversion.replaceAllUsesWith(builder.CreateTrunc(word, type));
  conversion.eraseFromParent();
}

/// `atom.add.f32` flushes subnormals.
static void respellAtomic(llvm::AtomicRMWInst &atomic) {
  if (atomic.getOperation() != llvm::AtomicRMWInst::FAdd ||
      !atomic.getType()->isFloatTy())
    return;
  auto exchange = [](llvm::IRBuilderBase &builder, llvm::Value *address,
                     llvm::Value *expected, llvm::Value *desired,
                     llvm::Align alignment, llvm::AtomicOrdering ordering,
                     llvm::SyncScope::ID scope, llvm::Value *&isDone,
                     llvm::Value *&found, llvm::Instruction *) {
    llvm::Type *word = builder.getInt32Ty();
    llvm::Value *pair = builder.CreateAtomicCmpXchg(
        address, builder.CreateBitCast(expected, word),
        builder.CreateBitCast(desired, word), alignment, ordering,
        llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
    isDone = builder.CreateExtractValue(pair, 1);
    found = builder.CreateBitCast(builder.CreateExtractValue(pair, 0),
                                  expected->getType());
  };
  llvm::expandAtomicRMWToCmpXchg(&atomic, exchange);
}

void mlir::superopt::avoidNvptxFaults(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction *instruction :
         llvm::to_vector(llvm::make_pointer_range(instructions(function)))) {
      if (instruction->isLogicalShift())
        respellShift(*instruction);
      else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
        respellConversion(*llvm::cast<llvm::CastInst>(instruction));
      else if (auto *atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(instruction))
        respellAtomic(*atomic);
    }
  }
}
