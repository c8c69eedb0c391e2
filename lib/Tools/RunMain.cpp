//===- RunMain.cpp - superopt-run -----------------------------------------===//

#include "Emit.h"
#include "Files.h"
#include "Pareto.h"
#include "RunOptions.h"

#include "superopt/Execution/Exhaustive.h"
#include "superopt/Execution/Inputs.h"
#include "superopt/Execution/Invocation.h"
#include "superopt/Execution/Npy.h"
#include "superopt/Runtime/Cuda.h"
#include "superopt/Tools/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

constexpr StringLiteral toolName = "superopt-run";

namespace {

/// In this scope a fault is the user's program's, and not a crash of ours.
class FaultReporter {
public:
  FaultReporter() {
    struct sigaction action = {};
    action.sa_handler = report;
    action.sa_flags = SA_ONSTACK;
    for (auto [signal, old] : llvm::zip_equal(signals, previous))
      sigaction(signal, &action, &old);
  }
  ~FaultReporter() {
    for (auto [signal, old] : llvm::zip_equal(signals, previous))
      sigaction(signal, &old, nullptr);
  }

private:
  static void report(int signal) {
    // Several threads may fault at once.
    static std::atomic_flag reported;
    while (reported.test_and_set())
      pause();
    StringRef cause = signal == SIGFPE ? "divided an integer by zero or "
                                         "overflowed in a division\n"
                      : signal == SIGSEGV || signal == SIGBUS
                          ? "accessed memory out of bounds\n"
                      : signal == SIGABRT ? "aborted\n"
                                          : "trapped\n";
    for (StringRef text :
         {StringRef(toolName), StringRef(": error: the function "), cause})
      if (write(STDERR_FILENO, text.data(), text.size()) < 0)
        break;
    _exit(1);
  }

  static constexpr int signals[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGABRT};
  struct sigaction previous[std::size(signals)];
};

/// What came of a run.
struct Report {
  const RunOptions &options;
  const Program &program;
  double compileMilliseconds;
  int threads;
  std::optional<TuneResult> tuned;
  std::vector<Array> outputs;
  std::optional<Verdict> verdict;
  std::optional<superopt_rt::Timing> timing;
  std::optional<double> firstCallMilliseconds, driverMilliseconds;

  void printText(raw_ostream &os) const;
  void printJSON(raw_ostream &os) const;
};

} // namespace

static SmallVector<std::string> getOutputNames(const Signature &signature) {
  SmallVector<std::string> names;
  for (size_t index : llvm::seq(signature.results.size()))
    names.push_back("result " + std::to_string(index));
  for (unsigned index : signature.getWrittenArguments())
    names.push_back("argument " + std::to_string(index));
  return names;
}

/// Prints the elements, or the first and last few.
static void printElements(const Array &array, raw_ostream &os) {
  constexpr int64_t edge = 3;
  int64_t count = array.getNumElements();
  SmallVector<std::string> elements;
  for (int64_t i = 0; i < count; ++i) {
    if (i == edge && count > 2 * edge + 2) {
      elements.push_back("...");
      i = count - edge;
    }
    elements.push_back(array.format(i));
  }
  std::string text = llvm::join(elements, ", ");
  os << (array.getShape().empty() ? text : "[" + text + "]");
}

void Report::printText(raw_ostream &os) const {
  if (tuned)
    tuned->print(os);
  os << options.compile.entry << " on " << program.getTarget().getChip()
     << ": ";
  program.getAccuracy().print(os);
  os << '\n';
  SmallVector<std::string> names = getOutputNames(program.getSignature());
  for (size_t i = options.outputs.size(); i < outputs.size(); ++i) {
    os << names[i] << ": "
       << formatShape(outputs[i].getShape(), outputs[i].getType()) << " = ";
    printElements(outputs[i], os);
    os << '\n';
  }
  if (verdict) {
    verdict->print(os);
    os << '\n';
  }
  if (timing)
    os << llvm::format("time: median %.3f us, minimum %.3f us\n",
                       timing->median, timing->minimum);
}

