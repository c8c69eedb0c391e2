//===- ValueGraph.h - An eqsat.graph in the engine's tables ---------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/EGraph/Runner.h"
#include "superopt/Rules/Rule.h"

#include <deque>

namespace mlir::superopt::eqsat {

using egraph::ClassId;
using egraph::Node;

/// The engine's graph, with the meaning of its operators and payloads.
class ValueGraph {
public:
  enum class Form : uint8_t { Op, Leaf, Constant, Project, Lift, Round };

  /// What a pattern selects nodes by.
  struct Operator {
    Form form;
    bool real;
    /// It has no discardable attributes and, as an op, no properties.
    bool plain;
    /// Of an op. `scalarOp` is null for ops of other dialects.
    StringAttr name;
    const ScalarOp *scalarOp;
  };

  /// The rest of a node's key.
  struct Payload {
    Type type;
    /// The properties, or a constant's value. Null if there are none.
    Attribute data;
    /// The discardable attributes. Null if there are none.
    DictionaryAttr attributes;
    /// Of a constant.
    std::optional<Constant> constant;
  };

  /// Loads `op`, which stays as it is until `writeBack`.
  explicit ValueGraph(GraphOp op);
  /// Makes the op hold what the rebuilt tables hold.
  void writeBack();

  /// The operator of the plain nodes of `op`.
  egraph::OperatorId getOperator(const ScalarOp &op, bool real);
  const Operator &getOperator(Node node) const { return operators[node.op]; }
  const Payload &getPayload(Node node) const {
    return payloads[tables.getPayload(node)];
  }
  Type getType(ClassId id) const { return classes[id].type; }
  Location getLoc(Node node) const;

  /// The value of a class that is known to be constant, or null.
  const Constant *getConstant(ClassId id) const { return classes[id].constant; }
  void setConstant(ClassId id, const Constant *constant) {
    classes[id].constant = constant;
  }

  /// These add a node that is derived from `cause`, and return its class, which
  /// is made equal to `into` if that is given.
  ClassId addOp(egraph::OperatorId op, Type type, DictionaryAttr properties,
                ArrayRef<ClassId> children, Node cause,
                ClassId into = egraph::noClass);
  ClassId addConstant(const Constant &constant, Type type, Node cause,
                      ClassId into = egraph::noClass);

  egraph::EGraph tables;

private:
  struct ClassInfo {
    Type type;
    const Constant *constant = nullptr;
  };

  /// An origin is the number of a source node, with this bit if the node is
  /// only derived from that one.
  static constexpr uint32_t derivedBit = 1u << 31;

  egraph::OperatorId intern(Form form, bool real, bool plain, StringAttr name,
                            unsigned arity);
  uint32_t intern(Type type, Attribute data, DictionaryAttr attributes);
  uint32_t intern(Type type, const Constant &constant,
                  DictionaryAttr attributes);
  void load(Operation *node, ClassId id, ArrayRef<ClassId> children);
  ClassId derive(egraph::OperatorId op, uint32_t payload,
                 ArrayRef<ClassId> children, Node cause, ClassId into);
  void writeDerived(OpBuilder &builder, Node node);

  GraphOp graphOp;
  /// By class id, and by origin.
  std::vector<ClassOp> classOps;
  std::vector<Operation *> sourceNodes;

  std::vector<ClassInfo> classes;
  std::deque<Operator> operators;
  std::deque<Payload> payloads;
  DenseMap<std::tuple<Form, unsigned, StringAttr, unsigned>, egraph::OperatorId>
      operatorIds;
  DenseMap<std::tuple<Type, Attribute, Attribute>, uint32_t> payloadIds;
};

/// Folds every node whose children are constants, leaves each constant class
/// with just its constant, and rebuilds. Fails, with a warning, if a class has
/// two different constants.
LogicalResult foldConstants(ValueGraph &graph);

/// Composes views of views and drops identity views, by one step, and rebuilds.
void simplifyViews(ValueGraph &graph);

/// `rule` for the machine or the real classes of `graph`. Sets `fired` if it
/// ever changes the graph.
egraph::Rewrite makeRewrite(ValueGraph &graph, const Rule &rule, bool real,
                            bool &fired);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H
