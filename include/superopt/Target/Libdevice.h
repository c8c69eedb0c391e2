//===- Libdevice.h - Finding NVIDIA's math library ------------------------===//

#ifndef SUPEROPT_TARGET_LIBDEVICE_H
#define SUPEROPT_TARGET_LIBDEVICE_H

#include "mlir/IR/Diagnostics.h"

#include <optional>
#include <string>

namespace mlir::superopt {

/// The path of the bitcode that defines the `__nv_` functions. It is looked for
/// in CUDA_HOME if that is set, and otherwise in /usr/local/cuda, a
/// distribution's toolkit and NVIDIA's wheels in the active Python environment.
std::optional<std::string> findLibdevice();
/// The same, where it is an error that there is none.
FailureOr<std::string>
findLibdevice(function_ref<InFlightDiagnostic()> emitError);

} // namespace mlir::superopt

#endif // SUPEROPT_TARGET_LIBDEVICE_H
