//===- Database.cpp - What tuning has measured ----------------------------===//

#include "superopt/Database/Database.h"
#include "SQLite.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using Field = Connection::Field;

/// "SOPT", in the file's header.
constexpr int applicationId = 0x534f5054;

constexpr StringLiteral tables[] = {
    R"(CREATE TABLE trials (
  function TEXT NOT NULL, shapes TEXT NOT NULL, numerics TEXT NOT NULL,
  target TEXT NOT NULL, device TEXT NOT NULL, plan TEXT NOT NULL,
  status TEXT NOT NULL, microseconds REAL NOT NULL, message TEXT NOT NULL,
  UNIQUE (function, shapes, numerics, target, device, plan)))",
    R"(CREATE TABLE winners (
  function TEXT NOT NULL, shapes TEXT NOT NULL, numerics TEXT NOT NULL,
  target TEXT NOT NULL, device TEXT NOT NULL, plan TEXT NOT NULL,
  microseconds REAL NOT NULL, untuned REAL NOT NULL, name TEXT NOT NULL,
  UNIQUE (function, shapes, numerics, target, device)))"};

constexpr StringLiteral isProblem =
    "function = ?1 AND shapes = ?2 AND "
    "numerics = ?3 AND target = ?4 AND device = ?5";

std::string superopt::describeNumerics(const Policy &policy,
                                       StringRef evidence) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (policy.budget)
    os << llvm::format("rtol=%.15g atol=%.15g", policy.budget->rtol,
                       policy.budget->atol);
  else
    os << (policy.relaxed ? "fp=relaxed" : "fp=strict");
  if (policy.relaxed && evidence == "proved")
    os << " evidence=proved";
  return text;
}

static SmallVector<Field, 10> getFields(const Problem &problem,
                                        ArrayRef<Field> more = {}) {
  SmallVector<Field, 10> fields = {problem.function, problem.shapes,
                                   problem.numerics, problem.target,
                                   problem.device};
  llvm::append_range(fields, more);
  return fields;
}

// Another program may have put a value of any type in any column.
static std::string getText(const Field &field) {
  const auto *text = std::get_if<std::string>(&field);
  return text ? *text : "";
}
static double getNumber(const Field &field) {
  const auto *number = std::get_if<double>(&field);
  return number ? *number : 0;
}

/// Reads rows that begin with a problem and a plan. `make` gets the rest.
template <typename Record>
static Expected<std::vector<Record>>
select(Connection &connection, const Twine &sql, ArrayRef<Field> parameters,
       auto make) {
  std::vector<Record> records;
  std::string fault;
  if (Error error =
          connection.run(sql.str(), parameters, [&](ArrayRef<Field> row) {
            Expected<Plan> plan = Plan::parse(getText(row[5]));
            if (!plan) {
              fault = toString(plan.takeError());
              return;
            }
            Problem problem{getText(row[0]), getText(row[1]), getText(row[2]),
                            getText(row[3]), getText(row[4])};
            records.push_back(make(problem, *plan, row.drop_front(6)));
          }))
    return error;
  if (!fault.empty())
    return createStringError("a plan in it is damaged: " + fault);
  return records;
}

Database::Database(StringRef path, std::unique_ptr<Connection> connection)
    : path(path), connection(std::move(connection)) {}
Database::Database(Database &&) noexcept = default;
Database::~Database() = default;

Error Database::explain(Error error, StringRef action) const {
  if (!error)
    return error;
  return createStringError("cannot " + action + " the tuning database '" +
                           path + "': " + toString(std::move(error)));
}

