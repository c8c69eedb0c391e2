//===- Compose.cpp - What a report says -----------------------------------===//

#include "Record.h"
#include "Text.h"
#include "Writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::report;
using llvm::formatv;

constexpr size_t maxGraphs = 4, maxRoots = 8, maxRows = 100, maxKernels = 64;

static std::string count(size_t number, StringRef one, StringRef many) {
  return formatv("{0:N} {1}", number, number == 1 ? one : many);
}

static std::string formatCost(double cost) {
  constexpr std::pair<double, StringLiteral> units[] = {
      {1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1e3, "k"}};
  for (auto [unit, suffix] : units)
    if (cost >= 0.9995 * unit)
      return formatNumber(cost / unit) + suffix.str();
  return formatNumber(cost);
}

static std::string formatTime(double milliseconds) {
  return milliseconds < 1000 ? formatv("{0:f1} ms", milliseconds).str()
                             : formatv("{0:f2} s", milliseconds / 1000).str();
}

static std::string describe(const Outcome &outcome) {
  const Policy &policy = outcome.policy;
  std::string text = policy.relaxed ? "fp=relaxed" : "fp=strict";
  if (policy.budget)
    text = "rtol=" + formatNumber(policy.budget->rtol, /*digits=*/9) +
           ", atol=" + formatNumber(policy.budget->atol, /*digits=*/9);
  return text + (outcome.needsProof ? ", evidence=proved" : "");
}

static StringRef explainEvidence(StringRef evidence) {
  return llvm::StringSwitch<StringRef>(evidence)
      .Case("exact", "only exact rules were used")
      .Case("exhaustive", "every input was evaluated")
      .Case("bounded", "a rigorous bound over the range")
      .Case("sampled", "a test on samples, not a proof")
      .Default("rests on unverified rules");
}

static std::string getScope(const Record::Round &round) {
  return (round.isNested ? "a region of @" : "@") + round.function;
}

static std::string describeEnding(StringRef reason) {
  if (reason == "saturated")
    return ", and then had nothing to add";
  return reason.empty() ? "" : (", and were stopped (" + reason + ")").str();
}

/// Whether a remark is about the choice among relaxed forms.
static bool isAboutNumerics(const Record::Remark &remark) {
  return llvm::is_contained<StringRef>({"approximated", "chosen", "confirmed",
                                        "refused", "strict", "unproved",
                                        "unapproximated", "StaysStrict"},
                                       remark.name);
}

namespace {
class Composer {
public:
  Composer(const Record &record, const Outcome &outcome, Writer &writer)
      : record(record), outcome(outcome), writer(writer) {}

  void run() {
    addSummary();
    addSource();
    addGraphs();
    addForms();
    addCosts();
    addAccuracy();
    addKernels();
    addCode();
    addTimes();
    if (Table table = getRemarks(/*aboutNumerics=*/false);
        !table.rows.empty()) {
      writer.section("Remarks");
      addTable(table);
    }
  }

private:
  Figure getCost() const;
  double getTotalTime() const;
  Table getRemarks(bool aboutNumerics) const;
  /// Calls `add` for the first few graphs, each under a heading of its own.
  void forEachGraph(function_ref<void(const Record::Round &)> add);
  void addTable(Table table);
  std::string join(std::string Record::Function::*listing) const {
    return llvm::join(llvm::map_range(record.functions, std::mem_fn(listing)),
                      "");
  }

  void addSummary();
  void addSource();
  void addGraphs();
  void addForms();
  void addCosts();
  void addAccuracy();
  void addKernels();
  void addCode();
  void addTimes();

  const Record &record;
  const Outcome &outcome;
  Writer &writer;
};
} // namespace

