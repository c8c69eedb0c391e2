//===- NpyTest.cpp - Damaged .npy files -----------------------------------===//
//
// test/EndToEnd/test_npy.py exchanges valid files with NumPy itself.
//
//===----------------------------------------------------------------------===//

#include "superopt/Execution/Npy.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;

/// A file of format 1 with 24 bytes of elements.
static std::string makeFile(const std::string &header) {
  return std::string("\x93NUMPY\1\0", 8) + char(header.size() % 256) +
         char(header.size() / 256) + header + std::string(24, '\0');
}

static std::string withShape(const std::string &shape) {
  return makeFile("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape +
                  ", }\n");
}

/// The shape that was read, or the error.
static std::string read(StringRef file) {
  llvm::Expected<Array> array = readNpy(file, *ElementType::get("f32"));
  return array ? formatShape(array->getShape(), array->getType())
               : toString(array.takeError());
}

TEST(NpyTest, SpellingsOfTheHeader) {
  EXPECT_EQ(read(withShape("(2L, 3L)")), "2x3xf32");
  EXPECT_EQ(
      read(makeFile(R"({"shape":(),"fortran_order":True,"descr":"=f4"})")),
      "f32");
}

TEST(NpyTest, EveryTruncationIsRefused) {
  std::string file = withShape("(2, 3)");
  ASSERT_EQ(read(file), "2x3xf32");
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_NE(read(StringRef(file).take_front(size)), "2x3xf32") << size;
}

TEST(NpyTest, AbsurdSizes) {
  for (const char *shape :
       {"(7,)", "(4611686018427387904,)", "(4294967296, 4294967296)",
        "(0, 4294967296, 4294967296)"})
    EXPECT_TRUE(read(withShape(shape)).starts_with("the file is too short"))
        << shape;
  EXPECT_EQ(read(std::string("\x93NUMPY\2\0\xff\xff\xff\xff{}", 14)),
            "the .npy header is truncated");
}

TEST(NpyTest, LimitsOfTheHeader) {
  std::string ones;
  for (int i = 0; i < 64; ++i)
    ones += "1,";
  EXPECT_TRUE(read(withShape("(" + ones + ")")).ends_with("1x1xf32"));
  EXPECT_EQ(read(withShape("(" + ones + "1)")),
            "an array has at most 64 dimensions");
  std::string header = "{'descr':'<f4','fortran_order':False,'shape':()}";
  header.resize(10000, ' ');
  EXPECT_EQ(read(makeFile(header)), "f32");
  EXPECT_EQ(read(makeFile(header + " ")),
            "a .npy header has at most 10000 bytes");
}

TEST(NpyTest, MalformedHeaders) {
  for (const std::string &file :
       {withShape("(-1,)"), withShape("(99999999999999999999,)"),
        withShape("(2 3)"), withShape("6"), withShape("(6,), 'extra': True"),
        makeFile("{'descr': '<f4'}"), makeFile("{'descr"), makeFile("")})
    EXPECT_EQ(read(file),
              "the .npy header does not describe a plain array of numbers");
}

TEST(NpyTest, OtherFiles) {
  EXPECT_EQ(read("1.0,2.0\n"), "not a .npy file");
  EXPECT_EQ(read("\x93NUMPY\4\1...."), "unknown .npy format 4.1");
  EXPECT_EQ(read(makeFile("{'descr':'<>f4','fortran_order':True,'shape':()}")),
            "expected float32 elements, but the file has an unknown dtype");
}
