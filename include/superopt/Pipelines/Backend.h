//===- Backend.h - The pipelines that end in executable code --------------===//

#ifndef SUPEROPT_PIPELINES_BACKEND_H
#define SUPEROPT_PIPELINES_BACKEND_H

#include "superopt/Pipelines/Pipelines.h"

namespace mlir::superopt {

/// The options of `--superopt-to-llvm` and `--superopt-to-nvvm`.
struct BackendOptions : OptimizerOptions {
  Option<bool> optimize{*this, "optimize",
                        llvm::cl::desc("Run --superopt first"),
                        llvm::cl::init(true)};
  Option<std::string> entry{
      *this, "entry",
      llvm::cl::desc("The function to compile (default: every public one)")};
  Option<bool> wrappers{*this, "wrappers",
                        llvm::cl::desc("Also define each entry with "
                                       "its source's name and signature"),
                        llvm::cl::init(true)};
  Option<std::string> host{
      *this, "host", llvm::cl::desc("For a GPU, the CPU that launches kernels"),
      llvm::cl::init("cpu")};
  Option<std::string> format{
      *this, "format", llvm::cl::desc("GPU code as PTX (isa) or a cubin (bin)"),
      llvm::cl::init("isa")};
  Option<std::string> sketch{
      *this, "sketch",
      llvm::cl::desc("A sketch and any of its decisions to force, such as "
                     "map{threads=256,width=4}")};
  Option<std::string> scheduleRules{
      *this, "schedule-rules",
      llvm::cl::desc("The rules that sketches may use (default: all)")};
};

/// `--superopt-to-llvm`: from upstream dialects to a module in the LLVM dialect
/// that defines the functions of superopt-c/Runtime.h for each entry. `pm` runs
/// on a module. The default target is `cpu`.
void buildLLVMPipeline(OpPassManager &pm, const BackendOptions &options);

/// `--superopt-to-nvvm`: the same for a GPU, whose code the module holds as
/// global constants. The default target is `sm_80`.
void buildNVVMPipeline(OpPassManager &pm, const BackendOptions &options);

/// The part of those two that ends in kernels without schedules.
void buildKernelPipeline(OpPassManager &pm, const BackendOptions &options);

/// Registers the dialects that the back end accepts and creates, their external
/// models, and the translations to LLVM IR.
void registerBackendDialects(DialectRegistry &registry);

/// Registers the two pipelines.
void registerBackendPipelines();

} // namespace mlir::superopt

#endif // SUPEROPT_PIPELINES_BACKEND_H
