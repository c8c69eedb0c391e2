//===- printers.c - The runner's printers that these tests use ------------===//
//
// MLIR's own need its libraries, which a machine with a GPU may lack.
//
//===----------------------------------------------------------------------===//

#include <stdint.h>
#include <stdio.h>

void printI64(int64_t value) { printf("%ld", value); }
void printF32(float value) { printf("%g", value); }
void printNewline(void) { printf("\n"); }

struct Matrix {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
};

void printMemrefF32(int64_t rank, const struct Matrix *matrix) {
  printf("sizes = [%ld, %ld]\n", matrix->sizes[0], matrix->sizes[1]);
  for (int64_t i = 0; i < matrix->sizes[0]; ++i) {
    const float *row =
        matrix->aligned + matrix->offset + i * matrix->strides[0];
    for (int64_t j = 0; j < matrix->sizes[1]; ++j)
      printf("%s%g", j ? ", " : "[", row[j * matrix->strides[1]]);
    printf("]\n");
  }
}
