//===- Error.cpp - The calling thread's last error ------------------------===//

#include "superopt/Runtime/Error.h"

static thread_local std::string lastError;

void superopt_rt::setLastError(std::string message) {
  lastError = std::move(message);
}

const char *superoptGetLastError() { return lastError.c_str(); }
