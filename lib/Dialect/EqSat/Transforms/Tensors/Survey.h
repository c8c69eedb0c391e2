//===- Survey.h - What each tensor class is made of -----------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_SURVEY_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_SURVEY_H

#include "../WrittenForms.h"
#include "Nodes.h"
#include "Rewrites.h"

namespace mlir::superopt::eqsat {

/// What the written form of a real class does in a sum of products.
enum class Role : uint8_t {
  None,
  View,
  /// A static `tensor.expand_shape`.
  Expand,
  Extend,
  Truncate,
  Negate,
  Multiply,
  /// By a constant or by a broadcast.
  Divide,
  Add,
  Subtract,
  Sum,
  Contract,
};

/// The written forms of a graph, with what the rewrites of products ask of
/// them.
class Survey : public WrittenForms {
public:
  struct Traits {
    Role role = Role::None;
    /// Whether it is a product or a sum along some index, or has one as a part
    /// that nothing else uses.
    bool holdsProduct = false, holdsSum = false;
    /// Whether it depends on any contraction, and on a reduction since the
    /// last.
    bool followsProduct = false, followsReduction = false;
    /// Whether finite inputs may make it infinite or NaN, as empty ones do to a
    /// mean or a maximum, by an op since the last contraction.
    bool mayDiverge = false;
    /// How many elements it holds, if it is or folds to a constant.
    std::optional<double> constantSize;
    /// The operations of the expression that it is the root of.
    double cost = 0;
  };

  Survey(ValueGraph &graph, const Leaves &leaves);

  Traits &operator[](ClassId id) { return traits[id]; }

private:
  Role getRole(const ValueGraph &graph, Node node) const;
  void visit(const ValueGraph &graph, Node node, Traits &own);

  std::vector<Traits> traits;
};

/// Computes the products that share an operand as slices of one.
void joinProducts(ValueGraph &graph, Survey &survey);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_SURVEY_H
