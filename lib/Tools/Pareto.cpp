//===- Pareto.cpp - Time against error over a ladder of budgets -----------===//

#include "Pareto.h"

#include "superopt/Execution/Inputs.h"
#include "superopt/Execution/Invocation.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static std::string print(double number) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.3g", number);
  return text;
}

/// The powers of ten that the least precise float among the outputs can keep.
static SmallVector<int> getExponents(const Signature &signature) {
  unsigned bytes = 16;
  auto note = [&](const Parameter &output) {
    if (output.type.isFloat())
      bytes = std::min(bytes, output.type.bytes);
  };
  llvm::for_each(signature.results, note);
  for (unsigned index : signature.getWrittenArguments())
    note(signature.arguments[index]);
  if (bytes == 8)
    return {-14, -12, -10, -8, -6, -4, -2};
  if (bytes == 4)
    return {-6, -5, -4, -3, -2};
  return bytes == 2 ? SmallVector<int>{-3, -2, -1} : SmallVector<int>();
}

namespace {
class Ladder {
public:
  Ladder(const llvm::MemoryBuffer &source, const RunOptions &options,
         SuperoptThreadPool *pool)
      : source(source), options(options), pool(pool) {}

  Expected<std::vector<Rung>> climb();

private:
  Expected<std::unique_ptr<Program>> compile(const CompileOptions &settings) {
    return Program::compile(
        llvm::MemoryBuffer::getMemBuffer(source.getMemBufferRef()), settings);
  }
  Expected<Rung> measure(const CompileOptions &settings);

  const llvm::MemoryBuffer &source;
  const RunOptions &options;
  SuperoptThreadPool *pool;
  /// The budgets are this one's multiples. The greater of its parts is 1.
  Budget line = {1, 1};
  std::vector<Array> inputs;
};
} // namespace

Expected<Rung> Ladder::measure(const CompileOptions &settings) {
  Expected<std::unique_ptr<Program>> program = compile(settings);
  if (!program)
    return program.takeError();
  auto invocation = Invocation::create(**program, inputs, pool);
  if (!invocation)
    return invocation.takeError();
  Expected<std::vector<Array>> outputs = (*invocation)->run();
  if (!outputs)
    return outputs.takeError();
  Expected<superopt_rt::Timing> timing = (*invocation)->benchmark();
  if (!timing)
    return timing.takeError();
  Expected<Verdict> own = (*program)->check(inputs, *outputs);
  if (!own)
    return own.takeError();
  Expected<Verdict> common =
      (*program)->check(inputs, *outputs, Policy{/*relaxed=*/true, line});
  if (!common)
    return common.takeError();
  const std::optional<Finding> &worst = common->worst;
  return Rung{settings.fp.empty()
                  ? "rtol=" + settings.rtol + " atol=" + settings.atol
                  : "fp=" + settings.fp,
              (*program)->getAccuracy().evidence, timing->median,
              worst && worst->error > 0 ? worst->error / worst->allowance : 0,
              own->passed};
}

Expected<std::vector<Rung>> Ladder::climb() {
  CompileOptions settings = options.compile;
  settings.optimize = settings.cache = false;
  Expected<std::unique_ptr<Program>> plain = compile(settings);
  if (!plain)
    return plain.takeError();
  if ((*plain)
          ->getSource()
          .lookupSymbol(settings.entry)
          ->hasAttr(numericsAttrName))
    return createStringError("--pareto cannot vary the numerics of a function "
                             "that has a '" +
                             numericsAttrName + "' attribute");
  const Signature &signature = (*plain)->getSignature();
  SmallVector<int> exponents = getExponents(signature);
  if (exponents.empty())
    return createStringError("--pareto needs an output of floats");
  if (Error error =
          makeInputs(signature.arguments, options.inputs).moveInto(inputs))
    return error;
  if (const std::optional<Budget> &given = (*plain)->getPolicy().budget)
    if (double greater = std::max(given->rtol, given->atol); greater > 0)
      line = {given->rtol / greater, given->atol / greater};

  std::vector<Rung> rungs;
  auto add = [&](StringRef fp, std::string rtol, std::string atol) {
    settings = options.compile;
    settings.fp = fp;
    settings.rtol = std::move(rtol);
    settings.atol = std::move(atol);
    return measure(settings).moveInto(rungs.emplace_back());
  };
  for (StringRef fp : {"strict", "relaxed"})
    if (Error error = add(fp, "", ""))
      return error;
  for (int exponent : exponents) {
    double scale = std::pow(10.0, exponent);
    if (Error error =
            add("", print(line.rtol * scale), print(line.atol * scale)))
      return error;
  }
  for (Rung &rung : rungs)
    rung.isOptimal = llvm::none_of(rungs, [&](const Rung &other) {
      return other.microseconds < rung.microseconds &&
             other.error <= rung.error;
    });
  return rungs;
}

static void printTable(ArrayRef<Rung> rungs, raw_ostream &os) {
  os << "   setting                     time (us)  speed-up     error  "
        "evidence\n";
  for (auto [index, rung] : llvm::enumerate(rungs))
    os << llvm::format("%c%c %-26s %10.3f %8.2fx %9.2e  %s%s\n",
                       char('a' + index), rung.isOptimal ? '*' : ' ',
                       rung.setting.c_str(), rung.microseconds,
                       rungs[0].microseconds / rung.microseconds, rung.error,
                       rung.evidence.c_str(), rung.passed ? "" : ", FAILED");
  os << "* No other setting is faster and as accurate.\n\n";
}

static void printJSON(ArrayRef<Rung> rungs, raw_ostream &os) {
  llvm::json::Array list;
  for (const Rung &rung : rungs)
    list.push_back(llvm::json::Object{
        {"setting", rung.setting},
        {"evidence", rung.evidence},
        {"median_us", rung.microseconds},
        {"error",
         std::isfinite(rung.error) ? llvm::json::Value(rung.error) : nullptr},
        {"passed", rung.passed},
        {"optimal", rung.isOptimal}});
  os << llvm::json::Value(
            llvm::json::Object{{"version", 1}, {"pareto", std::move(list)}})
     << '\n';
}

Error superopt::runPareto(const llvm::MemoryBuffer &source,
                          const RunOptions &options, SuperoptThreadPool *pool) {
  if (!options.outputs.empty() || options.exhaustive)
    return createStringError(
        "--pareto takes neither --output nor --check=exhaustive");
  Expected<std::vector<Rung>> rungs = Ladder(source, options, pool).climb();
  if (!rungs)
    return rungs.takeError();
  if (options.json) {
    printJSON(*rungs, llvm::outs());
  } else {
    printTable(*rungs, llvm::outs());
    plotAsText(*rungs, llvm::outs());
  }
  if (!options.pareto->empty())
    if (Error error =
            llvm::writeToOutput(*options.pareto, [&](raw_ostream &os) {
              plotAsSVG(*rungs, os);
              return Error::success();
            }))
      return createStringError("cannot write " + toString(std::move(error)));
  if (!llvm::all_of(*rungs, std::mem_fn(&Rung::passed)))
    return createStringError("the outputs do not keep the numerics");
  return Error::success();
}
