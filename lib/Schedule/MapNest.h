//===- MapNest.h - The former name of Loops.h -----------------------------===//

#include "Loops.h"
