//===- Remez.h - Minimax fits on a grid -----------------------------------===//

#ifndef SUPEROPT_LIB_APPROXIMATION_REMEZ_H
#define SUPEROPT_LIB_APPROXIMATION_REMEZ_H

#include "superopt/Numerics/Wide.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::superopt {

/// A fit should be within `tolerance` of `y` at `u`.
struct FitPoint {
  numerics::Wide u, y;
  double tolerance;
};

/// p / q, with coefficients from the constant term up. That of q is 1.
struct Fit {
  SmallVector<numerics::Wide> p, q;
  /// The greatest share of a point's tolerance that it takes.
  double share;
  /// The points at which its error peaks.
  SmallVector<unsigned> peaks;
};

/// The quotient of polynomials of these degrees that takes the least share, to
/// within a few percent. Nothing if it has a pole among the points, which must
/// be in order and around 0. The peaks of a simpler fit speed the search up.
std::optional<Fit> fitMinimax(ArrayRef<FitPoint> points, unsigned pDegree,
                              unsigned qDegree, ArrayRef<unsigned> peaks = {});

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_APPROXIMATION_REMEZ_H