void Report::printJSON(raw_ostream &os) const {
  llvm::json::Object object = program.getAccuracy().toJSON();
  object["version"] = 1;
  object["entry"] = options.compile.entry;
  object["target"] = program.getTarget().getChip();
  object["threads"] = threads;
  object["schedules"] = llvm::json::Array(program.getSchedules());
  object["compile_ms"] = compileMilliseconds;
  if (driverMilliseconds)
    object["driver_ms"] = *driverMilliseconds;
  if (firstCallMilliseconds)
    object["first_call_ms"] = *firstCallMilliseconds;
  if (program.isFromCache())
    object["cached"] = true;
  if (tuned)
    object["tune"] = tuned->toJSON();
  llvm::json::Array descriptions;
  for (auto [name, output] :
       llvm::zip(getOutputNames(program.getSignature()), outputs))
    descriptions.push_back(llvm::json::Object{
        {"name", name},
        {"type", formatShape(output.getShape(), output.getType())}});
  object["outputs"] = std::move(descriptions);
  if (verdict)
    object["check"] = toJSON(*verdict);
  if (timing) {
    object["median_us"] = timing->median;
    object["min_us"] = timing->minimum;
  }
  os << llvm::json::Value(std::move(object)) << '\n';
}

static Error writeReport(const Program &program, StringRef path) {
  if (!path.empty())
    return writeFile(path,
                     [&](raw_ostream &os) { os << program.getReportPage(); });
  llvm::outs() << program.getReportText() << '\n';
  return Error::success();
}

/// Why the function is not run, if only its report is asked for and it cannot.
static std::optional<std::string> findExcuse(const Program &program,
                                             const RunOptions &options) {
  if (!options.report || options.check || options.exhaustive ||
      options.benchmark || !options.outputs.empty())
    return std::nullopt;
  if (Error error = checkHardware(program.getTarget()))
    return toString(std::move(error));
  for (const Parameter &argument : program.getSignature().arguments)
    if (options.inputs.empty() && ShapedType::isDynamicShape(argument.shape))
      return "a dynamic shape needs an --input";
  return std::nullopt;
}

static Expected<std::unique_ptr<Program>>
compile(std::unique_ptr<llvm::MemoryBuffer> source, const RunOptions &options) {
  CompileOptions compilation = options.compile;
  compilation.report = options.report.has_value();
  compilation.reportTitle =
      (llvm::sys::path::filename(source->getBufferIdentifier()) + " @" +
       compilation.entry)
          .str();
  auto program = Program::compile(std::move(source), compilation);
  if (!program)
    return program;
  if (options.report)
    if (Error error = writeReport(**program, *options.report))
      return error;
  if (findExcuse(**program, options))
    return program;
  if (Error error = (*program)->load().takeError())
    return error;
  size_t outputs = getOutputNames((*program)->getSignature()).size();
  if (options.outputs.size() > outputs)
    return createStringError("expected at most %zu --output, one for each "
                             "result and written memref, but got %zu",
                             outputs, options.outputs.size());
  return program;
}

/// Runs the program once, and then does all that the options ask for.
static Error execute(Program &program, SuperoptThreadPool *pool,
                     Report &report) {
  const RunOptions &options = report.options;
  if (options.exhaustive) {
    FaultReporter scope;
    if (Error error =
            checkExhaustively(program, report.threads).moveInto(report.verdict))
      return error;
    // It needs no inputs, and a dynamic shape has none by default.
    if (options.inputs.empty() && options.outputs.empty() && !options.benchmark)
      return Error::success();
  }
  auto inputs = makeInputs(program.getSignature().arguments, options.inputs);
  if (!inputs)
    return inputs.takeError();
  auto invocation = Invocation::create(program, *inputs, pool);
  if (!invocation)
    return invocation.takeError();
  {
    FaultReporter scope;
    if (Error error = (*invocation)->run().moveInto(report.outputs))
      return error;
  }
  report.firstCallMilliseconds = (*invocation)->getRunMilliseconds();
  for (auto [output, path] : llvm::zip(report.outputs, options.outputs))
    if (Error error =
            writeFile(path, [&](raw_ostream &os) { writeNpy(output, os); }))
      return error;
  if (options.check && !options.exhaustive)
    if (Error error =
            program.check(*inputs, report.outputs).moveInto(report.verdict))
      return error;
  if (!options.benchmark)
    return Error::success();
  FaultReporter scope;
  return (*invocation)->benchmark().moveInto(report.timing);
}

