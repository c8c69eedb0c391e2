//===- Runtime.h - The entry convention and its runtime -------------------===//
//
// How a compiled function is called, and what it calls in turn.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_C_RUNTIME_H
#define SUPEROPT_C_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// 0, or a reason for failure.
typedef int32_t SuperoptStatus;
enum {
  SUPEROPT_OK = 0,
  /// Sizes that the program needs to be equal, or fixes in its types, are not.
  SUPEROPT_SHAPE_MISMATCH = 1,
  /// Strides contradict the layout in a memref's type.
  SUPEROPT_LAYOUT_MISMATCH = 2,
  SUPEROPT_WORKSPACE_TOO_SMALL = 3,
  /// The CUDA driver is missing or refused a call.
  SUPEROPT_DEVICE_ERROR = 4,
};

/// Why this thread's last failed call into the library or the CUDA driver
/// failed. The text lasts until the thread's next failure.
const char *superoptGetLastError(void);

/// What a status that compiled code has just returned means. Compiled code sets
/// the last error only with `SUPEROPT_DEVICE_ERROR`, for which this is that
/// text.
const char *superoptExplainStatus(SuperoptStatus status);

/// Contexts may share a pool. A call that finds it busy runs on its own thread.
/// In the child of a `fork`, a pool starts new workers when it is next used.
typedef struct SuperoptThreadPool SuperoptThreadPool;

/// A pool of `threads` threads, the calling one included. 0 asks for
/// SUPEROPT_NUM_THREADS or else one for each processor in the affinity mask.
/// Returns null if the number is not from 1 to 1024.
SuperoptThreadPool *superoptCreateThreadPool(int32_t threads);
int32_t superoptGetNumThreads(const SuperoptThreadPool *pool);
void superoptDestroyThreadPool(SuperoptThreadPool *pool);

/// A pool that is made at the first call and lasts as long as the process. Null
/// if `superoptCreateThreadPool(0)` fails.
SuperoptThreadPool *superoptGetSharedThreadPool(void);

/// What a call may use. Calls with different contexts can run at once.
typedef struct SuperoptContext {
  /// The `CUstream` for launches; null is the default stream.
  void *stream;
  /// Null runs everything on the calling thread.
  SuperoptThreadPool *pool;
  /// Scratch space in the target's memory, aligned to 256 bytes.
  void *workspace;
  int64_t workspaceBytes;
} SuperoptContext;

/// An argument or a result. The elements of a tensor or memref are in the
/// target's memory, aligned to their own size; an `i1` takes a byte. A scalar
/// is a buffer of rank 0 in host memory.
typedef struct SuperoptBuffer {
  /// The first element.
  void *data;
  /// One for each dimension, in host memory. Strides count elements.
  const int64_t *sizes;
  const int64_t *strides;
} SuperoptBuffer;

/// `superopt_entry_NAME`: runs the function NAME, or on a GPU enqueues it, and
/// writes into the caller's results. It neither allocates nor synchronizes.
typedef SuperoptStatus (*SuperoptEntryFn)(const SuperoptContext *context,
                                          const SuperoptBuffer *arguments,
                                          const SuperoptBuffer *results);

/// `superopt_shapes_NAME`: writes the sizes of all results, one after another.
typedef SuperoptStatus (*SuperoptShapesFn)(const SuperoptBuffer *arguments,
                                           int64_t *sizes);

/// `superopt_workspace_NAME`: the bytes of workspace that the entry needs.
typedef int64_t (*SuperoptWorkspaceFn)(const SuperoptBuffer *arguments);

/*===----------------------------------------------------------------------===*\
|* The GPU, for callers without a CUDA library of their own                   *|
\*===----------------------------------------------------------------------===*/

/// All GPU work goes to the thread's current CUDA context, or else to the
/// primary context of device 0. This makes that of `device` current. After a
/// success, `superoptLeaveDevice(*previous)` undoes it.
SuperoptStatus superoptEnterDevice(int32_t device, void **previous);
void superoptLeaveDevice(void *previous);

/// Aligned to 256 bytes, and null only after a failure.
void *superoptAllocateOnDevice(int64_t bytes);
/// May wait for the GPU. Null is ignored.
void superoptFreeOnDevice(void *memory);

/// These enqueue a copy on `stream`. Synchronize it before you use `host`.
SuperoptStatus superoptCopyToDevice(void *device, const void *host,
                                    int64_t bytes, void *stream);
SuperoptStatus superoptCopyToHost(void *host, const void *device, int64_t bytes,
                                  void *stream);

/// Waits for the work on `stream`, and reports a kernel's fault.
SuperoptStatus superoptSynchronizeStream(void *stream);

/*===----------------------------------------------------------------------===*\
|* Called by compiled code                                                    *|
\*===----------------------------------------------------------------------===*/

/// Calls `body` on disjoint parts that cover [0, count), and returns when all
/// have ended. Parts begin at multiples of `grain`, the least work worth a
/// thread.
void superoptParallelFor(
    const SuperoptContext *context, int64_t count, int64_t grain,
    void (*body)(void *closure, int64_t begin, int64_t end), void *closure);

