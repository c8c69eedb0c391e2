//===- Fixture.h - Checks given outputs against MLIR text -----------------===//

#ifndef SUPEROPT_UNITTESTS_CHECK_FIXTURE_H
#define SUPEROPT_UNITTESTS_CHECK_FIXTURE_H

#include "superopt/Check/Check.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "gtest/gtest.h"

#include <memory>
#include <vector>

namespace mlir::superopt {

/// A host array that owns its elements.
struct Values : HostArray {
  template <typename T>
  Values(std::vector<T> elements, SmallVector<int64_t> sizes) {
    auto owned = std::make_shared<std::vector<T>>(std::move(elements));
    data = owned->data();
    shape = std::move(sizes);
    owner = owned;
  }
  template <typename T>
  Values(const std::vector<T> &elements)
      : Values(elements, {int64_t(elements.size())}) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  Values(T scalar) : Values(std::vector{scalar}, {}) {}

  std::shared_ptr<void> owner;
};

class CheckTest : public testing::Test {
protected:
  CheckTest() {
    context.loadDialect<affine::AffineDialect, cf::ControlFlowDialect,
                        func::FuncDialect, linalg::LinalgDialect,
                        math::MathDialect, scf::SCFDialect>();
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      llvm::raw_string_ostream(errors)
          << diagnostic.getLocation() << ": " << diagnostic << "\n";
    });
  }

  /// Makes `text` the program under test.
  void load(const Twine &text) {
    module = parseSourceString<ModuleOp>(text.str(), &context);
    if (!module)
      llvm::report_fatal_error(Twine(errors), /*gen_crash_diag=*/false);
  }

  FailureOr<Verdict> check(std::initializer_list<Values> inputs,
                           std::initializer_list<Values> outputs) {
    ObservedRun run{{inputs.begin(), inputs.end()},
                    {outputs.begin(), outputs.end()},
                    writtenArguments};
    return checkRun(*module, "main", policy, run);
  }

  /// Whether the outputs pass. The verdict is left in `verdict`.
  testing::AssertionResult passes(std::initializer_list<Values> inputs,
                                  std::initializer_list<Values> outputs) {
    FailureOr<Verdict> result = check(inputs, outputs);
    if (failed(result)) {
      ADD_FAILURE() << errors;
      return testing::AssertionFailure();
    }
    verdict = *result;
    std::string line;
    llvm::raw_string_ostream os(line);
    verdict.print(os);
    return testing::AssertionResult(verdict.passed) << line;
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  Policy policy;
  SmallVector<unsigned> writtenArguments;
  Verdict verdict;
  std::string errors;
};

} // namespace mlir::superopt

#endif // SUPEROPT_UNITTESTS_CHECK_FIXTURE_H
