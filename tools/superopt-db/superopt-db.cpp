//===- superopt-db.cpp - Reads and merges tuning databases ----------------===//

#include "superopt/Tools/Tools.h"

int main(int argc, char **argv) { return superoptDbMain(argc, argv); }
