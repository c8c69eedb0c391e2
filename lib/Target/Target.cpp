//===- Target.cpp - Looking a target up by name ---------------------------===//

#include "superopt/Target/Target.h"
#include "superopt-c/Runtime.h"
#include "superopt/Runtime/Cuda.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct X86Level {
  StringLiteral name;
  /// What it adds to the level before it.
  StringLiteral features;
};

struct NvidiaChip {
  StringLiteral name;
  unsigned computeCapability;
  /// The oldest PTX that has the chip and the instructions that we use on it.
  /// A newer one would only need a newer driver.
  unsigned ptx;
};
} // namespace

constexpr X86Level x86Levels[] = {
    {"x86-64", "+sse2"},
    {"x86-64-v2", "+popcnt,+sse4.1,+sse4.2"},
    {"x86-64-v3", "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt"},
    {"x86-64-v4", "+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"},
};

constexpr NvidiaChip nvidiaChips[] = {
    {"sm_70", 70, 63},    {"sm_72", 72, 63},    {"sm_75", 75, 70},
    {"sm_80", 80, 70},    {"sm_86", 86, 71},    {"sm_87", 87, 74},
    {"sm_89", 89, 78},    {"sm_90", 90, 78},    {"sm_90a", 90, 80},
    {"sm_100", 100, 86},  {"sm_100a", 100, 86}, {"sm_103", 103, 88},
    {"sm_103a", 103, 88}, {"sm_110", 110, 90},  {"sm_110a", 110, 90},
    {"sm_120", 120, 87},  {"sm_120a", 120, 87}, {"sm_121", 121, 88},
    {"sm_121a", 121, 88},
};

static std::string getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back(((feature.second ? "+" : "-") + feature.first()).str());
  llvm::sort(features);
  return llvm::join(features, ",");
}

/// The last chip in the table whose code runs on this machine's GPU. Code for a
/// chip with a suffix runs on that chip only.
static FailureOr<StringRef>
getInstalledGpu(function_ref<InFlightDiagnostic()> emitError) {
  std::optional<std::string> installed = superopt_rt::getDeviceChip();
  if (!installed)
    return emitError() << std::string(superoptGetLastError());
  unsigned version = 0;
  llvm::to_integer(StringRef(*installed).substr(strlen("sm_")), version, 10);
  for (const NvidiaChip &chip : llvm::reverse(nvidiaChips))
    if (chip.computeCapability == version ||
        (chip.computeCapability < version && !chip.name.ends_with("a")))
      return StringRef(chip.name);
  return emitError() << "target 'cuda' needs sm_70 or later, but the GPU is "
                     << *installed;
}

bool Target::hasFeature(StringRef name) const {
  return llvm::is_contained(llvm::split(features, ','), ("+" + name).str());
}

Target Target::getX86(StringRef chip, StringRef features) {
  Target target;
  target.kind = Kind::X86;
  target.chip = chip;
  target.features = features;
  target.fma = target.hasFeature("fma");
  if (target.hasFeature("avx512f"))
    target.vectorBits = 512;
  else if (target.hasFeature("avx2"))
    target.vectorBits = 256;
  return target;
}

FailureOr<Target> Target::get(StringRef name,
                              function_ref<InFlightDiagnostic()> emitError) {
  if (name == "generic")
    return Target();

  if (name == "cpu") {
    llvm::Triple host(llvm::sys::getProcessTriple());
    if (host.getArch() != llvm::Triple::x86_64)
      return emitError() << "target 'cpu' needs an x86-64 machine, but this is "
                         << host.getArchName().str();
    return getX86(llvm::sys::getHostCPUName(), getHostFeatures());
  }

  SmallVector<StringRef> features;
  for (const X86Level &level : x86Levels) {
    features.push_back(level.features);
    if (level.name == name)
      return getX86(name, llvm::join(features, ","));
  }

  if (name == "cuda") {
    FailureOr<StringRef> installed = getInstalledGpu(emitError);
    if (failed(installed))
      return failure();
    name = *installed;
  }

  for (const NvidiaChip &chip : nvidiaChips) {
    if (chip.name != name)
      continue;
    Target target;
    target.kind = Kind::Nvidia;
    target.chip = name;
    target.features = "+ptx" + std::to_string(chip.ptx);
    target.computeCapability = chip.computeCapability;
    return target;
  }

  return emitError() << "unknown target '" << name.str()
                     << "'; expected generic, cpu, cuda, x86-64, x86-64-v2, "
                        "x86-64-v3, x86-64-v4, or a GPU from sm_70 to sm_121a";
}
