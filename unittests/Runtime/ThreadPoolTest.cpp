//===- ThreadPoolTest.cpp - The thread pool -------------------------------===//

#include "superopt-c/Runtime.h"

#include "gtest/gtest.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <random>
#include <thread>

using namespace std::chrono_literals;

namespace {

using Body = std::function<void(int64_t begin, int64_t end)>;

class Pool {
public:
  explicit Pool(int threads)
      : context{nullptr, superoptCreateThreadPool(threads)} {}
  ~Pool() { superoptDestroyThreadPool(context.pool); }

  /// 0 if the pool could not be created.
  int size() const {
    return context.pool ? superoptGetNumThreads(context.pool) : 0;
  }

  void run(int64_t count, int64_t grain, Body body) const {
    auto call = [](void *body, int64_t begin, int64_t end) {
      (*static_cast<Body *>(body))(begin, end);
    };
    superoptParallelFor(&context, count, grain, call, &body);
  }

  void expectExactCover(int64_t count, int64_t grain) const {
    std::vector<int> visits(count);
    run(count, grain, [&](int64_t begin, int64_t end) {
      EXPECT_EQ(begin % grain, 0);
      EXPECT_LT(begin, end);
      for (int64_t i = begin; i < end; ++i)
        ++visits.at(i);
    });
    EXPECT_EQ(std::ranges::count(visits, 1), count) << "grain " << grain;
  }

  /// Whether `needed` threads work at once.
  bool gathers(int needed) const {
    // No chunk ends before all have begun.
    std::atomic<int> arrived = 0, met = 0;
    auto deadline = std::chrono::steady_clock::now() + 20s;
    run(needed, 1, [&](int64_t, int64_t) {
      ++arrived;
      while (arrived < needed && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
      met += arrived == needed;
    });
    return met == needed;
  }

private:
  SuperoptContext context;
};

TEST(ThreadPoolTest, CoversEachIndexOnce) {
  std::mt19937 random(1);
  for (int threads : {1, 2, 3, 9}) {
    Pool pool(threads);
    pool.expectExactCover(0, 1);
    for (int i = 0; i < 1000; ++i)
      pool.expectExactCover(random() % 700, 1 + random() % 40);
  }
}

TEST(ThreadPoolTest, HugeCount) {
  std::atomic<int64_t> total = 0;
  Pool(3).run(INT64_MAX, 1000,
              [&](int64_t begin, int64_t end) { total += end - begin; });
  EXPECT_EQ(total, INT64_MAX);
}

TEST(ThreadPoolTest, SleepingWorkersWakeAndTakePart) {
  // The last ones are woken by workers that other workers woke.
  Pool pool(15);
  for (int needed : {2, 15, 6}) {
    std::this_thread::sleep_for(20ms);
    EXPECT_TRUE(pool.gathers(needed));
  }
}

/// Whether `check` holds in a forked child.
bool holdsInChild(const std::function<bool()> &check) {
  pid_t child = fork();
  if (child == 0)
    _exit(!check());
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(ThreadPoolTest, ForkedChildrenGetWorkers) {
  std::optional<Pool> pool(3);
  auto destroy = [&] {
    pool.reset();
    return true;
  };
  auto gather = [&] { return pool->gathers(3); };
  EXPECT_TRUE(holdsInChild(destroy));
  EXPECT_TRUE(holdsInChild(
      [&] { return gather() && holdsInChild(gather) && destroy(); }));
  EXPECT_TRUE(gather());
}

TEST(ThreadPoolTest, ForkDuringAnotherThreadsJob) {
  Pool pool(3);
  std::atomic<bool> hasBegun = false, mayEnd = false;
  std::thread other([&] {
    pool.run(3, 1, [&](int64_t, int64_t) {
      for (hasBegun = true; !mayEnd;)
        std::this_thread::yield();
    });
  });
  while (!hasBegun)
    std::this_thread::yield();
  EXPECT_TRUE(holdsInChild([&] { return pool.gathers(3); }));
  mayEnd = true;
  other.join();
}

TEST(ThreadPoolTest, ChunksOfAStalledThreadAreStolen) {
  std::atomic<int> finished = 0;
  auto deadline = std::chrono::steady_clock::now() + 20s;
  Pool(2).run(16, 1, [&](int64_t begin, int64_t) {
    while (begin == 0 && finished < 15)
      ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    ++finished;
  });
  EXPECT_EQ(finished, 16);
}

TEST(ThreadPoolTest, Nested) {
  Pool pool(3);
  pool.run(50, 1, [&](int64_t, int64_t) { pool.expectExactCover(100, 3); });
}

TEST(ThreadPoolTest, SharedAmongCallers) {
  Pool pool(3);
  auto call = [&] {
    for (int i = 0; i < 500; ++i)
      pool.expectExactCover(200, 2);
  };
  std::thread other(call);
  call();
  other.join();
}

TEST(ThreadPoolTest, NumberOfThreads) {
  setenv("SUPEROPT_NUM_THREADS", "5", /*replace=*/1);
  EXPECT_EQ(Pool(0).size(), 5);
  EXPECT_EQ(Pool(2).size(), 2);
  EXPECT_EQ(Pool(-1).size(), 0);
  for (const char *bad : {"0", "1025", "99999999999", "3x"}) {
    setenv("SUPEROPT_NUM_THREADS", bad, /*replace=*/1);
    EXPECT_EQ(Pool(0).size(), 0) << bad;
  }
  EXPECT_STREQ(superoptGetLastError(),
               "SUPEROPT_NUM_THREADS must be from 1 to 1024, not '3x'");
  unsetenv("SUPEROPT_NUM_THREADS");

  std::thread([] {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof(mask), &mask), 0);
    EXPECT_EQ(Pool(0).size(), 1);
  }).join();
}

} // namespace
