//===- DspDialect.h - The instructions of an imaginary signal processor ---===//

#ifndef DSP_DSPDIALECT_H
#define DSP_DSPDIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "DspDialect.h.inc"

#define GET_OP_CLASSES
#include "DspOps.h.inc"

#endif // DSP_DSPDIALECT_H
