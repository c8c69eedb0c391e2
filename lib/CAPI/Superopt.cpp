//===- Superopt.cpp - The C API -------------------------------------------===//

#include "superopt-c/Superopt.h"

#include "DefaultEnvironment.h"

#include "superopt/Execution/Program.h"
#include "superopt/Runtime/Error.h"

#include "llvm/Support/FormatVariadic.h"

#include <mutex>

using namespace mlir;
using namespace mlir::superopt;

/// A program, and the C form of what can be asked about it.
struct SuperoptProgram {
  explicit SuperoptProgram(std::unique_ptr<Program> compiled);

  std::unique_ptr<Program> program;
  std::vector<std::vector<int64_t>> shapes;
  std::vector<SuperoptType> types;
  SuperoptSignature signature;
  std::string accuracy, schedules, target;
  /// Few callers want this text, which can be long.
  mutable std::string optimized;
  mutable std::once_flag printed;
};

static int32_t getKind(const Parameter &parameter) {
  switch (parameter.kind) {
  case Parameter::Scalar:
    return SUPEROPT_SCALAR;
  case Parameter::Tensor:
    return SUPEROPT_TENSOR;
  case Parameter::MemRef:
    return SUPEROPT_MEMREF;
  }
  llvm_unreachable("unknown kind of parameter");
}

SuperoptProgram::SuperoptProgram(std::unique_ptr<Program> compiled)
    : program(std::move(compiled)),
      accuracy(llvm::formatv(
          "{0}", llvm::json::Value(program->getAccuracy().toJSON()))),
      target(program->getTarget().getChip()) {
  for (const std::string &schedule : program->getSchedules())
    schedules += schedule + "\n";
  const auto &[arguments, results] = program->getSignature();
  shapes.reserve(arguments.size() + results.size());
  for (const Parameter &parameter :
       llvm::concat<const Parameter>(arguments, results)) {
    std::vector<int64_t> &shape = shapes.emplace_back();
    for (int64_t size : parameter.shape)
      shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
    types.push_back({getKind(parameter), parameter.written,
                     parameter.type.name.data(), std::ssize(shape),
                     shape.data()});
  }
  signature = {std::ssize(arguments), types.data(), std::ssize(results),
               types.data() + arguments.size()};
}

static std::nullptr_t fail(const Twine &message) {
  superopt_rt::setLastError(message.str());
  return nullptr;
}

SuperoptProgram *superoptCompile(const char *source,
                                 const char *const *options) {
  DefaultEnvironment environment;
  if (!source)
    return fail("the source is null");
  CompileOptions parsed;
  for (; options && *options; ++options) {
    auto [key, value] = StringRef(*options).split('=');
    if (llvm::Error error = parsed.set(key, value))
      return fail(toString(std::move(error)));
  }
  auto program = Program::compile(
      llvm::MemoryBuffer::getMemBufferCopy(source, "<source>"), parsed);
  if (!program)
    return fail(toString(program.takeError()));
  return new SuperoptProgram(std::move(*program));
}

void superoptDestroyProgram(SuperoptProgram *program) { delete program; }

const SuperoptSignature *superoptGetSignature(const SuperoptProgram *program) {
  return program ? &program->signature : fail("the program is null");
}

const SuperoptFunctions *superoptLoad(SuperoptProgram *program) {
  DefaultEnvironment environment;
  if (!program)
    return fail("the program is null");
  auto functions = program->program->load();
  return functions ? *functions : fail(toString(functions.takeError()));
}

const char *superoptGetText(const SuperoptProgram *program, const char *name) {
  DefaultEnvironment environment;
  if (!program)
    return fail("the program is null");
  StringRef key = name ? name : "";
  if (key == "warnings")
    return program->program->getWarnings().c_str();
  if (key == "accuracy")
    return program->accuracy.c_str();
  if (key == "schedules")
    return program->schedules.c_str();
  if (key == "ptx")
    return program->program->getPtx().c_str();
  if (key == "target")
    return program->target.c_str();
  if (key == "report" || key == "report.html") {
    const Program &compiled = *program->program;
    if (!compiled.getOptions().report)
      return fail("the text '" + key + "' needs the option report=true");
    return key == "report" ? compiled.getReportText().c_str()
                           : compiled.getReportPage().c_str();
  }
  if (key != "optimized")
    return fail("a program has no text '" + key + "'");
  std::call_once(program->printed, [&] {
    program->optimized = program->program->printOptimized();
  });
  return program->optimized.c_str();
}
