//===- MockCublas.cpp - A stand-in for cuBLASLt ---------------------------===//

#include "MockCublas.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace mock_cublas {
int searches, lastRank;
uint64_t lastImplementations, lastReductions;
} // namespace mock_cublas

using namespace mock_cublas;

namespace {

/// A layout, an operation or a preference.
struct Object {
  std::map<int, int64_t> attributes;
  int64_t rows, columns, leading;

  float &at(const void *data, int64_t batch, int64_t row, int64_t column) {
    return static_cast<float *>(const_cast<void *>(
        data))[batch * attributes[6] + column * leading + row];
  }
};

struct Candidate {
  int64_t rank, rest[11];
};

int create(Object **place, Object object = {}) {
  *place = new Object(object);
  return 0;
}
int set(Object *object, int attribute, const void *value, size_t bytes) {
  std::memcpy(&(object->attributes[attribute] = 0), value, bytes);
  return 0;
}
int destroy(Object *object) {
  delete object;
  return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cublasLtCreate(void **handle) {
  *handle = &searches;
  return 0;
}

int cublasLtMatrixLayoutCreate(Object **place, int, int64_t rows,
                               int64_t columns, int64_t leading) {
  return leading < rows || create(place, {{}, rows, columns, leading});
}
int cublasLtMatmulDescCreate(Object **place, int, int) { return create(place); }
int cublasLtMatmulPreferenceCreate(Object **place) { return create(place); }

#define DEFINE_METHODS(kind)                                                   \
  int cublasLt##kind##SetAttribute(Object *object, int attribute,              \
                                   const void *value, size_t bytes) {          \
    return set(object, attribute, value, bytes);                               \
  }                                                                            \
  int cublasLt##kind##Destroy(Object *object) { return destroy(object); }
DEFINE_METHODS(MatrixLayout)
DEFINE_METHODS(MatmulDesc)
DEFINE_METHODS(MatmulPreference)

int cublasLtMatmulAlgoGetHeuristic(void *, Object *, Object *, Object *,
                                   Object *, Object *, Object *preference,
                                   int wanted, Candidate *candidates,
                                   int *count) {
  ++searches;
  lastReductions = preference->attributes[3];
  lastImplementations = preference->attributes[12];
  *count = std::min(wanted, 3);
  for (int index = 0; index < *count; ++index)
    candidates[index].rank = index + 1;
  return 0;
}

int cublasLtMatmul(void *, Object *operation, const float *alpha, const void *a,
                   Object *aLayout, const void *b, Object *bLayout,
                   const float *beta, const void *c, Object *cLayout, void *d,
                   Object *dLayout, const Candidate *candidate, void *, size_t,
                   void *) {
  lastRank = int(candidate->rank);
  bool flipsA = operation->attributes[3], flipsB = operation->attributes[4];
  int64_t epilogue = operation->attributes[7];
  const float *bias = nullptr;
  std::memcpy(&bias, &operation->attributes[8], sizeof(bias));
  for (int64_t batch = 0; batch < dLayout->attributes[5]; ++batch)
    for (int64_t i = 0; i < dLayout->rows; ++i)
      for (int64_t j = 0; j < dLayout->columns; ++j) {
        float sum = 0;
        for (int64_t k = 0; k < (flipsA ? aLayout->rows : aLayout->columns);
             ++k)
          sum += aLayout->at(a, batch, flipsA ? k : i, flipsA ? i : k) *
                 bLayout->at(b, batch, flipsB ? j : k, flipsB ? k : j);
        sum = *alpha * sum + (*beta != 0 ? cLayout->at(c, batch, i, j) : 0) +
              (epilogue & 4 ? bias[i] : 0);
        dLayout->at(d, batch, i, j) = epilogue & 2 ? std::max(sum, 0.0f) : sum;
      }
  return 0;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