/// A batch of matrices. Strides count elements.
typedef struct SuperoptHostMatrices {
  void *data;
  int64_t batchStride, rowStride, columnStride;
} SuperoptHostMatrices;

/// `out = lhs @ rhs`, or `out += lhs @ rhs`, in `float` or `double`.
typedef struct SuperoptHostProduct {
  int64_t elementBytes, accumulates;
  int64_t batches, m, n, k;
  SuperoptHostMatrices lhs, rhs, out;
} SuperoptHostProduct;

/// Has an installed CBLAS compute `product`. Returns 0, with nothing written,
/// if there is none, or if it cannot take these sizes and strides.
int32_t superoptMultiplyMatrices(const SuperoptHostProduct *product);

/// A GPU kernel, as a writable global of the compiled code.
typedef struct SuperoptKernel {
  /// A cubin, or PTX that ends in a NUL.
  const void *image;
  const char *name;
  /// Starts null. The runtime keeps the loaded kernel here.
  void *handle;
} SuperoptKernel;

typedef struct SuperoptGeometry {
  /// The grid and the cluster count blocks.
  uint32_t grid[3], block[3], cluster[3];
  /// The dynamic shared memory of a block.
  uint32_t sharedBytes;
} SuperoptGeometry;

/// Enqueues `kernel` on the context's stream. `parameters` points to each
/// parameter.
SuperoptStatus superoptLaunch(const SuperoptContext *context,
                              SuperoptKernel *kernel,
                              const SuperoptGeometry *geometry,
                              void **parameters);

/// The multiprocessors of the current GPU, or 0 after a failure.
int64_t superoptCountMultiprocessors(void);

/// Writes a `CUtensorMap` to `map`. Dimensions go from the innermost, which has
/// no stride. Strides count elements, of 1, 2, 4 or 8 bytes.
SuperoptStatus superoptEncodeTensorMap(void *map, void *data,
                                       int32_t elementBytes, int32_t rank,
                                       const int64_t *sizes,
                                       const int64_t *strides,
                                       const uint32_t *box,
                                       int32_t swizzleBytes);

/// The elements of a matrix. TF32 is an `f32` of which only 11 bits count.
enum { SUPEROPT_F16, SUPEROPT_BF16, SUPEROPT_F32, SUPEROPT_F64, SUPEROPT_TF32 };
enum { SUPEROPT_IDENTITY, SUPEROPT_RELU, SUPEROPT_GELU };

/// A batch of matrices on the GPU. Strides count elements.
typedef struct SuperoptDeviceMatrices {
  uint64_t address;
  int64_t batchStride, rowStride, columnStride;
} SuperoptDeviceMatrices;

/// `result = activation(lhs * rhs + bias)`, summed in `f32` or `f64`.
typedef struct SuperoptDeviceProduct {
  int64_t batches, rows, columns, depth;
  SuperoptDeviceMatrices lhs, rhs, result;
  /// If not 0, the address of a row that has the result's type.
  uint64_t bias;
  uint64_t workspace;
  int64_t workspaceBytes;
  int64_t factorType, resultType;
  /// If not 0, the sum starts from what `result` holds.
  int64_t accumulates;
  int64_t activation;
  /// From 1, a place in the library's ranking. Past the end is the last.
  int64_t algorithm;
} SuperoptDeviceProduct;

/// Enqueues the product through cuBLASLt, and returns 1. Returns 0 if that is
/// not installed or refuses it.
int32_t superoptTryCublas(const SuperoptContext *context,
                          const SuperoptDeviceProduct *product);

/// Frees what launches loaded. None may be running, or be kept in a graph.
void superoptUnloadKernel(SuperoptKernel *kernel);

typedef struct SuperoptConstant {
  /// Starts null. The runtime keeps the copies here.
  void *handle;
} SuperoptConstant;

/// The current GPU's copy of `data`, aligned to 256 bytes, or null after a
/// failure. Only the first call in a CUDA context allocates and waits, and it
/// may come while a graph is captured.
void *superoptUploadConstant(SuperoptConstant *constant, const void *data,
                             int64_t bytes);

/// Frees the copies. No kernel that reads one may be running, or be in a graph.
void superoptFreeConstant(SuperoptConstant *constant);

/// What a buffer does not say of itself. A scalar has 0 `elementBytes`.
typedef struct SuperoptBufferType {
  int32_t rank, elementBytes;
} SuperoptBufferType;

/// Runs a GPU's entry on copies of buffers that are in the host's memory, waits
/// for it, and copies back what changed. `buffers` and `types` have the
/// arguments and then the results. A device error is printed, and aborts.
SuperoptStatus superoptCallOnCopies(SuperoptEntryFn entry,
                                    int64_t workspaceBytes,
                                    const SuperoptBuffer *buffers,
                                    const SuperoptBufferType *types,
                                    int32_t numArguments, int32_t numResults);

#ifdef __cplusplus
}
#endif

#endif // SUPEROPT_C_RUNTIME_H
