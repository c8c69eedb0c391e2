//===- entry.c - The C API and the entry convention, from plain C ---------===//

#include "superopt-c/Superopt.h"

#include <pthread.h>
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

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})
#define INTS(...) ((const int64_t[]){__VA_ARGS__})

static const char source[] =
    "!m = tensor<?x?xf32>\n"
    "func.func @main(%a: !m, %b: !m) -> !m {\n"
    "  %r = linalg.sub ins(%a, %b : !m, !m) outs(%a : !m) -> !m\n"
    "  return %r : !m\n"
    "}\n"
    "!v = memref<?xi32>\n"
    "func.func @fill(%n: i32, %unused: !v, %out: !v) {\n"
    "  linalg.fill ins(%n : i32) outs(%out : !v)\n"
    "  return\n"
    "}\n"
    "func.func @scratch(%n: index, %i: index) -> index {\n"
    "  %m = memref.alloc(%n) : memref<?xindex>\n"
    "  linalg.fill ins(%n : index) outs(%m : memref<?xindex>)\n"
    "  %r = memref.load %m[%i] : memref<?xindex>\n"
    "  memref.dealloc %m : memref<?xindex>\n"
    "  return %r : index\n"
    "}\n";

static int failsWith(const void *result, const char *message) {
  return !result && strstr(superoptGetLastError(), message);
}

static void testErrors(void) {
  REQUIRE(failsWith(superoptCompile(NULL, NULL), "null"));
  REQUIRE(failsWith(superoptCompile("\n  oops", NULL), "<source>:2:3: "));
  REQUIRE(failsWith(superoptCompile("", NULL), "no function 'main'"));
  REQUIRE(failsWith(superoptCompile(source, OPTIONS("speed=11")), "'speed'"));
  REQUIRE(failsWith(superoptCompile(source, OPTIONS("fp")), "needs a value"));
  // A value is never taken for pipeline syntax.
  REQUIRE(failsWith(superoptCompile(source, OPTIONS("fp=strict},cse{")),
                    "not 'strict},cse{'"));
  REQUIRE(failsWith(superoptLoad(NULL), "null"));
  superoptDestroyProgram(NULL);
}

static void testTexts(void) {
  // A named target compiles without its hardware.
  SuperoptProgram *program = superoptCompile(source, OPTIONS("target=sm_90a"));
  REQUIRE(program);
  REQUIRE(strstr(superoptGetText(program, "ptx"), ".target sm_90a"));
  REQUIRE(strstr(superoptGetText(program, "optimized"), "func.func @main"));
  REQUIRE(strstr(superoptGetText(program, "accuracy"), "\"exact\""));
  REQUIRE(!strcmp(superoptGetText(program, "target"), "sm_90a"));
  REQUIRE(!strcmp(superoptGetText(program, "warnings"), ""));
  REQUIRE(failsWith(superoptGetText(program, "sass"), "'sass'"));
  superoptDestroyProgram(program);
}

static void testMemRefs(void) {
  SuperoptProgram *program = superoptCompile(source, OPTIONS("entry=fill"));
  REQUIRE(program);
  const SuperoptSignature *signature = superoptGetSignature(program);
  REQUIRE(signature->numArguments == 3 && signature->numResults == 0);
  const SuperoptType *types = signature->arguments;
  REQUIRE(types[0].kind == SUPEROPT_SCALAR && types[0].rank == 0);
  REQUIRE(types[1].kind == SUPEROPT_MEMREF && types[1].sizes[0] == -1);
  REQUIRE(!types[1].written && types[2].written);
  REQUIRE(!strcmp(types[2].elementType, "i32"));

  const SuperoptFunctions *functions = superoptLoad(program);
  REQUIRE(functions && functions == superoptLoad(program));
  int32_t value = 7, data[5] = {0};
  SuperoptContext context = {0};
  SuperoptBuffer arguments[] = {
      {&value}, {data, INTS(0), INTS(1)}, {data + 1, INTS(2), INTS(2)}};
  REQUIRE(functions->entry(&context, arguments, NULL) ==
          SUPEROPT_LAYOUT_MISMATCH);
  arguments[2].strides = INTS(1);
  REQUIRE(functions->entry(&context, arguments, NULL) == SUPEROPT_OK);
  REQUIRE(!memcmp(data, (int32_t[]){0, 7, 7, 0, 0}, sizeof(data)));
  superoptDestroyProgram(program);
}