/// That of the relaxed results if any changed, and else the first round's.
Figure Composer::getCost() const {
  auto describeChange = [](double before, double after, StringRef detail) {
    return Figure{"Estimated cost",
                  formatCost(before) + " → " + formatCost(after), detail.str()};
  };
  double source = 0, strict = 0, kept = 0, elements = 0;
  if (!outcome.error || record.selections.empty()) {
    StringRef detail = "per call";
    for (const Record::Round &round : record.rounds) {
      source += round.graph ? round.before : 0;
      strict += round.graph ? round.after : 0;
      if (round.isNested)
        detail = "with each region run once";
    }
    return source > 0 ? describeChange(source, strict, detail)
                      : Figure{"Estimated cost", "–", "nothing was priced"};
  }

  for (const Record::Selection &selection : record.selections) {
    source += selection.source * selection.elements;
    strict += selection.strict * selection.elements;
    kept += selection.kept * selection.elements;
    elements = std::max(elements, selection.elements);
  }
  std::string detail = record.selections.size() == 1
                           ? "per element"
                           : "per element, summed over the results";
  // Any compiler makes some of the gain that exact rules do.
  if (strict < 0.9 * source)
    detail += "; " + formatCost(strict / elements) + " when strict";
  return describeChange(source / elements, kept / elements, detail);
}

double Composer::getTotalTime() const {
  return llvm::sum_of(llvm::make_second_range(record.stages), 0.0);
}

Table Composer::getRemarks(bool aboutNumerics) const {
  Table table{{{"where", Table::Word}, {"remark", Table::Word}, {""}}};
  llvm::StringSet<> seen;
  for (const Record::Remark &remark : record.remarks)
    if (isAboutNumerics(remark) == aboutNumerics &&
        seen.insert(remark.place + remark.name + remark.text).second)
      table.rows.push_back(
          {{remark.place, remark.name, shorten(remark.text, 500)},
           /*stressed=*/remark.name == "chosen"});
  return table;
}

void Composer::forEachGraph(function_ref<void(const Record::Round &)> add) {
  SmallVector<const Record::Round *> rounds;
  for (const Record::Round &round : record.rounds)
    if (round.graph)
      rounds.push_back(&round);
  llvm::sort(rounds, [](const Record::Round *a, const Record::Round *b) {
    return std::pair(b->graph->nodes.size(), a) <
           std::pair(a->graph->nodes.size(), b);
  });
  if (rounds.size() > maxGraphs)
    writer.paragraph(formatv("These are the largest {0} of {1} e-graphs.",
                             maxGraphs, rounds.size()));
  for (const Record::Round *round : ArrayRef(rounds).take_front(maxGraphs)) {
    if (rounds.size() > 1)
      writer.heading("In " + getScope(*round));
    add(*round);
  }
}

void Composer::addTable(Table table) {
  size_t size = table.rows.size();
  table.rows.resize(std::min(size, maxRows));
  if (size)
    writer.table(table);
  if (size > maxRows)
    writer.paragraph("And " + count(size - maxRows, "row", "rows") + " more.");
}

void Composer::addSummary() {
  SmallVector<StringRef> sketches;
  for (const Record::Kernel &kernel : record.kernels)
    if (StringRef sketch = StringRef(kernel.schedule).split('{').first;
        !llvm::is_contained(sketches, sketch))
      sketches.push_back(sketch);
  SmallVector<Figure> figures = {getCost(),
                                 {"Evidence", outcome.evidence.str(),
                                  explainEvidence(outcome.evidence).str()}};
  if (outcome.error)
    figures.push_back(
        {"Error", formatNumber(*outcome.error),
         formatv("{0:P0} of the allowance", outcome.spent.value_or(0))});
  figures.push_back(
      {"Kernels", std::to_string(record.kernels.size()),
       sketches.empty() ? "only plain code" : llvm::join(sketches, ", ")});
  figures.push_back(
      {"Compile time", formatTime(getTotalTime()), "with no cache"});
  writer.begin(outcome.title,
               "compiled by superopt for " + record.target + " with " +
                   describe(outcome),
               figures);

  SmallVector<StringRef> warnings;
  llvm::SplitString(outcome.warnings, warnings, "\n");
  for (StringRef warning : ArrayRef(warnings).take_front(maxRows))
    writer.warning(warning);
  auto stays = llvm::find_if(record.remarks, [](const Record::Remark &remark) {
    return remark.name == "strict" || remark.name == "unproved";
  });
  if (stays != record.remarks.end())
    writer.warning(stays->place + (stays->place.empty() ? "" : ": ") +
                   stays->text +
                   (StringRef(stays->text).contains("near the input")
                        ? ". A range that leaves out such inputs "
                          "may let the proof through."
                        : ""));
}

