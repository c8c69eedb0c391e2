//===- ProgramCache.cpp - A program's key and entry in the cache ----------===//

#include "Cache.h"
#include "Jit.h"
#include "superopt/Database/Database.h"
#include "superopt/Execution/Program.h"
#include "superopt/Target/Libdevice.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
namespace json = llvm::json;

/// The parts of an entry. The JIT's follow them.
enum Part : uint8_t { AccuracyPart, Warnings, Schedules, Optimized, NumParts };

/// Nothing for a file that cannot be read, or that can be read only once.
static std::optional<std::string> readFile(StringRef path) {
  if (path.empty())
    return "";
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

/// What a database can tell a compilation for `target`.
static std::optional<std::string> readWinners(StringRef path,
                                              const Target &target) {
  if (path.empty())
    return "";
  auto database =
      llvm::expectedToOptional(Database::open(path, /*create=*/false));
  auto winners = database ? llvm::expectedToOptional(database->getWinners())
                          : std::nullopt;
  if (!winners)
    return std::nullopt;
  std::string text = getDeviceName(target);
  for (const auto &[problem, plan, time, untuned, name] : *winners)
    if (problem.target == target.getChip())
      text += llvm::join_items("\n", "", problem.function, problem.numerics,
                               problem.device, plan.print());
  return text;
}

bool Program::restore(StringRef text, StringRef name) {
  if (!options.cache || options.plan)
    return false;
  std::optional<std::string> rules = readFile(options.rules),
                             costs = readFile(options.costs),
                             winners = readWinners(options.db, target);
  // A GPU's entry is code for the host.
  Target host =
      *Target::get("cpu", [&] { return emitError(source->getLoc()); });
  std::optional<std::string> libdevice =
      readFile(target.isGpu() ? findLibdevice().value_or("") : "");
  if (!rules || !costs || !winners || !libdevice)
    return false;
  std::optional<CacheEntry> entry =
      CacheEntry::find({text,
                        name,
                        options.entry,
                        options.fp,
                        options.rtol,
                        options.atol,
                        options.evidence,
                        options.extractor,
                        options.sketch,
                        options.scheduleRules,
                        llvm::toStringRef(options.builtinRules),
                        llvm::toStringRef(options.optimize),
                        options.rules,
                        *rules,
                        *costs,
                        *winners,
                        target.getChip(),
                        target.getFeatures(),
                        host.getChip(),
                        host.getFeatures(),
                        *libdevice});
  if (!entry)
    return false;
  cacheEntry = std::make_unique<CacheEntry>(*entry);
  std::optional<std::vector<std::string>> parts = entry->read();
  if (!parts)
    return false;
  // The digest of an entry vouches for its form.
  accuracy = Accuracy::fromJSON(
      *cantFail(json::parse((*parts)[AccuracyPart])).getAsObject());
  warnings = (*parts)[Warnings];
  SmallVector<StringRef> lines;
  llvm::SplitString((*parts)[Schedules], lines);
  schedules.assign(lines.begin(), lines.end());
  optimizedText = std::move((*parts)[Optimized]);
  jit = Jit::restore(ArrayRef(*parts).drop_front(NumParts), options.entry,
                     target);
  return true;
}

void Program::store() const {
  std::vector<std::string> parts = {
      llvm::formatv("{0}", json::Value(accuracy.toJSON())), warnings,
      llvm::join(schedules, " "), printOptimized()};
  llvm::append_range(parts, jit->save());
  cacheEntry->write(SmallVector<StringRef>(parts.begin(), parts.end()));
}
