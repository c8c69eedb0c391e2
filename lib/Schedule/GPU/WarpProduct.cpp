//===- WarpProduct.cpp - A warp's product of tiles in shared memory -------===//

#include "WarpProduct.h"
#include "../Maps.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// The lanes form 4 rows of 8, and each adds up an outer product of vectors.
class ScalarProduct : public WarpProduct {
public:
  ScalarProduct(ImplicitLocOpBuilder &builder, Type type, int64_t rows,
                int64_t columns)
      : builder(builder), type(type), rows(rows), columns(columns),
        width(Lanes::maxAlignment / getStorageBytes(type)) {}

  Fragments getFragments(Int lane) const override {
    Fragments fragments{getRow(lane), getColumn(lane), width};
    for (int64_t top = 0; top < rows; top += lanesDown * width)
      for (int64_t row : llvm::seq(top, top + width))
        for (int64_t left = 0; left < columns; left += lanesAcross * width)
          fragments.offsets.emplace_back(row, left);
    return fragments;
  }

  void multiply(const SharedTile &lhs, const SharedTile &rhs, Int lane,
                int64_t depth, MutableArrayRef<Value> sums) const override {
    Lanes lanes{builder, width, Value(), /*isAligned=*/true};
    Type word = builder.getI32Type();
    Int zero(builder, word, 0), one(builder, word, 1);
    auto load = [&](const SharedTile &tile, Value first, int64_t k,
                    int64_t lines, int64_t step) {
      SmallVector<Value> elements;
      for (int64_t line = 0; line < lines; line += step * width) {
        Int offset(builder, word, line + k * tile.kStride);
        llvm::append_range(
            elements, getElements(lanes.load(
                          type, advance(builder, first, type, offset), one)));
      }
      return elements;
    };
    Value firstLeft = lhs.locate(builder, getRow(lane), zero);
    Value firstRight = rhs.locate(builder, getColumn(lane), zero);
    SmallVector<Value> scalars;
    for (Value sum : sums)
      llvm::append_range(scalars, getElements(sum));
    for (int64_t k : llvm::seq(depth)) {
      SmallVector<Value> lefts = load(lhs, firstLeft, k, rows, lanesDown);
      SmallVector<Value> rights =
          load(rhs, firstRight, k, columns, lanesAcross);
      // In this winding order each step has a factor of the one before, which
      // spares it a port of the register file.
      for (size_t strip : llvm::seq(rights.size() / width))
        for (size_t down : llvm::seq(lefts.size()))
          for (size_t across : llvm::seq<size_t>(width)) {
            size_t row = strip % 2 ? lefts.size() - 1 - down : down;
            size_t column =
                strip * width + (down % 2 ? width - 1 - across : across);
            Value &sum = scalars[row * rights.size() + column];
            sum = multiplyAdd(lefts[row], rights[column], sum);
          }
    }
    for (auto [run, sum] : llvm::enumerate(sums))
      sum = vector::FromElementsOp::create(
          builder, sum.getType(), ArrayRef(scalars).slice(run * width, width));
  }

private:
  static constexpr int64_t lanesDown = 4, lanesAcross = 8;

  // Shared memory serves 16 bytes to half a warp at once only if lanes that
  // differ in bit 0, or in bit 1, ask for the same address.
  Int getRow(Int lane) const { return (lane % 2 + lane / 16 * 2) * width; }
  Int getColumn(Int lane) const { return lane / 2 % lanesAcross * width; }

  SmallVector<Value> getElements(Value vector) const {
    return llvm::map_to_vector(
        llvm::seq<int64_t>(width), [&](int64_t lane) -> Value {
          return vector::ExtractOp::create(builder, vector, lane);
        });
  }

  Value multiplyAdd(Value lhs, Value rhs, Value sum) const {
    if (type.isFloat())
      return LLVM::FMAOp::create(builder, lhs, rhs, sum);
    return arith::AddIOp::create(builder, sum,
                                 arith::MulIOp::create(builder, lhs, rhs));
  }

  ImplicitLocOpBuilder &builder;
  Type type;
  int64_t rows, columns;
  unsigned width;
};

/// An instruction multiplies 16 by 16 and 16 by 8. Of each 8 by 8 block of the
/// result, a lane holds two neighbours in row `lane / 4`.
class TensorCoreProduct : public WarpProduct {
public:
  TensorCoreProduct(ImplicitLocOpBuilder &builder, Type type, int64_t rows,
                    int64_t columns)
      : builder(builder), type(type), rows(rows), columns(columns) {}

