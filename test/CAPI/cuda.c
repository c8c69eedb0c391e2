//===- cuda.c - Failures and leaks, against the mock driver ---------------===//
//
// The arguments are `refusal OPTION`, `faults FAULT...` or `leaks ROUNDS`.
//
//===----------------------------------------------------------------------===//

#include "superopt-c/Superopt.h"

#include <dlfcn.h>
#include <malloc.h>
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

/// Has a constant, which a GPU gets a copy of.
static const char source[] =
    "!t = tensor<?x2xf32>\n"
    "func.func @main(%x: !t) -> !t {\n"
    "  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>\n"
    "  %b = linalg.broadcast ins(%c : tensor<2xf32>) outs(%x : !t)\n"
    "    dimensions = [0]\n"
    "  %r = arith.addf %x, %b : !t\n"
    "  return %r : !t\n"
    "}\n";

static SuperoptProgram *compile(const char *target) {
  return superoptCompile(source,
                         (const char *[]){target, "optimize=false", NULL});
}

/// The mock's memory is the host's, so one array serves both targets.
static int call(const SuperoptFunctions *functions, float *x) {
  static const int64_t sizes[] = {1, 2}, strides[] = {2, 1};
  SuperoptBuffer buffer = {x, sizes, strides};
  SuperoptContext context = {.pool = superoptGetSharedThreadPool()};
  return functions->entry(&context, &buffer, &buffer) == SUPEROPT_OK;
}

/// All that a caller does for one result. The failure's message stays.
static int runOnGpu(SuperoptProgram *program) {
  float x[2] = {0};
  const SuperoptFunctions *functions = program ? superoptLoad(program) : NULL;
  float *device = functions ? superoptAllocateOnDevice(sizeof x) : NULL;
  int succeeded = device && !superoptCopyToDevice(device, x, sizeof x, NULL) &&
                  call(functions, device) &&
                  !superoptCopyToHost(x, device, sizeof x, NULL) &&
                  !superoptSynchronizeStream(NULL);
  superoptFreeOnDevice(device);
  return succeeded;
}

static void runOnCpu(int calls) {
  SuperoptProgram *program = compile("target=cpu");
  REQUIRE(program);
  float x[2] = {0};
  for (int i = 0; i < calls; ++i)
    REQUIRE(call(superoptLoad(program), x));
  REQUIRE(x[0] == calls && x[1] == 2 * calls);
  superoptDestroyProgram(program);
}

static int countObjects(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  return ((int (*)(void))dlsym(driver, "mockCountLiveObjects"))();
}

static long countBytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// The driver or the GPU is of no use, but the CPU still is.
static void testRefusal(const char *target) {
  SuperoptProgram *program = compile(target);
  REQUIRE(!runOnGpu(program));
  puts(superoptGetLastError());
  superoptDestroyProgram(program);
  runOnCpu(1);
}

/// Each fault fails a call, and the same program works once it has passed.
static void testFaults(char **faults) {
  for (; *faults; ++faults) {
    SuperoptProgram *program = compile("target=cuda");
    setenv("MOCK_CUDA_FAIL", *faults, 1);
    REQUIRE(!runOnGpu(program));
    puts(superoptGetLastError());
    unsetenv("MOCK_CUDA_FAIL");
    REQUIRE(runOnGpu(program));
    superoptDestroyProgram(program);
    REQUIRE(countObjects() == 0);
  }
}

static void testRepeatedCalls(void) {
  SuperoptProgram *cpu = compile("target=cpu"), *gpu = compile("target=cuda");
  REQUIRE(cpu && gpu);
  const SuperoptFunctions *onCpu = superoptLoad(cpu),
                          *onGpu = superoptLoad(gpu);
  REQUIRE(onCpu && onGpu);
  float x[2] = {0};
  long bytes = 0;
  int objects = 0;
  for (int i = -100; i < 100000; ++i) {
    if (i == 0) {
      bytes = countBytes();
      objects = countObjects();
    }
    void *previous, *device = superoptAllocateOnDevice(sizeof x);
    REQUIRE(device && !superoptEnterDevice(i & 1, &previous));
    REQUIRE(call(onCpu, x) && call(onGpu, device));
    superoptLeaveDevice(previous);
    superoptFreeOnDevice(device);
  }

  REQUIRE(countObjects() == objects && countBytes() == bytes);
  superoptDestroyProgram(cpu);
  superoptDestroyProgram(gpu);
  REQUIRE(countObjects() == 0);
}

static void testRepeatedCompilations(int rounds) {
  long bytes = 0;
  for (int i = -2; i < rounds; ++i) {
    if (i == 0)
      bytes = countBytes();
    runOnCpu(1);
    SuperoptProgram *program = compile("target=cuda");
    REQUIRE(runOnGpu(program));
    superoptDestroyProgram(program);
    REQUIRE(!superoptCompile("oops", NULL));
  }
  bytes = countBytes() - bytes;
  printf("%ld bytes stayed\n", bytes);
  REQUIRE(countObjects() == 0 && bytes < 1024);
}

int main(int argc, char **argv) {
  REQUIRE(argc >= 3);
  if (!strcmp(argv[1], "refusal")) {
    testRefusal(argv[2]);
  } else if (!strcmp(argv[1], "faults")) {
    testFaults(argv + 2);
  } else {
    testRepeatedCalls();
    testRepeatedCompilations(atoi(argv[2]));
  }
  return 0;
}
