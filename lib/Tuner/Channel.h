//===- Channel.h - Messages between the tuner and a worker ----------------===//

#ifndef SUPEROPT_LIB_TUNER_CHANNEL_H
#define SUPEROPT_LIB_TUNER_CHANNEL_H

#include "llvm/Support/JSON.h"

#include <chrono>

namespace mlir::superopt {

/// A socket that carries one JSON object a line.
class Channel {
public:
  using Clock = std::chrono::steady_clock;
  /// Where a worker finds its end.
  static constexpr int workerDescriptor = 3;

  explicit Channel(int descriptor) : descriptor(descriptor) {}
  Channel(const Channel &) = delete;
  ~Channel();

  /// A message to a closed end is lost.
  void send(llvm::json::Object message) const;
  /// Nothing if the other end closes or the deadline passes.
  std::optional<llvm::json::Object>
  receive(Clock::time_point deadline = Clock::time_point::max());

private:
  int descriptor;
  std::string buffer;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_CHANNEL_H
