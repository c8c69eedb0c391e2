//===- DialectHooksTest.cpp - Unusual ops, and wrong answers --------------===//
//
// examples/dsp tests the ordinary uses of the hooks.
//
//===----------------------------------------------------------------------===//

#include "superopt/DialectSuperoptInterface.h"
#include "superopt/Registration.h"

#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::ConstantRange;

namespace {
struct AnyOp
    : Op<AnyOp, ConditionallySpeculatable::Trait,
         OpTrait::AlwaysSpeculatableImplTrait, MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AnyOp)
  using Op::Op;
  static StringRef getOperationName() { return "toy.op"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  explicit ToyDialect(MLIRContext *context)
      : Dialect("toy", context, TypeID::get<ToyDialect>()) {
    addOperations<AnyOp>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

/// Answers what a test has set, of one result only.
struct Hooks : DialectSuperoptInterface {
  using DialectSuperoptInterface::DialectSuperoptInterface;
  StringRef getRules() const override { return rules; }
  std::optional<double> getCost(const CostQuery &op) const override {
    return op.chip == chip ? cost : std::nullopt;
  }
  TypedAttr fold(const ResultQuery &op) const override {
    return op.resultNumber == result ? constant : nullptr;
  }
  std::optional<ConstantRange>
  inferIntegerRange(const ResultQuery &op) const override {
    return op.resultNumber == result ? range : std::nullopt;
  }
  FloatBounds inferFloatBounds(const ResultQuery &op) const override {
    return op.resultNumber == result ? bounds : FloatBounds();
  }

  StringRef rules, chip = "generic";
  std::optional<double> cost;
  unsigned result = 0;
  TypedAttr constant;
  std::optional<ConstantRange> range;
  FloatBounds bounds;
};

struct DialectHooks : testing::Test {
  DialectHooks() {
    DialectRegistry registry;
    registerDialects(registry);
    registerPasses();
    context.appendDialectRegistry(registry);
  }

  /// The diagnostics of `--superopt`, and then its output unless it failed.
  std::string optimize(StringRef source, StringRef options = "") {
    std::string text;
    llvm::raw_string_ostream out(text);
    ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
      out << diagnostic.getLocation() << ": " << diagnostic << "\n";
    });
    auto module = parseSourceString<ModuleOp>(source, &context);
    auto pm = PassManager::on<ModuleOp>(&context);
    if (module &&
        succeeded(parsePassPipeline(("superopt{" + options + "}").str(), pm)) &&
        succeeded(pm.run(*module)))
      out << *module;
    return text;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder builder{&context};
  Hooks &hooks = context.getOrLoadDialect<ToyDialect>()->addInterface<Hooks>();
};
} // namespace

static testing::AssertionResult has(StringRef text, StringRef part) {
  return testing::AssertionResult(text.contains(part)) << text.str();
}

constexpr StringLiteral pairs = R"(
  func.func @f() -> (i1, i1, i1, i1) {
    %i:2 = "toy.op"() : () -> (i8, i8)
    %f:2 = "toy.op"() : () -> (f32, f32)
    %ten = arith.constant 10 : i8
    %0 = arith.cmpi ult, %i#0, %ten : i8
    %1 = arith.cmpi ult, %i#1, %ten : i8
    %2 = math.isfinite %f#0 : f32
    %3 = math.isfinite %f#1 : f32
    return %0, %1, %2, %3 : i1, i1, i1, i1
  })";

TEST_F(DialectHooks, BoundEachResultOfAnOpWithoutOperands) {
  hooks.result = 1;
  hooks.range = ConstantRange(APInt(8, 0), APInt(8, 10));
  hooks.bounds = {-1, 1, false};
  std::string output = optimize(pairs);
  EXPECT_TRUE(has(output, "return %1, %true, %3, %true"));
}