void Composer::addSource() {
  writer.section("Source");
  if (!outcome.frontEndSource.empty())
    writer.listing({"Python", outcome.frontEndSource, "#"});
  writer.listing({"MLIR", outcome.source});
  if (record.functions.empty())
    return;
  writer.section("RVSDG");
  writer.paragraph("Control flow has become regions, effects have become state "
                   "edges, and elementwise ops apply to whole tensors.");
  writer.listing({"What enters the e-graph", join(&Record::Function::rvsdg)});
}

void Composer::addGraphs() {
  writer.section("E-graph");
  if (record.rounds.empty())
    writer.paragraph(record.functions.empty()
                         ? "The optimizer did not run."
                         : "The function has no arithmetic that rules could "
                           "rewrite.");
  forEachGraph([&](const Record::Round &round) {
    const Graph &graph = *round.graph;
    writer.paragraph(
        "The rules grew it to " + count(graph.nodes.size(), "node", "nodes") +
        " in " + count(graph.classes.size(), "class", "classes") +
        describeEnding(round.ending) +
        ". The nodes of a class are equal ways to compute one value.");
    if (Excerpt excerpt(graph); !excerpt.boxes.empty())
      writer.picture(excerpt);
  });
}

void Composer::addForms() {
  if (record.rounds.empty())
    return;
  writer.section("Extracted form");
  forEachGraph([&](const Record::Round &round) {
    const Graph &graph = *round.graph;
    Table table{{{"value", Table::Word},
                 {"form", Table::Word},
                 {"formula", Table::Code}}};
    // The results that had a choice are the ones to read.
    std::vector<Graph::Root> roots;
    for (bool isStrict : {false, true})
      for (const Graph::Root &root : graph.roots)
        if (root.forms.empty() == isStrict && !root.isConstant)
          roots.push_back(root);
    llvm::SetVector<StringRef> rules;
    for (const Graph::Root &root : ArrayRef(roots).take_front(maxRoots)) {
      llvm::StringSet<> formulas;
      for (unsigned form : llvm::concat<const unsigned>(
               SmallVector<unsigned>{0}, ArrayRef(root.forms))) {
        bool kept = form == root.kept;
        bool isSource = form == 0 && !graph.replacesSource;
        std::string kind = form ? "relaxed" : "strict";
        if (kept)
          kind += root.approximated ? ", kept, approximated" : ", kept";
        std::string formula =
            isSource ? "as in the source" : graph.spell(root, form);
        if (formulas.insert(formula).second || kept)
          table.rows.push_back({{form ? "" : root.name, kind, formula},
                                /*stressed=*/kept && !root.forms.empty()});
        if (kept && !isSource)
          rules.insert_range(llvm::split(graph.forms[form].rules, ' '));
      }
    }
    addTable(table);
    if (roots.size() > maxRoots)
      writer.paragraph("And " +
                       count(roots.size() - maxRoots, "value", "values") +
                       " more.");
    if (!graph.replacesSource)
      writer.paragraph("The strict form that was extracted is no cheaper than "
                       "the source, which stays in its place.");
    rules.remove("");
    if (!rules.empty())
      writer.paragraph(
          "Rules behind what was kept: " + llvm::join(rules, ", ") + ".");
  });
  writer.listing({"After approximation and selection",
                  join(&Record::Function::extracted)});
}

