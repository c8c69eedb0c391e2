//===- CudaTest.cpp - The GPU runtime, against a mock driver --------------===//

#include "superopt/Runtime/Cuda.h"

#include "MockCuda.h"

#include "superopt/Runtime/Timer.h"

#include "gtest/gtest.h"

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
