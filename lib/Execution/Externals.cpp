//===- Externals.cpp - What compiled code may call ------------------------===//

#include "Externals.h"

#include "superopt-c/Runtime.h"
#include "superopt/Runtime/BFloat.h"

#include "llvm/ADT/StringSwitch.h"

#include <dlfcn.h>

using namespace mlir;
using superopt_rt::truncateToBFloat;

template <typename Function>
static void *getAddress(Function *function) {
  return reinterpret_cast<void *>(function);
}

void *superopt::findExternal(StringRef name) {
  if (void *address =
          llvm::StringSwitch<void *>(name)
              .Case("superoptParallelFor", getAddress(superoptParallelFor))
              .Case("superoptMultiplyMatrices",
                    getAddress(superoptMultiplyMatrices))
              .Case("superoptLaunch", getAddress(superoptLaunch))
              .Case("superoptTryCublas", getAddress(superoptTryCublas))
              .Case("superoptUploadConstant",
                    getAddress(superoptUploadConstant))
              .Case("superoptCountMultiprocessors",
                    getAddress(superoptCountMultiprocessors))
              .Case("superoptEncodeTensorMap",
                    getAddress(superoptEncodeTensorMap))
              .Case("__truncsfbf2", getAddress(truncateToBFloat<float>))
              .Case("__truncdfbf2", getAddress(truncateToBFloat<double>))
              .Default(nullptr))
    return address;

  static void *const libraries[] = {
      dlopen("libm.so.6", RTLD_LAZY), dlopen("libmvec.so.1", RTLD_LAZY),
      dlopen("libc.so.6", RTLD_LAZY), dlopen("libgcc_s.so.1", RTLD_LAZY)};
  for (void *library : libraries)
    if (void *address = library ? dlsym(library, name.str().c_str()) : nullptr)
      return address;
  return nullptr;
}
