//===- ProductParts.cpp - An f32 product as products of bf16 parts --------===//
//
// One launch writes the parts of both factors, joined along K so that a single
// bf16 product adds up all of theirs. It also flags factors that parts cannot
// hold. Then both that product and an f32 one are launched, and the flags tell
// each whether to run.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Sizes.h"
#include "BlockProduct.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;
using Side = Contraction::Side;

static Value isUnsplittable(const Lanes &lanes, Value value) {
  ImplicitLocOpBuilder &builder = lanes.builder;
  Value magnitude = math::AbsFOp::create(builder, value);
  auto compare = [&](arith::CmpFPredicate predicate, float limit) {
    Value bound =
        arith::ConstantOp::create(builder, builder.getF32FloatAttr(limit));
    return Int(builder, arith::CmpFOp::create(builder, predicate, magnitude,
                                              lanes.splat(bound)));
  };
  using enum arith::CmpFPredicate;
  Value result = compare(UGT, greatestSplittable) |
                 (compare(OGT, 0) & compare(OLT, leastSplittable));
  if (lanes.count == 1)
    return result;
  return vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                     result);
}

/// Writes the parts of the elements from `position` on, in the order in which
/// they are read. Returns whether any is unsplittable.
static Value splitElements(const ProductCall &call, Side side,
                           const Access &access, Int position, Value parts) {
  ImplicitLocOpBuilder &builder = call.builder;
  const GPUProduct &product = call.product;
  Contraction::Group inner = K, outer = GPUProduct::getGroup(side);
  if (!product.isAlongK(side))
    std::swap(inner, outer);
  Lanes lanes{builder, access.width, Value(), /*isAligned=*/true};
  Point point(call.values, lanes, access.loop);
  Int row = position / call.getCount(inner);
  point.moveTo(inner, position % call.getCount(inner))
      .moveTo(outer, row % call.getCount(outer))
      .moveTo(Batch, row / call.getCount(outer));
  Value value = product.cast(lanes, side, product.getOperandValue(point, side));

  SmallVector<Value, 3> pieces;
  for (Value rest = value; pieces.size() < 3;) {
    pieces.push_back(arith::TruncFOp::create(
        builder, lanes.widen(builder.getBF16Type()), rest));
    rest = arith::SubFOp::create(
        builder, rest,
        arith::ExtFOp::create(builder, rest.getType(), pieces.back()));
  }
  // What follows K in the layout repeats for each product.
  Int run = call.getCount(K);
  if (inner != K)
    run = run * call.getCount(inner);
  ArrayRef<std::array<unsigned, 2>> products =
      getPartProducts(*product.getPrecision());
  for (auto [number, pair] : llvm::enumerate(products)) {
    Int offset =
        (position / run * products.size() + number) * run + position % run;
    lanes.store(pieces[pair[side]],
                advance(builder, parts, builder.getBF16Type(), offset),
                call.createWord(1));
  }
  return isUnsplittable(lanes, value);
}

static void launchSplit(const ProductCall &call, ArrayRef<Access> accesses,
                        ArrayRef<Value> parts, Value flags, StringRef name) {
  ImplicitLocOpBuilder &builder = call.builder;
  constexpr int64_t threads = 512, blocks = ProductGuard::numFlags;
  Type i64 = builder.getI64Type();
  emitLaunch(
      builder, call.symbols, {name, Int(builder, i64, blocks), threads}, [&] {
        Int block = createBlockId(builder, i64);
        Int thread = createThreadId(builder, i64);
        Value isFlagged = Int::boolean(builder, false);
        for (Side side : {Lhs, Rhs}) {
          int64_t width = accesses[side].width;
          Int count = call.getCount(Batch) * call.getCount(K) *
                      call.getCount(GPUProduct::getGroup(side));
          isFlagged = buildFold(
              builder, (block * threads + thread) * width, count,
              blocks * threads * width, isFlagged,
              [&](Int position, ValueRange before) -> SmallVector<Value> {
                return {Int(builder, splitElements(call, side, accesses[side],
                                                   position, parts[side])) |
                        before[0]};
              })[0];
        }
        Type word = builder.getI32Type(), byte = builder.getI8Type();
        Value any = NVVM::BarrierOp::create(
                        builder, word, /*barrierId=*/Value(),
                        /*numberOfThreads=*/Value(),
                        NVVM::BarrierReductionAttr::get(
                            builder.getContext(), NVVM::BarrierReduction::OR),
                        arith::ExtUIOp::create(builder, word, isFlagged))
                        .getRes();
        buildIf(builder, thread.eq(0), [&] {
          Lanes{builder}.store(arith::TruncIOp::create(builder, byte, any),
                               advance(builder, flags, byte, block),
                               call.createWord(1));
        });
      });
}

static Value getSize(ImplicitLocOpBuilder &builder, Value memref,
                     unsigned dim) {
  auto allocation = memref.getDefiningOp<memref::AllocaOp>();
  if (allocation && allocation.getType().isDynamicDim(dim))
    return allocation
        .getDynamicSizes()[allocation.getType().getDynamicDimIndex(dim)];
  return createSize(builder, memref, dim);
}

