//===- superopt-opt.cpp - mlir-opt with superopt's dialects and passes ----===//

#include "superopt/Tools/Tools.h"

int main(int argc, char **argv) { return superoptOptMain(argc, argv); }
