//===- CublasLibrary.h - cuBLASLt, opened at run time ---------------------===//
//
// Declares the part of its ABI that we use, which is the same in CUDA 12
// and 13.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_RUNTIME_CUBLASLIBRARY_H
#define SUPEROPT_LIB_RUNTIME_CUBLASLIBRARY_H

#include "Driver.h"

namespace superopt_rt {

// Attributes of a layout, of an operation and of a preference.
constexpr int layoutBatches = 5, layoutBatchStride = 6;
constexpr int transposeFirst = 3, transposeSecond = 4, epilogueKind = 7,
              biasPointer = 8;
constexpr int maxWorkspaceBytes = 1, reductionSchemes = 3, firstAlignment = 5,
              implementations = 12;

// Their values.
constexpr int computeF32 = 68, computeF64 = 70, computeTF32 = 77;
constexpr uint32_t epilogueNone = 1, epilogueRelu = 2, epilogueBias = 4,
                   epilogueGelu = 32;
constexpr uint32_t reduceInComputeType = 2, reduceInAnyWay = 7;
constexpr uint64_t accumulatesInF16 = 1 << 8, readsTF32 = 4 << 16;

struct CublasAlgorithm {
  uint64_t opaque[8];
};

struct CublasCandidate {
  CublasAlgorithm algorithm;
  size_t workspaceBytes;
  int status;
  float waves;
  int reserved[4];
};

/// FUNCTION(name, parameters). Each returns 0 or an error.
#define SUPEROPT_CUBLAS_FUNCTIONS(FUNCTION)                                    \
  FUNCTION(cublasLtCreate, Handle *handle)                                     \
  FUNCTION(cublasLtMatrixLayoutCreate, Handle *layout, int type,               \
           uint64_t rows, uint64_t columns, int64_t leading)                   \
  FUNCTION(cublasLtMatrixLayoutSetAttribute, Handle layout, int attribute,     \
           const void *value, size_t bytes)                                    \
  FUNCTION(cublasLtMatrixLayoutDestroy, Handle layout)                         \
  FUNCTION(cublasLtMatmulDescCreate, Handle *operation, int computeType,       \
           int scaleType)                                                      \
  FUNCTION(cublasLtMatmulDescSetAttribute, Handle operation, int attribute,    \
           const void *value, size_t bytes)                                    \
  FUNCTION(cublasLtMatmulDescDestroy, Handle operation)                        \
  FUNCTION(cublasLtMatmulPreferenceCreate, Handle *preference)                 \
  FUNCTION(cublasLtMatmulPreferenceSetAttribute, Handle preference,            \
           int attribute, const void *value, size_t bytes)                     \
  FUNCTION(cublasLtMatmulPreferenceDestroy, Handle preference)                 \
  FUNCTION(cublasLtMatmulAlgoGetHeuristic, Handle handle, Handle operation,    \
           Handle a, Handle b, Handle c, Handle d, Handle preference,          \
           int wanted, CublasCandidate *candidates, int *count)                \
  FUNCTION(cublasLtMatmul, Handle handle, Handle operation, const void *alpha, \
           uint64_t a, Handle aLayout, uint64_t b, Handle bLayout,             \
           const void *beta, uint64_t c, Handle cLayout, uint64_t d,           \
           Handle dLayout, const CublasAlgorithm *algorithm,                   \
           uint64_t workspace, size_t workspaceBytes, Handle stream)

struct Cublas {
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
  SUPEROPT_CUBLAS_FUNCTIONS(DECLARE)
#undef DECLARE

  /// Null if the library is not installed.
  static const Cublas *get();
  /// The handle for the current context, given its id; null if there is none.
  Handle getHandle(unsigned long long context) const;
};

} // namespace superopt_rt

#endif // SUPEROPT_LIB_RUNTIME_CUBLASLIBRARY_H
