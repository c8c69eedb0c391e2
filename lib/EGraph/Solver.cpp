//===- Solver.cpp - Integer programs, solved by CBC -----------------------===//
//
// CBC's C interface is opened at run time, so that nothing links against it.
//
//===----------------------------------------------------------------------===//

#include "Solver.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <csignal>
#include <dlfcn.h>
#include <mutex>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace egraph;
using llvm::ArrayRef;

namespace {
struct Model;

/// The part of `Cbc_C_Interface.h` that is used here.
struct Cbc {
  Cbc();

  Model *(*newModel)();
  void (*deleteModel)(Model *);
  void (*loadProblem)(Model *, int numColumns, int numRows, const int *starts,
                      const int *rows, const double *values,
                      const double *columnLower, const double *columnUpper,
                      const double *costs, const double *rowLower,
                      const double *rowUpper);
  void (*setInteger)(Model *, int column);
  void (*setParameter)(Model *, const char *name, const char *value);
  int (*solve)(Model *);
  int (*isProvenOptimal)(Model *);
  int (*isProvenInfeasible)(Model *);
  double *(*bestSolution)(Model *);

  /// Why the functions are missing, if they are.
  std::string error;
};
} // namespace

Cbc::Cbc() {
  llvm::SmallVector<const char *> names = {
      "libCbcSolver.so", "libCbcSolver.so.3.1", "libCbcSolver.so.3"};
  if (const char *path = std::getenv("SUPEROPT_CBC"); path && *path)
    names = {path};
  void *library = nullptr;
  for (const char *name : names)
    if (!library)
      library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  auto bind = [&]<typename Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  if (!library || !bind(newModel, "Cbc_newModel") ||
      !bind(deleteModel, "Cbc_deleteModel") ||
      !bind(loadProblem, "Cbc_loadProblem") ||
      !bind(setInteger, "Cbc_setInteger") ||
      !bind(setParameter, "Cbc_setParameter") || !bind(solve, "Cbc_solve") ||
      !bind(isProvenOptimal, "Cbc_isProvenOptimal") ||
      !bind(isProvenInfeasible, "Cbc_isProvenInfeasible") ||
      !bind(bestSolution, "Cbc_bestSolution"))
    error = dlerror();
}

static const Cbc &getCbc() {
  static const Cbc cbc;
  return cbc;
}

llvm::Error egraph::loadSolver() {
  if (getCbc().error.empty())
    return llvm::Error::success();
  return llvm::createStringError(
      "the exact extractor needs the CBC solver: install coinor-libcbc-dev, or "
      "set SUPEROPT_CBC to its libCbcSolver.so (" +
      getCbc().error + ")");
}

uint32_t BinaryProgram::addVariable(double cost) {
  columns.push_back({cost});
  return columns.size() - 1;
}

void BinaryProgram::addConstraint(ArrayRef<uint32_t> added,
                                  ArrayRef<uint32_t> subtracted, double lower,
                                  double upper) {
  for (uint32_t variable : added)
    columns[variable].entries.emplace_back(lowerBounds.size(), 1);
  for (uint32_t variable : subtracted)
    columns[variable].entries.emplace_back(lowerBounds.size(), -1);
  lowerBounds.push_back(std::max(lower, -DBL_MAX));
  upperBounds.push_back(std::min(upper, DBL_MAX));
}

BinaryProgram::Solution
BinaryProgram::callSolver(double cutoff, unsigned maxBranches,
                          std::optional<double> seconds) const {
  // CBC's tolerances are absolute, so they are made small beside the cutoff.
  int exponent = 16 - std::ilogb(cutoff);
  std::vector<int> starts = {0}, rows;
  std::vector<double> values, costs, columnUpper;
  for (const Column &column : columns) {
    for (auto [row, sign] : column.entries) {
      rows.push_back(row);
      values.push_back(sign);
    }
    starts.push_back(rows.size());
    bool affordable = column.cost < cutoff;
    costs.push_back(affordable ? std::ldexp(column.cost, exponent) : 0);
    columnUpper.push_back(affordable);
  }

  // CBC's driver keeps state in globals.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  const Cbc &cbc = getCbc();
  std::unique_ptr<Model, void (*)(Model *)> owner(cbc.newModel(),
                                                  cbc.deleteModel);
  Model *model = owner.get();
  cbc.loadProblem(model, columns.size(), lowerBounds.size(), starts.data(),
                  rows.data(), values.data(), /*columnLower=*/nullptr,
                  columnUpper.data(), costs.data(), lowerBounds.data(),
                  upperBounds.data());
  for (size_t column = 0; column < columns.size(); ++column)
    cbc.setInteger(model, column);
  auto set = [&](const char *name, const std::string &value) {
    cbc.setParameter(model, name, value.c_str());
  };
  set("log", "0");
  set("slog", "0");
  // It would report a limit that it runs into as infeasibility.
  set("preprocess", "off");
  set("cutoff", llvm::formatv("{0:f9}", std::ldexp(cutoff, exponent)));
  set("maxNodes", std::to_string(std::min<unsigned>(maxBranches, INT_MAX)));
  if (seconds) {
    set("timeMode", "elapsed");
    set("seconds", llvm::formatv("{0:f3}", *seconds));
  }
  cbc.solve(model);

  Solution solution{
      {}, cbc.isProvenOptimal(model) || cbc.isProvenInfeasible(model)};
  if (const double *best = cbc.bestSolution(model))
    for (double value : ArrayRef(best, columns.size()))
      solution.values.push_back(value > 0.5);
  return solution;
}

/// CBC does not look at the clock during its first linear program, which can
/// take minutes. So it gets a process of its own, which a timer ends.
BinaryProgram::Solution
BinaryProgram::solve(double cutoff, unsigned maxBranches,
                     std::optional<double> seconds) const {
  if (!seconds)
    return callSolver(cutoff, maxBranches, std::nullopt);
  int ends[2];
  if (pipe(ends) != 0)
    return {};
  pid_t child = fork();
  if (child == 0) {
    close(ends[0]);
    double limit = std::clamp(*seconds, 1e-3, 1e7);
    itimerval timer{};
    timer.it_value = {time_t(limit), suseconds_t(std::fmod(limit, 1) * 1e6)};
    std::signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &timer, nullptr);

    // CBC is to stop early enough to report what it has. Near its limit, it may
    // take a linear program that it cut short for an infeasible one.
    auto start = std::chrono::steady_clock::now();
    Solution solution = callSolver(cutoff, maxBranches, 0.9 * limit);
    solution.complete &= std::chrono::steady_clock::now() - start <
                         std::chrono::duration<double>(0.8 * limit);
    llvm::raw_fd_ostream out(ends[1], /*shouldClose=*/false);
    out << llvm::toStringRef(solution.values) << char(solution.complete);
    out.flush();
    _exit(0);
  }
  close(ends[1]);
  llvm::SmallVector<char, 0> bytes;
  bool wasRead =
      !llvm::errorToBool(llvm::sys::fs::readNativeFileToEOF(ends[0], bytes));
  close(ends[0]);
  int status = -1;
  if (child > 0)
    llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (!wasRead || status != 0)
    return {};
  return {{bytes.begin(), bytes.end() - 1}, bool(bytes.back())};
}
