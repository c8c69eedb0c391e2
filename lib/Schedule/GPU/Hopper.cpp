//===- Hopper.cpp - Asynchronous copies, barriers and products ------------===//

#include "Hopper.h"
#include "../Lanes.h"
#include "Launch.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;

static Type getClusterPointerType(MLIRContext *context) {
  constexpr unsigned clusterAddressSpace = 7;
  return LLVM::LLVMPointerType::get(context, clusterAddressSpace);
}

Value Hopper::advanceBytes(Value pointer, Int bytes) const {
  return advance(builder, pointer, builder.getI8Type(), bytes);
}

//===----------------------------------------------------------------------===//
// Warps, clusters and barriers
//===----------------------------------------------------------------------===//

Int Hopper::getWarp(Int thread) const {
  return {builder, NVVM::ShflOp::create(builder, builder.getI32Type(),
                                        createWord(-1), thread / warpSize,
                                        createWord(0), createWord(warpSize - 1),
                                        NVVM::ShflKind::idx, UnitAttr())};
}

Int Hopper::elect() const {
  return {builder, NVVM::ElectSyncOp::create(builder, builder.getI1Type(),
                                             /*membermask=*/Value())};
}

void Hopper::syncWarp() const {
  NVVM::SyncWarpOp::create(builder, createWord(-1));
}

void Hopper::arriveInCluster() const {
  NVVM::ClusterArriveRelaxedOp::create(builder, UnitAttr());
}

void Hopper::waitForCluster() const {
  NVVM::ClusterWaitOp::create(builder, UnitAttr());
}

Value Hopper::mapToBlock(Value pointer, Int rank) const {
  return NVVM::MapaOp::create(
      builder, getClusterPointerType(builder.getContext()), pointer, rank);
}

void Hopper::initBarrier(Value barrier, int64_t count) const {
  NVVM::MBarrierInitOp::create(builder, barrier, createWord(count),
                               /*predicate=*/Value());
}

void Hopper::arrive(Value barrier) const {
  NVVM::MBarrierArriveOp::create(builder, Type(), barrier, /*count=*/Value(),
                                 NVVM::MemScopeKind::CTA, /*relaxed=*/false);
}

void Hopper::arriveAndExpect(Value barrier, int64_t bytes) const {
  NVVM::MBarrierArriveExpectTxOp::create(
      builder, Type(), barrier, createWord(bytes), NVVM::MemScopeKind::CTA,
      /*relaxed=*/false, /*predicate=*/Value());
}

void Hopper::waitForPhase(Value barrier, Int parity) const {
  OpBuilder::InsertionGuard guard(builder);
  auto loop = scf::WhileOp::create(builder, TypeRange(), ValueRange());
  builder.createBlock(&loop.getBefore());
  Int isOver(builder, NVVM::MBarrierTryWaitOp::create(
                          builder, builder.getI1Type(), barrier, parity,
                          /*ticks=*/Value(), NVVM::MemScopeKind::CTA,
                          /*relaxed=*/false));
  scf::ConditionOp::create(builder, !isOver, ValueRange());
  builder.createBlock(&loop.getAfter());
  scf::YieldOp::create(builder);
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

void Hopper::load(Value destination, Value map, ValueRange coordinates,
                  Value barrier, int64_t blocks) const {
  // A block's own address means the same in its cluster.
  Value address =
      LLVM::PtrToIntOp::create(builder, builder.getI64Type(), destination);
  destination = LLVM::IntToPtrOp::create(
      builder, getClusterPointerType(builder.getContext()), address);
  Value mask;
  if (blocks > 1)
    mask = Int(builder, builder.getI16Type(), (1 << blocks) - 1);
  NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
      builder, destination, map, coordinates, barrier,
      /*im2colOffsets=*/ValueRange(), mask, /*l2CacheHint=*/Value(),
      NVVM::TMALoadMode::TILE, /*isCTAOnly=*/false, /*group=*/nullptr,
      /*predicate=*/Value());
}

void Hopper::sendToFirst(Value pointer, int64_t bytes, Value barrier) const {
  // The op takes the other block's barrier as a pointer to shared memory.
  Value address = LLVM::PtrToIntOp::create(builder, builder.getI64Type(),
                                           mapToBlock(barrier, createWord(0)));
  Value remote = LLVM::IntToPtrOp::create(builder, barrier.getType(), address);
  NVVM::CpAsyncBulkSharedCTAToSharedClusterOp::create(
      builder, mapToBlock(pointer, createWord(0)), pointer, remote,
      createWord(bytes));
}

