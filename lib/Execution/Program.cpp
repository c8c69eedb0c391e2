//===- Program.cpp - A function, from MLIR text to machine code -----------===//

#include "superopt/Execution/Program.h"

#include "Cache.h"
#include "Jit.h"
#include "Nesting.h"

#include "superopt/Pipelines/Backend.h"
#include "superopt/Report/Recorder.h"
#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

llvm::Error CompileOptions::set(StringRef key, StringRef value) {
  if (bool *flag = llvm::StringSwitch<bool *>(key)
                       .Case("builtin-rules", &builtinRules)
                       .Case("optimize", &optimize)
                       .Case("cache", &cache)
                       .Case("report", &report)
                       .Default(nullptr)) {
    if (!llvm::is_contained<StringRef>({"true", "false", "1", "0"}, value))
      return createStringError(key + " must be 'true' or 'false', not '" +
                               value + "'");
    *flag = value == "true" || value == "1";
    return llvm::Error::success();
  }
  std::string *text = llvm::StringSwitch<std::string *>(key)
                          .Case("target", &target)
                          .Case("entry", &entry)
                          .Case("fp", &fp)
                          .Case("rtol", &rtol)
                          .Case("atol", &atol)
                          .Case("evidence", &evidence)
                          .Case("rules", &rules)
                          .Case("costs", &costs)
                          .Case("extractor", &extractor)
                          .Case("db", &db)
                          .Case("sketch", &sketch)
                          .Case("schedule-rules", &scheduleRules)
                          .Case("report-title", &reportTitle)
                          .Case("report-source", &reportSource)
                          .Default(nullptr);
  if (!text)
    return createStringError("unknown option '" + key + "'");
  if (value.empty())
    return createStringError("the option '" + key + "' needs a value");
  *text = value;
  return llvm::Error::success();
}

static void copyOptions(const CompileOptions &from, BackendOptions &to) {
  to.target = from.target;
  to.entry = from.entry;
  to.fp = from.fp;
  to.rtol = from.rtol;
  to.atol = from.atol;
  to.evidence = from.evidence;
  to.rules = from.rules;
  to.builtinRules = from.builtinRules;
  to.costs = from.costs;
  to.extractor = from.extractor;
  to.sketch = from.sketch;
  to.db = from.db;
  to.scheduleRules = from.scheduleRules;
}

/// For the passes after the optimizer.
static void copyBackendOptions(const CompileOptions &from, BackendOptions &to) {
  copyOptions(from, to);
  to.db = "";
  to.optimize = false;
  to.wrappers = false;
  to.host = from.host;
}

//===----------------------------------------------------------------------===//
// Program
//===----------------------------------------------------------------------===//

// The passes see one function, which leaves nothing for threads to share.
Program::Program(const CompileOptions &options)
    : options(options), context(MLIRContext::Threading::DISABLED) {
  // A dialect costs little until it is loaded, so any may appear in the source.
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  if (!options.report)
    return;
  this->options.cache = false;
  recorder = std::make_unique<report::Recorder>(context, target,
                                                options.scheduleRules);
  recorder->beginStage("Parse");
}

Program::~Program() = default;

llvm::Error Program::diagnose(function_ref<LogicalResult()> action) {
  // Later errors follow from the first.
  std::string error;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    std::string text;
    auto loc = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
    // An implicit module is at line 0.
    if (loc && loc.getLine())
      llvm::raw_string_ostream(text)
          << loc.getFilename().getValue() << ':' << loc.getLine() << ':'
          << loc.getColumn() << ": ";
    text += diagnostic.str();
    std::ranges::replace(text, '\n', ' ');
    if (diagnostic.getSeverity() == DiagnosticSeverity::Warning)
      warnings += text + "\n";
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error && error.empty())
      error = text;
  });
  if (succeeded(action()))
    return llvm::Error::success();
  return createStringError(error.empty() ? "a pass failed" : error);
}