static void testWorkspace(void) {
  SuperoptProgram *program =
      superoptCompile(source, OPTIONS("entry=scratch", "optimize=false"));
  REQUIRE(program);
  const SuperoptFunctions *functions = superoptLoad(program);
  REQUIRE(functions);
  int64_t count = 1000, position = 999, value = 0;
  SuperoptBuffer arguments[] = {{&count}, {&position}}, result = {&value};
  int64_t bytes = functions->workspace(arguments);
  REQUIRE(bytes >= 8000);
  SuperoptContext context = {0};
  REQUIRE(!posix_memalign(&context.workspace, 256, bytes));
  context.workspaceBytes = bytes - 1;
  REQUIRE(functions->entry(&context, arguments, &result) ==
          SUPEROPT_WORKSPACE_TOO_SMALL);
  REQUIRE(
      strstr(superoptExplainStatus(SUPEROPT_WORKSPACE_TOO_SMALL), "workspace"));
  context.workspaceBytes = bytes;
  REQUIRE(functions->entry(&context, arguments, &result) == SUPEROPT_OK);
  REQUIRE(value == 1000);
  free(context.workspace);
  superoptDestroyProgram(program);
}

enum { Rows = 301, Columns = 1001, Pitch = 1185, Size = Rows * Pitch };

/// Subtracts a row from a padded matrix that starts one element into its
/// buffer, in place and many times, with a context of its own.
static void *subtractInPlace(void *loaded) {
  const SuperoptFunctions *functions = loaded;
  float *matrix = malloc(Size * sizeof(float)), row[Columns];
  for (int i = 0; i < Size; ++i)
    matrix[i] = i;
  for (int i = 0; i < Columns; ++i)
    row[i] = i;
  SuperoptBuffer arguments[] = {
      {matrix + 1, INTS(Rows, Columns), INTS(Pitch, 1)},
      {row, INTS(Rows, Columns), INTS(0, 1)}};
  int64_t sizes[2];
  REQUIRE(functions->shapes(arguments, sizes) == SUPEROPT_OK);
  REQUIRE(sizes[0] == Rows && sizes[1] == Columns);
  REQUIRE(functions->workspace(arguments) == 0);

  SuperoptContext context = {.pool = superoptCreateThreadPool(3)};
  const int calls = 20;
  for (int i = 0; i < calls; ++i)
    REQUIRE(functions->entry(&context, arguments, arguments) == SUPEROPT_OK);
  arguments[1].sizes = INTS(Rows, Columns - 1);
  REQUIRE(functions->entry(&context, arguments, arguments) ==
          SUPEROPT_SHAPE_MISMATCH);

  for (int i = 0; i < Size; ++i) {
    int column = i % Pitch - 1;
    REQUIRE(matrix[i] ==
            (column >= 0 && column < Columns ? i - calls * column : i));
  }
  superoptDestroyThreadPool(context.pool);
  free(matrix);
  return NULL;
}

static void testTwoContexts(void) {
  SuperoptProgram *program = superoptCompile(source, NULL);
  REQUIRE(program);
  void *functions = (void *)superoptLoad(program);
  REQUIRE(functions);
  pthread_t other;
  REQUIRE(!pthread_create(&other, NULL, subtractInPlace, functions));
  subtractInPlace(functions);
  pthread_join(other, NULL);
  superoptDestroyProgram(program);
}

int main(void) {
  testErrors();
  testTexts();
  testMemRefs();
  testWorkspace();
  testTwoContexts();
  return 0;
}
