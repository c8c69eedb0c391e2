//===- Libdevice.cpp - Finding NVIDIA's math library ----------------------===//

#include "superopt/Target/Libdevice.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using llvm::sys::Process;

constexpr const char *file = "nvvm/libdevice/libdevice.10.bc";

/// Adds the folders where NVIDIA's wheels would be in a Python environment.
static void addWheels(StringRef prefix, SmallVector<std::string> &toolkits) {
  SmallVector<std::string> libraries;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(prefix + "/lib", error), end;
       entry != end && !error; entry.increment(error))
    if (StringRef(entry->path()).contains("/lib/python3"))
      libraries.push_back(entry->path());
  llvm::sort(libraries);
  for (const std::string &library : libraries)
    for (const char *package : {"cu13", "cuda_nvcc"})
      toolkits.push_back(library + "/site-packages/nvidia/" + package);
}

static SmallVector<std::string> getToolkits() {
  if (std::string home = Process::GetEnv("CUDA_HOME").value_or("");
      !home.empty())
    return {home};
  SmallVector<std::string> toolkits{"/usr/local/cuda", "/usr/lib/cuda"};
  for (StringRef variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (std::optional<std::string> prefix = Process::GetEnv(variable))
      addWheels(*prefix, toolkits);
  return toolkits;
}

std::optional<std::string> superopt::findLibdevice() {
  for (const std::string &toolkit : getToolkits())
    if (std::string path = toolkit + "/" + file;
        llvm::sys::fs::is_regular_file(path))
      return path;
  return std::nullopt;
}

FailureOr<std::string>
superopt::findLibdevice(function_ref<InFlightDiagnostic()> emitError) {
  if (std::optional<std::string> path = findLibdevice())
    return *path;
  return emitError() << "this function needs NVIDIA's libdevice on a GPU; set "
                        "CUDA_HOME to a folder that has "
                     << file;
}
