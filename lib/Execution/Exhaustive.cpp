//===- Exhaustive.cpp - Checks a program on every input -------------------===//
//
// The interpreter would take an hour over 2^32 inputs. So two compiled twins of
// the source, as written and in f64, screen out the results that are plainly
// right. The interpreter judges the others, the worst of each batch, and one in
// `auditStride` whatever the screen says.
//
//===----------------------------------------------------------------------===//

#include "superopt/Execution/Exhaustive.h"
#include "Twins.h"
#include "superopt/Execution/Invocation.h"
#include "superopt/Numerics/Tolerance.h"

#include <atomic>
#include <mutex>
#include <ranges>
#include <thread>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

constexpr int64_t maxBatch = 1 << 20, judgedBatch = 1 << 13;
/// A prime, so that the audit meets every pattern of low bits.
constexpr int64_t auditStride = 4093;

static bool isNarrowFloat(const Parameter &parameter) {
  return parameter.type.isFloat() && parameter.type.bytes <= 4;
}

/// As `fp=strict` sees it, for which zero has a sign.
static bool isIdentical(float a, float b) {
  return isSameResult(a, b) && (a != 0 || std::signbit(a) == std::signbit(b));
}

namespace {
/// The bit patterns of the values in a range: two runs, one for each sign.
class Patterns {
public:
  explicit Patterns(const Parameter &parameter) {
    uint64_t sign = uint64_t(1) << (8 * parameter.type.bytes - 1);
    runs[0] = {0, sign};
    runs[1] = {sign, 2 * sign};
    if (!parameter.range)
      return;
    Array cell = cantFail(Array::allocate({}, parameter.type));
    auto decode = [&](uint64_t bits) {
      std::memcpy(cell.getData(), &bits, parameter.type.bytes);
      return std::abs(cell.get(0));
    };
    // An end is rounded to the type. Magnitudes grow along a run, to NaN.
    auto round = [&](double end) { return cell.set(0, end), cell.get(0); };
    double lo = round(parameter.range->lo), hi = round(parameter.range->hi);
    for (auto [run, least, most] :
         llvm::zip(runs, std::array{lo, -hi}, std::array{hi, -lo})) {
      auto findFirst = [&, begin = run.first, end = run.second](auto isBefore) {
        return *std::ranges::partition_point(
            std::views::iota(begin, end + 1), [&](uint64_t bits) {
              return bits != end && isBefore(decode(bits));
            });
      };
      double from = least, to = most;
      run = {findFirst([&](double value) { return value < from; }),
             findFirst([&](double value) { return value <= to; })};
      run.first = std::min(run.first, run.second);
    }
  }

  int64_t size() const { return size(0) + size(1); }
  uint32_t operator[](int64_t index) const {
    return index < size(0) ? runs[0].first + index
                           : runs[1].first + index - size(0);
  }

private:
  int64_t size(unsigned run) const {
    return int64_t(runs[run].second - runs[run].first);
  }

  std::array<std::pair<uint64_t, uint64_t>, 2> runs;
};

/// Makes the arguments of a twin. Each holds the same elements.
class Batch {
public:
  Batch(const Program &twin, int64_t length) {
    for (const Parameter &parameter : twin.getSignature().arguments) {
      SmallVector<int64_t> shape(parameter.shape.size(), 1);
      shape.back() = length;
      if (!parameter.written || arrays.empty())
        input = arrays.size();
      arrays.push_back(cantFail(Array::allocate(shape, parameter.type)));
      std::memset(arrays.back().getData(), 0xff, arrays.back().getNumBytes());
    }
  }

  Array &getInput() { return arrays[input]; }
  ArrayRef<Array> getArguments() const { return arrays; }

  Expected<Array> run(Program &twin) const {
    auto invocation = Invocation::create(twin, arrays, /*pool=*/nullptr);
    if (!invocation)
      return invocation.takeError();
    Expected<std::vector<Array>> outputs = (*invocation)->run();
    if (!outputs)
      return outputs.takeError();
    if (outputs->front().getShape() != arrays[input].getShape())
      return createStringError("cannot check exhaustively: the shape of the "
                               "output does not follow the input's");
    return std::move(outputs->front());
  }

private:
  std::vector<Array> arrays;
  size_t input = 0;
};

/// The bits of an input and of its output.
using Suspect = std::pair<uint32_t, uint32_t>;

class Checker {
public:
  Checker(const Program &program, const Parameter &input, bool isScreened)
      : program(program), patterns(input), isScreened(isScreened),
        length(std::min(maxBatch, patterns.size())) {}

  Error compile();
  Expected<Verdict> run(unsigned threads);

private:
  Error work();
  /// The positions in a batch that the interpreter must judge.
  Expected<std::vector<uint32_t>> screen(const Batch &batch, Batch &wideBatch,
                                         const Array &x, const Array &out);
  /// Interprets one batch, which is filled up with the last of `suspects`.
  Expected<Verdict> interpret(ArrayRef<Suspect> suspects);
  Error judge(ArrayRef<Suspect> suspects);

