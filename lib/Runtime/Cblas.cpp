//===- Cblas.cpp - An installed CBLAS, opened at run time -----------------===//

#include "superopt-c/Runtime.h"

#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <optional>

namespace {

// The values of CBLAS_ORDER and CBLAS_TRANSPOSE.
constexpr int rowMajor = 101, columnMajor = 102;
constexpr int notTransposed = 111, transposed = 112;

template <typename T>
using Gemm = void (*)(int order, int transposeA, int transposeB, int m, int n,
                      int k, T alpha, const T *a, int lda, const T *b, int ldb,
                      T beta, T *c, int ldc);

/// A matrix as the library can take it.
struct Storage {
  bool isRowMajor;
  int leading;
};

} // namespace

/// The first library that has the functions, or null. It stays loaded.
static void *openCblas() {
  auto open = [](const char *name) -> void * {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library ||
        (dlsym(library, "cblas_sgemm") && dlsym(library, "cblas_dgemm")))
      return library;
    dlclose(library);
    return nullptr;
  };
  if (const char *name = std::getenv("SUPEROPT_CBLAS"))
    return *name ? open(name) : nullptr;
  for (const char *name : {"libopenblas.so.0", "libmkl_rt.so.2", "libblis.so.4",
                           "libcblas.so.3", "libblas.so.3"})
    if (void *library = open(name))
      return library;
  return nullptr;
}

static std::optional<Storage> describe(const SuperoptHostMatrices &matrices,
                                       int64_t rows, int64_t columns) {
  auto fits = [](int64_t lines, int64_t far, int64_t length, int64_t near) {
    return (length == 1 || near == 1) &&
           (lines == 1 || (far >= length && far <= INT_MAX));
  };
  if (fits(rows, matrices.rowStride, columns, matrices.columnStride))
    return Storage{true, int(rows == 1 ? columns : matrices.rowStride)};
  if (fits(columns, matrices.columnStride, rows, matrices.rowStride))
    return Storage{false, int(columns == 1 ? rows : matrices.columnStride)};
  return std::nullopt;
}

template <typename T>
static bool multiply(void *symbol, const SuperoptHostProduct &product) {
  auto [least, greatest] = std::minmax({product.m, product.n, product.k});
  if (least < 1 || greatest > INT_MAX)
    return false;
  std::optional<Storage> lhs = describe(product.lhs, product.m, product.k),
                         rhs = describe(product.rhs, product.k, product.n),
                         out = describe(product.out, product.m, product.n);
  if (!lhs || !rhs || !out)
    return false;
  auto getFlag = [&](Storage storage) {
    return storage.isRowMajor == out->isRowMajor ? notTransposed : transposed;
  };
  for (int64_t batch = 0; batch < product.batches; ++batch) {
    auto getData = [&](const SuperoptHostMatrices &matrices) {
      return static_cast<T *>(matrices.data) + batch * matrices.batchStride;
    };
    reinterpret_cast<Gemm<T>>(symbol)(
        out->isRowMajor ? rowMajor : columnMajor, getFlag(*lhs), getFlag(*rhs),
        int(product.m), int(product.n), int(product.k), T(1),
        getData(product.lhs), lhs->leading, getData(product.rhs), rhs->leading,
        T(product.accumulates != 0), getData(product.out), out->leading);
  }
  return true;
}

int32_t superoptMultiplyMatrices(const SuperoptHostProduct *product) {
  static void *const library = openCblas();
  if (!library)
    return 0;
  static void *const sgemm = dlsym(library, "cblas_sgemm");
  static void *const dgemm = dlsym(library, "cblas_dgemm");
  return product->elementBytes == sizeof(float)
             ? multiply<float>(sgemm, *product)
             : multiply<double>(dgemm, *product);
}
