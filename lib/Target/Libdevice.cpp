//===- Libdevice.cpp - Finding NVIDIA's math library ----------------------===//

#include "superopt/Target/Libdevice.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>

using namespace mlir;
using llvm::sys::Process;

constexpr const char *file = "nvvm/libdevice/libdevice.10.bc";

/// The package folders of the Python environments that are active, and of the
/// one that holds this code.
static SmallVector<std::string> getPythonFolders() {
  SmallVector<std::string> folders;
  for (StringRef variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    std::optional<std::string> prefix = Process::GetEnv(variable);
    if (!prefix)
      continue;
    size_t first = folders.size();
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(*prefix + "/lib", error), end;
         entry != end && !error; entry.increment(error))
      if (StringRef(entry->path()).contains("/lib/python3"))
        folders.push_back(entry->path() + "/site-packages");
    llvm::sort(folders.begin() + first, folders.end());
  }
  if (Dl_info self; dladdr(reinterpret_cast<void *>(getPythonFolders), &self))
    if (auto [head, tail] = StringRef(self.dli_fname).rsplit("-packages/");
        !tail.empty())
      folders.push_back((head + "-packages").str());
  return folders;
}

static SmallVector<std::string> getToolkits() {
  if (std::string home = Process::GetEnv("CUDA_HOME").value_or("");
      !home.empty())
    return {home};
  SmallVector<std::string> toolkits{"/usr/local/cuda", "/usr/lib/cuda"};
  for (const std::string &folder : getPythonFolders())
    for (const char *wheel : {"cu13", "cuda_nvcc"})
      toolkits.push_back(folder + "/nvidia/" + wheel);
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
                     << file << ", or unset it and pip install "
                     << "nvidia-cuda-nvcc-cu12";
}
