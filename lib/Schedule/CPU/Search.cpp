//===- Search.cpp - Reductions that their first hit decides ---------------===//

#include "Search.h"
#include "../Loops.h"
#include "../Maps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

/// Whether `found` is the position in the row, and `missed` is no less than any
/// position. Then all of them fit in their type, too.
static bool ranksHitsFirst(const Nest &nest, const Stage &stage, Value found,
                           Value missed) {
  if (auto cast = found.getDefiningOp<arith::IndexCastOp>())
    found = cast.getIn();
  auto index = found.getDefiningOp<linalg::IndexOp>();
  APInt bound;
  if (!index || !matchPattern(missed, m_ConstantInt(&bound)))
    return false;
  unsigned inner = nest.getInnermost(Reduction::reduced);
  std::optional<unsigned> loop = stage.loops[index.getDim()];
  return loop && nest.positions[*loop] == inner &&
         bound.sge(nest.sizes[inner].getConstant().value_or(INT64_MAX) - 1);
}

/// The bytes of the widest of `values` and of all that they need in their body.
static unsigned getWidestSource(ValueRange values) {
  SetVector<Value> sources(llvm::from_range, values);
  unsigned bytes = 1;
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    bytes = std::max(bytes, getStorageBytes(source.getType()));
    if (Operation *op = source.getDefiningOp();
        op && op->getParentOfType<linalg::GenericOp>())
      op->walk([&](Operation *nested) {
        sources.insert_range(nested->getOperands());
      });
  }
  return bytes;
}

std::optional<Search> Search::match(const Reduction &reduction,
                                    const Nest &nest, unsigned pass) {
  SmallVector<unsigned> stages = reduction.getReductions(pass);
  if (stages.size() != 1 || !reduction.stages[stages[0]].combiner ||
      nest.getLoops(Reduction::reduced).size() != 1 ||
      (pass + 1 == reduction.numPasses && !reduction.fullStores.empty()))
    return std::nullopt;
  const Stage &stage = reduction.graph.stages[stages[0]];
  ArrayRef<Value> elements =
      reduction.stages[stages[0]].combiner->getElements();
  Operation *yield = stage.op.getBody()->getTerminator();
  Operation *step = yield->getOperand(0).getDefiningOp();
  if (yield->getNumOperands() != 1 || elements.size() != 1 || !step ||
      !llvm::is_contained(step->getOperands(), elements[0]) ||
      !llvm::is_contained(step->getOperands(),
                          stage.op.getRegionOutputArgs()[0]))
    return std::nullopt;

  Search search;
  search.stage = stages[0];
  auto select = elements[0].getDefiningOp<arith::SelectOp>();
  if (isa<arith::OrIOp, arith::AndIOp>(step) &&
      elements[0].getType().isInteger(1)) {
    search.test = elements[0];
    search.hit = isa<arith::OrIOp>(step);
  } else if (isa<arith::MinSIOp, arith::MinUIOp>(step) && select) {
    Value taken = select.getTrueValue(), other = select.getFalseValue();
    search.test = select.getCondition();
    search.hit = ranksHitsFirst(nest, stage, taken, other);
    if (!search.hit && !ranksHitsFirst(nest, stage, other, taken))
      return std::nullopt;
  } else {
    return std::nullopt;
  }

  // An index is wider than most tests, which need none.
  if (reduction.getWork(pass).size() == 1)
    search.density =
        getWidestSource(elements) / getWidestSource(ValueRange(search.test));
  return search;
}

Int Search::find(ImplicitLocOpBuilder &builder, Int begin, Int end,
                 unsigned lanes, unsigned vectors,
                 function_ref<Point(Int)> getPoint) const {
  unsigned step = lanes * vectors;
  auto missesAll = [&](Int position) -> SmallVector<Value> {
    auto evaluate = [&](unsigned vector) {
      return getPoint(position + vector * lanes).evaluate(stage, test)[0];
    };
    auto kind = hit ? vector::CombiningKind::OR : vector::CombiningKind::AND;
    Value tests = evaluate(0);
    for (unsigned vector : llvm::seq(1u, vectors))
      tests = vector::makeArithReduction(builder, builder.getLoc(), kind,
                                         evaluate(vector), tests);
    Int joined(builder, vector::ReductionOp::create(builder, kind, tests));
    return {hit ? !joined : joined};
  };
  auto loop = scf::WhileOp::create(
      builder, Value(begin).getType(), Value(begin),
      [&](OpBuilder &, Location, ValueRange carried) {
        // The last stretch is the answer, whatever it holds.
        Int position(builder, carried[0]);
        SmallVector<Value> goesOn = buildBranch(
            builder, (position + step).lt(end),
            [&] { return missesAll(position); },
            [&] { return SmallVector<Value>{Int::boolean(builder, false)}; });
        scf::ConditionOp::create(builder, goesOn[0], carried);
      },
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::YieldOp::create(builder, Value(Int(builder, carried[0]) + step));
      });
  return {builder, loop.getResult(0)};
}