  const Program &program;
  Patterns patterns;
  bool isScreened;
  int64_t length;
  std::unique_ptr<Program> tested, written, wide, judged;

  std::atomic<int64_t> next = 0;
  std::atomic<bool> isOver = false;
  std::mutex mutex;
  Verdict verdict;
};
} // namespace

Error Checker::compile() {
  auto compileTwin = [&](std::unique_ptr<Program> &twin, ModuleOp module,
                         int64_t size, bool widen) -> Error {
    CompileOptions options = program.getOptions();
    options.optimize = options.cache = false;
    options.db.clear();
    if (&twin != &tested)
      options.sketch.clear();
    if (&twin == &wide || &twin == &judged)
      options.target = "cpu";
    Expected<std::string> text = printTwin(module, options.entry, size, widen);
    if (!text)
      return text.takeError();
    return Program::compile(llvm::MemoryBuffer::getMemBufferCopy(*text),
                            options)
        .moveInto(twin);
  };
  ModuleOp source = program.getSource();
  if (Error error = compileTwin(tested, program.getOptimized(), length, false))
    return error;
  if (Error error = compileTwin(judged, source, judgedBatch, false))
    return error;
  if (!isScreened)
    return Error::success();
  if (Error error = compileTwin(written, source, length, false))
    return error;
  return compileTwin(wide, source, length, /*widen=*/true);
}

Expected<std::vector<uint32_t>> Checker::screen(const Batch &batch,
                                                Batch &wideBatch,
                                                const Array &x,
                                                const Array &out) {
  std::copy_n(reinterpret_cast<const float *>(x.getData()), length,
              reinterpret_cast<double *>(wideBatch.getInput().getData()));
  Expected<Array> source = batch.run(*written);
  if (!source)
    return source.takeError();
  Expected<Array> reference = wideBatch.run(*wide);
  if (!reference)
    return reference.takeError();

  const auto *outs = reinterpret_cast<const float *>(out.getData());
  const auto *sources = reinterpret_cast<const float *>(source->getData());
  const auto *refs = reinterpret_cast<const double *>(reference->getData());
  const Policy &policy = program.getPolicy();
  // Four ulps are at least 2^-22 of a number. The f64 twin is far more exact
  // than the part in 2^16 that is held back.
  auto getLeastAllowance = [budget = policy.budget](double ref) {
    return (1 - 0x1p-16) * (budget
                                ? getBudgetAllowance(*budget, ref)
                                : std::max(std::abs(ref), 0x1p-125) * 0x1p-22);
  };
  std::vector<uint32_t> suspects = {0};
  double worstError = 0, worstAllowance = 1;
  for (int64_t i = 0; i < length; ++i) {
    double allowance = getLeastAllowance(refs[i]);
    double error = std::abs(outs[i] - refs[i]);
    // If the source is near too, the f64 twin took the source's decisions.
    bool isNear = error <= allowance && std::isfinite(allowance) &&
                  std::abs(sources[i] - refs[i]) <= allowance;
    bool passes = policy.relaxed ? isNear || isSameResult(outs[i], sources[i])
                                 : isIdentical(outs[i], sources[i]) &&
                                       ((isNear && refs[i] != 0) ||
                                        isIdentical(outs[i], float(refs[i])));
    if (!passes) {
      suspects.push_back(i);
    } else if (isNear && error * worstAllowance > worstError * allowance) {
      std::tie(worstError, worstAllowance) = std::pair(error, allowance);
      suspects.front() = i;
    }
  }
  for (int64_t i = 0; i < length; i += auditStride)
    suspects.push_back(i);
  llvm::sort(suspects);
  suspects.erase(llvm::unique(suspects), suspects.end());
  return suspects;
}

Expected<Verdict> Checker::interpret(ArrayRef<Suspect> suspects) {
  Batch batch(*judged, judgedBatch);
  const Signature &signature = judged->getSignature();
  Array &x = batch.getInput();
  Array out = cantFail(Array::allocate(
      x.getShape(),
      signature.results.empty()
          ? signature.arguments[signature.getWrittenArguments()[0]].type
          : signature.results[0].type));
  for (int64_t i = 0; i < judgedBatch; ++i) {
    auto [input, output] = suspects[std::min(i, std::ssize(suspects) - 1)];
    std::memcpy(x.getData() + i * x.getType().bytes, &input, x.getType().bytes);
    std::memcpy(out.getData() + i * out.getType().bytes, &output,
                out.getType().bytes);
  }
  return judged->check(batch.getArguments(), out);
}

