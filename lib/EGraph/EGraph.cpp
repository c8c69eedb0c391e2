//===- EGraph.cpp - Classes of equal terms, in flat tables ----------------===//

#include "superopt/EGraph/EGraph.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

using namespace egraph;
using llvm::ArrayRef;

constexpr uint32_t freeSlot = ~0u;
/// How many rows ahead a rehash asks the cache for a slot.
constexpr uint32_t lookahead = 16;

/// The high half chooses the slot, and the low half is kept in it.
inline uint64_t EGraph::Table::getHash(uint32_t row) {
  const uint32_t *key = getRow(row) + PayloadColumn;
  uint64_t hash = 0;
  for (unsigned i = 0; i <= arity; ++i)
    hash = (hash + key[i]) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

inline uint32_t EGraph::Table::insert(uint32_t row) {
  if (spareSlots == 0)
    rehash(/*skippedRow=*/row);
  auto hasKey = [&](uint32_t other) {
    const uint32_t *key = getRow(row), *otherKey = getRow(other);
    for (size_t column = PayloadColumn; column < getWidth(); ++column)
      if (key[column] != otherKey[column])
        return false;
    return other != row && states[other] != State::Erased;
  };
  uint64_t hash = getHash(row);
  uint32_t mask = slots.size() - 1, tag = hash & ~mask;
  for (size_t position = hash >> 32;; ++position) {
    uint32_t &slot = slots[position & mask];
    if (slot == freeSlot) {
      slot = tag | row;
      --spareSlots;
      return row;
    }
    if ((slot & ~mask) == tag && hasKey(slot & mask))
      return slot & mask;
  }
}

/// The rows that are hashed differ in their keys, so none is compared.
void EGraph::Table::rehash(uint32_t skippedRow) {
  uint32_t numRows = states.size();
  slots.assign(llvm::NextPowerOf2(2 * size_t(numRows) + 2), freeSlot);
  spareSlots = slots.size() / 4 * 3 - numRows;
  uint32_t mask = slots.size() - 1;
  for (uint32_t first = 0; first < numRows; first += lookahead) {
    uint32_t count = std::min(lookahead, numRows - first);
    uint64_t hashes[lookahead];
    for (uint32_t i = 0; i < count; ++i) {
      hashes[i] = getHash(first + i);
      __builtin_prefetch(&slots[hashes[i] >> 32 & mask]);
    }
    for (uint32_t i = 0, row = first; i < count; ++i, ++row) {
      if (row == skippedRow || states[row] == State::Erased)
        continue;
      size_t position = hashes[i] >> 32;
      while (slots[position & mask] != freeSlot)
        ++position;
      slots[position & mask] = (hashes[i] & ~mask) | row;
    }
  }
}

OperatorId EGraph::addOperator(unsigned arity, bool commutative) {
  assert((!commutative || arity >= 2) && "nothing to commute");
  tables.push_back({arity, commutative});
  return tables.size() - 1;
}

ClassId EGraph::addClass() {
  ++version;
  leaders.push_back(leaders.size());
  return leaders.back();
}

/// Returns whether the key of `row` changed.
inline bool EGraph::canonicalize(const Table &table, uint32_t *row) {
  ClassId *children = row + ChildColumn;
  bool changed = false;
  for (unsigned i = 0; i < table.arity; ++i) {
    if (leaders[children[i]] != children[i]) {
      children[i] = find(children[i]);
      changed = true;
    }
  }
  if (table.commutative && children[1] < children[0])
    std::swap(children[0], children[1]);
  return changed;
}

ClassId EGraph::add(OperatorId op, uint32_t payload, ArrayRef<ClassId> children,
                    uint32_t origin, ClassId into) {
  Table &table = tables[op];
  assert(children.size() == table.arity && "wrong number of children");

  // The key is built in place, in a row that is taken back if it is not new.
  uint32_t row = table.states.size();
  table.cells.resize_for_overwrite((row + 1) * table.getWidth());
  table.states.push_back(State::Visible);
  uint32_t *cells = table.getRow(row);
  cells[OriginColumn] = origin;
  cells[PayloadColumn] = payload;
  for (unsigned i = 0; i < table.arity; ++i)
    cells[ChildColumn + i] = find(children[i]);
  if (table.commutative && cells[ChildColumn + 1] < cells[ChildColumn])
    std::swap(cells[ChildColumn], cells[ChildColumn + 1]);
  if (uint32_t existing = table.insert(row); existing != row) {
    table.cells.truncate(row * table.getWidth());
    table.states.pop_back();
    ClassId id = table.getRow(existing)[ClassColumn];
    return into == noClass ? find(id) : merge(id, into);
  }
  ++version;
  history.push_back(op);
  return cells[ClassColumn] = into == noClass ? addClass() : find(into);
}

ClassId EGraph::merge(ClassId a, ClassId b) {
  auto [older, newer] = std::minmax({find(a), find(b)});
  if (older != newer) {
    leaders[newer] = older;
    ++numMerges;
    ++version;
  }
  return older;
}

void EGraph::erase(Node node) {
  tables[node.op].states[node.row] = State::Erased;
  ++version;
}

/// Brings the key of `row` up to date, and joins the row that already has it.
inline void EGraph::repair(Table &table, uint32_t row) {
  if (table.states[row] == State::Erased ||
      !canonicalize(table, table.getRow(row)))
    return;
  uint32_t other = table.insert(row);
  if (other == row)
    return;
  merge(table.getRow(other)[ClassColumn], table.getRow(row)[ClassColumn]);
  table.states[std::max(other, row)] = State::Erased;
  if (row < other)
    table.insert(row);
}

/// Drops the erased rows.
void EGraph::compact() {
  std::vector<uint32_t> read(tables.size()), written(tables.size());
  size_t numNodes = 0;
  for (OperatorId op : history) {
    Table &table = tables[op];
    uint32_t row = read[op]++;
    if (table.states[row] == State::Erased)
      continue;
    uint32_t *cells = table.getRow(written[op]++);
    if (cells != table.getRow(row))
      std::copy_n(table.getRow(row), table.getWidth(), cells);
    cells[ClassColumn] = find(cells[ClassColumn]);
    history[numNodes++] = op;
  }
  history.resize(numNodes);
  for (OperatorId op = 0; op < tables.size(); ++op) {
    Table &table = tables[op];
    table.cells.resize(written[op] * table.getWidth());
    table.states.assign(written[op], State::Visible);
    // The rows have new numbers, so the next insertion must rehash.
    if (written[op] != read[op]) {
      table.slots.clear();
      table.spareSlots = 0;
    }
  }
}

/// A counting sort of the nodes by class.
void EGraph::buildIndex() {
  starts.assign(leaders.size() + 2, 0);
  for (OperatorId op = 0; op < tables.size(); ++op)
    for (uint32_t row = 0, end = getNumRows(op); row < end; ++row)
      ++starts[getClass({op, row}) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  index.resize(history.size());
  for (OperatorId op = 0; op < tables.size(); ++op)
    for (uint32_t row = 0, end = getNumRows(op); row < end; ++row)
      index[starts[getClass({op, row}) + 1]++] = {op, row};
}

void EGraph::rebuild() {
  if (version == rebuiltVersion) {
    for (Table &table : tables)
      table.states.assign(table.states.size(), State::Visible);
    return;
  }
  // Children are mostly older than their parents, so a sweep from old to new
  // carries a merge up a chain of any length.
  size_t mergesBefore;
  do {
    mergesBefore = numMerges;
    std::vector<uint32_t> rows(tables.size());
    for (OperatorId op : history)
      repair(tables[op], rows[op]++);
  } while (numMerges != mergesBefore);
  compact();
  buildIndex();
  rebuiltVersion = version;
}

ArrayRef<Node> EGraph::getNodes(ClassId id, OperatorId op) const {
  ArrayRef<Node> nodes = getNodes(id);
  auto [begin, end] =
      std::equal_range(nodes.begin(), nodes.end(), Node{op, 0},
                       [](Node a, Node b) { return a.op < b.op; });
  return {begin, end};
}
