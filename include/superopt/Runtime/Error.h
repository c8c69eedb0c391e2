//===- Error.h - The calling thread's last error --------------------------===//

#ifndef SUPEROPT_RUNTIME_ERROR_H
#define SUPEROPT_RUNTIME_ERROR_H

#include "superopt-c/Runtime.h"

#include <string>

namespace superopt_rt {

/// Sets what superoptGetLastError() returns on this thread.
void setLastError(std::string message);

} // namespace superopt_rt

#endif // SUPEROPT_RUNTIME_ERROR_H
