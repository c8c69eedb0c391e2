//===- Cache.cpp - Compiled programs on disk ------------------------------===//
//
// An entry is the digest of its name and the rest, and then each part after its
// length. The name is the digest of the inputs and the compiler's files.
//
//===----------------------------------------------------------------------===//

#include "Cache.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

#include <sys/time.h>

using namespace mlir;
using namespace mlir::superopt;
namespace fs = llvm::sys::fs;

constexpr StringLiteral formatName = "superopt-cache 1";
constexpr uint64_t defaultMebibytes = 1024;
constexpr size_t digestLength = 64;

static std::string join(ArrayRef<StringRef> parts) {
  std::string text;
  for (StringRef part : parts)
    text += (Twine(part.size()) + "\n" + part).str();
  return text;
}

static std::string getDigest(StringRef first, StringRef second) {
  llvm::BLAKE3 hasher;
  hasher.update(first);
  hasher.update(second);
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// The file that is mapped at `code`. If it has been replaced since, the name
/// ends in " (deleted)".
static std::string findMappedFile(const void *code) {
  auto address = reinterpret_cast<uintptr_t>(code);
  auto maps = llvm::MemoryBuffer::getFileAsStream("/proc/self/maps");
  if (!maps)
    return "";
  for (StringRef line : llvm::split((*maps)->getBuffer(), '\n')) {
    uintptr_t begin = 0, end = 0;
    if (!line.consumeInteger(16, begin) && line.consume_front("-") &&
        !line.consumeInteger(16, end) && begin <= address && address < end)
      return line.substr(line.find('/')).str();
  }
  return "";
}

/// What tells the file that holds `code` from any other build of it. Nothing
/// once it is replaced, or an old compiler would write a new one's entries.
static std::optional<std::string> identifyFile(const void *code) {
  fs::file_status status;
  if (fs::status(findMappedFile(code), status))
    return std::nullopt;
  return (Twine(status.getUniqueID().getFile()) + " " +
          Twine(status.getSize()) + " " +
          Twine(status.getLastModificationTime().time_since_epoch().count()))
      .str();
}

std::optional<CacheEntry> CacheEntry::find(ArrayRef<StringRef> inputs) {
  llvm::SmallString<128> path;
  if (const char *folder = std::getenv("SUPEROPT_CACHE_DIR"))
    path = folder;
  else if (llvm::sys::path::cache_directory(path))
    llvm::sys::path::append(path, "superopt", "programs");
  if (path.empty())
    return std::nullopt;

  std::string compiler = formatName.str();
  for (const void *code :
       {reinterpret_cast<const void *>(&identifyFile),
        reinterpret_cast<const void *>(&registerMLIRContextCLOptions),
        reinterpret_cast<const void *>(&llvm::sys::getHostCPUName)}) {
    std::optional<std::string> file = identifyFile(code);
    if (!file)
      return std::nullopt;
    compiler += "\n" + *file;
  }
  // The prefix is what LLVM's pruning looks for.
  llvm::sys::path::append(path,
                          "llvmcache-" + getDigest(compiler, join(inputs)));
  CacheEntry entry;
  entry.path = path.str();
  return entry;
}

std::optional<std::vector<std::string>> CacheEntry::read() const {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false,
                                          /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  StringRef text = (*file)->getBuffer(), rest = text.substr(digestLength);
  if (!text.starts_with(getDigest(llvm::sys::path::filename(path), rest)))
    return std::nullopt;
  std::vector<std::string> parts;
  for (size_t length = 0; !rest.empty(); rest = rest.substr(length)) {
    if (rest.consumeInteger(10, length) || !rest.consume_front("\n"))
      return std::nullopt;
    parts.push_back(rest.take_front(length).str());
  }
  // Many file systems do not record a read.
  utimes(path.c_str(), nullptr);
  return parts;
}

void CacheEntry::write(ArrayRef<StringRef> parts) const {
  StringRef folder = llvm::sys::path::parent_path(path);
  if (fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all))
    return;
  // A temporary file that a kill leaves has the prefix too, and is pruned.
  int descriptor = -1;
  llvm::SmallString<128> temporary;
  if (fs::createUniqueFile(path + ".%%%%%%%%", descriptor, temporary,
                           fs::OF_None, fs::owner_read | fs::owner_write))
    return;
  std::string rest = join(parts);
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << getDigest(llvm::sys::path::filename(path), rest) << rest;
  os.close();
  if (os.has_error() || fs::rename(temporary, path))
    (void)fs::remove(temporary);
  os.clear_error();

  uint64_t mebibytes = defaultMebibytes;
  if (const char *limit = std::getenv("SUPEROPT_CACHE_MB"))
    if (!llvm::to_integer(limit, mebibytes, 10) || mebibytes >> 40)
      mebibytes = defaultMebibytes;
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = std::max<uint64_t>(mebibytes << 20, 1);
  // Pruning looks at every entry, so their number bounds its time.
  policy.MaxSizeFiles = 4096;
  llvm::pruneCache(folder, policy);
}
