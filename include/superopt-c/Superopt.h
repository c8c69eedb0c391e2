//===- Superopt.h - The C API ---------------------------------------------===//
//
// Compiles MLIR text to functions that follow the convention in Runtime.h. A
// call that fails returns null, and superoptGetLastError() says why. All
// functions are thread-safe, and what they return lasts as long as its program.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_C_SUPEROPT_H
#define SUPEROPT_C_SUPEROPT_H

#include "superopt-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// One function of a module, compiled for one target.
typedef struct SuperoptProgram SuperoptProgram;

/// Compiles `source`. `options` is null or a list that ends in a null, of
/// "key=value" with the keys target (default cpu), entry (default main), fp,
/// rtol, atol, evidence, rules, builtin-rules, costs, extractor, optimize,
/// sketch, schedule-rules, db and cache. With report=true the compilation is
/// recorded for the texts below, and bypasses the cache; report-title then
/// names the program, and report-source is the Python that `source` was made
/// from.
SuperoptProgram *superoptCompile(const char *source,
                                 const char *const *options);

/// No call of the program may be running, or be kept in a CUDA graph.
void superoptDestroyProgram(SuperoptProgram *program);

enum { SUPEROPT_SCALAR = 0, SUPEROPT_TENSOR = 1, SUPEROPT_MEMREF = 2 };

/// The type of an argument or a result.
typedef struct SuperoptType {
  /// SUPEROPT_SCALAR, SUPEROPT_TENSOR or SUPEROPT_MEMREF.
  int32_t kind;
  /// Whether this is a memref argument that the function may write.
  int32_t written;
  /// As MLIR spells it: "f32", "bf16", "i1", "index".
  const char *elementType;
  int64_t rank;
  /// -1 for a dynamic size.
  const int64_t *sizes;
} SuperoptType;

typedef struct SuperoptSignature {
  int64_t numArguments;
  const SuperoptType *arguments;
  int64_t numResults;
  const SuperoptType *results;
} SuperoptSignature;

const SuperoptSignature *superoptGetSignature(const SuperoptProgram *program);

typedef struct SuperoptFunctions {
  SuperoptEntryFn entry;
  SuperoptShapesFn shapes;
  SuperoptWorkspaceFn workspace;
} SuperoptFunctions;

/// Generates the host's machine code, once. Fails if this machine cannot run
/// the program's target.
const SuperoptFunctions *superoptLoad(SuperoptProgram *program);

/// A text about the program, by its name:
///   "warnings"   the compiler's warnings, one a line
///   "optimized"  the MLIR that the optimizer gave to the back end
///   "accuracy"   a JSON object with "evidence", and the "error" found if any
///   "schedules"  each kernel's schedule, one a line, as `sketch` spells it
///   "ptx"        the GPU kernels; empty for a CPU
///   "target"     the processor's name, such as "znver5" or "sm_90a"
///   "report", "report.html"
///                how it was compiled, as text or as a self-contained page
const char *superoptGetText(const SuperoptProgram *program, const char *name);

#ifdef __cplusplus
}
#endif

#endif // SUPEROPT_C_SUPEROPT_H
