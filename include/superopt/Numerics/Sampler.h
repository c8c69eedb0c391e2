//===- Sampler.h - Seeded inputs that find errors -------------------------===//

#ifndef SUPEROPT_NUMERICS_SAMPLER_H
#define SUPEROPT_NUMERICS_SAMPLER_H

#include "superopt/Numerics/Policy.h"
#include "superopt/Numerics/Program.h"

namespace mlir::superopt::numerics {

/// The values that a variable can have.
class Domain {
public:
  /// Without a range, that is every value of `type`.
  Domain(Scalar type, const std::optional<InputRange> &range);

  Scalar getType() const { return type; }
  bool hasNaN() const { return withNaN; }

  /// Ordinals number the values other than NaN in increasing order.
  int64_t getFirst() const { return first; }
  int64_t getLast() const { return last; }
  int64_t toOrdinal(Cell value) const;
  /// The value `fraction` of the way from one ordinal to another.
  Cell interpolate(int64_t from, int64_t to, double fraction) const;
  /// The value `distance` ordinals from `value`, or else an end.
  Cell move(Cell value, double distance) const;
  Cell fromOrdinal(int64_t ordinal) const;

  /// The value of the type nearest to `number`, if it is in the domain.
  std::optional<Cell> find(double number) const;
  double toNumber(Cell value) const {
    return type.format ? value.real : double(value.integer);
  }

private:
  Cell round(double number) const;

  Scalar type;
  int64_t first, last;
  bool withNaN;
};

/// Draws the same inputs on every machine.
class Sampler {
public:
  Sampler(ArrayRef<Domain> domains, uint64_t seed)
      : domains(domains), state(seed) {}

  /// Special values, the neighbours of the constants of `source`, and values of
  /// every magnitude. Those that most often break a form come first.
  Samples drawMixed(const Program &source, unsigned count);

  /// Inputs near those of `centers`, at most a factor of about `1 + radius`
  /// away.
  Samples drawAround(const Samples &centers, double radius, unsigned count);

  /// Every value of the only variable.
  Samples enumerate() const;

private:
  uint64_t next();
  unsigned pick(size_t count) { return next() % count; }
  /// On [0, 1).
  double uniform() { return double(next() >> 11) * 0x1p-53; }
  /// A signed number whose magnitude is about uniform in its logarithm.
  double scatter(int leastExponent, int greatestExponent);

  Cell draw(const Domain &domain, unsigned distribution,
            ArrayRef<double> constants);

  ArrayRef<Domain> domains;
  uint64_t state;
};

/// Inputs on either side of the places, between those of `samples`, where a
/// step of `program` overflows, underflows or switches. A form that is wrong
/// only in a thin band is wrong next to such a place.
Samples findBoundaries(const Program &program, ArrayRef<Domain> domains,
                       const Samples &samples, unsigned count);

/// Inputs ever closer to some places, between those of `samples`, where a step
/// of `program` has a pole or leaves its domain. There an error is magnified
/// without bound, as a relative one is at a root of the result.
Samples findCrossings(const Program &program, ArrayRef<Domain> domains,
                      const Samples &samples, bool withRoots);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_SAMPLER_H
