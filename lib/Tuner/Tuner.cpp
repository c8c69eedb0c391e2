//===- Tuner.cpp - Finds the fastest plan by measuring --------------------===//

#include "superopt/Tuner/Tuner.h"
#include "MemoryFile.h"
#include "Search.h"
#include "Worker.h"
#include "superopt/Execution/Array.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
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
/// No hiccup of the machine makes a good plan's call take this many seconds,
/// and this many times the best one's.
constexpr double minPatience = 0.25, hopelessRatio = 4;
/// All workers together. Each has about four copies of the arrays.
constexpr int64_t maxBytes = int64_t(16) << 30, maxWorkers = 12;

namespace {
class Tuner {
public:
  Tuner(const SearchSpace &space, Database &database,
        const TuneOptions &options, raw_ostream &progress)
      : space(space), database(database), options(options), progress(progress),
        assignment{options} {}

  Error prepare(StringRef source, ArrayRef<std::string> inputs);
  Error search();
  Expected<TuneResult> finish();

private:
  /// Loads a trial into each of the first workers, all at once.
  Error load(MutableArrayRef<Trial> batch, bool isFinal);
  Error measure(ArrayRef<Plan> plans);
  Error compare(MutableArrayRef<Trial> finalists);
  /// In microseconds, and infinite if no trial is ok.
  double getBestTime() const;
  /// The seconds of a call beyond which one call tells enough.
  std::optional<double> getPatience() const;
  TuneResult::Row getRow(const Trial &trial, bool isFinalist) const;
  const Program &getProgram() const { return *space.getForms().front(); }

  const SearchSpace &space;
  Database &database;
  const TuneOptions &options;
  raw_ostream &progress;
  Assignment assignment;
  std::vector<std::string> formPaths;
  std::deque<Worker> workers;
  Problem problem;
  std::vector<Trial> trials;
  /// Those of the same function, shapes and numerics on other devices.
  std::vector<Trial> elsewhere;
  unsigned numResumed = 0;
};
} // namespace

Error Tuner::prepare(StringRef source, ArrayRef<std::string> inputs) {
  for (const std::unique_ptr<Program> &form : space.getForms())
    if (Error error = createMemoryFile(form->printOptimized())
                          .moveInto(formPaths.emplace_back()))
      return error;
  Expected<std::string> sourcePath = createMemoryFile(source);
  if (!sourcePath)
    return sourcePath.takeError();
  // JSON holds only UTF-8, and a path need not be that.
  auto encode = [](StringRef path) { return llvm::toHex(path); };
  const Program &program = getProgram();
  assignment.files = llvm::json::Object{
      {"source", encode(*sourcePath)},
      {"rules", encode(program.getOptions().rules)},
      {"costs", encode(program.getOptions().costs)},
      {"inputs", llvm::json::Array(llvm::map_range(inputs, encode))}};
  Worker &first = workers.emplace_back(assignment);
  if (Error error = first.start())
    return error;
  const auto &[shapes, device, bytes] = first.getDescription();
  int64_t count = options.workers;
  int64_t memory = std::min(maxBytes, getInstalledMemory() / 3);
  if (count == 0)
    count =
        std::min({int64_t(llvm::hardware_concurrency().compute_thread_count()),
                  maxWorkers, memory / (4 * bytes + 1)});
  while (std::ssize(workers) < count)
    workers.emplace_back(assignment);

  ModuleOp module = program.getSource();
  problem = {
      getStructureKey(module.lookupSymbol(program.getOptions().entry), module),
      shapes,
      describeNumerics(program.getPolicy(), program.getOptions().evidence),
      program.getTarget().getChip().str(), device};
  Expected<std::vector<Trial>> known = database.getTrials(&problem);
  if (!known)
    return known.takeError();
  // Another release, target or rules may have had other kernels.
  for (const Trial &trial : *known)
    if (space.find(trial.plan))
      (trial.problem == problem ? trials : elsewhere).push_back(trial);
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
            workers[index].load(trial, formPaths[trial.plan.form], isFinal));
      });
  }
  for (const std::string &failure : failures)
    if (!failure.empty())
      return createStringError(failure);
  return Error::success();
}

double Tuner::getBestTime() const {
  double best = INFINITY;
  for (const Trial &trial : trials)
    best = trial.isOk() ? std::min(best, trial.microseconds) : best;
  return best;
}

