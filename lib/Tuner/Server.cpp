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

  Expected<json::Object> start(StringRef path, ArrayRef<std::string> specs);
  json::Object load(StringRef path, StringRef plan);
  /// The interpreter's word on the last load. It knows the exact rules.
  json::Object interpret();
  json::Object time(double seconds);

private:
  Expected<std::unique_ptr<Program>> compile(StringRef path,
                                             const CompileOptions &settings);
  Expected<std::vector<Array>> run(Program &program);

  CompileOptions options;
  SuperoptThreadPool *pool;
  std::unique_ptr<Program> source, candidate;
  std::vector<Array> inputs, references, outputs;
  /// Of the last load: what is wrong, and the worst element of each output.
  std::string fault;
  SmallVector<int64_t> suspects;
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

Expected<json::Object> Server::start(StringRef path,
                                     ArrayRef<std::string> specs) {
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

json::Object Server::load(StringRef path, StringRef plan) {
  invocation.reset();
  outputs.clear();
  options.plan = cantFail(Plan::parse(plan));
  if (Error error = compile(path, options).moveInto(candidate))
    return answer("failed", toString(std::move(error)));
  if (Error error = run(*candidate).moveInto(outputs))
    return answer("crashed", toString(std::move(error)));
  fault.clear();
  suspects.clear();
  for (auto [output, reference] : llvm::zip_equal(outputs, references)) {
    Difference difference = compareOutput(
        output, reference, source->getPolicy(), hasSums(source->getSource()));
    suspects.push_back(difference.worst);
    if (fault.empty())
      fault = difference.fault;
  }
  return answer(fault.empty() ? "ok" : "wrong", fault);
}

json::Object Server::interpret() {
  if (std::optional<Verdict> verdict = llvm::expectedToOptional(
          source->check(inputs, outputs, {}, suspects))) {
    fault.clear();
    llvm::raw_string_ostream os(fault);
    if (!verdict->passed)
      verdict->print(os);
  }
  return answer(fault.empty() ? "ok" : "wrong", fault);
}

json::Object Server::time(double seconds) {
  Expected<superopt_rt::Timing> timing = invocation->benchmark(seconds);
  if (!timing)
    return answer("crashed", toString(timing.takeError()));
  return json::Object{{"status", "ok"}, {"microseconds", timing->median}};
}

Error superopt::serveTrials(const CompileOptions &compile,
                            ArrayRef<std::string> inputs,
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
    if (std::optional<StringRef> path = request->getString("source")) {
      Expected<json::Object> reply = server.start(*path, inputs);
      channel.send(reply ? std::move(*reply)
                         : answer("failed", toString(reply.takeError())));
    } else if (std::optional<StringRef> form = request->getString("load")) {
      channel.send(server.load(*form, request->getString("plan").value_or("")));
    } else if (request->get("interpret")) {
      channel.send(server.interpret());
    } else {
      channel.send(server.time(request->getNumber("time").value_or(0)));
    }
  }
  return Error::success();
}
