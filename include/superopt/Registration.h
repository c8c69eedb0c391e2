//===- Registration.h - superopt inside another compiler ------------------===//
//
// This header is installed, so it includes no other of superopt's.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_REGISTRATION_H
#define SUPEROPT_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::superopt {

/// Registers superopt's dialects, and the upstream dialects, external models
/// and translations that its pipelines need.
void registerDialects(DialectRegistry &registry);

/// Registers every pass and pipeline, for the command line and for
/// `parsePassPipeline`. Later calls do nothing.
void registerPasses();

} // namespace mlir::superopt

#endif // SUPEROPT_REGISTRATION_H
