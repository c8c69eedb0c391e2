//===- ThreadPool.cpp - A fork-join pool for short jobs -------------------===//
//
// A job is cut into chunks, and each thread is dealt a run of them. It gets the
// same run at every call, so its data stay in its cache. A thread that has
// finished steals from the far end of the others' runs. The caller takes part
// and waits for chunks, never for threads, so a worker that is asleep or
// descheduled delays nothing unless it is inside a chunk.
//
// Waking a thread is a system call of some microseconds. So only the threads
// that a job needs are woken, and they wake each other, as a tree.
//
//===----------------------------------------------------------------------===//

#include "superopt/Runtime/Error.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

using namespace std::chrono_literals;

namespace {

constexpr int maxThreads = 1024;
constexpr int64_t chunksPerThread = 8;
constexpr size_t cacheLine = 64;
/// The sleepers that one thread wakes.
constexpr int fanOut = 3;
/// A waiting thread polls for this long, and then yields between polls.
constexpr auto pollTime = 20us;
/// An idle worker sleeps after this long. Waking it takes tens of microseconds.
constexpr auto idleTime = 300us;

using Body = void (*)(void *closure, int64_t begin, int64_t end);

/// The chunks that were dealt to one thread and are not yet claimed.
class alignas(cacheLine) Run {
public:
  void deal(uint32_t begin, uint32_t end) {
    bounds.store({begin, end}, std::memory_order_release);
  }

  std::optional<uint32_t> claim(bool fromFront) {
    Bounds old = bounds.load();
    while (old.begin != old.end) {
      Bounds rest = fromFront ? Bounds{old.begin + 1, old.end}
                              : Bounds{old.begin, old.end - 1};
      if (bounds.compare_exchange_weak(old, rest))
        return fromFront ? old.begin : rest.end;
    }
    return std::nullopt;
  }

private:
  struct alignas(uint64_t) Bounds {
    uint32_t begin, end;
  };
  std::atomic<Bounds> bounds{Bounds{0, 0}};
};

/// Where one worker sleeps.
class alignas(cacheLine) Bed {
public:
  /// Whoever makes `done()` true must call `wake` afterwards.
  template <typename Predicate>
  void sleepUntil(Predicate done) {
    for (isTaken = true; !done(); isTaken = true)
      futex(FUTEX_WAIT_PRIVATE);
    isTaken = false;
  }

  void wake() {
    if (isTaken && isTaken.exchange(false))
      futex(FUTEX_WAKE_PRIVATE);
  }

private:
  void futex(int operation) {
    syscall(SYS_futex, &isTaken, operation, 1, nullptr, nullptr, 0);
  }