LogicalResult Program::resolveOptions() {
  auto emitError = [&] { return mlir::emitError(UnknownLoc::get(&context)); };
  if (options.evidence != "sampled" && options.evidence != "proved")
    return emitError() << "evidence must be 'sampled' or 'proved', not '"
                       << options.evidence << "'";
  FailureOr<Policy> parsed =
      Policy::parse(options.fp, options.rtol, options.atol, emitError);
  if (failed(parsed))
    return failure();
  FailureOr<Target> found = Target::get(options.target, emitError);
  if (failed(found))
    return failure();
  policy = *parsed;
  target = *found;
  return success();
}

LogicalResult Program::parse(llvm::MemoryBufferRef buffer) {
  // Some editors on Windows begin a file with a byte order mark.
  StringRef text = buffer.getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (failed(checkNesting(text, buffer.getBufferIdentifier(), &context)))
    return failure();
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, buffer.getBufferIdentifier()),
      llvm::SMLoc());
  source = parseSourceFile<ModuleOp>(sources, &context);
  if (!source)
    return failure();

  auto entry = source->lookupSymbol<func::FuncOp>(options.entry);
  if (!entry) {
    constexpr size_t maxListed = 8;
    SmallVector<StringRef> names;
    for (func::FuncOp function : source->getOps<func::FuncOp>())
      if (function.isPublic() && names.size() <= maxListed)
        names.push_back(names.size() < maxListed ? function.getName() : "...");
    return emitError(UnknownLoc::get(&context))
           << "there is no function '" << options.entry << "'"
           << (names.empty() ? "" : "; the public ones are ")
           << llvm::join(names, ", ");
  }
  if (entry.isExternal())
    return emitError(entry.getLoc())
           << "the function '" << options.entry << "' has no body";
  FailureOr<Signature> found = Signature::get(entry);
  if (failed(found))
    return failure();
  FailureOr<Policy> own = policy.forFunction(entry);
  if (failed(own))
    return failure();
  signature = std::move(*found);
  policy = *own;
  return success();
}

