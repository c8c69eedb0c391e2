//===- DbMain.cpp - superopt-db -------------------------------------------===//

#include "superopt/Database/Database.h"
#include "superopt/Tools/Tools.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::Error;
using llvm::Expected;
namespace json = llvm::json;

constexpr StringLiteral usage = R"(Reads and merges tuning databases.

Usage:
  superopt-db list FILE           Print each tuned function and its winner
  superopt-db export FILE         Print all winners and trials as JSON
  superopt-db merge TO FROM...    Add the others' records to TO, which may be new
)";

static void list(ArrayRef<Winner> winners, ArrayRef<Trial> trials) {
  raw_ostream &os = llvm::outs();
  SmallVector<Problem, 0> problems;
  auto note = [&](const auto &record) {
    if (!llvm::is_contained(problems, record.problem))
      problems.push_back(record.problem);
  };
  llvm::for_each(trials, note);
  llvm::for_each(winners, note);
  for (const Problem &problem : problems) {
    auto isOwn = [&](const auto &record) { return record.problem == problem; };
    const Winner *winner = llvm::find_if(winners, isOwn);
    bool isDone = winner != winners.end();
    os << (isDone ? winner->name : problem.function) << '(' << problem.shapes
       << ") " << problem.numerics << " on " << problem.device << " ("
       << problem.target << "): " << llvm::count_if(trials, isOwn)
       << " trials, ";
    if (!isDone) {
      os << "unfinished\n";
      continue;
    }
    os << llvm::format("%.3f us against %.3f us untuned\n",
                       winner->microseconds, winner->untunedMicroseconds)
       << "  form " << winner->plan.form << ", fusion "
       << stringify(winner->plan.fusion) << '\n';
    for (const auto &[kernel, schedule] : winner->plan.schedules)
      os << "  kernel " << kernel << ": " << schedule << '\n';
  }
}

static json::Object describe(const auto &record) {
  const Problem &problem = record.problem;
  return json::Object{{"function", problem.function},
                      {"shapes", problem.shapes},
                      {"numerics", problem.numerics},
                      {"target", problem.target},
                      {"device", problem.device},
                      {"plan", cantFail(json::parse(record.plan.print()))},
                      {"microseconds", record.microseconds}};
}

static void exportAll(ArrayRef<Winner> winners, ArrayRef<Trial> trials) {
  json::Array winnerList, trialList;
  for (const Winner &winner : winners) {
    json::Object object = describe(winner);
    object["name"] = winner.name;
    object["untuned_microseconds"] = winner.untunedMicroseconds;
    winnerList.push_back(std::move(object));
  }
  for (const Trial &trial : trials) {
    json::Object object = describe(trial);
    object["status"] = trial.status;
    object["message"] = trial.message;
    trialList.push_back(std::move(object));
  }
  llvm::outs() << json::Value(json::Object{{"version", Database::version},
                                           {"winners", std::move(winnerList)},
                                           {"trials", std::move(trialList)}})
               << '\n';
}

static Error merge(StringRef to, ArrayRef<StringRef> from) {
  // All are opened first, so that a bad one leaves `to` as it was.
  std::vector<Database> sources;
  for (StringRef path : from) {
    Expected<Database> source = Database::open(path, /*create=*/false);
    if (!source)
      return source.takeError();
    sources.push_back(std::move(*source));
  }
  Expected<Database> merged = Database::open(to, /*create=*/true);
  if (!merged)
    return merged.takeError();
  for (Database &source : sources)
    if (Error error = merged->merge(source))
      return error;
  return Error::success();
}

static Error run(ArrayRef<StringRef> words) {
  StringRef command = words.empty() ? "" : words.consume_front();
  if (command == "--help" || command == "-h") {
    llvm::outs() << usage;
    return Error::success();
  }
  bool isRead = (command == "list" || command == "export") && words.size() == 1;
  bool isMerge = command == "merge" && words.size() >= 2;
  if ((!isRead && !isMerge) || llvm::is_contained(words, ""))
    return llvm::createStringError(
        "expected 'list FILE', 'export FILE' or 'merge TO FROM...'");
  if (isMerge)
    return merge(words.front(), words.drop_front());
  Expected<Database> database = Database::open(words[0], /*create=*/false);
  if (!database)
    return database.takeError();
  Expected<std::vector<Winner>> winners = database->getWinners();
  if (!winners)
    return winners.takeError();
  Expected<std::vector<Trial>> trials = database->getTrials();
  if (!trials)
    return trials.takeError();
  (command == "list" ? list : exportAll)(*winners, *trials);
  return Error::success();
}

int superoptDbMain(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  Error error = run(SmallVector<StringRef>(argv + 1, argv + argc));
  if (!error)
    return 0;
  llvm::WithColor::error(llvm::errs(), "superopt-db")
      << toString(std::move(error)) << '\n';
  return 1;
}