  std::atomic<uint32_t> isTaken = false;
};

/// Waits without sleeping until `done()`, or returns false after `limit`.
template <typename Predicate>
bool spinUntil(Predicate done, std::chrono::nanoseconds limit) {
  if (done())
    return true;
  auto start = std::chrono::steady_clock::now();
  while (true) {
    for (int poll = 0; poll < 32; ++poll) {
      if (done())
        return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    auto elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed > limit)
      return false;
    if (elapsed > pollTime)
      sched_yield();
  }
}

int64_t divideUp(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/// The forks that lie between this process and the one that made the first
/// pool. Unlike `getpid`, it is no system call.
int countForks() {
  static std::atomic<int> forks;
  [[maybe_unused]] static int registered =
      pthread_atfork(/*prepare=*/nullptr, /*parent=*/nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

/// A pool's workers in one process.
class Team {
public:
  explicit Team(int threads) : runs(threads), beds(threads) {
    auto start = [](void *team) -> void * {
      static_cast<Team *>(team)->serve();
      return nullptr;
    };
    // If the system refuses a thread, the others steal its run.
    for (int i = 1; i < threads; ++i)
      if (pthread_t worker; !pthread_create(&worker, nullptr, start, this))
        workers.push_back(worker);
  }

  ~Team() {
    if (!isAlive())
      return;
    stopping = true;
    for (Bed &bed : beds)
      bed.wake();
    for (pthread_t worker : workers)
      pthread_join(worker, nullptr);
  }

  int getNumThreads() const { return runs.size(); }

  /// Workers do not survive a fork.
  bool isAlive() const { return forks == countForks(); }

  /// Runs the job, or returns false if the pool has one already.
  bool tryRun(int64_t count, int64_t grain, Body body, void *closure) {
    if (busy.exchange(true))
      return false;
    int64_t grains = divideUp(count, grain);
    int64_t chunks = std::min(grains, getNumThreads() * chunksPerThread);
    int64_t threads = std::min<int64_t>(chunks, getNumThreads());
    job = {body, closure, count, grain, grains, chunks};
    unfinished.store(chunks, std::memory_order_relaxed);
    for (int64_t i = 0; i < threads; ++i)
      runs[i].deal(chunks * i / threads, chunks * (i + 1) / threads);
    participants.store(threads, std::memory_order_relaxed);
    ++epoch;
    work(/*self=*/0);
    spinUntil([&] { return unfinished == 0; }, std::chrono::nanoseconds::max());
    busy = false;
    return true;
  }

private:
  struct Job {
    Body body;
    void *closure;
    int64_t count, grain, grains, chunks;

    int64_t getBegin(int64_t chunk) const {
      if (chunk == chunks)
        return count;
      return grain *
             (chunk * (grains / chunks) + std::min(chunk, grains % chunks));
    }
  };

  /// A late worker may get here at any time. It reads `job` only while it has
  /// claimed a chunk and not yet reported it, which keeps that job from ending.
  void work(int self) {
    int threads = participants;
    if (self >= threads)
      return;
    for (int child = self * fanOut + 1;
         child <= (self + 1) * fanOut && child < threads; ++child)
      beds[child].wake();
    int64_t finished = 0;
    for (int step = 0; step < threads; ++step) {
      Run &run = runs[(self + step) % threads];
      while (std::optional<uint32_t> chunk = run.claim(step == 0)) {
        job.body(job.closure, job.getBegin(*chunk), job.getBegin(*chunk + 1));
        ++finished;
      }
    }
    if (finished)
      unfinished -= finished;
  }

  void serve() {
    int self = ++started;
    for (uint32_t seen = 0;;) {
      auto isNeeded = [&] {
        return stopping || (epoch != seen && self < participants);
      };
      if (!spinUntil(isNeeded, idleTime))
        beds[self].sleepUntil(isNeeded);
      seen = epoch;
      if (stopping)
        return;
      work(self);
    }
  }

  std::vector<Run> runs;
  std::vector<Bed> beds;
  std::vector<pthread_t> workers;
  int forks = countForks();
  std::atomic<int> started = 0;

  alignas(cacheLine) Job job;
  std::atomic<bool> busy = false;

  alignas(cacheLine) std::atomic<int64_t> unfinished = 0;

  /// Changes when there is news for the workers.
  alignas(cacheLine) std::atomic<uint32_t> epoch = 0;
  std::atomic<int> participants = 0;
  std::atomic<bool> stopping = false;
};

} // namespace

struct SuperoptThreadPool {
  explicit SuperoptThreadPool(int threads)
      : newest(new Generation{Team(threads)}) {}
  ~SuperoptThreadPool() {
    for (Generation *generation = newest; generation;)
      delete std::exchange(generation, generation->older);
  }

  int getNumThreads() const { return newest.load()->team.getNumThreads(); }

  /// Takes no lock, since a fork could leave that held for good.
  Team &getTeam() {
    Generation *current = newest;
    if (current->team.isAlive())
      return current->team;
    auto *fresh = new Generation{Team(getNumThreads()), current};
    if (!newest.compare_exchange_strong(current, fresh))
      delete fresh;
    return newest.load()->team;
  }

private:
  struct Generation {
    Team team;
    /// From before a fork. Other threads may still be looking at it.
    Generation *older = nullptr;
  };
  std::atomic<Generation *> newest;
};

static int countProcessors() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask))
    return std::clamp<long>(sysconf(_SC_NPROCESSORS_ONLN), 1, maxThreads);
  return CPU_COUNT(&mask);
}

SuperoptThreadPool *superoptCreateThreadPool(int32_t threads) {
  std::string name = "the number of threads", text = std::to_string(threads);
  const char *variable = std::getenv("SUPEROPT_NUM_THREADS");
  if (threads == 0 && variable && *variable) {
    name = "SUPEROPT_NUM_THREADS";
    text = variable;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, threads).ptr != end)
      threads = 0;
  } else if (threads == 0) {
    threads = countProcessors();
  }
  if (threads >= 1 && threads <= maxThreads)
    return new SuperoptThreadPool(threads);
  superopt_rt::setLastError(name + " must be from 1 to " +
                            std::to_string(maxThreads) + ", not '" + text +
                            "'");
  return nullptr;
}

int32_t superoptGetNumThreads(const SuperoptThreadPool *pool) {
  return pool ? pool->getNumThreads() : 1;
}

void superoptDestroyThreadPool(SuperoptThreadPool *pool) { delete pool; }

SuperoptThreadPool *superoptGetSharedThreadPool() {
  // Never destroyed, since other threads may be using it while the process
  // exits. After a failure, each call tries again and so names the cause.
  static std::atomic<SuperoptThreadPool *> shared;
  if (SuperoptThreadPool *pool = shared)
    return pool;
  SuperoptThreadPool *fresh = superoptCreateThreadPool(0), *none = nullptr;
  if (!shared.compare_exchange_strong(none, fresh))
    delete fresh;
  return shared;
}

void superoptParallelFor(const SuperoptContext *context, int64_t count,
                         int64_t grain, Body body, void *closure) {
  if (count <= 0)
    return;
  grain = std::max<int64_t>(grain, 1);
  SuperoptThreadPool *pool = context ? context->pool : nullptr;
  // The last part may be short, so it takes two whole grains to repay a thread.
  if (count / 2 < grain || superoptGetNumThreads(pool) == 1 ||
      !pool->getTeam().tryRun(count, grain, body, closure))
    body(closure, 0, count);
}
