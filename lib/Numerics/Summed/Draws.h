//===- Draws.h - The data on which summed results are tested --------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_DRAWS_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_DRAWS_H

#include "Miniature.h"

namespace mlir::superopt::numerics {

enum class Distribution {
  // What a budget is about.
  Scaled,
  Normal,
  Uniform,
  Shifted,
  // What the guards of a source are about. Weights stay scaled, but in `Huge`.
  Wide,
  Large,
  Huge,
  Tiny,
  Distant,
  // `Scaled`, with a NaN or an infinity in most draws.
  Special,
  // What an approximation is about. These come in many scales, but for weights.
  Bell,
  Positive,
};

/// A distribution at one scale.
struct Data {
  Data(Distribution distribution, int rung = 0)
      : distribution(distribution), rung(rung) {}

  auto operator<=>(const Data &) const = default;
  double getScale() const;

  Distribution distribution;
  /// Two rungs double the scale.
  int rung;
};

inline bool isTypical(Distribution distribution) {
  return distribution <= Distribution::Shifted;
}

/// Such as "N(0, 1)".
std::string describe(Data data);

/// Data for all inputs.
struct Draw {
  Data data;
  unsigned seed = 0;
  /// An input and the value of one of its elements.
  std::optional<std::pair<NodeId, double>> special;
};

/// The stored elements of a node that has no operands.
std::vector<Cell> drawLeaf(const Miniature &miniature, NodeId id,
                           const Draw &draw);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_DRAWS_H
