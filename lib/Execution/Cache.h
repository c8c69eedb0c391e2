//===- Cache.h - Compiled programs on disk --------------------------------===//

#ifndef SUPEROPT_LIB_EXECUTION_CACHE_H
#define SUPEROPT_LIB_EXECUTION_CACHE_H

#include "mlir/Support/LLVM.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::superopt {

/// One place in the cache. It holds a list of strings. No fault of the cache is
/// an error: a damaged entry is a miss, and what cannot be written is dropped.
class CacheEntry {
public:
  /// The place for what this build of the compiler makes of `inputs`, unless
  /// the cache is off.
  static std::optional<CacheEntry> find(ArrayRef<StringRef> inputs);

  std::optional<std::vector<std::string>> read() const;
  /// Replaces the entry at once, and removes the entries that were used longest
  /// ago if the cache is too large.
  void write(ArrayRef<StringRef> parts) const;

private:
  std::string path;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_EXECUTION_CACHE_H
