//===- Timer.cpp - The warm time of a call --------------------------------===//

#include "superopt/Runtime/Timer.h"

#include "Driver.h"

#include "superopt/Runtime/Cuda.h"

#include <algorithm>
#include <chrono>
#include <vector>

using namespace superopt_rt;

using Clock = std::chrono::steady_clock;

/// Runs a batch of `calls` calls, and returns the microseconds that it took.
using BatchTimer = std::function<std::optional<double>(int64_t calls)>;

/// Times batches that take `batchMicroseconds`, or have `maxCalls` calls.
static std::optional<Timing> measure(const BatchTimer &timeBatch,
                                     double batchMicroseconds, int64_t maxCalls,
                                     double seconds) {
  std::chrono::duration<double> warmUpTime(seconds / 6),
      samplingTime = 5 * warmUpTime;
  constexpr size_t minSamples = 5;

  // The first call pays for loading and page faults, and says nothing.
  if (!timeBatch(1))
    return std::nullopt;
  int64_t calls = 1;
  bool isGrowing = true;
  for (auto end = Clock::now() + warmUpTime; isGrowing || Clock::now() < end;) {
    std::optional<double> time = timeBatch(calls);
    if (!time)
      return std::nullopt;
    isGrowing = *time < batchMicroseconds && calls < maxCalls;
    calls *= isGrowing ? 2 : 1;
  }

  std::vector<double> samples;
  for (auto end = Clock::now() + samplingTime;
       samples.size() < minSamples || Clock::now() < end;) {
    std::optional<double> time = timeBatch(calls);
    if (!time)
      return std::nullopt;
    samples.push_back(*time / calls);
  }
  std::ranges::sort(samples);
  return Timing{samples[samples.size() / 2], samples.front()};
}

std::optional<Timing> superopt_rt::timeOnHost(const std::function<bool()> &call,
                                              double seconds) {
  auto timeBatch = [&](int64_t calls) -> std::optional<double> {
    auto start = Clock::now();
    for (int64_t i = 0; i < calls; ++i)
      if (!call())
        return std::nullopt;
    return std::chrono::duration<double, std::micro>(Clock::now() - start)
        .count();
  };
  return measure(timeBatch, /*batchMicroseconds=*/50, /*maxCalls=*/1 << 16,
                 seconds);
}

namespace {

/// A driver object, destroyed at the end of its scope.
class Owned {
public:
  explicit Owned(int (*destroy)(Handle)) : destroy(destroy) {}
  Owned(const Owned &) = delete;
  ~Owned() { reset(); }

  /// Destroys the object, and returns the place for a new one.
  Handle *reset() {
    if (handle)
      destroy(handle);
    handle = nullptr;
    return &handle;
  }
  operator Handle() const { return handle; }

private:
  int (*destroy)(Handle);
  Handle handle = nullptr;
};

} // namespace

std::optional<Timing>
superopt_rt::timeOnDevice(const std::function<bool(void *stream)> &enqueue,
                          double seconds) {
  if (!synchronizeDevice())
    return std::nullopt;
  const Driver &driver = *Driver::get();
  auto check = [&](int result) {
    return driver.check(result, "time the GPU's work");
  };
  Owned stream(driver.cuStreamDestroy), start(driver.cuEventDestroy),
      end(driver.cuEventDestroy), executable(driver.cuGraphExecDestroy);
  if (!check(driver.cuStreamCreate(stream.reset(), streamNonBlocking)) ||
      !check(driver.cuEventCreate(start.reset(), 0)) ||
      !check(driver.cuEventCreate(end.reset(), 0)))
    return std::nullopt;

  int64_t capturedCalls = 0;
  auto capture = [&](int64_t calls) {
    if (!check(driver.cuStreamBeginCapture(stream, captureThreadLocal)))
      return false;
    for (capturedCalls = 0; capturedCalls < calls && enqueue(stream);)
      ++capturedCalls;
    Owned graph(driver.cuGraphDestroy);
    int result = driver.cuStreamEndCapture(stream, graph.reset());
    return capturedCalls == calls && check(result) &&
           check(driver.cuGraphInstantiateWithFlags(executable.reset(), graph,
                                                    0));
  };
  auto timeBatch = [&](int64_t calls) -> std::optional<double> {
    float milliseconds = 0;
    // The first replay keeps the GPU busy while the host enqueues the second.
    if ((calls != capturedCalls && !capture(calls)) ||
        !check(driver.cuGraphLaunch(executable, stream)) ||
        !check(driver.cuEventRecord(start, stream)) ||
        !check(driver.cuGraphLaunch(executable, stream)) ||
        !check(driver.cuEventRecord(end, stream)) ||
        !check(driver.cuEventSynchronize(end)) ||
        !check(driver.cuEventElapsedTime(&milliseconds, start, end)))
      return std::nullopt;
    return 1000.0 * milliseconds;
  };
  return measure(timeBatch, /*batchMicroseconds=*/1000, /*maxCalls=*/256,
                 seconds);
}
