//===- EGraph.cpp - Classes of equal terms, in flat tables ----------------===//

#include "superopt/EGraph/EGraph.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

using namespace egraph;
using llvm::ArrayRef;

uint32_t &EGraph::Table::probe(uint32_t row) {
  const uint32_t *key = getRow(row) + PayloadColumn;
  uint64_t hash = 0;
  for (unsigned i = 0; i <= arity; ++i)
    hash = (hash + key[i]) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;

  auto hasKey = [&](uint32_t other) {
    const uint32_t *otherKey = getRow(other) + PayloadColumn;
    for (unsigned i = 0; i <= arity; ++i)
      if (key[i] != otherKey[i])
        return false;
    return other != row && states[other] != State::Erased;
  };
  for (size_t position = hash >> 32;; ++position) {
    uint32_t &slot = slots[position & (slots.size() - 1)];
    if (slot == noRow || hasKey(slot))
      return slot;
  }
}

uint32_t &EGraph::Table::insert(uint32_t row) {
  if (2 * usedSlots >= slots.size())
    rehash(/*skippedRow=*/row);
  uint32_t &slot = probe(row);
  if (slot == noRow) {
    slot = row;
    ++usedSlots;
  }
  return slot;
}

void EGraph::Table::rehash(uint32_t skippedRow) {
  slots.assign(llvm::NextPowerOf2(3 * states.size() + 3), noRow);
  usedSlots = 0;
  for (uint32_t row = 0; row < states.size(); ++row)
    if (row != skippedRow && states[row] != State::Erased)
      insert(row);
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
bool EGraph::canonicalize(const Table &table, uint32_t *row) {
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
  table.cells.insert(table.cells.end(), {noClass, origin, payload});
  table.cells.insert(table.cells.end(), children.begin(), children.end());
  table.states.push_back(State::Visible);
  canonicalize(table, table.getRow(row));
  if (uint32_t existing = table.insert(row); existing != row) {
    table.cells.resize(row * table.getWidth());
    table.states.pop_back();
    ClassId id = table.getRow(existing)[ClassColumn];
    return into == noClass ? find(id) : merge(id, into);
  }
  ++version;
  history.push_back(op);
  return table.getRow(row)[ClassColumn] =
             into == noClass ? addClass() : find(into);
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
void EGraph::repair(Table &table, uint32_t row) {
  if (table.states[row] == State::Erased ||
      !canonicalize(table, table.getRow(row)))
    return;
  uint32_t &slot = table.insert(row);
  if (slot == row)
    return;
  merge(table.getRow(slot)[ClassColumn], table.getRow(row)[ClassColumn]);
  table.states[std::max(slot, row)] = State::Erased;
  slot = std::min(slot, row);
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
    if (written[op] != read[op])
      table.rehash();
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
