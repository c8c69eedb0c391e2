//===- NarrowRows.h - Vectors over several points of a few rows -----------===//
//
// Four rows side by side, as in a product with four columns, fill half a
// register or less. If their elements follow each other in memory, a vector can
// go on to the next points of the same rows.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_NARROWROWS_H
#define SUPEROPT_LIB_SCHEDULE_CPU_NARROWROWS_H

#include "../Reduction.h"

namespace mlir::superopt::cpu {

/// Whether a vector can hold all rows along `laneLoop` at several points.
bool canJoinPoints(const Reduction &reduction, const Nest &nest,
                   unsigned laneLoop);

/// `vector`, `times` times in a row.
Value repeat(ImplicitLocOpBuilder &builder, Value vector, unsigned times);

/// The lanes of `first` and of the `count - 1` points after it in the innermost
/// reduced loop, as one point that has its loads.
Point joinPoints(Point first, unsigned count);

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_NARROWROWS_H
