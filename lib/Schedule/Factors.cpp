//===- Factors.cpp - What the two sides of a reshape have in common -------===//

#include "Factors.h"
#include "Sizes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;

static int64_t getRank(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank();
}

Value superopt::getReshaped(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                       tensor::ReshapeOp>(op))
    return {};
  auto isPlain = [&](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type && !type.getEncoding() &&
           (type.hasStaticShape() || !isa<tensor::ReshapeOp>(op));
  };
  return isPlain(tensor) && isPlain(op->getOperand(0)) ? op->getOperand(0)
                                                       : Value();
}

OpFoldResult ReshapeTracer::getSize(Value tensor, int64_t dim) {
  return traceSize(tensor, dim, [&](Value origin, int64_t position) {
    Value &size = queries[{origin, position}];
    if (!size) {
      ImplicitLocOpBuilder builder(origin.getLoc(), origin.getContext());
      builder.setInsertionPointAfterValue(origin);
      size = createSize(builder, origin, position);
    }
    return size;
  });
}

SmallVector<std::pair<unsigned, OpFoldResult>>
ReshapeTracer::getSizes(Value tensor) {
  SmallVector<std::pair<unsigned, OpFoldResult>> sizes;
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(tensor.getType()).getShape()))
    if (size != 1)
      sizes.emplace_back(dim, getSize(tensor, dim));
  return sizes;
}

std::optional<Reshape> ReshapeTracer::align(Value source, Value view) {
  Reshape reshape = {source, Factors(getRank(source)), Factors(getRank(view))};
  Builder builder(source.getContext());
  auto from = getSizes(source), to = getSizes(view);
  // Where all other sizes agree and are not 0, the last must too.
  auto isKnown = [](auto lhs, auto rhs) {
    return lhs.second == rhs.second &&
           getConstantIntValue(lhs.second).value_or(0) > 0;
  };
  if (from.size() == to.size() &&
      llvm::count_if(llvm::zip(from, to), [&](auto pair) {
        return !std::apply(isKnown, pair);
      }) == 1)
    for (auto [lhs, rhs] : llvm::zip(from, to))
      rhs.second = lhs.second;

  auto *lhs = from.begin(), *rhs = to.begin();
  while (lhs != from.end() && rhs != to.end()) {
    OpFoldResult factor = lhs->second;
    bool isEqual = lhs->second == rhs->second;
    int64_t left = getConstantIntValue(lhs->second).value_or(0);
    int64_t right = getConstantIntValue(rhs->second).value_or(0);
    if (!isEqual) {
      if (left <= 1 || right <= 1 || (left % right && right % left))
        return std::nullopt;
      factor = builder.getIndexAttr(std::min(left, right));
      (left > right ? lhs : rhs)->second =
          builder.getIndexAttr(std::max(left / right, right / left));
    }
    reshape.ofSource[lhs->first].push_back(factor);
    reshape.ofView[rhs->first].push_back(factor);
    lhs += isEqual || left <= right;
    rhs += isEqual || right <= left;
  }
  if (lhs != from.end() || rhs != to.end())
    return std::nullopt;
  return reshape;
}

Reshape ReshapeTracer::readFactors(auto op) {
  constexpr bool isExpansion =
      std::is_same_v<decltype(op), tensor::ExpandShapeOp>;
  Value fine = isExpansion ? op.getResult() : op.getSrc();
  Factors ofFine(getRank(fine)), ofCoarse;
  // Beside a scalar every size is 1, whatever the type says.
  if (!op.getReassociationIndices().empty())
    for (auto [dim, size] : getSizes(fine))
      ofFine[dim].push_back(size);
  for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
    ofCoarse.emplace_back();
    for (int64_t dim : group)
      llvm::append_range(ofCoarse.back(), ofFine[dim]);
  }
  if (isExpansion)
    std::swap(ofFine, ofCoarse);
  return {op.getSrc(), ofFine, ofCoarse};
}

/// Joins a collapse and then an expansion, if no dimension between them is
/// split by both.
static std::optional<Reshape> compose(Reshape first, Reshape second) {
  auto nonEmpty = [](Factors &factors) {
    return llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(
        factors, [](auto &list) { return !list.empty(); })));
  };
  auto ofSource = nonEmpty(first.ofSource), ofView = nonEmpty(second.ofView);
  size_t from = 0, to = 0;
  for (auto [joined, split] : llvm::zip(first.ofView, second.ofSource)) {
    if (joined.empty() != split.empty() ||
        (joined.size() > 1 && split.size() > 1 && joined != split))
      return std::nullopt;
    if (joined.size() == 1)
      *ofSource[from] = split;
    else if (split.size() == 1)
      *ofView[to] = joined;
    from += joined.size();
    to += split.size();
  }
  return Reshape{first.source, first.ofSource, second.ofView};
}

std::optional<Reshape> ReshapeTracer::trace(Value view) {
  SmallVector<Value> sources;
  for (Value next = getReshaped(view); next; next = getReshaped(next))
    sources.push_back(next);
  if (sources.empty())
    return std::nullopt;
  auto expansion = view.getDefiningOp<tensor::ExpandShapeOp>();
  for (Value source : llvm::reverse(sources)) {
    if (std::optional<Reshape> reshape = align(source, view))
      return reshape;
    auto collapse = sources.front().getDefiningOp<tensor::CollapseShapeOp>();
    if (expansion && collapse && collapse.getSrc() == source)
      if (std::optional<Reshape> reshape =
              compose(readFactors(collapse), readFactors(expansion)))
        return reshape;
  }
  if (expansion)
    return readFactors(expansion);
  if (auto op = view.getDefiningOp<tensor::CollapseShapeOp>())
    return readFactors(op);
  return std::nullopt;
}
