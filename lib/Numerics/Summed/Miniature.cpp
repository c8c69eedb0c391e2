//===- Miniature.cpp - A tape's nodes on data that repeat -----------------===//

#include "Miniature.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;
using llvm::Expected;

void numerics::forEachStored(ArrayRef<const Axis *> axes,
                             function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> groups(axes.size()), index(axes.size());
  for (int dim = 0; dim >= 0;) {
    visit(index);
    for (dim = int(axes.size()) - 1; dim >= 0; --dim) {
      groups[dim] = (groups[dim] + 1) % axes[dim]->getNumGroups();
      index[dim] = axes[dim]->firsts[groups[dim]];
      if (groups[dim])
        break;
    }
  }
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

LogicalResult Miniature::merge(const Axis *&axis, const Axis *other) {
  if (axis && axis->size != other->size)
    return failure();
  axis = axis ? table.refine(axis, other) : other;
  return success(axis);
}

std::optional<SmallVector<int64_t>> Miniature::resolve(const Node &node) const {
  SmallVector<int64_t> numbers(node.statics.begin(), node.statics.end());
  const NodeId *next = node.sizes.begin();
  for (int64_t &number : numbers) {
    if (ShapedType::isStatic(number))
      continue;
    std::optional<int64_t> known = getAxes(*next++).number;
    if (!known)
      return std::nullopt;
    number = *known;
  }
  return numbers;
}

LogicalResult Miniature::findLoops(const Node &node, Layout &layout) {
  Axes &loops = layout.axes;
  loops.resize(node.maps.empty() ? node.shape.size()
                                 : node.maps[0].getNumDims());
  for (auto [index, operand] : llvm::enumerate(node.operands))
    for (auto [dim, axis] : llvm::enumerate(getAxes(operand).axes)) {
      unsigned loop = dim;
      if (index < node.maps.size()) {
        auto expr = dyn_cast<AffineDimExpr>(node.maps[index].getResult(dim));
        if (!expr)
          continue;
        loop = expr.getPosition();
      }
      if (failed(merge(loops[loop], axis)))
        return failure();
    }
  layout.summed.assign(loops.begin() + node.shape.size(), loops.end());
  loops.truncate(node.shape.size());
  return success();
}

LogicalResult Miniature::rearrange(const Node &node, Layout &layout) {
  std::optional<SmallVector<int64_t>> numbers = resolve(node);
  if (!numbers)
    return failure();
  ArrayRef<const Axis *> source = getAxes(node.operands[0]).axes;
  Axes &axes = layout.axes;
  auto isEmpty = [](int64_t size) { return size <= 0; };
  switch (node.kind) {
  case Node::View:
    if (llvm::any_of(*numbers, isEmpty))
      return failure();
    for (int64_t size : *numbers)
      axes.push_back(table.getUniform(size));
    return findLoops(node, layout);
  case Node::Collapse:
    for (unsigned dim : llvm::seq(node.shape.size())) {
      axes.push_back(source[node.dimensions[dim]]);
      for (unsigned part = node.dimensions[dim] + 1;
           part < node.dimensions[dim + 1]; ++part)
        axes.back() = table.collapse(axes.back(), source[part]);
    }
    return success();
  case Node::Expand:
    axes.assign(node.shape.size(), table.getUniform(1));
    for (auto [dim, whole] : llvm::enumerate(source)) {
      unsigned first = node.dimensions[dim], end = node.dimensions[dim + 1];
      ArrayRef<int64_t> sizes = ArrayRef(*numbers).slice(first, end - first);
      if (llvm::any_of(sizes, isEmpty) ||
          llvm::product_of(sizes, 1.0) != double(whole->size))
        return failure();
      axes[first] = whole;
      while (--end > first)
        std::tie(axes[first], axes[end]) =
            table.expand(axes[first], (*numbers)[end]);
    }
    return success();
  case Node::Slice:
    for (auto [dim, whole] : llvm::enumerate(source)) {
      int64_t offset = (*numbers)[dim], size = (*numbers)[source.size() + dim];
      int64_t stride = (*numbers)[2 * source.size() + dim];
      double last = offset + double(size - 1) * stride;
      if (size <= 0 || std::min<double>(offset, last) < 0 ||
          std::max<double>(offset, last) >= whole->size)
        return failure();
      if (llvm::is_contained(node.dimensions, dim))
        axes.push_back(table.slice(whole, offset, size, stride));
    }
    return success();
  default:
    axes.assign(source);
    for (NodeId operand : llvm::drop_begin(node.operands))
      for (auto [dim, axis] : llvm::enumerate(getAxes(operand).axes)) {
        if (int64_t(dim) == numbers->front())
          axes[dim] = table.concatenate(axes[dim], axis);
        else if (failed(merge(axes[dim], axis)))
          return failure();
      }
    return success();
  }
}

/// The value of an op on integers that are known without data.
static std::optional<int64_t> fold(const Miniature &miniature,
                                   const Node &node) {
  SmallVector<Cell> input;
  for (unsigned operand : node.formula->variables) {
    auto number = miniature.getAxes(node.operands[operand]).number;
    if (!number)
      return std::nullopt;
    input.push_back({.integer = *number});
  }
  Samples samples(input.size());
  samples.append(input);
  node.formula->evaluator->run(samples, 0);
  return node.formula->evaluator->getResult()->integer;
}

int64_t Miniature::findSize(NodeId input, const Role &role) {
  if (!role.origin)
    return role.isSummed && role.size == testedSize ? periods.dynamicLength
                                                    : role.size;
  auto [id, dim] = *role.origin;
  if (sized.insert({input, id}).second)
    (void)findAllAxes(id);
  return layouts[id] ? layouts[id]->axes[dim]->size : role.size;
}

LogicalResult Miniature::findAxes(NodeId id, Layout &layout) {
  const Node &node = tape[id];
  bool isNumber = node.shape.empty() && !node.type.format;
  switch (node.kind) {
  case Node::Input:
  case Node::Splat:
  case Node::Dense:
    for (auto [dim, extent] : llvm::enumerate(node.shape)) {
      Role role = roles.get(id, dim);
      int64_t size = ShapedType::isStatic(extent) ? extent : findSize(id, role);
      int64_t period = role.isSummed ? periods.summed : periods.other;
      // Slices at round offsets should not hold the same data.
      if (role.isSliced)
        period = 5 * llvm::divideCeil(period, 4);
      if (node.kind == Node::Dense && periods.wholeConstants)
        period = size;
      if (size == 0)
        return failure();
      layout.axes.push_back(
          table.getPeriodic(size, node.kind == Node::Splat ? 1 : period));
    }
    if (isNumber && node.kind == Node::Splat)
      layout.number = cast<IntegerAttr>(node.value).getValue().getSExtValue();
    else if (node.isIndex)
      layout.number = roles.get(id, 0).size;
    return success();
  case Node::Size: {
    ArrayRef<const Axis *> axes = getAxes(node.sizes[0]).axes;
    if (uint64_t(node.statics[0]) >= axes.size())
      return failure();
    layout.number = axes[node.statics[0]]->size;
    return success();
  }
  case Node::Map:
    if (isNumber)
      layout.number = fold(*this, node);
    [[fallthrough]];
  case Node::Sum:
    return findLoops(node, layout);
  default:
    return rearrange(node, layout);
  }
}

static double getWorkPerElement(const Node &node) {
  if (node.kind != Node::Map)
    return node.kind == Node::Sum ? 2 : 8;
  if (getKind(node.formula->opcode) != OpcodeKind::Function)
    return 8;
  bool needsMPFR =
      node.type.width == 64 ||
      llvm::is_contained({Opcode::PowF, Opcode::PowI}, node.formula->opcode);
  return needsMPFR ? 400 : 60;
}

LogicalResult Miniature::findAllAxes(NodeId root) {
  for (NodeId id : tape.slice(root, /*sizes=*/true)) {
    if (layouts[id])
      continue;
    Layout layout;
    if (failed(findAxes(id, layout)) ||
        llvm::is_contained(layout.axes, nullptr))
      return failure();
    // The search for an input's size may have come round to the input.
    if (!layouts[id])
      layouts[id] = std::move(layout);
  }
  return success();
}

Expected<double> Miniature::add(NodeId root) {
  layouts.resize(tape.size());
  if (failed(findAllAxes(root)))
    return createStringError("no sizes were found at which to test it");
  double work = 0;
  for (NodeId id : tape.slice(root))
    work += countStored(layouts[id]->axes) * countStored(layouts[id]->summed) *
            getWorkPerElement(tape[id]);
  return work;
}

//===----------------------------------------------------------------------===//
// Offsets
//===----------------------------------------------------------------------===//

/// What `loops` contribute to the position in a tensor with `axes`, for each of
/// their stored points. They are the dimensions of `map` from `first` on.
/// Without a map, they are the tensor's dimensions.
static Offsets locate(ArrayRef<const Axis *> loops, ArrayRef<const Axis *> axes,
                      AffineMap map = {}, unsigned first = 0) {
  Offsets offsets = {0};
  for (auto [loop, axis] : llvm::enumerate(loops)) {
    std::optional<unsigned> dim = loop;
    if (map)
      dim = map.getResultPosition(
          getAffineDimExpr(first + loop, map.getContext()));
    Offsets steps(axis->getNumGroups());
    if (dim && *dim < axes.size()) {
      uint32_t stride = countStored(axes.drop_front(*dim + 1));
      for (auto [step, index] : llvm::zip_equal(steps, axis->firsts))
        step = axes[*dim]->getGroup(index) * stride;
    }
    Offsets longer;
    longer.reserve(offsets.size() * steps.size());
    for (uint32_t offset : offsets)
      for (uint32_t step : steps)
        longer.push_back(offset + step);
    offsets = std::move(longer);
  }
  return offsets;
}

Offsets Miniature::locateRearranged(const Node &node,
                                    const Layout &layout) const {
  SmallVector<int64_t> numbers = *resolve(node), from;
  Offsets offsets;
  forEachStored(layout.axes, [&](ArrayRef<int64_t> index) {
    const NodeId *operand = node.operands.begin();
    ArrayRef<const Axis *> source = getAxes(*operand).axes;
    uint32_t start = 0;
    from.assign(source.size(), 0);
    if (node.kind == Node::Concat) {
      from.assign(index);
      for (int64_t dim = numbers[0]; from[dim] >= source[dim]->size;
           source = getAxes(*++operand).axes) {
        from[dim] -= source[dim]->size;
        start += countStored(source);
      }
    } else if (node.kind == Node::Slice) {
      llvm::copy(ArrayRef(numbers).take_front(from.size()), from.begin());
      for (auto [dim, position] : llvm::zip_equal(node.dimensions, index))
        from[dim] += position * numbers[2 * from.size() + dim];
    } else if (node.kind == Node::Expand) {
      for (auto [dim, position] : llvm::enumerate(from))
        for (unsigned part = node.dimensions[dim];
             part < node.dimensions[dim + 1]; ++part)
          position = position * numbers[part] + index[part];
    } else {
      for (unsigned dim : llvm::seq(index.size())) {
        int64_t rest = index[dim];
        for (unsigned part = node.dimensions[dim + 1];
             part-- > node.dimensions[dim]; rest /= source[part]->size)
          from[part] = rest % source[part]->size;
      }
    }
    uint32_t offset = 0;
    for (auto [axis, position] : llvm::zip_equal(source, from))
      offset = offset * axis->getNumGroups() + axis->getGroup(position);
    offsets.push_back(start + offset);
  });
  return offsets;
}

const Layout &Miniature::getLayout(NodeId id) {
  const Node &node = tape[id];
  Layout &layout = *layouts[id];
  if (node.operands.empty() || !layout.offsets.empty())
    return layout;
  if (node.kind != Node::Map && node.maps.empty()) {
    layout.offsets.push_back(locateRearranged(node, layout));
    return layout;
  }
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    AffineMap map = index < node.maps.size() ? node.maps[index] : AffineMap();
    ArrayRef<const Axis *> axes = getAxes(operand).axes;
    layout.offsets.push_back(locate(layout.axes, axes, map));
    if (map && node.kind == Node::Sum)
      layout.termOffsets.push_back(
          locate(layout.summed, axes, map, layout.axes.size()));
  }
  if (node.kind == Node::Sum)
    forEachStored(layout.summed, [&](ArrayRef<int64_t> index) {
      double weight = 1;
      for (auto [axis, position] : llvm::zip_equal(layout.summed, index))
        weight *= axis->weights[axis->getGroup(position)];
      layout.weights.push_back(weight);
    });
  return layout;
}

Expected<Layout> Miniature::align(NodeId a, NodeId b) {
  Layout layout{getAxes(a).axes};
  for (auto [axis, other] : llvm::zip_equal(layout.axes, getAxes(b).axes))
    if (failed(merge(axis, other)))
      return createStringError("its shape is not the source's");
  for (NodeId id : {a, b})
    layout.offsets.push_back(locate(layout.axes, getAxes(id).axes));
  return layout;
}
