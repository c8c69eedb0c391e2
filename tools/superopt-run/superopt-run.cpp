//===- superopt-run.cpp - Optimizes a function and runs it ----------------===//

#include "superopt/Tools/Tools.h"

int main(int argc, char **argv) { return superoptRunMain(argc, argv); }
