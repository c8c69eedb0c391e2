//===- CorpusTest.cpp - The fuzzer's seeds and findings, without it -------===//
//
// A file in Corpus/ must be refused if its name starts with `bad-`, and else
// accepted. Damaged copies of it may be either, but must break no harness.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

#include <filesystem>
#include <random>

using namespace mlir;
using namespace mlir::superopt::fuzz;

constexpr unsigned numDamagedCopies = 32;

/// Cuts `input` short, or drops, repeats or replaces a few of its bytes.
static std::string damage(std::string input, std::mt19937 &random) {
  size_t start = random() % (input.size() + 1), size = 1 + random() % 4;
  switch (random() % 4) {
  case 0:
    return input.erase(start);
  case 1:
    return input.erase(start, size);
  case 2:
    return input.insert(start, input.substr(start, size));
  default:
    return input.replace(start, 1, 1, char(random()));
  }
}

using CorpusTest = testing::TestWithParam<Harness>;

TEST_P(CorpusTest, Replay) {
  const Harness &harness = GetParam();
  unsigned numAccepted = 0, numRefused = 0;
  for (const std::filesystem::path &path :
       std::filesystem::directory_iterator(getPath("Corpus/" + harness.name))) {
    std::string input =
        (*llvm::MemoryBuffer::getFile(path.string()))->getBuffer().str();
    bool isBad = path.filename().string().starts_with("bad-");
    EXPECT_NE(harness.run(input), isBad) << path;
    ++(isBad ? numRefused : numAccepted);
    std::mt19937 random(input.size());
    for (unsigned copy = 0; copy != numDamagedCopies; ++copy)
      harness.run(damage(input, random));
  }
  EXPECT_GT(numAccepted, 0u);
  EXPECT_GT(numRefused, 0u);
}

INSTANTIATE_TEST_SUITE_P(, CorpusTest, testing::ValuesIn(getHarnesses()),
                         [](const auto &info) {
                           return info.param.name.str();
                         });
