//===- TargetTest.cpp - Tests of target descriptions ----------------------===//

#include "superopt/Target/Target.h"
#include "superopt/Target/Libdevice.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct TargetTest : testing::Test {
  FailureOr<Target> get(StringRef name) { return Target::get(name, error); }

  MLIRContext context;
  std::string message;
  ScopedDiagnosticHandler handler{
      &context, [this](Diagnostic &diagnostic) { message = diagnostic.str(); }};
  std::function<InFlightDiagnostic()> error = [this] {
    return emitError(UnknownLoc::get(&context));
  };
};
} // namespace

TEST_F(TargetTest, LevelsIncludeTheOnesBefore) {
  EXPECT_FALSE(get("x86-64-v2")->hasFma());
  EXPECT_EQ(get("x86-64-v3")->getVectorBits(), 256u);
  EXPECT_EQ(get("x86-64-v4")->getVectorBits(), 512u);
  EXPECT_TRUE(get("x86-64-v4")->hasFeature("f16c"));
  EXPECT_FALSE(get("x86-64-v4")->hasFeature("avx512"));
}

TEST_F(TargetTest, GpusHaveTheirPtxAndInstructions) {
  EXPECT_EQ(get("sm_90a")->getFeatures(), "+ptx80");
  EXPECT_TRUE(get("sm_75")->hasInstruction("tanh.approx.f32"));
  EXPECT_FALSE(get("sm_70")->hasInstruction("tanh.approx.f32"));
  EXPECT_FALSE(get("generic")->hasInstruction("ex2.approx.f32"));
}

TEST_F(TargetTest, RefusesUnknownNames) {
  for (std::string name : {"", "sm_", "sm_80a", "x86-64-v5", "CPU"}) {
    EXPECT_TRUE(failed(get(name)));
    EXPECT_TRUE(message.starts_with("unknown target '" + name + "'"));
  }
}

TEST_F(TargetTest, EveryMathOpHasACost) {
  context.loadDialect<math::MathDialect>();
  Type f64 = Float64Type::get(&context);
  Target target = *get("x86-64-v3");
  double unknown = target.getCost("no.such.op", f64);
  for (RegisteredOperationName op :
       context.getRegisteredOperationsByDialect("math")) {
    StringRef name = op.getStringRef();
    EXPECT_TRUE(target.getCost(name, f64) != unknown ||
                target.getCost(name, Float32Type::get(&context)) != unknown)
        << name.str();
  }
}

TEST_F(TargetTest, FindsLibdeviceInCudaHome) {
  std::string before = llvm::sys::Process::GetEnv("CUDA_HOME").value_or("");
  SmallString<64> home;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("cuda", home));
  setenv("CUDA_HOME", home.c_str(), /*replace=*/1);
  EXPECT_TRUE(failed(findLibdevice(error)));
  EXPECT_TRUE(StringRef(message).contains("set CUDA_HOME"));

  std::string folder = (home + "/nvvm/libdevice").str();
  std::string file = folder + "/libdevice.10.bc";
  EXPECT_FALSE(llvm::sys::fs::create_directories(folder));
  std::error_code status;
  llvm::raw_fd_ostream(file, status) << "bitcode";
  EXPECT_EQ(findLibdevice(error).value_or(""), file);

  EXPECT_FALSE(llvm::sys::fs::remove_directories(home));
  setenv("CUDA_HOME", before.c_str(), /*replace=*/1);
}
