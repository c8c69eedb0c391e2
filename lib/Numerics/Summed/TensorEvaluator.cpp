//===- TensorEvaluator.cpp - Runs the nodes of a miniature ----------------===//

#include "TensorEvaluator.h"
#include "../ExactOps.h"

#include <numeric>
#include <random>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

using Operands = ArrayRef<ArrayRef<Cell>>;

/// A sum is taken in nested blocks of this length.
constexpr size_t blockLength = 4096;

static std::vector<Cell> map(const Node &node, const Layout &layout,
                             Operands operands, Errors errors,
                             std::minstd_rand &random) {
  const Formula &formula = *node.formula;
  Samples samples(formula.variables.size());
  for (size_t element = 0, end = layout.size(); element < end; ++element) {
    Cell input[3];
    for (auto [variable, operand] : llvm::enumerate(formula.variables))
      input[variable] = operands[operand][layout.offsets[operand][element]];
    samples.append({input, formula.variables.size()});
  }

  auto pickDirection = [&] { return random() >> 16 & 1 ? 1 : -1; };
  Evaluator &evaluator = *formula.evaluator;
  SmallVector<int> directions(evaluator.getUncertainSteps().size());
  std::generate(directions.begin(), directions.end(), pickDirection);
  std::vector<Cell> cells;
  while (cells.size() < samples.size()) {
    unsigned count = evaluator.run(samples, cells.size());
    if (errors != Errors::None)
      evaluator.rerun([&](unsigned step, unsigned) {
        return errors == Errors::Systematic ? directions[step]
                                            : pickDirection();
      });
    llvm::append_range(cells, ArrayRef(evaluator.getResult(), count));
  }
  return cells;
}

/// The square of the relative rounding error of a sum of `count` terms, up to a
/// factor. The errors of blocks cancel in part if the terms have one sign.
static double getDepth(double count) {
  double blocks = count / blockLength;
  return blocks <= 1
             ? count
             : blockLength / blocks + std::min<double>(blocks, blockLength);
}

/// Adds floats in the type `Narrow`. Where a term stands for many, the rounding
/// error of the stored terms is scaled to that of the whole sum.
template <typename Narrow, typename Wide>
static std::vector<Cell> sum(const Node &node, const Layout &layout,
                             Operands operands, unsigned order) {
  size_t numTerms = layout.weights.size();
  double represented = countRepresented(layout.summed);
  Wide growth = represented / numTerms *
                std::sqrt(getDepth(represented) / getDepth(numTerms));
  const double *weights = layout.weights.data();
  const uint32_t *lhsAt = layout.termOffsets.front().data();
  const uint32_t *rhsAt = layout.termOffsets.back().data();
  bool isProduct = node.isContraction(), isFused = order % 2;
  std::vector<uint32_t> sequence(numTerms);
  std::iota(sequence.begin(), sequence.end(), 0);
  if (order)
    llvm::shuffle(sequence.begin(), sequence.end(), std::minstd_rand(order));

  std::vector<Cell> cells(layout.size());
  for (auto [element, cell] : llvm::enumerate(cells)) {
    const Cell *lhs = &operands[0][layout.offsets[0][element]];
    const Cell *rhs = &operands[1][layout.offsets[1][element]];
    Narrow rounded = 0;
    Wide plain = 0, weighted = 0;
    for (size_t first = 0; first < numTerms; first += blockLength) {
      Narrow block = 0;
      for (uint32_t index :
           ArrayRef(sequence).drop_front(first).take_front(blockLength)) {
        Wide term = lhs[lhsAt[index]].real;
        if (node.precision)
          term = multiply(*node.precision, term, rhs[rhsAt[index]].real);
        else if (isProduct)
          term *= rhs[rhsAt[index]].real;
        if (!isFused)
          term = Narrow(term);
        block = isFused ? Narrow(block + term) : block + Narrow(term);
        plain += term;
        weighted += weights[index] * term;
      }
      rounded += block;
    }
    if (represented != numTerms && std::isfinite(rounded))
      rounded = weighted + (rounded - plain) * growth;
    if (node.precision)
      rounded *= 1 - getSumLoss(*node.precision, represented);
    rounded += Narrow(operands.back()[layout.offsets.back()[element]].real);
    cell.real = node.type.round(rounded);
  }
  return cells;
}

