//===- CudaTest.cpp - The GPU runtime, against a mock driver --------------===//

#include "superopt/Runtime/Cuda.h"

#include "MockCuda.h"

#include "superopt/Runtime/Timer.h"

#include "gtest/gtest.h"

#include <cstring>
#include <thread>

using namespace superopt_rt;
using namespace mock_cuda;

namespace {

class CudaTest : public testing::Test {
protected:
  CudaTest() {
    currentContext = nullptr;
    librariesLoaded = 0;
  }
  ~CudaTest() override {
    superoptUnloadKernel(&kernel);
    EXPECT_EQ(liveObjects, 0);
  }

  SuperoptStatus launch(void *stream = nullptr) {
    SuperoptContext context{stream};
    return superoptLaunch(&context, &kernel, &geometry, parameters);
  }

  SuperoptKernel kernel{".version 8.0 .entry map", "map", nullptr};
  SuperoptGeometry geometry{{7, 3, 2}, {32, 4, 1}, {1, 1, 1}};
  void *parameters[1] = {};
};

TEST_F(CudaTest, ChipNeedsNoContext) {
  EXPECT_EQ(getDeviceChip(), "sm_90");
  EXPECT_EQ(currentContext, nullptr);
}

TEST_F(CudaTest, Memory) {
  DeviceMemory memory(superoptAllocateOnDevice(4));
  char text[4] = {};
  ASSERT_EQ(superoptCopyToDevice(memory.get(), "abc", 4, nullptr), SUPEROPT_OK);
  ASSERT_EQ(superoptCopyToHost(text, memory.get(), 4, nullptr), SUPEROPT_OK);
  ASSERT_EQ(superoptSynchronizeStream(nullptr), SUPEROPT_OK);
  EXPECT_STREQ(text, "abc");
  EXPECT_TRUE(DeviceMemory(superoptAllocateOnDevice(0)));
  EXPECT_FALSE(superoptAllocateOnDevice(4'000'000'000));
  EXPECT_STREQ(superoptGetLastError(),
               "cannot allocate 4000000000 bytes on the GPU: out of memory "
               "(CUDA error 2)");
}

TEST_F(CudaTest, LaunchUsesCurrentContextOrElsePrimary) {
  ASSERT_EQ(launch(), SUPEROPT_OK);
  EXPECT_EQ(lastLaunch.context, primaryContext);
  EXPECT_EQ(lastLaunch.geometry, (std::vector<unsigned>{7, 3, 2, 32, 4, 1, 0}));
  EXPECT_EQ(lastLaunch.parameters, parameters);

  currentContext = this;
  ASSERT_EQ(launch(), SUPEROPT_OK);
  EXPECT_EQ(lastLaunch.context, this);
  EXPECT_EQ(librariesLoaded, 1);
}

TEST_F(CudaTest, EnteringADeviceIsUndone) {
  for (void *before : {static_cast<void *>(nullptr), primaryContext,
                       static_cast<void *>(this)})
    for (int device : {0, 1}) {
      void *previous = &device;
      currentContext = before;
      ASSERT_EQ(superoptEnterDevice(device, &previous), SUPEROPT_OK);
      ASSERT_EQ(launch(), SUPEROPT_OK);
      EXPECT_EQ(lastLaunch.context,
                static_cast<char *>(primaryContext) + device);
      superoptLeaveDevice(previous);
      EXPECT_EQ(currentContext, before);
    }
}

TEST_F(CudaTest, EnteringAMissingDevice) {
  void *previous = nullptr;
  for (int device : {-1, 1000, 2})
    EXPECT_EQ(superoptEnterDevice(device, &previous), SUPEROPT_DEVICE_ERROR);
  EXPECT_STREQ(
      superoptGetLastError(),
      "cannot create a context on GPU 2: mock failure (CUDA error 101)");
  EXPECT_EQ(currentContext, nullptr);
}

TEST_F(CudaTest, ConstantIsUploadedOnceForEachContext) {
  SuperoptConstant constant = {};
  void *first = superoptUploadConstant(&constant, "abc", 4);
  EXPECT_STREQ(static_cast<char *>(first), "abc");
  currentContext = this;
  EXPECT_NE(superoptUploadConstant(&constant, "abc", 4), first);
  currentContext = primaryContext;
  EXPECT_EQ(superoptUploadConstant(&constant, "abc", 4), first);
  EXPECT_EQ(liveObjects, 2);
  superoptFreeConstant(&constant);
}

TEST_F(CudaTest, ConstantThatDoesNotFit) {
  SuperoptConstant constant = {};
  EXPECT_FALSE(superoptUploadConstant(&constant, "", 4'000'000'000));
  EXPECT_STREQ(
      superoptGetLastError(),
      "cannot copy a constant to the GPU: out of memory (CUDA error 2)");
}

TEST_F(CudaTest, EmptyGridIsNotLaunched) {
  geometry.grid[1] = 0;
  EXPECT_EQ(launch(), SUPEROPT_OK);
  EXPECT_EQ(librariesLoaded, 0);
}

TEST_F(CudaTest, LargeSharedMemory) {
  for (uint32_t bytes : {100'000, 200'000, 100'000, 200'000}) {
    geometry.sharedBytes = bytes;
    EXPECT_EQ(launch(), SUPEROPT_OK);
  }
}

TEST_F(CudaTest, LargeClusters) {
  geometry.grid[0] = geometry.cluster[0] = 16;
  ASSERT_EQ(launch(), SUPEROPT_OK);
  EXPECT_EQ(lastLaunch.clusterSize, 16u);
  EXPECT_EQ(superoptCountMultiprocessors(), 132);
}

TEST_F(CudaTest, TensorMapSpeaksTheDriversUnits) {
  long map[16] = {};
  int64_t sizes[] = {100, 7}, stride = 104;
  uint32_t box[] = {64, 8};
  auto encode = [&] {
    return superoptEncodeTensorMap(map, this, /*elementBytes=*/2, /*rank=*/2,
                                   sizes, &stride, box, /*swizzleBytes=*/128);
  };
  ASSERT_EQ(encode(), SUPEROPT_OK);
  EXPECT_EQ(std::vector(map, map + 3), (std::vector<long>{1, 208, 3}));
  stride = 100;
  EXPECT_EQ(encode(), SUPEROPT_DEVICE_ERROR);
}

TEST_F(CudaTest, RacingThreadsLoadOnce) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i)
    threads.emplace_back([&] { EXPECT_EQ(launch(), SUPEROPT_OK); });
  for (std::thread &thread : threads)
    thread.join();
  EXPECT_EQ(librariesLoaded, 1);
}

TEST_F(CudaTest, ErrorsNameTheCause) {
  kernel.image = ".entry map";
  EXPECT_EQ(launch(), SUPEROPT_DEVICE_ERROR);
  EXPECT_STREQ(superoptGetLastError(),
               "cannot load the kernel 'map': mock failure (CUDA error 218): "
               "line 1: missing .version");

  kernel.image = ".version 8.0 .entry map";
  geometry.block[0] = 2048;
  EXPECT_EQ(launch(), SUPEROPT_DEVICE_ERROR);
  EXPECT_STREQ(superoptGetLastError(),
               "cannot launch the kernel 'map': mock failure (CUDA error 1)");
}

TEST_F(CudaTest, AFailureLeavesTheRuntimeUsable) {
  std::pair<const char *, const char *> faults[] = {
      {"cuLibraryLoadData:222",
       "supports CUDA 12.4, so update it or name an older target"},
      {"cuKernelGetFunction:209", "the code was compiled for another GPU"},
      {"cuKernelGetFunction:2", "cannot load the kernel 'map': out of memory"},
      {"cuLaunchKernelEx:700", "CUDA fails until the process ends"}};
  for (auto [fault, message] : faults) {
    setenv("MOCK_CUDA_FAIL", fault, /*replace=*/1);
    EXPECT_EQ(launch(), SUPEROPT_DEVICE_ERROR);
    EXPECT_TRUE(std::strstr(superoptGetLastError(), message))
        << superoptGetLastError();
    unsetenv("MOCK_CUDA_FAIL");
    EXPECT_EQ(launch(), SUPEROPT_OK);
    superoptUnloadKernel(&kernel);
  }
}

TEST_F(CudaTest, AForkedChildIsToldToSpawn) {
  ASSERT_EQ(launch(), SUPEROPT_OK);
  auto launchAndUnload = [&] {
    SuperoptStatus status = launch();
    std::fputs(superoptGetLastError(), stderr);
    superoptUnloadKernel(&kernel);
    _exit(status);
  };
  EXPECT_EXIT(launchAndUnload(), testing::ExitedWithCode(SUPEROPT_DEVICE_ERROR),
              "CUDA does not survive a fork");
}

TEST_F(CudaTest, ExitHandlersMayCallTheRuntime) {
  auto failTwice = [] {
    superoptCreateThreadPool(-1);
    std::atexit([] {
      // Would reuse the first message's memory, if that had been freed.
      std::string other(std::strlen(superoptGetLastError()), '?');
      std::fputs(superoptGetLastError(), stderr);
      superoptCreateThreadPool(-2);
      std::fputs(superoptGetLastError(), stderr);
    });
    std::exit(0);
  };
  EXPECT_EXIT(failTwice(), testing::ExitedWithCode(0),
              "^the number of .* '-1'the number of .* '-2'$");
}

TEST_F(CudaTest, CopiesKeepAliasesAndLeaveConstantsAlone) {
  static const int32_t constants[] = {100, 200};
  static int32_t data[] = {0, 1, 2, 3, 4, 5, 6}, scalar = 1000;
  int32_t result = 0;
  int64_t none = 0, two = 2, three = 3, one = 1, backwards = -2;
  SuperoptBuffer buffers[] = {{data + 4, &three, &backwards},
                              {data + 4, &three, &one},
                              {const_cast<int32_t *>(constants), &two, &one},
                              {nullptr, &none, &one},
                              {&scalar},
                              {&result}};
  SuperoptBufferType types[] = {{1, 4}, {1, 4}, {1, 4}, {1, 4}, {0, 0}, {0, 4}};
  auto entry = [](const SuperoptContext *context, const SuperoptBuffer *in,
                  const SuperoptBuffer *out) -> SuperoptStatus {
    auto get = [&](int index) {
      return static_cast<int32_t *>(in[index].data);
    };
    EXPECT_NE(get(0), data + 4);
    EXPECT_EQ(get(4), &scalar);
    std::memset(context->workspace, 0, 64);
    get(0)[0] = get(0)[-4] + get(2)[1];
    *static_cast<int32_t *>(out->data) = get(1)[0] + get(1)[2] + *get(4);
    return SUPEROPT_OK;
  };
  ASSERT_EQ(superoptCallOnCopies(entry, /*workspaceBytes=*/64, buffers, types,
                                 /*numArguments=*/5, /*numResults=*/1),
            SUPEROPT_OK);
  EXPECT_EQ(std::vector(data, data + 7), (std::vector{0, 1, 2, 3, 200, 5, 6}));
  EXPECT_EQ(result, 1206);
}

TEST_F(CudaTest, TimingLoadsDuringCaptureAndDividesByCalls) {
  std::optional<Timing> timing = timeOnDevice([&](void *stream) {
    return !launch(stream) && !launch(stream) && !launch(stream);
  });
  ASSERT_TRUE(timing) << superoptGetLastError();
  EXPECT_NEAR(timing->median, 6, 1e-3);
}

TEST_F(CudaTest, ConstantIsUploadedDuringCapture) {
  SuperoptConstant constant = {};
  EXPECT_TRUE(timeOnDevice([&](void *stream) {
    superoptFreeConstant(&constant);
    return superoptUploadConstant(&constant, "abc", 4) && !launch(stream);
  })) << superoptGetLastError();
  superoptFreeConstant(&constant);
}

TEST_F(CudaTest, TimingEndsItsCaptureOnFailure) {
  kernel.name = "other";
  EXPECT_FALSE(timeOnDevice([&](void *stream) { return !launch(stream); }));
  EXPECT_STREQ(superoptGetLastError(),
               "cannot load the kernel 'other': mock failure (CUDA error 500)");
}

} // namespace
