//===- Graph.h - An e-graph as the report keeps it ------------------------===//

#ifndef SUPEROPT_LIB_REPORT_GRAPH_H
#define SUPEROPT_LIB_REPORT_GRAPH_H

#include "mlir/IR/Value.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::superopt {
struct ExtractionAction;
} // namespace mlir::superopt

namespace mlir::superopt::report {

/// What the listing of the RVSDG calls each value.
using ValueNames = DenseMap<Value, std::string>;

/// A copy that outlives the `eqsat.graph`. Classes and nodes are indices.
struct Graph {
  struct Node {
    /// A conversion passes between a machine value and a real number.
    enum Kind : uint8_t { Op, Leaf, Constant, Conversion };

    Kind kind = Op;
    /// Such as "×", and "arith.mulf, by commute".
    std::string label, detail;
    unsigned eclass = 0;
    SmallVector<unsigned, 3> children;
  };
  struct Class {
    std::string type;
    bool real = false;
    /// The source's come first.
    SmallVector<unsigned, 2> nodes;
  };
  struct Form {
    /// The node of each class that it needs.
    DenseMap<unsigned, unsigned> choices;
    std::string rules;
  };
  /// A value that the function uses.
  struct Root {
    std::string name;
    std::optional<unsigned> strict, relaxed;
    /// The relaxed forms that were proposed for it.
    SmallVector<unsigned> forms;
    /// Whether the source has it as a constant, which leaves nothing to show.
    bool isConstant;
    /// The form that the program has, and whether only its approximation.
    unsigned kept = 0;
    bool approximated = false;

    std::optional<unsigned> getClass(unsigned form) const {
      return form == 0 ? strict : relaxed;
    }
    std::optional<unsigned> getDrawnClass() const {
      return isConstant ? std::nullopt : getClass(kept);
    }
  };

  Graph(const ExtractionAction &extraction, const ValueNames &names);

  /// The term of `root` in `form`, as a formula. A long one is cut short.
  std::string spell(const Root &root, unsigned form) const;

  std::vector<Class> classes;
  std::vector<Node> nodes;
  /// The strict one comes first.
  std::vector<Form> forms;
  std::vector<Root> roots;
  bool replacesSource;
};

/// The part of a graph that is drawn.
struct Excerpt {
  struct Box {
    unsigned eclass;
    SmallVector<unsigned, 4> nodes;
  };

  /// Takes all that the classes of the kept forms lead to, if that is little.
  /// Otherwise it takes those forms, then the source, then a few other nodes.
  explicit Excerpt(const Graph &graph);

  /// Draws it as an `svg` element, which has no style or identifier of its own.
  void draw(raw_ostream &os) const;

  const Graph &graph;
  std::vector<Box> boxes;
  /// The position in `boxes` of each class that has one.
  DenseMap<unsigned, unsigned> positions;
  /// Those nodes of the kept forms that are drawn.
  DenseSet<unsigned> extracted;
  size_t numNodes = 0;
  /// How much there was room for.
  enum { PartOfForms, Forms, All } extent = Forms;
};

} // namespace mlir::superopt::report

#endif // SUPEROPT_LIB_REPORT_GRAPH_H
