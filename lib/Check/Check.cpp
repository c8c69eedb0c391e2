//===- Check.cpp - Judge a run against the source program -----------------===//

#include "superopt/Check/Check.h"

#include "Interpreter.h"
#include "Judge.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// Views `host` as a value of `type`.
static Array wrap(const HostArray &host, Type type) {
  return Array::create(*Format::get(getElementTypeOrSelf(type)), host.shape,
                       host.data);
}

static bool fits(const HostArray &host, Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped
             ? succeeded(verifyCompatibleShape(host.shape, shaped.getShape()))
             : host.shape.empty();
}

static LogicalResult verifySignature(func::FuncOp function,
                                     const ObservedRun &run) {
  auto emitError = [&] {
    return mlir::emitError(function.getLoc()) << "cannot check the results: ";
  };
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (!isSupported(type))
      return emitError() << "the reference does not support " << type;
  auto isMemRef = [&](unsigned number) {
    return number < function.getNumArguments() &&
           isa<MemRefType>(function.getArgumentTypes()[number]);
  };
  if (!llvm::equal(run.inputs, function.getArgumentTypes(), fits) ||
      !llvm::all_of(run.writtenArguments, isMemRef) ||
      run.outputs.size() !=
          function.getNumResults() + run.writtenArguments.size())
    return emitError() << "the arrays do not match the function's signature";
  return success();
}

FailureOr<Verdict> mlir::superopt::checkRun(ModuleOp source, StringRef entry,
                                            const Policy &options,
                                            const ObservedRun &run) {
  OwningOpRef<ModuleOp> module = prepareModule(source);
  if (!module)
    return failure();
  auto function = module->lookupSymbol<func::FuncOp>(entry);
  if (!function || function.isExternal())
    return emitError(source.getLoc())
           << "cannot check the results: no function '" << entry
           << "' is defined";
  FailureOr<Policy> policy = options.forFunction(function);
  if (failed(policy) || failed(verifySignature(function, run)))
    return failure();

  ArrayRef<Type> types = function.getArgumentTypes();
  SmallVector<Array> inputs;
  Data values;
  for (auto [host, type] : llvm::zip_equal(run.inputs, types)) {
    inputs.push_back(wrap(host, type));
    values.push_back(isa<ShapedType>(type) ? Datum{{}, wrap(host, type)}
                                           : Datum{inputs.back().read({})});
  }
  Data arguments = values;
  Interpreter interpreter(policy->relaxed);
  if (failed(interpreter.run(function, values)))
    return failure();

  Judge judge(*policy, inputs, interpreter.deferredWork);
  for (auto [number, type] : llvm::enumerate(function.getResultTypes())) {
    Array actual = wrap(run.outputs[number], type);
    Array &expected = values[number].array;
    if (!isa<ShapedType>(type)) {
      expected = Array::create(actual.getFormat(), /*sizes=*/{});
      expected[{}] = values[number].scalar;
    }
    judge.judge("result " + Twine(number), actual, expected,
                run.outputs[number].suspect);
  }
  for (auto [number, type] : llvm::enumerate(types)) {
    const auto *written = llvm::find(run.writtenArguments, number);
    const Array &expected = arguments[number].array;
    if (written != run.writtenArguments.end()) {
      size_t output =
          function.getNumResults() + (written - run.writtenArguments.begin());
      judge.judge("argument " + Twine(number), wrap(run.outputs[output], type),
                  expected, run.outputs[output].suspect);
    } else if (isa<MemRefType>(type) && expected.storage->isMaterialized()) {
      judge.judge("argument " + Twine(number), inputs[number], expected);
    }
  }
  if (failed(interpreter.checkDeferred()))
    return failure();
  return judge.getVerdict();
}
