//===- Indices.cpp - Names for the dimensions of tensors ------------------===//

#include "Indices.h"

#include "superopt/Target/Elements.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

Subscripts eqsat::applyMap(AffineMap map, ArrayRef<Index> dims) {
  Subscripts subscripts;
  for (AffineExpr expr : map.getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    subscripts.push_back(dim ? dims[dim.getPosition()] : pinned);
  }
  return subscripts;
}

Subscripts eqsat::intersect(ArrayRef<Index> indices, ArrayRef<Index> others) {
  return llvm::filter_to_vector<4>(
      indices, [&](Index index) { return llvm::is_contained(others, index); });
}

Subscripts eqsat::subtract(ArrayRef<Index> indices, ArrayRef<Index> others) {
  return llvm::filter_to_vector<4>(
      indices, [&](Index index) { return !llvm::is_contained(others, index); });
}

Subscripts eqsat::unite(ArrayRef<Index> indices, ArrayRef<Index> others) {
  Subscripts all(indices);
  all.append(subtract(others, indices));
  return all;
}

Index Indices::add(ClassId tensor, unsigned dim) {
  auto type = cast<RankedTensorType>(graph.getType(tensor));
  int64_t size = type.getDimSize(dim);
  extents.push_back(
      {size, countElements(type.clone(ArrayRef(size))), tensor, dim});
  return extents.size() - 1;
}

Index Indices::clone(Index index) {
  extents.push_back(extents[index]);
  return extents.size() - 1;
}

Subscripts Indices::addGroups(ArrayRef<Index> parts,
                              ArrayRef<unsigned> lengths) {
  Subscripts joined;
  for (unsigned length : lengths) {
    if (length == 1) {
      joined.push_back(parts.consume_front());
      continue;
    }
    Extent group{};
    while (length-- != 0)
      group.parts.append(getParts(parts.consume_front()));
    joined.push_back(extents.size());
    extents.push_back(std::move(group));
  }
  return joined;
}

Subscripts Indices::getParts(Index index) const {
  if (index == pinned || extents[index].parts.empty())
    return {index};
  return extents[index].parts;
}

Subscripts Indices::addDims(ClassId tensor) {
  Subscripts dims;
  for (int64_t dim :
       llvm::seq(cast<ShapedType>(graph.getType(tensor)).getRank()))
    dims.push_back(add(tensor, dim));
  return dims;
}

Subscripts Indices::addDims(const ViewNode &view) {
  Subscripts dims = addDims(graph.tables.getClass(view.node));
  const ClassId *size = view.sizes.begin();
  for (Index index : dims)
    if (ShapedType::isDynamic(extents[index].size))
      extents[index].value = *size++;
  return dims;
}

Subscripts Indices::addLoops(const ContractNode &contract,
                             ArrayRef<Index> result) {
  Subscripts loops(result);
  for (unsigned loop :
       llvm::seq<unsigned>(result.size(), contract.maps[0].getNumDims())) {
    auto getDim = [&](unsigned side) {
      return *contract.maps[side].getResultPosition(
          getAffineDimExpr(loop, graph.getContext()));
    };
    ClassId lhs = contract.operands[0];
    unsigned side =
        graph.getConstant(lhs) ||
        cast<ShapedType>(graph.getType(lhs)).isDynamicDim(getDim(0));
    loops.push_back(add(contract.operands[side], getDim(side)));
  }
  return loops;
}

Subscripts Indices::addLoops(const ReduceNode &reduce, ArrayRef<Index> result) {
  Subscripts loops;
  for (int64_t dim :
       llvm::seq(cast<ShapedType>(graph.getType(reduce.source)).getRank()))
    loops.push_back(llvm::is_contained(reduce.dimensions, dim)
                        ? add(reduce.source, dim)
                        : result.consume_front());
  return loops;
}

double Indices::count(ArrayRef<Index> indices) const {
  double points = 1;
  for (Index index : indices)
    points *= extents[index].estimate;
  return points;
}
