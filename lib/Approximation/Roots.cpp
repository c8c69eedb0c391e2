//===- Roots.cpp - Square roots from a float's bits -----------------------===//
//
// Halving the bits of x and negating them halves and negates its exponent. That
// gives a y with x y^2 in [3/4, 27/32], where a fit of 1 / sqrt does the rest.
//
//===----------------------------------------------------------------------===//

#include "Ladder.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

Recipes superopt::getRootsFromBits(const Demand &demand, bool isReciprocal) {
  FloatRange range = demand.range;
  if (isReciprocal && (range.lo <= 0 || range.hi == INFINITY))
    return {};
  FloatLayout layout = FloatLayout::get(demand.type);
  double origin = std::ldexp(1.5 * layout.bias - 0.25, layout.mantissaBits);
  Recipes recipes;
  for (const Approximant &fit :
       fitLadder(Curve().then(Opcode::Rsqrt), Shape(), 0.75, 0.84375,
                 Slack{0, Slack::get(demand).relative}, demand))
    recipes.push_back(
        {"reduced-" + fit.getName(), fit.share, [=](Expr x) {
           Expr half = x.toBits().apply<arith::ShRUIOp>(1);
           Expr y = (half.constant(origin) - half).bitsToFloat();
           Expr root = x * y;
           Expr result = fit.build(root * y) * (isReciprocal ? y : root);
           if (range.hi == INFINITY)
             result = result.unless(x.equals(INFINITY), x);
           return range.lo < 0 ? result.unless(x < 0, NAN) : result;
         }});
  return recipes;
}
