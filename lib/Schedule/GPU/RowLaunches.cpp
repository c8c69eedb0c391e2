//===- RowLaunches.cpp - The host's side of a GPU reduction ---------------===//
//
// Unless rows are split, one launch makes all passes. Otherwise each pass is a
// launch, whose blocks leave their partial results in scratch memory, and first
// merge those of the earlier passes. A last launch stores what belongs to rows.
//
//===----------------------------------------------------------------------===//

#include "RowLaunches.h"
#include "../Buffers.h"
#include "../Loops.h"
#include "Launch.h"
#include "RowThread.h"
#include "RowTile.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::superopt;

/// Allocates the arrays for the partial results of all blocks.
static Value allocateScratch(ImplicitLocOpBuilder &builder, RowGrid &grid,
                             Int blocks) {
  const RowLayout &layout = grid.layout;
  int64_t rowsPerBlock =
      layout.plan.groups * layout.getTileRows() * layout.getLanesAcross();
  Int cells = (blocks * rowsPerBlock).ceilDiv(Lanes::maxAlignment) *
              Lanes::maxAlignment;
  SmallVector<std::pair<unsigned, int64_t>> arrays;
  int64_t cellBytes = 0;
  for (auto [stage, sizes] : llvm::enumerate(layout.kernel.partialBytes))
    for (unsigned size : sizes)
      arrays.emplace_back(stage, std::exchange(cellBytes, cellBytes + size));
  Value bytes = builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(),
                                                         cells * cellBytes);
  Value buffer = memref::AllocOp::create(
      builder, ArrayRef{getAsOpFoldResult(bytes)}, builder.getI8Type());
  Int address(builder,
              arith::IndexCastOp::create(builder, builder.getI64Type(),
                                         Placement(builder, buffer).address));
  auto type =
      LLVM::LLVMPointerType::get(builder.getContext(), globalAddressSpace);
  for (auto [stage, before] : arrays)
    grid.scratch[stage].push_back(LLVM::IntToPtrOp::create(
        builder, type, Value(address + cells * before)));
  return buffer;
}

/// Builds the launches for at least one row.
static void emitRows(ImplicitLocOpBuilder &builder, SymbolTable &symbols,
                     const RowLayout &layout, NestValues values,
                     StringRef name) {
  const RowPlan &plan = layout.plan;
  const Reduction &reduction = layout.kernel.reduction;
  Int rowBlocks = countGroups(builder, layout, values).ceilDiv(plan.groups);
  Int parts(builder, builder.getI64Type(),
            plan.blocks ? plan.blocks : plan.cluster);
  if (plan.blocks) {
    Int items = Int(builder, values.counts[Reduction::reduced]) /
                layout.getLanesAlong();
    parts = (parts / rowBlocks)
                .min(items.ceilDiv(plan.threads * plan.unroll))
                .max(1);
  }
  Int blocks = rowBlocks * parts;
  RowGrid grid{layout, values, rowBlocks, parts};
  if (narrowIfStatic(builder, values))
    for (Int *count : {&grid.rowBlocks, &grid.parts})
      *count = Int(builder, builder.getI32Type(), *count->getConstant());

  Launch launch{name, blocks, layout.getBlockThreads(),
                layout.getResources().sharedBytes, plan.cluster};
  if (!plan.blocks) {
    emitLaunch(builder, symbols, launch, [&] { emitAllPasses(builder, grid); });
    return;
  }

  // The workspace's size is computed ahead, where nothing may divide by 0.
  Value scratch = allocateScratch(
      builder, grid,
      blocks.getConstant() ? blocks : rowBlocks.max(plan.blocks));
  for (unsigned pass : llvm::seq(reduction.numPasses))
    emitLaunch(builder, symbols, launch,
               [&] { emitSplitPass(builder, grid, pass); });
  if (!reduction.rowStores.empty()) {
    RowLayout last =
        layout.getLastLayout(parts.getConstant().value_or(layout.countParts()));
    RowGrid lastGrid{last, values, grid.rowBlocks, grid.parts, grid.scratch};
    emitLaunch(builder, symbols,
               {name, rowBlocks, last.getBlockThreads(),
                last.getResources().sharedBytes},
               [&] { emitSplitPass(builder, lastGrid, reduction.numPasses); });
  }
  memref::DeallocOp::create(builder, scratch);
}

void superopt::emitVariants(KernelOp op, SymbolTable &symbols,
                            const RowKernel &kernel,
                            ArrayRef<RowVariant> variants) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  NestValues dense(builder, kernel.dense, globalAddressSpace);
  Int rows(builder, dense.counts[Reduction::parallel]);
  Int length(builder, dense.counts[Reduction::reduced]);
  std::function<void(ArrayRef<RowVariant>)> emit =
      [&](ArrayRef<RowVariant> rest) {
        const RowVariant &variant = rest.front();
        RowLayout layout(kernel,
                         variant.isStrided ? kernel.strided : kernel.dense,
                         variant.plan, variant.sizes);
        Int suits = variant.isStrided ? Int::boolean(builder, true)
                                      : createFitTest(builder, layout, dense);
        if (variant.maxRows != anySize)
          suits = suits & rows.le(variant.maxRows);
        if (variant.maxLength != anySize)
          suits = suits & length.le(variant.maxLength);
        auto launch = [&] {
          if (variant.isStrided)
            emitRows(builder, symbols, layout,
                     NestValues(builder, kernel.strided, globalAddressSpace),
                     "reduce_strided");
          else
            emitRows(builder, symbols, layout, dense, "reduce");
        };
        buildIf(builder, suits, launch, [&] { emit(rest.drop_front()); });
      };
  buildIf(builder, !rows.eq(0), [&] { emit(variants); });
}