void Hopper::store(Value source, Value map, ValueRange coordinates) const {
  NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
      builder, map, source, coordinates, /*l2CacheHint=*/Value(),
      NVVM::TMAStoreMode::TILE, /*predicate=*/Value());
  NVVM::CpAsyncBulkCommitGroupOp::create(builder);
}

void Hopper::waitForStores(unsigned pending) const {
  NVVM::CpAsyncBulkWaitGroupOp::create(builder, pending,
                                       /*read=*/builder.getUnitAttr());
}

void Hopper::fenceForCopies() const {
  NVVM::FenceProxyOp::create(
      builder, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(builder.getContext(),
                                 NVVM::SharedSpace::shared_cta));
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

// A descriptor counts in 16 bytes. It has the address in bits 0 to 13, the
// distance between panels from bit 16, that between groups of 8 rows from bit
// 32, and the kind of swizzle from bit 62. The upper half never changes, so
// only the lower one is kept.
static constexpr int64_t descriptorUnit = 16;
static constexpr int64_t descriptorTop =
    (int64_t(1) << 62) | (swizzlePeriod / descriptorUnit) << 32;

Hopper::Factor Hopper::describe(Value pointer, bool isAlongK,
                                int64_t panelBytes) const {
  Int address(builder,
              LLVM::PtrToIntOp::create(builder, builder.getI32Type(), pointer));
  int64_t leading = isAlongK ? 1 : panelBytes / descriptorUnit;
  return {(address / descriptorUnit & 0x3fff) | leading << 16, isAlongK};
}

Hopper::Factor Hopper::advanceBytes(Factor factor, Int bytes) const {
  return {bytes / descriptorUnit + factor.descriptor, factor.isAlongK};
}

/// The same f32, through an empty statement that stays where it is. LLVM does
/// not know that a product's registers change until it is waited for.
static Value pin(ImplicitLocOpBuilder &builder, Value value) {
  return LLVM::InlineAsmOp::create(
             builder, value.getType(), value, /*asm_string=*/StringRef(""),
             /*constraints=*/StringRef("=f,0"), /*has_side_effects=*/true,
             /*is_align_stack=*/false, LLVM::TailCallKind::None,
             /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr)
      .getRes();
}

Value Hopper::pack(ArrayRef<Value> sums) const {
  Value packed = LLVM::PoisonOp::create(
      builder, LLVM::LLVMStructType::getLiteral(
                   builder.getContext(),
                   SmallVector<Type>(sums.size(), builder.getF32Type())));
  for (auto [position, sum] : llvm::enumerate(sums))
    packed = LLVM::InsertValueOp::create(builder, packed, pin(builder, sum),
                                         ArrayRef<int64_t>(position));
  return packed;
}

static int64_t countSums(Value sums) {
  return int64_t(cast<LLVM::LLVMStructType>(sums.getType()).getBody().size());
}

SmallVector<Value> Hopper::unpack(Value sums) const {
  return llvm::map_to_vector(llvm::seq(countSums(sums)), [&](int64_t position) {
    return pin(builder, LLVM::ExtractValueOp::create(builder, sums, position));
  });
}

Value Hopper::multiply(Type element, Factor lhs, Factor rhs, Value sums) const {
  auto complete = [&](Factor factor) {
    return Int(builder, arith::ExtUIOp::create(builder, builder.getI64Type(),
                                               factor.descriptor)) |
           descriptorTop;
  };
  using NVVM::MMALayout;
  NVVM::WGMMATypes type =
      element.isF16() ? NVVM::WGMMATypes::f16 : NVVM::WGMMATypes::bf16;
  return NVVM::WgmmaMmaAsyncOp::create(
      builder, sums.getType(), sums, complete(lhs), complete(rhs),
      NVVM::MMAShapeAttr::get(builder.getContext(), 64,
                              int(2 * countSums(sums)), 16),
      type, type, NVVM::WGMMATypes::f32, NVVM::WGMMAScaleOut::one,
      NVVM::WGMMAScaleIn::one, NVVM::WGMMAScaleIn::one,
      lhs.isAlongK ? MMALayout::row : MMALayout::col,
      rhs.isAlongK ? MMALayout::col : MMALayout::row, /*satfinite=*/nullptr);
}