std::optional<double> Tuner::getPatience() const {
  double seconds = getBestTime() / 1e6;
  if (std::isinf(seconds))
    return std::nullopt;
  return std::max(minPatience, hopelessRatio * seconds);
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
      worker.time(trial, trialSeconds, getPatience());
      if (Error error = database.add(trial))
        return error;
      if (!trial.isOk())
        progress << "a candidate is out (" << trial.status
                 << "): " << trial.message << '\n';
      trials.push_back(trial);
    }
  }
  return Error::success();
}

Error Tuner::search() {
  Search search(space, options);
  std::vector<Plan> retries;
  auto isRetried = [&](const Trial &trial) {
    return options.trials > 0 && !trial.isSettled() && search.owns(trial.plan);
  };
  for (const Trial &trial : llvm::make_filter_range(trials, isRetried))
    retries.push_back(trial.plan);
  llvm::erase_if(trials, isRetried);
  numResumed = trials.size();
  if (Error error = measure(retries))
    return error;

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
    progress << llvm::format("%zu of %zu trials, best %.3f us\n", done, share,
                             getBestTime());
  }
  return Error::success();
}

TuneResult::Row Tuner::getRow(const Trial &trial, bool isFinalist) const {
  TuneResult::Row row{trial.plan, {}, trial.microseconds, isFinalist};
  for (const TunedKernel &kernel : space.find(trial.plan)->kernels)
    row.kernels.push_back(trial.plan.schedules.at(kernel.key));
  return row;
}

/// The fastest plans of each device, its first before any other's second. The
/// times of different devices cannot be compared.
static std::vector<Plan> getLeaders(std::vector<Trial> trials) {
  llvm::erase_if(trials, [](const Trial &trial) { return !trial.isOk(); });
  std::ranges::sort(trials, {}, &Trial::microseconds);
  llvm::StringMap<size_t> counts;
  std::multimap<size_t, Plan> ranked;
  for (const Trial &trial : trials)
    if (size_t rank = counts[trial.problem.device]++; rank < numFinalists)
      ranked.emplace(rank, trial.plan);
  auto plans = llvm::make_second_range(ranked);
  return {plans.begin(), plans.end()};
}

/// The fastest of many short measurements was partly lucky, or had the machine
/// to itself when others did not. These take turns.
Error Tuner::compare(MutableArrayRef<Trial> finalists) {
  for (size_t first = 0; first < finalists.size(); first += workers.size())
    if (Error error =
            load(finalists.drop_front(first).take_front(workers.size()),
                 /*isFinal=*/true))
      return error;
  std::vector<std::vector<double>> times(finalists.size());
  for (size_t round = 0; round < numFinalRounds; ++round) {
    for (auto [index, trial] : llvm::enumerate(finalists)) {
      Worker &worker = workers[index % workers.size()];
      // Another finalist may have ended the process that they shared.
      if (trial.isOk() && !worker.holds(trial.plan))
        if (Error error = worker.load(trial, formPaths[trial.plan.form],
                                      /*isFinalist=*/true))
          return error;
      worker.time(trial, finalSeconds, getPatience());
      times[index].push_back(trial.microseconds);
    }
  }
  for (auto [trial, own] : llvm::zip(finalists, times)) {
    llvm::sort(own);
    trial.microseconds = trial.isOk() ? own[own.size() / 2] : INFINITY;
  }
  return Error::success();
}

Expected<TuneResult> Tuner::finish() {
  TuneResult result;
  result.numResumed = numResumed;
  result.numElsewhere = elsewhere.size();
  llvm::StringSet<> faulty;
  for (const Trial &trial : trials) {
    ++result.statuses[trial.status];
    if (!trial.isOk())
      faulty.insert(trial.plan.print());
  }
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
  for (const Plan &plan : getLeaders(elsewhere))
    if (finalists.size() < maxRows && !isFinalist(plan) &&
        !faulty.contains(plan.print()))
      finalists.push_back({problem, plan});

  if (Error error = compare(finalists))
    return error;
  for (const Trial &trial : finalists) {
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
                                    ArrayRef<std::string> inputs,
                                    const TuneOptions &options,
                                    raw_ostream &progress) {
  Expected<SearchSpace> space = SearchSpace::create(source, compile);
  if (!space)
    return space.takeError();
  Expected<Database> database = Database::open(compile.db, /*create=*/true);
  if (!database)
    return database.takeError();
  Tuner tuner(*space, *database, options, progress);
  if (Error error = tuner.prepare(source.getBuffer(), inputs))
    return error;
  if (Error error = tuner.search())
    return error;
  return tuner.finish();
}
