//===- Timer.h - The warm time of a call ----------------------------------===//

#ifndef SUPEROPT_RUNTIME_TIMER_H
#define SUPEROPT_RUNTIME_TIMER_H

#include <functional>
#include <optional>

namespace superopt_rt {

/// Microseconds a call. Each sample times a batch of calls, so that the clock's
/// own cost does not count.
struct Timing {
  double median, minimum;
};

/// Times `call`, which returns false on failure, by the wall clock. Both of
/// these take about `seconds`.
std::optional<Timing> timeOnHost(const std::function<bool()> &call,
                                 double seconds = 0.3);

/// Times the work that `enqueue` puts on a stream, by replaying it as a CUDA
/// graph between two events. So the host's cost of a launch does not count.
std::optional<Timing>
timeOnDevice(const std::function<bool(void *stream)> &enqueue,
             double seconds = 0.3);

} // namespace superopt_rt

#endif // SUPEROPT_RUNTIME_TIMER_H
