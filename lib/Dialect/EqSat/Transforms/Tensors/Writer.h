//===- Writer.h - Tensor ops as steps of a derivation ---------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_WRITER_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_WRITER_H

#include "../Derivation.h"
#include "Indices.h"

namespace mlir::superopt::eqsat {

/// A tensor or a scalar whose dimensions have names.
struct Labelled {
  Derivation::StepId value;
  Subscripts subscripts;
};

/// A derivation for a class of tensors.
class TensorWriter : public Derivation {
public:
  /// `indices` are those that the subscripts will refer to.
  TensorWriter(ValueGraph &graph, Node root, StringRef rule,
               const Indices &indices)
      : Derivation(graph, root, graph.ruleSets.get(rule)), graph(graph),
        indices(indices), real(graph.getOperator(root).real) {}

  Type getType(StepId step) { return (*this)[step].type; }
  OperatorId getOperator(StringRef name, unsigned arity);
  /// The map that leads from `dims` to `subscripts`.
  AffineMap getMap(ArrayRef<Index> dims, ArrayRef<Index> subscripts) const;

  StepId addView(StepId source, AffineMap map, Type type,
                 ArrayRef<StepId> sizes = {});
  StepId addReduce(StepId source, StepId init, StringAttr combiner,
                   ArrayRef<int64_t> dimensions, Type type);
  StepId addContract(std::array<StepId, 2> operands,
                     std::array<AffineMap, 2> maps, StepId init, Type type);
  /// `source` must be static. The slice has its rank.
  StepId addSlice(StepId source, ArrayRef<Span> spans);

  /// Splits each dimension of `source` into as many subscripts as `groups`
  /// says.
  Labelled expand(StepId source, ArrayRef<Index> subscripts,
                  ArrayRef<unsigned> groups);
  /// `tensor` with the dimensions `order`, which has all of its indices.
  StepId arrange(const Labelled &tensor, ArrayRef<Index> order);
  /// Applies a scalar op. With no indices, scalars give a scalar.
  Labelled map(OperatorId op, ArrayRef<Labelled> operands,
               ArrayRef<Index> order, Type element,
               DictionaryAttr properties = nullptr);
  /// These combine along the indices that are not `kept`, from a scalar. A
  /// contraction's operands must both have those, and it follows `kept`'s
  /// order.
  Labelled reduce(const Labelled &source, StringAttr combiner, StepId init,
                  ArrayRef<Index> kept);
  Labelled contract(Labelled lhs, Labelled rhs, StepId init,
                    ArrayRef<Index> kept);

  /// Makes `tensor`, with the dimensions `order`, equal to the root, unless
  /// that takes a size that no class has.
  void uniteAs(const Labelled &tensor, ArrayRef<Index> order);

private:
  RankedTensorType getType(ArrayRef<Index> order, Type element) const;
  /// Drops the pinned dimensions.
  Labelled squeeze(const Labelled &tensor);
  StepId getSize(Index index);

  ValueGraph &graph;
  const Indices &indices;
  bool real, lacksSize = false;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_WRITER_H
