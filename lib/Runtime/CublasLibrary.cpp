//===- CublasLibrary.cpp - cuBLASLt, opened at run time -------------------===//

#include "CublasLibrary.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

using namespace superopt_rt;

/// A pattern of `glob` that matches only `path`.
static std::string escape(std::string_view path) {
  std::string pattern;
  for (char character : path) {
    if (std::string_view("*?[\\").find(character) != std::string_view::npos)
      pattern += '\\';
    pattern += character;
  }
  return pattern;
}

/// Patterns for the folders of toolkits, and of NVIDIA's wheels.
static std::vector<std::string> getFolders() {
  std::vector<std::string> folders;
  if (const char *home = std::getenv("CUDA_HOME"); home && *home)
    folders.push_back(escape(home) + "/lib*");
  for (const char *variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const char *prefix = std::getenv(variable); prefix && *prefix)
      folders.push_back(escape(prefix) +
                        "/lib/python3*/site-packages/nvidia/cu*/lib");
  // This code may itself be in a Python package.
  if (Dl_info self; dladdr(reinterpret_cast<void *>(getFolders), &self)) {
    std::string_view path = self.dli_fname, packages = "-packages/";
    if (size_t at = path.rfind(packages); at != std::string_view::npos)
      folders.push_back(escape(path.substr(0, at + packages.size())) +
                        "nvidia/cu*/lib");
  }
  folders.emplace_back("/usr/local/cuda/lib*");
  return folders;
}

static void *openLibrary() {
  constexpr int mode = RTLD_NOW | RTLD_LOCAL;
  if (const char *path = std::getenv("SUPEROPT_CUBLASLT"))
    return *path ? dlopen(path, mode) : nullptr;
  constexpr const char *names[] = {"libcublasLt.so.13", "libcublasLt.so.12"};
  // A copy that a framework has loaded suits its driver, and costs nothing.
  for (int extra : {RTLD_NOLOAD, 0})
    for (const char *name : names)
      if (void *library = dlopen(name, mode | extra))
        return library;
  for (const std::string &folder : getFolders())
    for (const char *name : names) {
      glob_t found = {};
      void *library = nullptr;
      if (!glob((folder + "/" + name).c_str(), 0, nullptr, &found))
        library = dlopen(found.gl_pathv[0], mode);
      globfree(&found);
      if (library)
        return library;
    }
  return nullptr;
}

static std::optional<Cublas> resolve(void *library) {
  if (!library)
    return std::nullopt;
  Cublas cublas;
#define RESOLVE(name, ...)                                                     \
  cublas.name =                                                                \
      reinterpret_cast<decltype(cublas.name)>(dlsym(library, #name));          \
  if (!cublas.name)                                                            \
    return std::nullopt;
  SUPEROPT_CUBLAS_FUNCTIONS(RESOLVE)
#undef RESOLVE
  return cublas;
}

const Cublas *Cublas::get() {
  static const std::optional<Cublas> cublas = resolve(openLibrary());
  return cublas ? &*cublas : nullptr;
}

Handle Cublas::getHandle(unsigned long long context) const {
  static std::mutex mutex;
  // Never destroyed, since the driver may be gone when the process exits.
  static auto &handles = *new std::map<unsigned long long, Handle>;
  std::lock_guard lock(mutex);
  auto [entry, isNew] = handles.try_emplace(context, nullptr);
  if (isNew && cublasLtCreate(&entry->second))
    entry->second = nullptr;
  return entry->second;
}
