//===- Result.cpp - The outcome of tuning, as text and as JSON ------------===//

#include "superopt/Tuner/Tuner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
namespace json = llvm::json;

void TuneResult::print(raw_ostream &os) const {
  os << "           time (us)  speed-up  form  fusion        kernels\n";
  for (const Row &row : best) {
    const char *label = row.plan == untuned.plan  ? "untuned"
                        : row.plan == winner.plan ? "winner"
                        : row.isFinalist          ? "finalist"
                                                  : "";
    os << llvm::format("%-8s %11.3f %8.2fx  %4u  %-12s  ", label,
                       row.microseconds,
                       untuned.microseconds / row.microseconds, row.plan.form,
                       stringify(row.plan.fusion).data())
       << llvm::join(row.kernels, " ") << '\n';
  }
  os << (statuses.empty() ? "trials: none" : "trials:");
  llvm::interleave(
      statuses, os,
      [&](const auto &entry) {
        os << ' ' << entry.second << ' ' << entry.first;
      },
      ",");
  if (numResumed > 0)
    os << "; " << numResumed << " were in the database";
  if (numElsewhere > 0)
    os << "; " << numElsewhere << " more ran on other devices";
  os << (winner.plan == untuned.plan ? "; the untuned choice stays\n" : "\n");
}

static json::Value describe(const TuneResult::Row &row) {
  return json::Object{{"form", row.plan.form},
                      {"fusion", stringify(row.plan.fusion)},
                      {"kernels", row.kernels},
                      {"median_us", std::isfinite(row.microseconds)
                                        ? json::Value(row.microseconds)
                                        : nullptr}};
}

json::Object TuneResult::toJSON() const {
  json::Object counts;
  for (const auto &[status, count] : statuses)
    counts[status] = count;
  std::string table;
  llvm::raw_string_ostream os(table);
  print(os);
  return json::Object{{"untuned", describe(untuned)},
                      {"winner", describe(winner)},
                      {"best", json::Array(llvm::map_range(best, describe))},
                      {"statuses", std::move(counts)},
                      {"resumed", numResumed},
                      {"elsewhere", numElsewhere},
                      {"table", std::move(table)}};
}
