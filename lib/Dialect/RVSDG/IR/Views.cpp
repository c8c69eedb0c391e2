//===- Views.cpp - What a view does to its source -------------------------===//

#include "superopt/Dialect/RVSDG/IR/Views.h"

using namespace mlir;
using namespace mlir::superopt;
using rvsdg::ViewShape;

bool ViewShape::broadcasts() const {
  return llvm::any_of(llvm::seq(map.getNumDims()), [&](unsigned dim) {
    return result.getDimSize(dim) != 1 && !map.isFunctionOfDim(dim);
  });
}

bool ViewShape::selects() const {
  return llvm::any_of(llvm::seq(map.getNumResults()), [&](unsigned dim) {
    return map.getResult(dim) == 0 &&
           cast<ShapedType>(source).getDimSize(dim) != 1;
  });
}

bool ViewShape::casts() const {
  return llvm::any_of(llvm::seq(map.getNumResults()), [&](unsigned dim) {
    return map.getResult(dim) != 0 &&
           cast<ShapedType>(source).getDimSize(dim) !=
               result.getDimSize(map.getDimPosition(dim));
  });
}

bool ViewShape::onlyReshapes() const {
  auto tensor = dyn_cast<RankedTensorType>(source);
  AffineMap reshape = tensor ? getReshapeMap(tensor, result) : AffineMap();
  return reshape &&
         llvm::all_of(llvm::seq(map.getNumResults()), [&](unsigned dim) {
           return tensor.getDimSize(dim) == 1 ||
                  map.getResult(dim) == reshape.getResult(dim);
         });
}

AffineMap rvsdg::getReshapeMap(RankedTensorType source,
                               RankedTensorType result) {
  MLIRContext *context = source.getContext();
  SmallVector<AffineExpr> subscripts(source.getRank(),
                                     getAffineConstantExpr(0, context));
  ArrayRef<int64_t> from = source.getShape();
  size_t next = 0;
  auto skipUnits = [&] {
    while (next != from.size() && from[next] == 1)
      ++next;
  };
  for (auto [dim, size] : llvm::enumerate(result.getShape())) {
    if (size == 1)
      continue;
    skipUnits();
    if (next == from.size() || from[next] != size)
      return {};
    subscripts[next++] = getAffineDimExpr(dim, context);
  }
  skipUnits();
  if (next != from.size())
    return {};
  return AffineMap::get(result.getRank(), /*symbolCount=*/0, subscripts,
                        context);
}
