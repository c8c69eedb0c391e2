//===- EGraph.h - Classes of equal terms, in flat tables ------------------===//
//
// Each operator has one table of rows. Adding and merging leave the tables
// stale; `rebuild` restores congruence for the whole batch and indexes the
// nodes by class. There are no parent lists.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_EGRAPH_EGRAPH_H
#define SUPEROPT_EGRAPH_EGRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace egraph {

using ClassId = uint32_t;
using OperatorId = uint32_t;
constexpr ClassId noClass = ~0u;

/// Refers to a node until the next rebuild.
struct Node {
  OperatorId op;
  uint32_t row;
};

/// A node's key is its operator, its payload and its children. Patterns name
/// only the operator, so one pattern matches every payload. A node also has an
/// origin, which is no part of the key: of equal nodes, the oldest survives.
class EGraph {
public:
  /// The first two children of a commutative operator have no order.
  OperatorId addOperator(unsigned arity, bool commutative = false);
  bool isCommutative(OperatorId op) const { return tables[op].commutative; }

  /// Makes an empty class, for a graph that is given with its cycles.
  ClassId addClass();
  /// Finds or adds a node and returns its class, which is made equal to `into`
  /// if that is given.
  ClassId add(OperatorId op, uint32_t payload, llvm::ArrayRef<ClassId> children,
              uint32_t origin = 0, ClassId into = noClass);
  /// Returns the joined class, which has the id of the older one.
  ClassId merge(ClassId a, ClassId b);
  /// The canonical id of a class.
  ClassId find(ClassId id) {
    while (leaders[id] != id)
      id = leaders[id] = leaders[leaders[id]];
    return id;
  }

  /// Forgets a node. Its class must keep another.
  void erase(Node node);
  /// Keeps a node from the matcher until the next rebuild.
  void hide(Node node) { tables[node.op].states[node.row] = State::Hidden; }
  bool isVisible(Node node) const {
    return tables[node.op].states[node.row] == State::Visible;
  }

  /// Merges congruent nodes and makes every stored id canonical.
  void rebuild();

  ClassId getClass(Node node) const { return getRow(node)[ClassColumn]; }
  uint32_t getOrigin(Node node) const { return getRow(node)[OriginColumn]; }
  uint32_t getPayload(Node node) const { return getRow(node)[PayloadColumn]; }
  /// Valid until the next `add`.
  llvm::ArrayRef<ClassId> getChildren(Node node) const {
    return {getRow(node) + ChildColumn, tables[node.op].arity};
  }

  /// All nodes as of the last rebuild, by class, then operator, then age.
  llvm::ArrayRef<Node> getNodes() const { return index; }
  /// Those of one class; none if its id was not canonical.
  llvm::ArrayRef<Node> getNodes(ClassId id) const {
    return {index.data() + starts[id], index.data() + starts[id + 1]};
  }
  llvm::ArrayRef<Node> getNodes(ClassId id, OperatorId op) const;

  /// The rows of `op` are numbered up to this.
  uint32_t getNumRows(OperatorId op) const { return tables[op].states.size(); }
  size_t getNumNodes() const { return history.size(); }
  size_t getNumClasses() const { return leaders.size() - numMerges; }
  /// Class ids, canonical or not, are less than this.
  ClassId getNumIds() const { return leaders.size(); }
  /// Grows with every change.
  uint64_t getVersion() const { return version; }

private:
  enum Column { ClassColumn, OriginColumn, PayloadColumn, ChildColumn };
  enum class State : uint8_t { Visible, Hidden, Erased };
  /// Unlike `std::vector`, this grows by `realloc`, which copies no pages.
  template <typename T>
  using Array = llvm::SmallVector<T, 0>;

  struct Table {
    unsigned arity;
    bool commutative;
    /// The rows, oldest first, each with `Column`s.
    Array<uint32_t> cells;
    Array<State> states;
    /// The rows, hashed by key with linear probing. A slot has a row number in
    /// its low bits and more of the hash in the others, so that a probe seldom
    /// reads a row in vain. A row whose key changes takes a new slot and leaves
    /// its old one behind until the next rehash.
    Array<uint32_t> slots;
    /// How many more slots may be taken before a rehash.
    size_t spareSlots = 0;

    size_t getWidth() const { return ChildColumn + arity; }
    uint32_t *getRow(uint32_t row) { return &cells[row * getWidth()]; }
    uint64_t getHash(uint32_t row);
    /// Hashes `row`, unless another has its key. Returns the row of the key.
    uint32_t insert(uint32_t row);
    void rehash(uint32_t skippedRow);
  };

  const uint32_t *getRow(Node node) const {
    const Table &table = tables[node.op];
    return &table.cells[node.row * table.getWidth()];
  }
  bool canonicalize(const Table &table, uint32_t *row);
  void repair(Table &table, uint32_t row);
  void compact();
  void buildIndex();

  std::vector<Table> tables;
  /// The operator of every row, oldest first.
  Array<OperatorId> history;
  /// The union-find forest.
  Array<ClassId> leaders;
  Array<Node> index;
  Array<uint32_t> starts;
  size_t numMerges = 0;
  uint64_t version = 0, rebuiltVersion = ~uint64_t(0);
};

} // namespace egraph

#endif // SUPEROPT_EGRAPH_EGRAPH_H
