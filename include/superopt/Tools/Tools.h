//===- Tools.h - The main functions of the tools --------------------------===//

#ifndef SUPEROPT_TOOLS_TOOLS_H
#define SUPEROPT_TOOLS_TOOLS_H

extern "C" {
int superoptDbMain(int argc, char **argv);
int superoptOptMain(int argc, char **argv);
int superoptRunMain(int argc, char **argv);
}

#endif // SUPEROPT_TOOLS_TOOLS_H
