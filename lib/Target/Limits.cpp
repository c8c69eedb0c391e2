//===- Limits.cpp - What a machine holds, and how fast it is --------------===//

#include "superopt/Target/Limits.h"

using namespace mlir::superopt;

constexpr int64_t kibibyte = 1024, mebibyte = 1024 * kibibyte;

/// From the table of compute capabilities in the CUDA programming guide.
static int64_t getSharedKibibytes(unsigned capability) {
  if (capability == 70 || capability == 72)
    return 96;
  if (capability == 75)
    return 64;
  if (capability == 80 || capability == 87)
    return 163;
  return capability >= 90 && capability < 120 ? 227 : 99;
}

Limits Limits::get(const Target &target) {
  if (!target.isGpu())
    return {.registersPerThread = target.getVectorBits() == 512 ? 32 : 16};
  unsigned capability = target.getComputeCapability();
  return {.threads = 1024,
          .registersPerThread = 255,
          .registersPerBlock = 64 * kibibyte,
          .sharedBytes = getSharedKibibytes(capability) * kibibyte,
          .clusterSize = capability >= 90 ? 8 : 1};
}

Throughput Throughput::get(const Target &target) {
  if (!target.isGpu()) {
    // Eight cores at 3 GHz, with two vector units each.
    double operations = 8 * 3e3 * 2 * target.getVectorBits() / 32;
    return {.units = 8,
            .bytes = 5e4,
            .operations = operations,
            .narrowMultiplyAdds = operations,
            .launchTime = 2,
            .innerCacheBytes = 32 * kibibyte,
            .outerCacheBytes = 512 * kibibyte};
  }
  // An H200, or before it an A100.
  if (target.getComputeCapability() >= 90)
    return {.units = 132,
            .bytes = 4.25e6,
            .operations = 3.0e7,
            .narrowMultiplyAdds = 4.0e8,
            .launchTime = 1.5,
            .innerCacheBytes = 256 * kibibyte,
            .outerCacheBytes = 50 * mebibyte};
  return {.units = 108,
          .bytes = 1.8e6,
          .operations = 9.7e6,
          .narrowMultiplyAdds = 1.4e8,
          .launchTime = 2,
          .innerCacheBytes = 192 * kibibyte,
          .outerCacheBytes = 40 * mebibyte};
}