/// If `target` is a GPU, starts the driver, and returns a thread that creates
/// the context meanwhile. A failure comes up again where the GPU is needed.
static std::jthread startDriver(StringRef target) {
  if (!Target::namesGpu(target) || !superopt_rt::getDeviceChip())
    return {};
  return std::jthread([] {
    void *previous = nullptr;
    (void)superoptEnterDevice(/*device=*/0, &previous);
  });
}

static Error run(ArrayRef<char *> arguments) {
  Expected<RunOptions> options = RunOptions::parse(arguments);
  if (!options)
    return options.takeError();
  if (options->help)
    RunOptions::printHelp(llvm::outs());
  if (options->version)
    llvm::outs() << toolName << " " SUPEROPT_VERSION "\n";
  if (options->help || options->version)
    return Error::success();

  std::unique_ptr<SuperoptThreadPool, void (*)(SuperoptThreadPool *)> pool(
      superoptCreateThreadPool(options->threads), superoptDestroyThreadPool);
  if (!pool)
    return createStringError(Twine(superoptGetLastError()));
  if (options->isWorker)
    return serveTrials(options->compile, pool.get());
  if (Error error = checkEmitOptions(*options))
    return error;
  if (Error error = options->spoolPipes())
    return error;
  auto source = llvm::MemoryBuffer::getFileOrSTDIN(options->file);
  if (!source)
    return createStringError("cannot read '" + options->file +
                             "': " + source.getError().message());
  if (options->pareto)
    return runPareto(**source, *options, pool.get());

  // Past a limit on the size of files, a write fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::optional<TuneResult> tuned;
  if (options->tune) {
    if (Error error = tune(**source, options->compile, options->inputs,
                           options->tuning, llvm::errs())
                          .moveInto(tuned))
      return error;
    options->compile.plan = tuned->winner.plan;
    options->compile.sketch.clear();
  }
  if (options->emit.isWanted()) {
    if (tuned)
      tuned->print(llvm::errs());
    return emitFiles(std::move(*source), *options);
  }

  auto lap = [last = std::chrono::steady_clock::now()]() mutable {
    auto start = std::exchange(last, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(last - start).count();
  };
  std::jthread context = startDriver(options->compile.target);
  double driverTime = lap();
  Expected<std::unique_ptr<Program>> program =
      compile(std::move(*source), *options);
  if (!program)
    return program.takeError();

  Report report{*options, **program, lap(), superoptGetNumThreads(pool.get()),
                std::move(tuned)};
  if (context.joinable()) {
    context.join();
    report.driverMilliseconds = driverTime + lap();
  }
  if (std::optional<std::string> excuse = findExcuse(**program, *options))
    llvm::WithColor::note(llvm::errs(), toolName)
        << "the function is not run: " << *excuse << '\n';
  else if (Error error = execute(**program, pool.get(), report))
    return error;
  for (StringRef line : llvm::split((*program)->getWarnings(), '\n'))
    if (!line.empty())
      llvm::WithColor::warning(llvm::errs(), toolName) << line << '\n';
  options->json ? report.printJSON(llvm::outs())
                : report.printText(llvm::outs());
  if (report.verdict && !report.verdict->passed)
    return createStringError("the outputs do not keep the numerics");
  return Error::success();
}

int superoptRunMain(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  llvm::setBugReportMsg("superopt crashed. Please report it to the project, "
                        "with the input and this backtrace.\n");
  Error error = run(ArrayRef(argv, argc).drop_front());
  if (!error)
    return 0;
  // A path or a driver's log may hold line breaks.
  std::string message = toString(std::move(error));
  std::ranges::replace(message, '\n', ' ');
  llvm::outs().flush();
  llvm::WithColor::error(llvm::errs(), toolName) << message << '\n';
  return 1;
}
