//===- Server.cpp - What a worker process does ----------------------------===//

#include "Channel.h"
#include "Comparison.h"
#include "superopt/Execution/Inputs.h"
#include "superopt/Execution/Invocation.h"
#include "superopt/Tuner/Tuner.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/StringExtras.h"

#include <poll.h>
#include <unistd.h>

#include <thread>

using namespace mlir;
using namespace mlir::superopt;
using llvm::Error;
using llvm::Expected;
namespace json = llvm::json;

/// The interpreter stores a written memref whole, at 64 bytes an element.
constexpr int64_t maxStoredElements = 1 << 26;

static json::Object answer(StringRef status, StringRef message = "") {
  return json::Object{{"status", status.str()},
                      {"message", json::fixUTF8(message)}};
}

/// Whether the order of some of the module's operations is free.
static bool hasSums(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        auto structured = dyn_cast<linalg::LinalgOp>(op);
        bool isFree = structured ? structured.getNumReductionLoops() > 0
                                 : isa<linalg::SoftmaxOp>(op);
        return isFree ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
class Server {
public:
  Server(CompileOptions given, SuperoptThreadPool *pool)
      : options(std::move(given)), pool(pool) {
    options.sketch = options.db = "";
    options.optimize = options.cache = false;
  }

  Expected<json::Object> start(const json::Object &files);
  /// With `keep`, it can still be timed after others have been loaded.
  json::Object load(StringRef path, StringRef plan, bool keep);
  /// The interpreter's word on the last load. It knows the exact rules.
  json::Object interpret();
  json::Object time(StringRef plan, double seconds,
                    std::optional<double> patience);

private:
  Expected<std::unique_ptr<Program>> compile(StringRef path,
                                             const CompileOptions &settings);
  Expected<std::vector<Array>> run(Program &program);
  /// What tells `outputs` from `expected`, or nothing. It sets `suspects`.
  std::string compare(ArrayRef<Array> expected);

  CompileOptions options;
  SuperoptThreadPool *pool;
  std::shared_ptr<Program> source, candidate;
  /// By their plans.
  llvm::StringMap<std::shared_ptr<Program>> kept;
  std::vector<Array> inputs, references, outputs;
  /// Outputs that differ from `references` and that the interpreter has passed.
  /// They spare it the other candidates that are more accurate than the source.
  std::vector<Array> confirmed;
  /// Of the last load: what is wrong, and the worst element of each output.
  std::string fault;
  SmallVector<int64_t> suspects;
  /// Of `candidate`.
  std::unique_ptr<Invocation> invocation;
};
} // namespace

Expected<std::unique_ptr<Program>>
Server::compile(StringRef path, const CompileOptions &settings) {
  auto text = llvm::MemoryBuffer::getFile(path);
  if (!text)
    return llvm::createFileError(path, text.getError());
  auto program = Program::compile(std::move(*text), settings);
  if (program)
    if (Error error = (*program)->load().takeError())
      return error;
  return program;
}

/// A new invocation has fresh copies of the inputs, and poisoned outputs.
Expected<std::vector<Array>> Server::run(Program &program) {
  if (Error error =
          Invocation::create(program, inputs, pool).moveInto(invocation))
    return error;
  return invocation->run();
}

Expected<json::Object> Server::start(const json::Object &files) {
  std::string path = llvm::fromHex(*files.getString("source"));
  options.rules = llvm::fromHex(*files.getString("rules"));
  options.costs = llvm::fromHex(*files.getString("costs"));
  std::vector<std::string> specs;
  for (const json::Value &spec : *files.getArray("inputs"))
    specs.push_back(llvm::fromHex(*spec.getAsString()));

  // No library computes the reference, and no schedule may spend the budget.
  CompileOptions plain = options;
  plain.scheduleRules = "inline,cross-thread,rfactor,tile,cache,parallelize,"
                        "vectorize,unroll,tensor-core";
  plain.evidence = "proved";
  if (Error error = compile(path, plain).moveInto(source))
    return error;
  if (Error error =
          makeInputs(source->getSignature().arguments, specs).moveInto(inputs))
    return error;
  if (Error error = run(*source).moveInto(references))
    return error;
  SmallVector<std::string> shapes;
  for (const Array &input : inputs)
    shapes.push_back(formatShape(input.getShape(), input.getType()));
  int64_t bytes = 0;
  for (const Array &array : llvm::concat<Array>(inputs, references))
    bytes += array.getNumBytes();
  std::string device = getDeviceName(source->getTarget());
  if (!source->getTarget().isGpu())
    device += ", " + std::to_string(superoptGetNumThreads(pool)) + " threads";
  return json::Object{{"shapes", llvm::join(shapes, ", ")},
                      {"device", json::fixUTF8(device)},
                      {"bytes", bytes}};
}