Error Checker::judge(ArrayRef<Suspect> suspects) {
  // The interpreter has threads of its own.
  std::scoped_lock lock(mutex);
  Expected<Verdict> part = interpret(suspects);
  if (!part)
    return part.takeError();
  if (int64_t filler = judgedBatch - std::ssize(suspects);
      filler > 0 && part->undetermined > 0) {
    Expected<Verdict> last = interpret(suspects.back());
    if (!last)
      return last.takeError();
    if (last->undetermined > 0)
      part->undetermined -= filler;
  }
  verdict.undetermined += part->undetermined;
  verdict.checked -= part->undetermined;
  auto getShare = [](const Verdict &each) {
    return !each.passed ? INFINITY
           : each.worst && each.worst->error > 0
               ? each.worst->error / each.worst->allowance
               : 0;
  };
  if (part->worst && (!verdict.worst || getShare(*part) > getShare(verdict)))
    verdict.worst = part->worst;
  verdict.passed &= part->passed;
  isOver = isOver || !part->passed;
  return Error::success();
}

Error Checker::work() {
  Batch batch(*tested, length);
  std::optional<Batch> wideBatch;
  if (isScreened)
    wideBatch.emplace(*wide, length);
  Array &x = batch.getInput();
  std::vector<Suspect> suspects;
  for (int64_t first;
       !isOver && (first = next.fetch_add(length)) < patterns.size();) {
    // The last batch goes back over some of the one before.
    int64_t start = std::min(first, patterns.size() - length);
    auto fill = [&](auto *bits) {
      for (int64_t i = 0; i < length; ++i)
        bits[i] = patterns[start + i];
    };
    x.getType().bytes == 4 ? fill(reinterpret_cast<uint32_t *>(x.getData()))
                           : fill(reinterpret_cast<uint16_t *>(x.getData()));
    Expected<Array> out = batch.run(*tested);
    if (!out)
      return out.takeError();
    std::vector<uint32_t> positions;
    if (!isScreened)
      llvm::append_range(positions, llvm::seq<uint32_t>(length));
    else if (Error error =
                 screen(batch, *wideBatch, x, *out).moveInto(positions))
      return error;
    for (uint32_t position : positions) {
      if (start + position < first)
        continue;
      uint32_t bits = 0;
      unsigned bytes = out->getType().bytes;
      std::memcpy(&bits, out->getData() + size_t(position) * bytes, bytes);
      suspects.emplace_back(patterns[start + position], bits);
      if (std::ssize(suspects) < judgedBatch || isOver)
        continue;
      if (Error error = judge(std::exchange(suspects, {})))
        return error;
    }
    std::scoped_lock lock(mutex);
    verdict.checked += length - (first - start);
  }
  return suspects.empty() || isOver ? Error::success() : judge(suspects);
}

Expected<Verdict> Checker::run(unsigned threads) {
  Error errors = Error::success();
  {
    std::vector<std::jthread> workers;
    while (workers.size() < threads &&
           std::ssize(workers) * length < patterns.size())
      workers.emplace_back([&] {
        if (Error error = work()) {
          std::scoped_lock lock(mutex);
          isOver = true;
          // Every worker is likely to meet the same one.
          consumeError(std::move(errors));
          errors = std::move(error);
        }
      });
  }
  if (errors)
    return errors;
  // A position in a batch means nothing to the user.
  if (verdict.worst && verdict.worst->index) {
    verdict.worst->index->clear();
    llvm::erase_if(verdict.worst->inputs, [&](const auto &input) {
      return verdict.worst->inputs.size() > 1 &&
             program.getSignature().arguments[input.first].written;
    });
  }
  return verdict;
}

Expected<Verdict> superopt::checkExhaustively(const Program &program,
                                              unsigned threads) {
  const Signature &signature = program.getSignature();
  SmallVector<const Parameter *> inputs, outputs;
  for (const Parameter &argument : signature.arguments)
    (argument.written ? outputs : inputs).push_back(&argument);
  if (inputs.empty())
    inputs = outputs;
  llvm::append_range(outputs, llvm::make_pointer_range(signature.results));
  if (inputs.size() != 1 || outputs.size() != 1 || !isNarrowFloat(*inputs[0]) ||
      !isNarrowFloat(*outputs[0]) ||
      inputs[0]->shape.size() != outputs[0]->shape.size() ||
      (inputs[0]->kind != Parameter::Scalar && inputs[0]->shape.empty()) ||
      (inputs[0]->kind == Parameter::Scalar) !=
          (outputs[0]->kind == Parameter::Scalar) ||
      !isElementwise(program.getSource(), program.getOptions().entry))
    return createStringError(
        "an exhaustive check needs an elementwise function with one input and "
        "one output, each of f32, f16 or bf16");
  if (inputs[0] != outputs[0] && outputs[0]->written &&
      readsInitialElements(program.getSource(), program.getOptions().entry,
                           signature.getWrittenArguments().front()))
    return createStringError(
        "an exhaustive check needs an elementwise function with one input, but "
        "this one also reads its output");
  bool isScreened = inputs[0]->type.bytes == 4;
  if (isScreened && outputs[0]->type.bytes != 4)
    return createStringError(
        "an exhaustive check of an f32 input needs an f32 output");
  Checker checker(program, *inputs[0], isScreened);
  if (Error error = checker.compile())
    return createStringError("cannot check exhaustively: " +
                             toString(std::move(error)));
  return checker.run(threads);
}
