//===- caller.c - Calls the functions of object.mlir ----------------------===//
//
// Its argument is `cpu`, `cuda`, or `mock` for a GPU whose kernels do nothing.
//
//===----------------------------------------------------------------------===//

#include "scale.h"
#include "sum.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                     \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "line %d: %s (last error: %s)\n", __LINE__, #condition,  \
              superoptGetLastError());                                         \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

#define INTS(...) ((const int64_t[]){__VA_ARGS__})

enum { Count = 100003, WorkspaceBytes = 1 << 22 };
static int onGpu, isMock;
static SuperoptContext context;

/// `host`, or a copy on the GPU.
static void *place(void *host, int64_t bytes) {
  if (!onGpu)
    return host;
  void *device = superoptAllocateOnDevice(bytes);
  REQUIRE(device && !superoptCopyToDevice(device, host, bytes, NULL));
  return device;
}

/// Undoes `place`.
static void fetch(void *host, void *placed, int64_t bytes) {
  if (!onGpu)
    return;
  REQUIRE(!superoptCopyToHost(host, placed, bytes, NULL));
  REQUIRE(!superoptSynchronizeStream(NULL));
  superoptFreeOnDevice(placed);
}

static void testScale(void) {
  static float x[Count];
  static uint16_t y[Count];
  float k = 3;
  for (int i = 0; i < Count; ++i)
    x[i] = i;
  SuperoptBuffer arguments[] = {{place(x, sizeof x), INTS(Count), INTS(1)},
                                {&k, NULL, NULL}};
  int64_t size = 0;
  REQUIRE(!superopt_shapes_scale(arguments, &size) && size == Count);
  REQUIRE(superopt_workspace_scale(arguments) <= WorkspaceBytes);
  SuperoptBuffer result = {place(y, sizeof y), &size, INTS(1)};
  REQUIRE(!superopt_entry_scale(&context, arguments, &result));
  fetch(x, arguments[0].data, sizeof x);
  fetch(y, result.data, sizeof y);
  for (int i = 0; i < Count && !isMock; ++i) {
    // The nearest number of 8 bits, and the even one of two.
    uint32_t step = 1, exact = 3 * i;
    while (exact / step > 255)
      step *= 2;
    uint32_t steps = exact / step, twiceTheRest = 2 * (exact % step);
    steps += twiceTheRest > step || (twiceTheRest == step && steps % 2);
    uint32_t bits = (uint32_t)y[i] << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    REQUIRE(value == steps * step);
  }
}

static void testSum(void) {
  int32_t x[] = {1, 2, 3, 4, 5, 6}, sums[] = {5000, 7000};
  SuperoptBuffer arguments[] = {{place(x, sizeof x), INTS(2, 3), INTS(3, 1)},
                                {place(sums, sizeof sums), INTS(1), INTS(1)}};
  REQUIRE(superopt_entry_row_sum___(&context, arguments, NULL) ==
          SUPEROPT_SHAPE_MISMATCH);
  arguments[1].sizes = INTS(2);
  REQUIRE(superopt_workspace_row_sum___(arguments) <= WorkspaceBytes);
  REQUIRE(!superopt_entry_row_sum___(&context, arguments, NULL));
  fetch(x, arguments[0].data, sizeof x);
  fetch(sums, arguments[1].data, sizeof sums);
  REQUIRE(isMock || (sums[0] == 5321 && sums[1] == 7654));
}

static int countMockObjects(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  return ((int (*)(void))dlsym(driver, "mockCountLiveObjects"))();
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  onGpu = strcmp(argv[1], "cpu");
  isMock = !strcmp(argv[1], "mock");
  static char workspace[WorkspaceBytes] __attribute__((aligned(256)));
  context.workspace = place(workspace, WorkspaceBytes);
  context.workspaceBytes = WorkspaceBytes;
  context.pool = superoptCreateThreadPool(3);
  for (int round = 0; round < 2; ++round) {
    testScale();
    testSum();
    // The workspace, the constant, and a kernel of each function.
    REQUIRE(!isMock || countMockObjects() >= 4);
    superopt_unload_scale();
    superopt_unload_row_sum___();
    REQUIRE(!isMock || countMockObjects() == 1);
  }
  superoptDestroyThreadPool(context.pool);
  fetch(workspace, context.workspace, WorkspaceBytes);
  return 0;
}
