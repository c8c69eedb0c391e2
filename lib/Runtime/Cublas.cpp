//===- Cublas.cpp - Matrix products by cuBLASLt ---------------------------===//
//
// A thread keeps the descriptors and the algorithm of each shape that it has
// seen, so a later call only looks them up.
//
//===----------------------------------------------------------------------===//

#include "CublasLibrary.h"
#include "PerThread.h"

#include "superopt-c/Runtime.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <optional>
#include <utility>

using namespace superopt_rt;

namespace {

/// A matrix as cuBLASLt sees it: column-major, or the transpose of that.
struct Layout {
  int64_t rows, columns, leading, batchStride;
  bool isTransposed;
};

/// All that a plan depends on. It has no padding, so its bytes compare.
struct Key {
  SuperoptDeviceProduct product;
  /// The context's id. Unlike its handle, that is never used again.
  unsigned long long context;

  bool operator<(const Key &other) const {
    return std::memcmp(this, &other, sizeof(Key)) < 0;
  }
};
static_assert(std::has_unique_object_representations_v<Key>);

class Plan {
public:
  Plan(const Cublas &cublas, const Key &key);
  Plan(const Plan &) = delete;
  ~Plan();

  bool run(const SuperoptDeviceProduct &product, Handle stream) const;

private:
  bool describe(const SuperoptDeviceProduct &product);
  bool chooseAlgorithm(const SuperoptDeviceProduct &product);

  const Cublas &cublas;
  Handle handle, operation = nullptr;
  /// Those of both factors and the result.
  Handle layouts[3] = {};
  std::optional<CublasAlgorithm> algorithm;
};

} // namespace

/// The same product, as that of the transposes in the other order.
static SuperoptDeviceProduct transpose(SuperoptDeviceProduct product) {
  std::swap(product.rows, product.columns);
  std::swap(product.lhs, product.rhs);
  for (SuperoptDeviceMatrices *matrix :
       {&product.lhs, &product.rhs, &product.result})
    std::swap(matrix->rowStride, matrix->columnStride);
  return product;
}

static std::optional<Layout> getLayout(const SuperoptDeviceMatrices &matrix,
                                       int64_t rows, int64_t columns,
                                       int64_t batches) {
  int64_t down = matrix.rowStride, across = matrix.columnStride;
  int64_t batchStride = batches > 1 ? matrix.batchStride : 0;
  for (bool isTransposed : {false, true}) {
    int64_t leading = columns == 1 ? rows : across;
    if ((down == 1 || rows == 1) && leading >= rows && leading <= INT32_MAX &&
        columns <= INT32_MAX && batchStride >= 0)
      return Layout{rows, columns, leading, batchStride, isTransposed};
    std::swap(rows, columns);
    std::swap(down, across);
  }
  return std::nullopt;
}

/// What matters of an address: its lowest bit, up to 256.
static uint64_t getAlignment(uint64_t address) {
  return uint64_t(1) << std::countr_zero(address | 256);
}

static int getDataType(int64_t type) {
  constexpr int types[] = {/*f16=*/2, /*bf16=*/14, /*f32=*/0, /*f64=*/1,
                           /*tf32=*/0};
  return types[type];
}

static int64_t getBytes(int64_t type) {
  constexpr int64_t bytes[] = {2, 2, 4, 8, 4};
  return bytes[type];
}

template <typename T>
static bool set(int (*setter)(Handle, int, const void *, size_t), Handle object,
                int attribute, T value) {
  return !setter(object, attribute, &value, sizeof(value));
}

Plan::Plan(const Cublas &cublas, const Key &key)
    : cublas(cublas), handle(cublas.getHandle(key.context)) {
  if (handle && describe(key.product))
    chooseAlgorithm(key.product);
}

Plan::~Plan() {
  if (operation)
    cublas.cublasLtMatmulDescDestroy(operation);
  for (Handle layout : layouts)
    if (layout)
      cublas.cublasLtMatrixLayoutDestroy(layout);
}

bool Plan::describe(const SuperoptDeviceProduct &product) {
  std::optional<Layout> shapes[] = {
      getLayout(product.lhs, product.rows, product.depth, product.batches),
      getLayout(product.rhs, product.depth, product.columns, product.batches),
      getLayout(product.result, product.rows, product.columns,
                product.batches)};
  for (int index = 0; index < 3; ++index) {
    const std::optional<Layout> &shape = shapes[index];
    int type = getDataType(index < 2 ? product.factorType : product.resultType);
    if (!shape || product.batches > INT32_MAX ||
        cublas.cublasLtMatrixLayoutCreate(&layouts[index], type, shape->rows,
                                          shape->columns, shape->leading) ||
        !set(cublas.cublasLtMatrixLayoutSetAttribute, layouts[index],
             layoutBatches, int32_t(product.batches)) ||
        !set(cublas.cublasLtMatrixLayoutSetAttribute, layouts[index],
             layoutBatchStride, shape->batchStride))
      return false;
  }

  bool isWide = product.factorType == SUPEROPT_F64;
  int compute = product.factorType == SUPEROPT_TF32 ? computeTF32 : computeF32;
  constexpr uint32_t activations[] = {0, epilogueRelu, epilogueGelu};
  uint32_t epilogue =
      activations[product.activation] | (product.bias ? epilogueBias : 0);
  auto setter = cublas.cublasLtMatmulDescSetAttribute;
  return !shapes[2]->isTransposed &&
         !cublas.cublasLtMatmulDescCreate(
             &operation, isWide ? computeF64 : compute,
             getDataType(isWide ? SUPEROPT_F64 : SUPEROPT_F32)) &&
         set(setter, operation, transposeFirst,
             int32_t(shapes[0]->isTransposed)) &&
         set(setter, operation, transposeSecond,
             int32_t(shapes[1]->isTransposed)) &&
         set(setter, operation, epilogueKind,
             epilogue ? epilogue : epilogueNone) &&
         set(setter, operation, biasPointer, product.bias);
}