  Fragments getFragments(Int lane) const override {
    Fragments fragments{lane / 4, lane % 4 * 2, /*length=*/2};
    for (int64_t row = 0; row < rows; row += 16)
      for (int64_t column = 0; column < columns; column += 8)
        fragments.offsets.append({{row, column}, {row + 8, column}});
    return fragments;
  }

  void multiply(const SharedTile &lhs, const SharedTile &rhs, Int lane,
                int64_t depth, MutableArrayRef<Value> sums) const override {
    for (int64_t k = 0; k < depth; k += 16) {
      SmallVector<Square> rights;
      for (int64_t column = 0; column < columns; column += 16)
        rights.push_back(load(rhs, lane, column, k));
      MutableArrayRef<Value> rest = sums;
      for (int64_t row = 0; row < rows; row += 16) {
        Square left = load(lhs, lane, row, k);
        for (const Square &right : rights)
          for (unsigned half : {0, 1}) {
            accumulate(left, {right[half], right[half + 2]},
                       rest.take_front(2));
            rest = rest.drop_front(2);
          }
      }
    }
  }

private:
  /// Sixteen lines of depth 16, as four blocks with the lines running faster.
  using Square = SmallVector<Value, 4>;

  Square load(const SharedTile &tile, Int lane, int64_t line, int64_t k) const {
    // Each lane points to 16 bytes of one block.
    Int blockLine = lane / 8 % 2 * 8, blockK = lane / 16 * 8;
    bool isAlongK = tile.kStride == 1;
    Value first = isAlongK ? tile.locate(builder, blockLine + lane % 8, blockK)
                           : tile.locate(builder, blockLine, blockK + lane % 8);
    Type word = builder.getI32Type();
    Int offset(builder, word, line * tile.lineStride + k * tile.kStride);
    MLIRContext *context = builder.getContext();
    Value blocks = NVVM::LdMatrixOp::create(
        builder,
        LLVM::LLVMStructType::getLiteral(context, {word, word, word, word}),
        advance(builder, first, type, offset), /*num=*/4,
        isAlongK ? NVVM::MMALayout::row : NVVM::MMALayout::col,
        NVVM::LdStMatrixShapeAttr::get(context, 8, 8),
        NVVM::LdStMatrixEltType::B16);
    Square square;
    for (int64_t block : llvm::seq(4)) {
      Value pair = LLVM::ExtractValueOp::create(builder, blocks, block);
      if (type.isF16())
        pair = LLVM::BitcastOp::create(builder, VectorType::get(2, type), pair);
      square.push_back(pair);
    }
    return square;
  }

  void accumulate(ArrayRef<Value> left, ArrayRef<Value> right,
                  MutableArrayRef<Value> pairs) const {
    SmallVector<Value> sums;
    for (Value pair : pairs)
      for (int64_t lane : {0, 1})
        sums.push_back(vector::ExtractOp::create(builder, pair, lane));
    MLIRContext *context = builder.getContext();
    auto factor = NVVM::MMATypesAttr::get(
        context, type.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16);
    Value result = NVVM::MmaOp::create(
        builder,
        LLVM::LLVMStructType::getLiteral(
            context, SmallVector<Type>(4, builder.getF32Type())),
        NVVM::MMAShapeAttr::get(context, 16, 8, 16), /*b1Op=*/nullptr,
        /*intOverflowBehavior=*/nullptr, NVVM::MMALayout::row,
        NVVM::MMALayout::col, factor, factor, left, right, sums);
    for (int64_t position : llvm::seq(4))
      sums[position] = LLVM::ExtractValueOp::create(builder, result, position);
    for (auto [half, pair] : llvm::enumerate(pairs))
      pair = vector::FromElementsOp::create(builder, pair.getType(),
                                            ArrayRef(sums).slice(2 * half, 2));
  }

  ImplicitLocOpBuilder &builder;
  Type type;
  int64_t rows, columns;
};
} // namespace

std::unique_ptr<WarpProduct>
WarpProduct::getScalar(ImplicitLocOpBuilder &builder, Type type, int64_t rows,
                       int64_t columns) {
  return std::make_unique<ScalarProduct>(builder, type, rows, columns);
}

std::unique_ptr<WarpProduct>
WarpProduct::getTensorCore(ImplicitLocOpBuilder &builder, Type type,
                           int64_t rows, int64_t columns) {
  return std::make_unique<TensorCoreProduct>(builder, type, rows, columns);
}
