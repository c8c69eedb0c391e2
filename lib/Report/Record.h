//===- Record.h - What was seen of a compilation --------------------------===//

#ifndef SUPEROPT_LIB_REPORT_RECORD_H
#define SUPEROPT_LIB_REPORT_RECORD_H

#include "Graph.h"

#include "superopt/Report/Recorder.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::superopt::report {

struct Record {
  /// Its RVSDG, before the first e-graph and after selection.
  struct Function {
    std::string name, rvsdg, extracted;
  };
  /// One e-graph, and what its exact rules gained on one run.
  struct Round {
    std::string function;
    /// Whether it is of a region, such as a `linalg.generic`'s, and not the
    /// body.
    bool isNested;
    /// From 1.
    unsigned number;
    double before, after;
    /// Why saturation ended, if that is known.
    std::string ending;
    /// Kept for the first round, which is the one that spends the numerics.
    std::optional<Graph> graph;
  };
  /// A result that had relaxed forms.
  struct Selection {
    std::string function, name;
    double elements;
    /// The costs per element.
    double source, strict, kept;
  };
  struct Remark {
    std::string function, name, place, text;
  };
  struct Kernel {
    struct Step {
      std::string text, decisions;
    };
    std::string schedule;
    std::vector<Step> steps;
    std::string body;
  };

  std::string target;
  /// Listings of the IR.
  std::vector<Function> functions;
  std::string optimized, scheduled;
  std::vector<Round> rounds;
  std::vector<Selection> selections;
  std::vector<Remark> remarks;
  std::vector<Kernel> kernels;
  /// In milliseconds.
  llvm::MapVector<StringRef, double> stages;
};

class Writer;

/// Says what a report has, and in which order.
void compose(const Record &record, const Outcome &outcome, Writer &writer);

} // namespace mlir::superopt::report

#endif // SUPEROPT_LIB_REPORT_RECORD_H
