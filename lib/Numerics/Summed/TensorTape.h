//===- TensorTape.h - A summed result's source and forms, as nodes --------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_TENSORTAPE_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_TENSORTAPE_H

#include "superopt/Numerics/Evaluator.h"
#include "superopt/Numerics/Policy.h"
#include "superopt/Numerics/Tape.h"
#include "superopt/Target/Precision.h"

#include <deque>

namespace mlir::superopt::numerics {

using NodeId = unsigned;

/// What an elementwise op does to one element.
struct Formula {
  Opcode opcode;
  Program program;
  /// The operand of the op that each variable of the program reads.
  SmallVector<unsigned, 3> variables;
  bool isUncertain = false;
  std::unique_ptr<Evaluator> evaluator;
};

/// A scalar or a tensor. It keeps nothing of the IR, which may be erased.
struct Node {
  enum Kind {
    Input,
    Splat,
    /// A constant whose elements differ.
    Dense,
    /// The size of the tensor `sizes[0]` in the dimension `statics[0]`.
    Size,
    Map,
    /// A reduction of one factor or a contraction of two, and then its `init`.
    /// The first loops are the result's dimensions.
    Sum,
    View,
    Collapse,
    Expand,
    Slice,
    Concat,
  };

  Kind kind = Input;
  Scalar type;
  /// As in the type, so perhaps dynamic.
  SmallVector<int64_t, 4> shape;
  /// The nodes whose elements it reads.
  SmallVector<NodeId, 3> operands;
  /// A view's or an expansion's shape; a slice's offsets, sizes and strides; a
  /// dimension. Each dynamic entry is the next of `sizes`.
  SmallVector<int64_t, 4> statics;
  SmallVector<NodeId, 2> sizes;
  /// For each dimension of the lower rank, the first of its group in the higher
  /// rank of a reshape, and then that rank. The dimensions that a slice keeps.
  SmallVector<unsigned, 4> dimensions;
  /// From the loops of a view or a sum to its factors.
  SmallVector<AffineMap, 2> maps;
  Opcode combiner = Opcode::AddF;
  /// Of a contraction that may run on tensor cores.
  std::optional<Precision> precision;
  Formula *formula = nullptr;
  /// Of a constant.
  Attribute value;
  /// Of an input.
  std::optional<InputRange> range;
  bool isIndex = false;

  bool isContraction() const { return kind == Sum && maps.size() == 2; }
  /// An element of a constant, by its position in row-major order.
  Cell read(int64_t position) const;
};

/// Equal computations get one node, and each node follows its operands.
class TensorTape {
public:
  /// What stands for the result of a `superopt.candidates` op. Null makes it an
  /// input.
  using PartFn = function_ref<Value(Operation *)>;

  TensorTape(const Platform &platform, LibraryError libraryError)
      : platform(platform), libraryError(libraryError) {}

  /// Adds a cone with correctly rounded ops. These come before any form.
  llvm::Expected<NodeId> addSource(Value root, PartFn getPart);
  /// Adds a form as the platform will run it. The decisions that it shares with
  /// a source keep the source's outcome.
  llvm::Expected<NodeId> addForm(Value root, PartFn getPart);

  const Node &operator[](NodeId id) const { return nodes[id]; }
  size_t size() const { return nodes.size(); }

  /// The nodes whose elements `root` needs, and with `sizes` those whose sizes
  /// it needs, in order.
  SmallVector<NodeId> slice(NodeId root, bool sizes = false) const;

private:
  /// The nodes of one value: with correctly rounded functions, and as the
  /// platform runs it.
  struct Twins {
    NodeId written, run;
  };

  llvm::Expected<Twins> add(Value root, PartFn getPart, bool isSource);
  llvm::Expected<Twins> addOp(Operation *op, ArrayRef<Twins> operands,
                              bool isSource);
  llvm::Expected<NodeId> addLeaf(Value leaf);
  /// The formulas of an elementwise op as it is written and as it is run.
  llvm::Expected<std::pair<Formula *, Formula *>> compile(Operation *op,
                                                          bool isSource);
  NodeId intern(const void *identity, Node node);

  Platform platform;
  LibraryError libraryError;
  std::deque<Node> nodes;
  std::deque<Formula> formulas;
  std::map<std::tuple<const void *, Formula *, SmallVector<NodeId>>, NodeId>
      ids;
  DenseMap<Attribute, std::pair<Formula *, Formula *>> compiled;
  /// The functions that the source calls, by name and type.
  DenseSet<std::pair<OperationName, Type>> called;
  /// The nodes before this one are the source's.
  NodeId sourceEnd = 0;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_TENSORTAPE_H
