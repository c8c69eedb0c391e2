//===- Plan.h - The choices that tuning makes for a function --------------===//

#ifndef SUPEROPT_SCHEDULE_PLAN_H
#define SUPEROPT_SCHEDULE_PLAN_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

#include <map>

namespace mlir::superopt {

/// On a function: a `Plan`, which goes before the heuristics.
constexpr StringLiteral planAttrName = "superopt.plan";

/// How far `superopt-form-kernels` goes.
enum class Fusion : uint8_t {
  Full,
  /// A kernel ends with its first reduction or product.
  NoEpilogues,
  /// Each op that `superopt-fuse` leaves is a kernel.
  None,
};

StringRef stringify(Fusion fusion);

struct Plan {
  /// How many cheaper valid forms `superopt-select` passes over.
  unsigned form = 0;
  Fusion fusion = Fusion::Full;
  /// By the key of a kernel, as the `sketch` option spells them.
  std::map<std::string, std::string> schedules;

  bool operator==(const Plan &) const = default;

  /// One line of JSON. Equal plans have equal texts.
  std::string print() const;
  static llvm::Expected<Plan> parse(StringRef text);

  /// What is malformed or missing in the attribute has its default.
  static Plan getFrom(Operation *function);
  /// The default plan leaves no attribute.
  void setOn(Operation *function) const;
};

/// A digest of what a kernel or a function computes. It ignores names,
/// locations, schedules and plans. With `symbols`, a symbol counts as its
/// definition there.
std::string getStructureKey(Operation *op, Operation *symbols = nullptr);

} // namespace mlir::superopt

#endif // SUPEROPT_SCHEDULE_PLAN_H
