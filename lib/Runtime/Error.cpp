//===- Error.cpp - The calling thread's last error ------------------------===//

#include "superopt/Runtime/Error.h"

#include "PerThread.h"

using namespace superopt_rt;

namespace {
struct LastError {
  std::string text;
};
} // namespace

void superopt_rt::setLastError(std::string message) {
  getPerThread<LastError>().text = std::move(message);
}

const char *superoptGetLastError() {
  return getPerThread<LastError>().text.c_str();
}