LogicalResult Program::optimize() {
  optimized = source->clone();
  // What the entry does not reach is neither compiled nor a cause of errors.
  for (func::FuncOp function : optimized->getOps<func::FuncOp>())
    function.setVisibility(function.getName() == options.entry
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
  if (options.plan)
    options.plan->setOn(optimized->lookupSymbol(options.entry));
  auto pm = PassManager::on<ModuleOp>(&context);
  if (recorder)
    recorder->observe(pm);
  pm.addPass(createSymbolDCEPass());
  BackendOptions pipeline;
  copyOptions(options, pipeline);
  if (!options.db.empty())
    pipeline.device = getDeviceName(target);
  if (options.optimize)
    buildOptimizerPipeline(pm, pipeline, Consumer::Backend);
  else
    addLoadPlans(pm, pipeline, options.target, Consumer::Backend);
  if (failed(pm.run(*optimized)))
    return failure();
  accuracy = Accuracy::getFrom(optimized->lookupSymbol(options.entry));
  return success();
}

namespace {
/// Notes the schedules that the kernels were given.
struct ScheduleRecorder : PassInstrumentation {
  explicit ScheduleRecorder(std::vector<std::string> &schedules)
      : schedules(schedules) {}

  void runAfterPass(Pass *pass, Operation *root) override {
    if (pass->getArgument() == "superopt-choose-schedules")
      root->walk([&](KernelOp kernel) {
        schedules.push_back(formatSchedule(kernel.getScheduleAttr()));
      });
  }

  std::vector<std::string> &schedules;
};
} // namespace

LogicalResult Program::lower() {
  OwningOpRef<ModuleOp> lowered = optimized->clone();
  auto pm = PassManager::on<ModuleOp>(&context);
  BackendOptions pipeline;
  copyBackendOptions(options, pipeline);
  pm.addInstrumentation(std::make_unique<ScheduleRecorder>(schedules));
  if (recorder)
    recorder->observe(pm);
  (target.isGpu() ? buildNVVMPipeline : buildLLVMPipeline)(pm, pipeline);
  if (failed(pm.run(*lowered)))
    return failure();
  if (recorder)
    recorder->beginStage("Translate to LLVM IR");
  jit = Jit::create(*lowered, options.entry, target);
  return success(jit != nullptr);
}

void Program::finishReport(StringRef text) {
  // Loading for a GPU would start its driver. `load` repeats any error.
  if (!target.isGpu() && !errorToBool(checkHardware(target))) {
    recorder->beginStage("Generate machine code");
    consumeError(load().takeError());
  }
  report::Pages pages =
      std::exchange(recorder, nullptr)
          ->finish({.title = options.reportTitle.empty() ? options.entry
                                                         : options.reportTitle,
                    .source = text,
                    .frontEndSource = options.reportSource,
                    .policy = policy,
                    .needsProof = options.evidence == "proved",
                    .evidence = accuracy.evidence,
                    .assumed = accuracy.assumed,
                    .error = accuracy.error,
                    .spent = accuracy.spent,
                    .warnings = warnings,
                    .ptx = getPtx()});
  reportText = std::move(pages.text);
  reportPage = std::move(pages.html);
}

llvm::Expected<std::unique_ptr<Program>>
Program::compile(std::unique_ptr<llvm::MemoryBuffer> source,
                 const CompileOptions &options) {
  std::unique_ptr<Program> program(new Program(options));
  if (llvm::Error error = program->diagnose([&] {
        if (failed(program->resolveOptions()) ||
            failed(program->parse(*source)))
          return failure();
        return success(
            program->restore(source->getBuffer(),
                             source->getBufferIdentifier()) ||
            (succeeded(program->optimize()) && succeeded(program->lower())));
      }))
    return error;
  if (program->recorder)
    program->finishReport(source->getBuffer());
  return program;
}

llvm::Expected<const SuperoptFunctions *> Program::load() {
  llvm::Expected<const SuperoptFunctions *> functions = jit->load();
  if (functions && cacheEntry && !isFromCache())
    std::call_once(stored, [&] { store(); });
  return functions;
}

llvm::Expected<OwningOpRef<ModuleOp>> Program::scheduleKernels(Fusion fusion,
                                                               bool isForced) {
  OwningOpRef<ModuleOp> module = optimized->clone();
  Plan{.fusion = fusion}.setOn(module->lookupSymbol(options.entry));
  auto pm = PassManager::on<ModuleOp>(&context);
  BackendOptions pipeline;
  copyBackendOptions(options, pipeline);
  buildKernelPipeline(pm, pipeline);
  pm.addPass(createSuperoptChooseSchedules(
      {options.target, isForced ? options.sketch : "", options.scheduleRules}));
  if (llvm::Error error = diagnose([&] { return pm.run(*module); }))
    return error;
  return module;
}

llvm::Expected<Verdict> Program::check(ArrayRef<Array> inputs,
                                       ArrayRef<Array> outputs,
                                       const std::optional<Policy> &other,
                                       ArrayRef<int64_t> suspects) {
  auto view = [](const Array &array) {
    return HostArray{array.getData(), llvm::to_vector(array.getShape())};
  };
  ObservedRun run{llvm::map_to_vector(inputs, view),
                  llvm::map_to_vector(outputs, view),
                  signature.getWrittenArguments()};
  for (auto [output, suspect] : llvm::zip(run.outputs, suspects))
    output.suspect = suspect;
  FailureOr<Verdict> verdict;
  if (llvm::Error error = diagnose([&]() -> LogicalResult {
        return verdict = checkRun(*source, options.entry,
                                  other.value_or(policy), run);
      }))
    return error;
  return *verdict;
}

std::string Program::printOptimized() const {
  if (isFromCache())
    return optimizedText;
  std::string text;
  llvm::raw_string_ostream os(text);
  optimized.get().print(os);
  return text;
}

const std::string &Program::getPtx() const { return jit->getPtx(); }
