//===- MockCuda.h - A stand-in for the CUDA driver ------------------------===//
//
// It poses as an sm_90 GPU whose memory is the host's. Kernels do nothing, and
// each takes two microseconds.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_UNITTESTS_RUNTIME_MOCKCUDA_H
#define SUPEROPT_UNITTESTS_RUNTIME_MOCKCUDA_H

#include <atomic>
#include <vector>

namespace mock_cuda {

struct Launch {
  void *context, *stream;
  /// The grid, the block, and the bytes of shared memory.
  std::vector<unsigned> geometry;
  void **parameters;
  unsigned clusterSize = 1;
};

extern std::atomic<int> librariesLoaded;
/// Allocations, libraries, streams, events and graphs not yet destroyed.
extern std::atomic<int> liveObjects;
extern void *const primaryContext;
extern thread_local void *currentContext;
extern thread_local Launch lastLaunch;

} // namespace mock_cuda

#endif // SUPEROPT_UNITTESTS_RUNTIME_MOCKCUDA_H
