//===- MockCuda.h - A stand-in for the CUDA driver ------------------------===//
//
// It poses as two GPUs whose memory is the host's. Kernels do nothing, and each
// takes two microseconds. Any process loads it as libcuda.so.1 if lib/mock is
// on LD_LIBRARY_PATH. It reads these variables at each call:
//
//   MOCK_CUDA_CHIP=90                 the compute capability
//   MOCK_CUDA_VERSION=12040           the driver's version
//   MOCK_CUDA_FAIL=cuMemAlloc_v2:2    a function and the error that it returns
//   MOCK_CUDA_TRACE=1                 prints launches, waits and the like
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

/// For tests in other languages. The last launch is the calling thread's.
extern "C" {
int mockCountLiveObjects();
long mockCountLaunches();
void *mockGetLastStream();
int mockGetLastDevice();
}

#endif // SUPEROPT_UNITTESTS_RUNTIME_MOCKCUDA_H
