//===- Tuner.cpp - Finds the fastest plan by measuring --------------------===//

#include "superopt/Tuner/Tuner.h"
#include "Search.h"
#include "Worker.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Threading.h"

#include <thread>

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

/// The time of a trial's measurement, and of each of a finalist's.
constexpr double trialSeconds = 0.03, finalSeconds = 0.05;
constexpr size_t numFinalists = 3, numFinalRounds = 3, maxRows = 10;
/// A plan must beat the untuned one by more than the noise.
constexpr double minGain = 1.01;
/// All workers together. Each has about four copies of the arrays.
constexpr int64_t maxBytes = int64_t(8) << 30, maxWorkers = 12;

namespace {
class Tuner {
public:
  Tuner(const SearchSpace &space, Database &database,
        const TuneOptions &options, raw_ostream &progress)
      : space(space), database(database), options(options), progress(progress) {
  }
  ~Tuner() {
    for (const std::string &path : files)
      (void)llvm::sys::fs::remove(path);
  }

  Error prepare(StringRef source);
  Error search();
  Expected<TuneResult> finish();

private:
  Error writeFile(StringRef text);
  /// Loads a trial into each of the first workers, all at once.
  Error load(MutableArrayRef<Trial> batch, bool isFinal);
  Error measure(ArrayRef<Plan> plans);
  TuneResult::Row getRow(const Trial &trial, bool isFinalist) const;
  const Program &getProgram() const { return *space.getForms().front(); }

  const SearchSpace &space;
  Database &database;
  const TuneOptions &options;
  raw_ostream &progress;
  /// Each form, and then the source.
  std::vector<std::string> files;
  std::deque<Worker> workers;
  Problem problem;
  std::vector<Trial> trials;
  unsigned numResumed = 0;
};
} // namespace

Error Tuner::writeFile(StringRef text) {
  int descriptor = -1;
  llvm::SmallString<128> path;
  std::error_code error =
      llvm::sys::fs::createTemporaryFile("superopt", "mlir", descriptor, path);
  if (!error) {
    files.emplace_back(path);
    llvm::sys::RemoveFileOnSignal(path);
    llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
    os << text;
    os.close();
    error = os.error();
    os.clear_error();
  }
  if (error)
    return createStringError("cannot write a temporary file: " +
                             error.message());
  return Error::success();
}

Error Tuner::prepare(StringRef source) {
  for (const std::unique_ptr<Program> &form : space.getForms())
    if (Error error = writeFile(form->printOptimized()))
      return error;
  if (Error error = writeFile(source))
    return error;
  Worker &first = workers.emplace_back(options, files.back());
  if (Error error = first.start())
    return error;
  const auto &[shapes, device, bytes] = first.getDescription();
  int64_t count = options.workers;
  if (count == 0)
    count =
        std::min({int64_t(llvm::hardware_concurrency().compute_thread_count()),
                  maxWorkers, maxBytes / (4 * bytes + 1)});
  while (std::ssize(workers) < count)
    workers.emplace_back(options, files.back());

  const Program &program = getProgram();
  ModuleOp module = program.getSource();
  problem = {
      getStructureKey(module.lookupSymbol(program.getOptions().entry), module),
      shapes,
      describeNumerics(program.getPolicy(), program.getOptions().evidence),
      program.getTarget().getChip().str(), device};
  if (Error error = database.getTrials(&problem).moveInto(trials))
    return error;
  // Another release or other rules may have had other kernels.
  llvm::erase_if(trials,
                 [&](const Trial &trial) { return !space.find(trial.plan); });
  numResumed = trials.size();
  return Error::success();
}

Error Tuner::load(MutableArrayRef<Trial> batch, bool isFinal) {
  std::vector<std::string> failures(batch.size());
  {
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < batch.size(); ++index)
      threads.emplace_back([&, index] {
        Trial &trial = batch[index];
        failures[index] = toString(
            workers[index].load(trial, files[trial.plan.form], isFinal));
      });
  }
  for (const std::string &failure : failures)
    if (!failure.empty())
      return createStringError(failure);
  return Error::success();
}

Error Tuner::measure(ArrayRef<Plan> plans) {
  while (!plans.empty()) {
    std::vector<Trial> batch;
    while (!plans.empty() && batch.size() < workers.size())
      batch.push_back({problem, plans.consume_front()});
    if (Error error = load(batch, /*isFinal=*/false))
      return error;
    // One at a time, while nothing compiles.
    for (auto [trial, worker] : llvm::zip(batch, workers)) {
      worker.time(trial, trialSeconds);
      if (Error error = database.add(trial))
        return error;
      if (!trial.isOk())
        progress << "a candidate "
                 << (trial.status == "wrong" ? "was wrong" : trial.status)
                 << ": " << trial.message << '\n';
      trials.push_back(trial);
    }
  }
  return Error::success();
}

