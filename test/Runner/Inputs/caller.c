//===- caller.c - Calls the wrapper of wrapper-cuda.mlir ------------------===//

#include <stdint.h>
#include <stdio.h>

/// Each memref is two pointers, an offset, a size and a stride.
int64_t add(int64_t *, int64_t *, int64_t, int64_t, int64_t, int64_t k,
            int16_t *, int16_t *, int64_t, int64_t, int64_t);

int main(void) {
  _Alignas(256) int64_t x[] = {0, 1, 2, 3, 4, 5, 6};
  _Alignas(256) int16_t y[] = {-1, -1, -1, -1, 42};
  printf("%d:", (int)add(x, x, 0, 4, 2, /*k=*/5, y, y, 0, 4, 1));
  for (int i = 0; i < 5; ++i)
    printf(" %d", y[i]);
  printf("\n");
  return 0;
}