namespace {
/// The parts of a factor, and their subscripts in a product whose last loop is
/// the only one that it sums over.
struct Parts {
  Scratch scratch;
  AffineMap subscripts;
};
} // namespace

static Parts allocateParts(const ProductCall &call, Side side) {
  ImplicitLocOpBuilder &builder = call.builder;
  const GPUProduct &product = call.product;
  const Stage &stage = product.getProduct();
  LoopMap output = stage.getSubscripts(product.getOutputOperand());
  Value sums = stage.op->getOperand(product.getOutputOperand());
  SmallVector<Value> sizes;
  SmallVector<AffineExpr> subscripts;
  auto addGroup = [&](Contraction::Group group) {
    for (auto [dim, loop] : llvm::enumerate(output))
      if (loop && product.nest.positions[*loop] &&
          product.getGroupOf(*product.nest.positions[*loop]) == group) {
        sizes.push_back(getSize(builder, sums, dim));
        subscripts.push_back(builder.getAffineDimExpr(dim));
      }
  };
  addGroup(Batch);
  if (product.isAlongK(side))
    addGroup(GPUProduct::getGroup(side));
  sizes.push_back(call.getCount(K) * product.countProducts());
  subscripts.push_back(builder.getAffineDimExpr(output.size()));
  if (!product.isAlongK(side))
    addGroup(GPUProduct::getGroup(side));
  return {
      Scratch(builder, sizes, builder.getBF16Type()),
      AffineMap::get(output.size() + 1, 0, subscripts, builder.getContext())};
}

/// A copy of the kernel that multiplies the parts. Its prologues are dead.
static KernelOp createPartsKernel(const ProductCall &call,
                                  ArrayRef<Parts> parts) {
  ImplicitLocOpBuilder &builder = call.builder;
  KernelOp original = call.product.kernel;
  IRMapping mapping;
  auto kernel = cast<KernelOp>(builder.clone(*original, mapping));
  Operation *old = mapping.lookup(call.product.getProduct().op.getOperation());
  Value sums = old->getOperand(call.product.getOutputOperand());
  unsigned rank = cast<MemRefType>(sums.getType()).getRank();
  SmallVector<utils::IteratorType> kinds(rank, utils::IteratorType::parallel);
  kinds.push_back(utils::IteratorType::reduction);
  AffineMap maps[] = {
      parts[Lhs].subscripts, parts[Rhs].subscripts,
      builder.getMultiDimIdentityMap(rank + 1).getMajorSubMap(rank)};
  OpBuilder inside(old);
  linalg::GenericOp::create(
      inside, old->getLoc(),
      ValueRange{parts[Lhs].scratch.memref, parts[Rhs].scratch.memref}, sums,
      maps, kinds, [](OpBuilder &nested, Location loc, ValueRange arguments) {
        ImplicitLocOpBuilder body(loc, nested);
        Value lhs =
            arith::ExtFOp::create(body, body.getF32Type(), arguments[0]);
        Value rhs =
            arith::ExtFOp::create(body, body.getF32Type(), arguments[1]);
        Value sum = arith::AddFOp::create(
            body, arguments[2], arith::MulFOp::create(body, lhs, rhs));
        linalg::YieldOp::create(body, sum);
      });
  old->erase();
  return kernel;
}

void superopt::emitPartsProduct(
    const GPUProduct &product, SymbolTable &symbols, int64_t split,
    function_ref<void(const ProductCall &)> emitVariants) {
  emitProduct(product, symbols, /*split=*/1, [&](const ProductCall &call) {
    ImplicitLocOpBuilder &builder = call.builder;
    Parts parts[] = {allocateParts(call, Lhs), allocateParts(call, Rhs)};
    Scratch flags(builder, Value(call.createWord(ProductGuard::numFlags)),
                  builder.getI8Type());
    auto launch = [&](unsigned width, StringRef name,
                      function_ref<void()> otherwise) {
      ProductCall variant = call;
      Access accesses[] = {product.getFactorAccess(Lhs, width),
                           product.getFactorAccess(Rhs, width)};
      Int fits = variant.assume(accesses[Lhs]);
      fits = fits & variant.assume(accesses[Rhs]);
      buildIf(
          builder, fits,
          [&] {
            launchSplit(
                variant, accesses,
                {parts[Lhs].scratch.pointer, parts[Rhs].scratch.pointer},
                flags.pointer, name);
          },
          otherwise);
    };
    launch(4, "product_parts",
           [&] { launch(1, "product_parts_strided", [] {}); });

    KernelOp kernel = createPartsKernel(call, parts);
    emitProduct(GPUProduct(*Contraction::match(kernel)), symbols, split,
                emitVariants,
                {flags.pointer, /*runsIfFlagged=*/false,
                 getTermsPerSum(*product.getPrecision())});
    kernel.erase();
    ProductCall exact = call;
    exact.guard = {flags.pointer, /*runsIfFlagged=*/true};
    emitStridedProduct(exact, /*usesTensorCores=*/false);
    for (const Scratch &scratch :
         {flags, parts[Rhs].scratch, parts[Lhs].scratch})
      scratch.free(builder);
  });
}