TEST_F(DialectHooks, FoldTensorsAndKeepTheirSizes) {
  hooks.constant = builder.getF32FloatAttr(7);
  std::string output = optimize(R"(
    func.func @f(%n: index) -> (tensor<4xf32>, f32) {
      %c = arith.constant 3 : index
      %fixed = "toy.op"(%c) : (index) -> tensor<4xf32>
      %open = "toy.op"(%c) : (index) -> tensor<?xf32>
      %stays = "toy.op"(%open, %n) : (tensor<?xf32>, index) -> f32
      return %fixed, %stays : tensor<4xf32>, f32
    })");
  EXPECT_TRUE(has(output, "dense<7.000000e+00> : tensor<4xf32>"));
  EXPECT_TRUE(has(output, ": (index) -> tensor<?xf32>"));
  EXPECT_TRUE(has(output, ": (tensor<?xf32>, index) -> f32"));
}

TEST_F(DialectHooks, IgnoreAnswersOfAnotherType) {
  std::string expected = optimize(pairs);
  auto check = [&](StringRef warning) {
    std::string output = optimize(pairs);
    EXPECT_TRUE(has(output, warning));
    EXPECT_TRUE(has(output, expected));
  };
  hooks.constant = builder.getI64IntegerAttr(1);
  check("gives a constant that a result of type 'i8' cannot have");
  hooks.range = ConstantRange(APInt(16, 0));
  check("gives a range that a result of type 'i8' cannot have");
  for (double min : {2.0, std::nan("")}) {
    hooks.bounds = {min, 1, false};
    check("gives a range that a result of type 'f32' cannot have");
  }
}

TEST_F(DialectHooks, PriceByTarget) {
  hooks.rules = "superopt-rules 1\nexact a: arith.muli(x, x) => toy.op(x)";
  hooks.chip = "sm_80";
  auto isUsed = [&](double cost, StringRef options) {
    hooks.cost = cost;
    return has(optimize(R"(
      func.func @f(%x: i32) -> i32 {
        %r = arith.muli %x, %x : i32
        return %r : i32
      })",
                        options),
               "toy.op");
  };
  EXPECT_TRUE(isUsed(1, "target=sm_80"));
  EXPECT_FALSE(isUsed(1, "target=generic"));
  EXPECT_TRUE(isUsed(-INFINITY, "target=sm_80"));
  EXPECT_FALSE(isUsed(INFINITY, "target=sm_80"));
  EXPECT_FALSE(isUsed(NAN, "target=sm_80"));
}

TEST_F(DialectHooks, ReportMistakesInRules) {
  for (auto [rules, error] :
       {std::pair("exact a: toy.op(x) => y", ":2:23): "),
        std::pair("exact a: toy.po(x) => x", "has no op 'toy.po'"),
        std::pair("approx a: math.sin(x) => x", "need a rule file"),
        std::pair("pure a.b\nexact a: a.b(x) => x", "need a rule file")}) {
    std::string text = std::string("superopt-rules 1\n") + rules;
    hooks.rules = text;
    std::string output = optimize(pairs);
    EXPECT_TRUE(has(output, "<rules of toy>"));
    EXPECT_TRUE(has(output, error));
    EXPECT_FALSE(has(output, "func.func"));
  }
}

TEST_F(DialectHooks, TakeTheRulesOfDialectsThatRulesLoad) {
  DialectRegistry registry;
  registry.addExtension(+[](MLIRContext *, index::IndexDialect *dialect) {
    dialect->addInterface<Hooks>().rules =
        "superopt-rules 1\nexact a: index.and(x, x) => x";
  });
  context.appendDialectRegistry(registry);
  hooks.rules = "superopt-rules 1\nexact a: toy.op(x) => index.and(x, x)";
  std::string output = optimize(R"(
    func.func @f(%x: index) -> index {
      %r = "toy.op"(%x) : (index) -> index
      return %r : index
    })");
  EXPECT_TRUE(has(output, R"(assumed = ["index.a", "toy.a"])"));
  EXPECT_TRUE(has(output, "return %arg0"));
}
