// Fails once in the compiler and once in the runtime, and prints why.

#include "superopt-c/Superopt.h"

#include <stdio.h>

int main(void) {
  const char *options[] = {NULL};
  if (!superoptCompile("nonsense", options))
    printf("compiler: %s\n", superoptGetLastError());
  if (!superoptCreateThreadPool(-1))
    printf("runtime: %s\n", superoptGetLastError());
}
