//===- Tester.h - Looks for inputs by trying them -------------------------===//

#ifndef SUPEROPT_LIB_VERIFY_TESTER_H
#define SUPEROPT_LIB_VERIFY_TESTER_H

#include "Claim.h"
#include "Evaluator.h"

#include <random>

namespace mlir::superopt::verify {

/// Looks for inputs of `claim` that make `goal` true. The draws are seeded.
class Tester {
public:
  Tester(const Claim &claim, const z3::expr &goal);

  /// Tries one sample, and starts from it in later draws if the rule fires.
  bool test(const Sample &sample);
  /// Tries `count` draws of special and random values.
  std::optional<Sample> search(unsigned count);

  /// Whether there are so few inputs that `exhaust` can try each.
  bool isSmall() const;
  std::optional<Sample> exhaust();

  /// A sample that also meets the goal, with plainer values if there is one.
  Sample simplify(Sample sample);

  /// How many samples the rule applied to.
  unsigned getNumTested() const { return numTested; }

private:
  APInt draw(unsigned input, const Sample &others);
  APInt drawInteger(unsigned width, const APInt &other);
  APFloat drawFloat(const llvm::fltSemantics &format, bool real);

  const Claim &claim;
  Evaluator evaluator;
  /// For each input, the plainest first.
  std::vector<SmallVector<APInt>> specials;
  /// The last sample on which the rule fired.
  std::optional<Sample> anchor;
  /// The standard fixes this generator's output, but not a distribution's.
  std::mt19937_64 random;
  unsigned numTested = 0;
};

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_TESTER_H
