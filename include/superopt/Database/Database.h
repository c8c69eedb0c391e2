//===- Database.h - What tuning has measured ------------------------------===//

#ifndef SUPEROPT_DATABASE_DATABASE_H
#define SUPEROPT_DATABASE_DATABASE_H

#include "superopt/Numerics/Policy.h"
#include "superopt/Schedule/Plan.h"

namespace mlir::superopt {

class Connection;

/// What was tuned, and where.
struct Problem {
  /// The function's `getStructureKey`, and the shapes of the inputs.
  std::string function, shapes;
  std::string numerics;
  /// Such as "sm_90a" and "NVIDIA H200".
  std::string target, device;

  bool operator==(const Problem &) const = default;
};

/// The text for `Problem::numerics`.
std::string describeNumerics(const Policy &policy, StringRef evidence);

struct Trial {
  Problem problem;
  Plan plan;
  /// "ok", "wrong", "failed", "crashed", "hung" or "undecided".
  std::string status;
  /// Only if it is ok; else `message` says more.
  double microseconds = 0;
  std::string message;

  bool isOk() const { return status == "ok"; }
  /// Whether the plan is to thank or to blame, and not a busy machine.
  bool isSettled() const { return status != "hung" && status != "undecided"; }
};

/// The fastest plan for a problem.
struct Winner {
  Problem problem;
  Plan plan;
  double microseconds, untunedMicroseconds;
  /// The function's, for people.
  std::string name;
};

/// Several processes may use one file. Each write is complete and durable when
/// it returns, or else has not happened.
class Database {
public:
  static constexpr int version = 1;

  /// An empty path gives a database in memory. A file that is no tuning
  /// database, or has a newer version, is refused and left as it is.
  static llvm::Expected<Database> open(StringRef path, bool create);
  Database(Database &&) noexcept;
  ~Database();

  /// Both are in the order of their writing. With `like`, the trials are only
  /// those of that problem, on any target and device.
  llvm::Expected<std::vector<Trial>> getTrials(const Problem *like = nullptr);
  llvm::Expected<std::vector<Winner>> getWinners();

  /// A plan that has a trial already keeps it, if it is settled.
  llvm::Error add(const Trial &trial);
  /// The problem's winner stays if it is faster, unless its plan is `beaten`.
  llvm::Error add(const Winner &winner, const Plan *beaten = nullptr);
  /// Adds all that `other` has, or nothing.
  llvm::Error merge(Database &other);

private:
  Database(StringRef path, std::unique_ptr<Connection> connection);
  llvm::Error prepare(bool create);
  llvm::Error explain(llvm::Error error, StringRef action) const;

  std::string path;
  std::unique_ptr<Connection> connection;
  /// Whether the file is new and has no tables yet.
  bool isBlank = false;
};

} // namespace mlir::superopt

#endif // SUPEROPT_DATABASE_DATABASE_H