void Composer::addCosts() {
  Table table{{{"step"},
               {"per", Table::Word},
               {"before", Table::Number},
               {"after", Table::Number}}};
  auto add = [&](std::string step, StringRef per, double before, double after) {
    table.rows.push_back(
        {{std::move(step), per.str(), formatCost(before), formatCost(after)},
         /*stressed=*/false,
         /*bar=*/after < before ? after / before : 1});
  };
  for (const Record::Round &round : record.rounds)
    if (round.number == 1 || round.after < round.before)
      add(formatv("Exact rules in {0}, round {1}", getScope(round),
                  round.number),
          round.isNested ? "run" : "call", round.before, round.after);
  for (const Record::Selection &selection : record.selections)
    add("The strict form of " + selection.name + " to the kept one", "element",
        selection.strict, selection.kept);
  if (table.rows.empty())
    return;
  writer.section("Cost");
  writer.paragraph("An estimate, in f32 additions on " + record.target +
                   ", with a guess for each dynamic size and unknown trip "
                   "count. The forms of a summed result also pay for memory "
                   "traffic and launches. A bar shows the share that is left.");
  addTable(table);
}

void Composer::addAccuracy() {
  writer.section("Error and evidence");
  std::string text =
      formatv("Under {0}, the evidence is {1}: {2}", describe(outcome),
              outcome.evidence, explainEvidence(outcome.evidence));
  if (!outcome.assumed.empty())
    text += " (" + llvm::join(outcome.assumed, ", ") + ")";
  if (outcome.error)
    text += formatv(". The error that comes nearest to its allowance is {0}, "
                    "which is {1:P0} of it",
                    formatNumber(*outcome.error), outcome.spent.value_or(0));
  else if (outcome.policy.relaxed)
    text += ". No relaxed form was both cheaper and admissible";
  writer.paragraph(text + ". In every setting, a math function may be off by "
                          "4 ulp, and a linalg sum may take any order.");
  addTable(getRemarks(/*aboutNumerics=*/true));
}

void Composer::addKernels() {
  writer.section("Schedules");
  if (record.kernels.empty())
    writer.paragraph(
        "There is no kernel: all of it is plain code on the host.");
  for (auto [index, kernel] :
       llvm::enumerate(ArrayRef(record.kernels).take_front(maxKernels))) {
    writer.heading(formatv("Kernel {0}: {1}", index, kernel.schedule).str());
    Table table{{{"step"}, {"decisions", Table::Word}}};
    for (const auto &[text, decisions] : kernel.steps)
      table.rows.push_back({{text, decisions}});
    addTable(table);
    writer.listing(
        {.caption = "What it computes", .text = kernel.body, .minor = true});
  }
  if (size_t size = record.kernels.size(); size > maxKernels)
    writer.paragraph("And " + count(size - maxKernels, "kernel", "kernels") +
                     " more.");
}

void Composer::addCode() {
  writer.section("Final MLIR");
  writer.listing({"What the optimizer gave to the back end", record.optimized});
  writer.listing({.caption = "With the schedules applied",
                  .text = record.scheduled,
                  .minor = true});
  if (outcome.ptx.empty())
    return;
  writer.section("PTX");
  writer.listing({"For " + record.target, outcome.ptx});
}

void Composer::addTimes() {
  writer.section("Time of each stage");
  double longest = *llvm::max_element(llvm::make_second_range(record.stages));
  Table table{{{"stage", Table::Word}, {"time", Table::Number}}};
  for (auto [stage, time] : record.stages)
    table.rows.push_back({{stage.str(), formatTime(time)},
                          /*stressed=*/false,
                          /*bar=*/longest > 0 ? time / longest : 0});
  addTable(table);
  if (!outcome.ptx.empty())
    writer.paragraph("The host's machine code and the driver's compilation of "
                     "the PTX come later, and are not counted.");
}

void report::compose(const Record &record, const Outcome &outcome,
                     Writer &writer) {
  Composer(record, outcome, writer).run();
}
