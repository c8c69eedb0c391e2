// Calls the functions of wrapper-offsets.mlir on views that start at element 2.

#include <stdint.h>
#include <stdio.h>

#define VIEW                                                                   \
  float *allocated, float *aligned, int64_t offset, int64_t size, int64_t stride

float first(VIEW), cast(VIEW);
float unshifted(VIEW);
int64_t offset(VIEW);
void increment(VIEW);

int main(int argc, char **argv) {
  float data[] = {10, 11, 12, 13, 14, 15};
  if (argc > 1)
    return cast(data, data, 1, 2, 2) > 0;
  printf("first %g\n", first(data, data, 2, 2, 2));
  printf("cast %g\n", cast(data, data, 2, 2, 2));
  printf("offset %d\n", (int)offset(data, data, 2, 2, 2));
  printf("unshifted %g\n", unshifted(data, data, 2, 2, 2));
  increment(data, data, 2, 3, 1);
  printf("increment");
  for (int i = 0; i < 6; ++i)
    printf(" %g", data[i]);
  puts("");
}
