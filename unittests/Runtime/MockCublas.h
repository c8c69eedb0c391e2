//===- MockCublas.h - A stand-in for cuBLASLt -----------------------------===//
//
// It multiplies f32 matrices in the host's memory, and has three algorithms.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_UNITTESTS_RUNTIME_MOCKCUBLAS_H
#define SUPEROPT_UNITTESTS_RUNTIME_MOCKCUBLAS_H

#include <cstdint>

namespace mock_cublas {

/// The calls of the heuristic, and the place of the algorithm that ran last.
extern int searches, lastRank;
/// The masks that the heuristic got last.
extern uint64_t lastImplementations, lastReductions;

} // namespace mock_cublas

#endif // SUPEROPT_UNITTESTS_RUNTIME_MOCKCUBLAS_H