Error Tuner::search() {
  Search search(space, options);
  size_t share = (options.trials + options.numShards - 1 - options.shard) /
                 options.numShards;
  auto countDone = [&]() -> size_t {
    return llvm::count_if(
        trials, [&](const Trial &trial) { return search.owns(trial.plan); });
  };
  for (size_t done = countDone(); done < share;) {
    std::vector<Plan> plans = search.propose(
        trials, std::min<size_t>(options.trialsPerRound, share - done));
    if (plans.empty()) {
      progress << "no untried candidate is left\n";
      break;
    }
    if (Error error = measure(plans))
      return error;
    done += plans.size();
    double best = INFINITY;
    for (const Trial &trial : trials)
      best = trial.isOk() ? std::min(best, trial.microseconds) : best;
    progress << llvm::format("%zu of %zu trials, best %.3f us\n", done, share,
                             best);
  }
  return Error::success();
}

TuneResult::Row Tuner::getRow(const Trial &trial, bool isFinalist) const {
  TuneResult::Row row{trial.plan, {}, trial.microseconds, isFinalist};
  for (const TunedKernel &kernel : space.find(trial.plan)->kernels)
    row.kernels.push_back(trial.plan.schedules.at(kernel.key));
  return row;
}

Expected<TuneResult> Tuner::finish() {
  TuneResult result;
  result.numResumed = numResumed;
  for (const Trial &trial : trials)
    ++result.statuses[trial.status];
  llvm::erase_if(trials, [](const Trial &trial) { return !trial.isOk(); });
  std::ranges::sort(trials, {}, &Trial::microseconds);

  std::vector<Trial> finalists = {{problem, space.getVariants().front().plan}};
  auto isFinalist = [&](const Plan &plan) {
    return std::ranges::count(finalists, plan, &Trial::plan) > 0;
  };
  Expected<std::vector<Winner>> winners = database.getWinners();
  if (!winners)
    return winners.takeError();
  auto holder = std::ranges::find(*winners, problem, &Winner::problem);
  const Plan *held = holder == winners->end() ? nullptr : &holder->plan;
  if (held && space.find(*held) && !isFinalist(*held))
    finalists.push_back({problem, *held});
  for (const Trial &trial : ArrayRef(trials).take_front(numFinalists))
    if (!isFinalist(trial.plan))
      finalists.push_back({problem, trial.plan});

  // The fastest of many short measurements was partly lucky. These take turns.
  while (workers.size() < finalists.size())
    workers.emplace_back(options, files.back());
  if (Error error = load(finalists, /*isFinal=*/true))
    return error;
  std::vector<std::vector<double>> times(finalists.size());
  for (size_t round = 0; round < numFinalRounds; ++round) {
    for (auto [trial, worker, own] : llvm::zip(finalists, workers, times)) {
      worker.time(trial, finalSeconds);
      own.push_back(trial.microseconds);
    }
  }
  for (auto [trial, own] : llvm::zip(finalists, times)) {
    llvm::sort(own);
    trial.microseconds = trial.isOk() ? own[own.size() / 2] : INFINITY;
    if (trial.isOk())
      result.best.push_back(getRow(trial, /*isFinalist=*/true));
    else
      progress << "a finalist is out (" << trial.status
               << "): " << trial.message << '\n';
  }
  if (result.best.empty())
    return createStringError("no candidate ran and gave the right results");
  std::ranges::sort(result.best, {}, &TuneResult::Row::microseconds);
  result.untuned = getRow(finalists.front(), /*isFinalist=*/true);
  bool gains =
      result.best.front().microseconds * minGain < result.untuned.microseconds;
  result.winner = gains ? result.best.front() : result.untuned;

  llvm::StringSet<> shown;
  for (const TuneResult::Row &row : result.best)
    shown.insert(getSketches(row.plan));
  for (const Trial &trial : trials)
    if (result.best.size() < maxRows && !isFinalist(trial.plan) &&
        shown.insert(getSketches(trial.plan)).second)
      result.best.push_back(getRow(trial, /*isFinalist=*/false));

  double untuned = finalists.front().isOk() ? result.untuned.microseconds : 0;
  if (Error error =
          database.add({problem, result.winner.plan, result.winner.microseconds,
                        untuned, getProgram().getOptions().entry},
                       held && space.find(*held) ? held : nullptr))
    return error;
  return result;
}

Expected<TuneResult> superopt::tune(llvm::MemoryBufferRef source,
                                    const CompileOptions &compile,
                                    const TuneOptions &options,
                                    raw_ostream &progress) {
  Expected<SearchSpace> space = SearchSpace::create(source, compile);
  if (!space)
    return space.takeError();
  Expected<Database> database = Database::open(compile.db, /*create=*/true);
  if (!database)
    return database.takeError();
  Tuner tuner(*space, *database, options, progress);
  if (Error error = tuner.prepare(source.getBuffer()))
    return error;
  if (Error error = tuner.search())
    return error;
  return tuner.finish();
}
