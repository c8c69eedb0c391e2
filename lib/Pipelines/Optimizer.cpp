//===- Optimizer.cpp - The --superopt pipeline ----------------------------===//

#include "superopt/Pipelines/Pipelines.h"

using namespace mlir;

void superopt::buildOptimizerPipeline(OpPassManager &pm,
                                      const OptimizerOptions &options,
                                      Consumer consumer) {}