/// Any other reduction or contraction, one term of all elements at a time.
static std::vector<Cell> combine(const Node &node, const Layout &layout,
                                 Operands operands) {
  using enum Opcode;
  bool isIdempotent =
      !llvm::is_contained({MulF, AddI, MulI, XOrI}, node.combiner);
  auto apply = [&](Opcode opcode, std::vector<Cell> &to,
                   const std::vector<Cell> &other) {
    const Cell *inputs[3] = {to.data(), other.data()};
    std::vector<Cell> result(to.size());
    applyExactly({opcode, node.type}, node.type, inputs, result.data(),
                 to.size());
    to = std::move(result);
  };
  auto read = [&](unsigned operand, uint32_t offset) {
    std::vector<Cell> cells;
    cells.reserve(layout.offsets[operand].size());
    for (uint32_t start : layout.offsets[operand])
      cells.push_back(operands[operand][start + offset]);
    return cells;
  };
  std::vector<Cell> cells = read(operands.size() - 1, 0);
  for (auto [index, weight] : llvm::enumerate(layout.weights)) {
    std::vector<Cell> terms = read(0, layout.termOffsets[0][index]);
    if (node.isContraction())
      apply(MulI, terms, read(1, layout.termOffsets[1][index]));
    // By doubling, since a term may stand for millions.
    for (uint64_t count = isIdempotent ? 1 : weight; count; count /= 2) {
      if (count % 2)
        apply(node.combiner, cells, terms);
      if (count > 1)
        apply(node.combiner, terms, terms);
    }
  }
  return cells;
}

const Elements *Run::lookup(NodeId id) const {
  auto found = values.find(id);
  if (found != values.end())
    return &found->second;
  return base ? base->lookup(id) : nullptr;
}

Run::Run(Miniature &miniature, ArrayRef<NodeId> cone, const Draw &draw,
         Manner manner, const Run *base)
    : base(base) {
  std::minstd_rand random(
      (1 + draw.seed * 16 + unsigned(draw.data.distribution)) * 2654435761U >>
      2);
  for (NodeId id : cone) {
    if (lookup(id))
      continue;
    const Node &node = miniature.tape[id];
    const Layout &layout = miniature.getLayout(id);
    SmallVector<ArrayRef<Cell>, 3> operands;
    bool readsNaN = false, readsInfinity = false;
    for (NodeId operand : node.operands) {
      const Elements &elements = *lookup(operand);
      operands.push_back(elements.cells);
      readsNaN |= elements.hasNaN;
      readsInfinity |= elements.hasInfinity;
    }

    Elements result;
    if (operands.empty())
      result.cells = drawLeaf(miniature, id, draw);
    else if (node.kind == Node::Map)
      result.cells = map(node, layout, operands, manner.errors, random);
    else if (node.kind != Node::Sum)
      result.cells = gather<Cell>(operands, layout.offsets[0]);
    else if (node.combiner != Opcode::AddF)
      result.cells = combine(node, layout, operands);
    else if (node.type.width == 64)
      result.cells =
          sum<double, long double>(node, layout, operands, manner.order);
    else
      result.cells = sum<float, double>(node, layout, operands, manner.order);

    if (node.type.format)
      for (Cell cell : result.cells) {
        result.hasNaN |= std::isnan(cell.real);
        result.hasInfinity |= std::isinf(cell.real);
      }
    bool sumMadeNaN = node.kind == Node::Sum && result.hasNaN && !readsNaN;
    overflowed |= !operands.empty() && !readsInfinity &&
                  (result.hasInfinity || sumMadeNaN);
    cancelledInfinities |= sumMadeNaN;
    values[id] = std::move(result);
  }
}
