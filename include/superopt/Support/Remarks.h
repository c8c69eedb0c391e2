//===- Remarks.h - Remarks from passes that run in parallel ---------------===//

#ifndef SUPEROPT_SUPPORT_REMARKS_H
#define SUPEROPT_SUPPORT_REMARKS_H

#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <mutex>

namespace mlir::superopt {

/// A remark about an op, in the category "superopt". It is sent at the end of
/// the statement, under a lock, because the remark engine has none.
class Remark {
public:
  static Remark passed(Operation *op, StringRef name) {
    return {remark::passed, op, name};
  }
  static Remark missed(Operation *op, StringRef name) {
    return {remark::missed, op, name};
  }
  static Remark analysis(Operation *op, StringRef name) {
    return {remark::analysis, op, name};
  }

  /// The engine has no way to ask, so this starts a remark and discards it.
  static bool areMissesWanted(Operation *op) {
    Remark probe = missed(op, "");
    bool wanted = static_cast<bool>(probe.inFlight);
    probe.inFlight = {};
    return wanted;
  }

  template <typename T>
  Remark &operator<<(T &&argument) {
    inFlight << std::forward<T>(argument);
    return *this;
  }

private:
  using Start = remark::detail::InFlightRemark(Location, remark::RemarkOpts);

  Remark(Start *start, Operation *op, StringRef name) {
    if (!op->getContext()->getRemarkEngine())
      return;
    static std::mutex mutex;
    lock = std::unique_lock(mutex);
    auto function = op->getParentOfType<FunctionOpInterface>();
    inFlight =
        start(op->getLoc(), remark::RemarkOpts::name(name)
                                .category("superopt")
                                .function(function ? function.getName() : ""));
  }

  std::unique_lock<std::mutex> lock;
  remark::detail::InFlightRemark inFlight;
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_REMARKS_H