bool Plan::chooseAlgorithm(const SuperoptDeviceProduct &product) {
  Handle preference = nullptr;
  if (cublas.cublasLtMatmulPreferenceCreate(&preference))
    return false;
  auto prefer = [&](int attribute, auto value) {
    return set(cublas.cublasLtMatmulPreferenceSetAttribute, preference,
               attribute, value);
  };
  // Neither partial sums nor factors may be narrower than was asked for.
  uint64_t forbidden =
      accumulatesInF16 | (product.factorType == SUPEROPT_TF32 ? 0 : readsTF32);
  bool isReady = prefer(maxWorkspaceBytes, uint64_t(product.workspaceBytes)) &&
                 prefer(reductionSchemes, getBytes(product.resultType) >= 4
                                              ? reduceInAnyWay
                                              : reduceInComputeType) &&
                 prefer(implementations, ~forbidden);
  const SuperoptDeviceMatrices *matrices[] = {&product.lhs, &product.rhs,
                                              &product.result, &product.result};
  for (int index = 0; index < 4; ++index) {
    int64_t bytes =
        getBytes(index < 2 ? product.factorType : product.resultType);
    uint64_t batchBytes =
        product.batches > 1 ? matrices[index]->batchStride * bytes : 0;
    isReady &=
        prefer(firstAlignment + index,
               uint32_t(getAlignment(matrices[index]->address | batchBytes)));
  }

  constexpr int64_t maxCandidates = 16;
  CublasCandidate candidates[maxCandidates] = {};
  int count = 0;
  if (isReady &&
      !cublas.cublasLtMatmulAlgoGetHeuristic(
          handle, operation, layouts[0], layouts[1], layouts[2], layouts[2],
          preference,
          int(std::clamp<int64_t>(product.algorithm, 1, maxCandidates)),
          candidates, &count) &&
      count > 0 && !candidates[count - 1].status)
    algorithm = candidates[count - 1].algorithm;
  cublas.cublasLtMatmulPreferenceDestroy(preference);
  return algorithm.has_value();
}

bool Plan::run(const SuperoptDeviceProduct &product, Handle stream) const {
  if (!algorithm ||
      (product.bias && !set(cublas.cublasLtMatmulDescSetAttribute, operation,
                            biasPointer, product.bias)))
    return false;
  static constexpr float floats[] = {0, 1};
  static constexpr double doubles[] = {0, 1};
  auto getScale = [&](bool isOne) -> const void * {
    if (product.factorType == SUPEROPT_F64)
      return &doubles[isOne];
    return &floats[isOne];
  };
  return !cublas.cublasLtMatmul(
      handle, operation, getScale(true), product.lhs.address, layouts[0],
      product.rhs.address, layouts[1], getScale(product.accumulates),
      product.result.address, layouts[2], product.result.address, layouts[2],
      &*algorithm, product.workspace, product.workspaceBytes, stream);
}

int32_t superoptTryCublas(const SuperoptContext *context,
                          const SuperoptDeviceProduct *request) {
  const Driver *driver = Driver::getWithContext();
  if (!driver || request->depth == 0)
    return 0;
  OutsideCapture scope(*driver);
  const Cublas *cublas = Cublas::get();
  if (!cublas)
    return 0;

  // cuBLASLt writes by columns, and its bias runs down them.
  bool isByRows = request->bias || request->result.rowStride != 1;
  SuperoptDeviceProduct product = isByRows ? transpose(*request) : *request;
  Key key{product, 0};
  if (driver->cuCtxGetId(nullptr, &key.context))
    return 0;
  for (SuperoptDeviceMatrices *matrix :
       {&key.product.lhs, &key.product.rhs, &key.product.result})
    matrix->address = getAlignment(matrix->address);
  key.product.bias = product.bias ? getAlignment(product.bias) : 0;
  key.product.workspace = 0;

  constexpr size_t maxPlans = 1024;
  auto &plans = getPerThread<std::map<Key, Plan>>();
  if (plans.size() >= maxPlans && !plans.contains(key))
    plans.clear();
  return plans.try_emplace(key, *cublas, key)
      .first->second.run(product, context ? context->stream : nullptr);
}
