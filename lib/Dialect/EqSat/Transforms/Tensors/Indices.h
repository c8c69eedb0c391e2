//===- Indices.h - Names for the dimensions of tensors --------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_INDICES_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_INDICES_H

#include "Nodes.h"

namespace mlir::superopt::eqsat {

/// A class has positional dimensions. A rewrite names them for as long as it
/// runs, as Einstein's notation does, and so need not care for their order.
using Index = unsigned;
/// In place of an index: the dimension is read at 0.
constexpr Index pinned = ~0u;
/// An index for each dimension of a tensor.
using Subscripts = SmallVector<Index, 4>;

/// The subscripts of what `map` indexes, given those of its dimensions.
Subscripts applyMap(AffineMap map, ArrayRef<Index> dims);

/// Those of `indices` that are, or are not, among `others`.
Subscripts intersect(ArrayRef<Index> indices, ArrayRef<Index> others);
Subscripts subtract(ArrayRef<Index> indices, ArrayRef<Index> others);
/// `indices`, and then the new ones of `others`.
Subscripts unite(ArrayRef<Index> indices, ArrayRef<Index> others);

class Indices {
public:
  struct Extent {
    int64_t size;
    /// The size, or the guess for a dynamic one.
    double estimate;
    /// A dimension that has this size.
    ClassId tensor;
    unsigned dim;
    /// The class of a dynamic size, if it is at hand.
    ClassId value = noClass;
    /// Set if it is no index of its own, but runs through all of these.
    Subscripts parts;
  };

  explicit Indices(const ValueGraph &graph) : graph(graph) {}

  /// These make an index for each dimension of a class, or of a view's result.
  Subscripts addDims(ClassId tensor);
  Subscripts addDims(const ViewNode &view);
  /// These give the subscripts of all loops, from those of the result.
  Subscripts addLoops(const ContractNode &contract, ArrayRef<Index> result);
  Subscripts addLoops(const ReduceNode &reduce, ArrayRef<Index> result);
  /// Joins runs of `parts`, of the given lengths, as a reshape joins
  /// dimensions.
  Subscripts addGroups(ArrayRef<Index> parts, ArrayRef<unsigned> lengths);
  /// `index`, or the parts that it stands for.
  Subscripts getParts(Index index) const;
  /// A new index with the same extent.
  Index clone(Index index);

  const Extent &operator[](Index index) const { return extents[index]; }
  /// The points that `indices` span.
  double count(ArrayRef<Index> indices) const;

private:
  Index add(ClassId tensor, unsigned dim);

  const ValueGraph &graph;
  SmallVector<Extent> extents;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_INDICES_H