std::string Server::compare(ArrayRef<Array> expected) {
  std::string first;
  suspects.clear();
  for (auto [output, reference] : llvm::zip_equal(outputs, expected)) {
    Difference difference = compareOutput(
        output, reference, source->getPolicy(), hasSums(source->getSource()));
    suspects.push_back(difference.worst);
    if (first.empty())
      first = difference.fault;
  }
  return first;
}

json::Object Server::load(StringRef path, StringRef plan, bool keep) {
  invocation.reset();
  outputs.clear();
  options.plan = cantFail(Plan::parse(plan));
  if (Error error = compile(path, options).moveInto(candidate))
    return answer("failed", toString(std::move(error)));
  if (Error error = run(*candidate).moveInto(outputs))
    return answer("crashed", toString(std::move(error)));
  if (keep)
    kept[plan] = candidate;
  fault = compare(references);
  // What the search has passed this way, the interpreter sees as a finalist.
  if (!fault.empty() && !confirmed.empty() && compare(confirmed).empty() &&
      !keep)
    fault.clear();
  return answer(fault.empty() ? "ok" : "wrong", fault);
}

json::Object Server::interpret() {
  int64_t stored = 0;
  for (unsigned index : source->getSignature().getWrittenArguments())
    stored += inputs[index].getNumElements();
  if (stored > maxStoredElements)
    return answer("wrong", fault + ", and it is too large for the interpreter");
  if (std::optional<Verdict> verdict = llvm::expectedToOptional(
          source->check(inputs, outputs, {}, suspects))) {
    if (verdict->passed && !fault.empty())
      confirmed = std::move(outputs);
    fault.clear();
    llvm::raw_string_ostream os(fault);
    if (!verdict->passed)
      verdict->print(os);
  }
  return answer(fault.empty() ? "ok" : "wrong", fault);
}

json::Object Server::time(StringRef plan, double seconds,
                          std::optional<double> patience) {
  // Only one has its arrays at a time, for they may be large.
  if (std::shared_ptr<Program> other = kept.lookup(plan);
      other && other != candidate) {
    invocation.reset();
    candidate = std::move(other);
    if (Error error =
            Invocation::create(*candidate, inputs, pool).moveInto(invocation))
      return answer("crashed", toString(std::move(error)));
  }
  Expected<superopt_rt::Timing> timing =
      invocation->benchmark(seconds, patience);
  if (!timing)
    return answer("crashed", toString(timing.takeError()));
  return json::Object{{"status", "ok"}, {"microseconds", timing->median}};
}

Error superopt::serveTrials(const CompileOptions &compile,
                            SuperoptThreadPool *pool) {
  // Not even a candidate that hangs may outlive the tuner.
  std::thread([] {
    pollfd request{Channel::workerDescriptor, POLLRDHUP, 0};
    while (poll(&request, 1, -1) < 0)
      continue;
    _exit(0);
  }).detach();

  Channel channel(Channel::workerDescriptor);
  Server server(compile, pool);
  while (std::optional<json::Object> request = channel.receive()) {
    StringRef plan = request->getString("plan").value_or("");
    if (request->get("source")) {
      Expected<json::Object> reply = server.start(*request);
      channel.send(reply ? std::move(*reply)
                         : answer("failed", toString(reply.takeError())));
    } else if (std::optional<StringRef> form = request->getString("load")) {
      channel.send(server.load(*form, plan, *request->getBoolean("keep")));
    } else if (request->get("interpret")) {
      channel.send(server.interpret());
    } else {
      channel.send(server.time(plan, request->getNumber("time").value_or(0),
                               request->getNumber("patience")));
    }
  }
  return Error::success();
}