Error Database::prepare(bool create) {
  auto inspect = [&]() -> Error {
    int id = 0, found = 0, numTables = 0;
    if (Error error = connection->run(
            "SELECT application_id, user_version, (SELECT count(*) FROM "
            "sqlite_master) FROM pragma_application_id, pragma_user_version",
            {}, [&](ArrayRef<Field> row) {
              id = int(getNumber(row[0]));
              found = int(getNumber(row[1]));
              numTables = int(getNumber(row[2]));
            }))
      return error;
    isBlank = id == 0 && found == 0 && numTables == 0;
    if (!isBlank && (id != applicationId || found < 1))
      return createStringError("it is another program's database");
    if (found > version)
      return createStringError(
          "it has format version %d, and this release reads up to %d", found,
          version);
    return Error::success();
  };
  if (Error error = inspect(); error || !isBlank || !create)
    return error;
  // Another process may be first.
  return connection->transact([&]() -> Error {
    if (Error error = inspect(); error || !isBlank)
      return error;
    isBlank = false;
    for (const std::string &sql :
         {tables[0].str(), tables[1].str(),
          "PRAGMA application_id = " + std::to_string(applicationId),
          "PRAGMA user_version = " + std::to_string(version)})
      if (Error error = connection->run(sql))
        return error;
    return Error::success();
  });
}

Expected<Database> Database::open(StringRef path, bool create) {
  Database database(path, nullptr);
  Error error = Connection::open(path, create).moveInto(database.connection);
  if (!error)
    error = database.prepare(create);
  if (error)
    return database.explain(std::move(error), "open");
  return database;
}

Expected<std::vector<Trial>> Database::getTrials(const Problem *like) {
  if (isBlank)
    return std::vector<Trial>();
  SmallVector<Field, 3> fields;
  if (like)
    fields = {like->function, like->shapes, like->numerics};
  auto trials = select<Trial>(
      *connection,
      "SELECT function, shapes, numerics, target, device, plan, status, "
      "microseconds, message FROM trials WHERE " +
          StringRef(like ? "function = ? AND shapes = ? AND numerics = ?"
                         : "1") +
          " ORDER BY rowid",
      fields, [](Problem &problem, Plan &plan, ArrayRef<Field> rest) {
        return Trial{problem, plan, getText(rest[0]), getNumber(rest[1]),
                     getText(rest[2])};
      });
  if (!trials)
    return explain(trials.takeError(), "read");
  return trials;
}

Expected<std::vector<Winner>> Database::getWinners() {
  if (isBlank)
    return std::vector<Winner>();
  auto winners = select<Winner>(
      *connection,
      "SELECT function, shapes, numerics, target, device, plan, microseconds, "
      "untuned, name FROM winners ORDER BY rowid",
      {}, [](Problem &problem, Plan &plan, ArrayRef<Field> rest) {
        return Winner{problem, plan, getNumber(rest[0]), getNumber(rest[1]),
                      getText(rest[2])};
      });
  if (!winners)
    return explain(winners.takeError(), "read");
  return winners;
}

Error Database::add(const Trial &trial) {
  return explain(
      connection->run(
          ("INSERT OR REPLACE INTO trials SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, "
           "?8, ?9 WHERE NOT EXISTS (SELECT 1 FROM trials WHERE " +
           isProblem +
           " AND plan = ?6 AND status NOT IN ('hung', 'undecided'))")
              .str(),
          getFields(trial.problem, {trial.plan.print(), trial.status,
                                    trial.microseconds, trial.message})),
      "write");
}

Error Database::add(const Winner &winner, const Plan *beaten) {
  return explain(
      connection->run(
          ("INSERT OR REPLACE INTO winners SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, "
           "?8, ?9 WHERE NOT EXISTS (SELECT 1 FROM winners WHERE " +
           isProblem + " AND microseconds <= ?7 AND plan != ?10)")
              .str(),
          getFields(winner.problem, {winner.plan.print(), winner.microseconds,
                                     winner.untunedMicroseconds, winner.name,
                                     beaten ? beaten->print() : ""})),
      "write");
}

Error Database::merge(Database &other) {
  Expected<std::vector<Trial>> trials = other.getTrials();
  if (!trials)
    return trials.takeError();
  Expected<std::vector<Winner>> winners = other.getWinners();
  if (!winners)
    return winners.takeError();
  return connection->transact([&]() -> Error {
    for (const Trial &trial : *trials)
      if (Error error = add(trial))
        return error;
    for (const Winner &winner : *winners)
      if (Error error = add(winner))
        return error;
    return Error::success();
  });
}
