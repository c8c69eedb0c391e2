//===- Fuzzer.cpp - superopt-fuzzer ---------------------------------------===//
//
//   superopt-fuzzer --harness=NAME [libFuzzer's options and folders]
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::superopt::fuzz;

static const Harness *chosen;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these.
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  // libFuzzer leaves the options with two dashes to us.
  for (StringRef argument : ArrayRef(*argv, *argc))
    if (argument.consume_front("--harness="))
      for (const Harness &harness : getHarnesses())
        if (harness.name == argument)
          chosen = &harness;
  if (chosen)
    return 0;
  llvm::errs() << "error: expected --harness= and one of:";
  for (const Harness &harness : getHarnesses())
    llvm::errs() << ' ' << harness.name;
  llvm::errs() << '\n';
  std::exit(1);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen->run({reinterpret_cast<const char *>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
