//===- Recorder.cpp - Watches a compilation -------------------------------===//

#include "Record.h"
#include "Writer.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Support/Decisions.h"
#include "superopt/Target/Elements.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

#include <chrono>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::report;

/// The stage that `pass` begins. Other passes continue the one before them.
static StringRef getStage(StringRef pass) {
  if (pass.contains("rvsdg") && !pass.contains("eqsat"))
    return "Transform regions";
  return llvm::StringSwitch<StringRef>(pass)
      .Case("convert-rvsdg-to-eqsat", "Saturate")
      .Case("eqsat-extract", "Extract")
      .Case("superopt-approximate", "Approximate")
      .Case("superopt-select", "Validate and select")
      .Case("superopt-keep-entry", "Fuse and bufferize")
      .Case("superopt-choose-schedules", "Schedule")
      .Case("superopt-lower-math", "Lower")
      .Case("superopt-serialize-kernels", "Generate PTX")
      .Default("");
}

static OpPrintingFlags getPrintingFlags() {
  return OpPrintingFlags()
      .elideLargeElementsAttrs()
      .elideLargeResourceString()
      .useLocalScope()
      .assumeVerified();
}

static std::string print(Operation *op) {
  std::string text;
  llvm::raw_string_ostream os(text);
  op->print(os, getPrintingFlags());
  return text + "\n";
}

/// Prints a function without the bodies that its lambdas keep as a fallback.
static std::string printRVSDG(Operation *function, ValueNames *names) {
  IRMapping mapping;
  OwningOpRef<Operation *> copy = function->clone(mapping);
  if (names)
    names->clear();
  DenseMap<Value, Value> originals;
  for (auto [original, value] : mapping.getValueMap())
    originals[value] = original;
  copy->walk([](rvsdg::LambdaOp lambda) {
    lambda.getOriginal().dropAllReferences();
    lambda.getOriginal().getBlocks().clear();
  });

  AsmState state(*copy, getPrintingFlags());
  auto addNames = [&](ValueRange values) {
    for (Value value : values) {
      llvm::raw_string_ostream os((*names)[originals[value]]);
      value.printAsOperand(os, state);
    }
  };
  if (names)
    copy->walk([&](Block *block) {
      addNames(block->getArguments());
      for (Operation &op : *block)
        addNames(op.getResults());
    });
  std::string text;
  llvm::raw_string_ostream os(text);
  copy->print(os, state);
  return text + "\n";
}

static std::string describe(Location location) {
  auto place = location->findInstanceOf<FileLineColLoc>();
  if (!place || !place.getLine())
    return "";
  StringRef file = llvm::sys::path::filename(place.getFilename());
  return (file == "<source>" ? "line " : file.str() + ":") +
         std::to_string(place.getLine());
}

class Recorder::Impl {
public:
  Impl(MLIRContext &context, const Target &target, StringRef scheduleRules)
      : context(context), target(target), scheduleRules(scheduleRules) {}

  void beginStage(StringRef next) {
    Clock::time_point now = Clock::now();
    if (!stage.empty())
      record.stages[stage] +=
          std::chrono::duration<double, std::milli>(now - since).count();
    stage = next;
    since = now;
  }

  /// Runs `action` off the clock.
  void aside(function_ref<void()> action) {
    Clock::time_point start = Clock::now();
    action();
    since += Clock::now() - start;
  }

  void beforePass(StringRef pass, Operation *op);
  void afterPass(StringRef pass, Operation *op);
  void addRemark(const remark::detail::Remark &remark);
  void addExtraction(const ExtractionAction &action);
  void addDerivation(const DerivationAction &action);
  void addSelection(const SelectionAction &action);
  void addKernel(KernelOp kernel);

  MLIRContext &context;
  const Target &target;
  Record record;

private:
  using Clock = std::chrono::steady_clock;

  /// Where the forms of a `superopt.candidates` op come from.
  struct Lineage {
    size_t round, root;
    /// The extracted form behind each of its relaxed operands.
    SmallVector<unsigned> forms;
  };

  void forgetInlinedFunctions(Operation *module);

  std::string scheduleRules;
  bool isBackEnd = false;
  StringRef stage;
  Clock::time_point since;
  /// What the current pass runs on, if that is a function.
  FunctionOpInterface function;
  unsigned round = 0;
  ValueNames names;
  /// How each saturation of this round ended.
  SmallVector<std::string> endings;
  DenseMap<Operation *, Lineage> lineages;
};

void Recorder::Impl::beforePass(StringRef pass, Operation *op) {
  auto next = dyn_cast<FunctionOpInterface>(op);
  if (std::exchange(function, next) != next)
    round = 0;
  isBackEnd |= pass == "superopt-keep-entry";
  if (pass == "superopt-inline" && isBackEnd) {
    record.optimized = print(op);
    forgetInlinedFunctions(op);
  }
  if (pass != "convert-rvsdg-to-eqsat" || !function || function.isExternal())
    return;
  endings.clear();
  if (++round == 1)
    record.functions.push_back(
        {function.getName().str(), printRVSDG(op, &names)});
}

/// The optimizer leaves them in place, and the back end has now erased them.
void Recorder::Impl::forgetInlinedFunctions(Operation *module) {
  llvm::StringSet<> live = {""};
  module->walk([&](FunctionOpInterface op) { live.insert(op.getName()); });
  auto isDead = [&](const auto &item) { return !live.contains(item.function); };
  llvm::erase_if(record.rounds, isDead);
  llvm::erase_if(record.selections, isDead);
  llvm::erase_if(record.remarks, isDead);
  llvm::erase_if(record.functions, [&](const Record::Function &item) {
    return !live.contains(item.name);
  });
}

void Recorder::Impl::afterPass(StringRef pass, Operation *op) {
  if (pass == "superopt-select" && round == 1)
    record.functions.back().extracted = printRVSDG(op, /*names=*/nullptr);
  else if (pass == "superopt-choose-schedules")
    op->walk([&](KernelOp kernel) { addKernel(kernel); });
  else if (pass == "superopt-plan-workspace")
    record.scheduled = print(op);
}

void Recorder::Impl::addRemark(const remark::detail::Remark &remark) {
  SmallVector<std::string> parts;
  llvm::StringMap<std::string> metrics;
  for (const auto &[key, value, attribute] : remark.getArgs()) {
    metrics[key] = value;
    parts.push_back(key == "Remark" || key == "Reason"
                        ? value
                        : StringRef(key).lower() + " " + value);
  }
  StringRef name = remark.getRemarkName();
  if (name == "Saturate")
    endings.push_back(metrics["Stop"]);
  // The actions tell the same as these, and more.
  else if (name != "Extracted" && name != "Proposed")
    record.remarks.push_back({function ? function.getName().str() : "",
                              name.str(), describe(remark.getLocation()),
                              llvm::join(parts, ", ")});
}

void Recorder::Impl::addExtraction(const ExtractionAction &action) {
  // Sizes and constants alone are not worth a picture.
  if (!function || (action.sourceCost == 0 && action.forms.size() == 1))
    return;
  bool isNested = action.op->getParentOp()->getParentOp() != function;
  record.rounds.push_back(
      {function.getName().str(), isNested, round, action.sourceCost,
       action.replacesSource ? action.strictCost : action.sourceCost,
       endings.size() == 1 ? endings[0] : ""});
  if (round != 1)
    return;
  record.rounds.back().graph.emplace(action, names);
  for (auto [index, root] : llvm::enumerate(action.roots))
    if (root.candidates)
      lineages[root.candidates] = {record.rounds.size() - 1, index, root.forms};
}

/// The position of `form` among the relaxed forms, unless it is the strict one.
static std::optional<size_t> findRelaxed(Operation *op, Value form) {
  auto candidates = cast<CandidatesOp>(op);
  OperandRange relaxed = candidates.getRelaxed();
  if (form == candidates.getStrict())
    return std::nullopt;
  return llvm::find(relaxed, form) - relaxed.begin();
}

void Recorder::Impl::addDerivation(const DerivationAction &action) {
  auto found = lineages.find(action.op);
  if (found == lineages.end())
    return;
  SmallVector<unsigned> &forms = found->second.forms;
  std::optional<size_t> position = findRelaxed(action.op, action.origin);
  forms.push_back(position ? unsigned(forms[*position]) : 0);
}

void Recorder::Impl::addSelection(const SelectionAction &action) {
  // The source itself may hold such an op.
  auto found = lineages.find(action.op);
  if (found == lineages.end())
    return;
  const Lineage &lineage = found->second;
  Graph::Root &root = record.rounds[lineage.round].graph->roots[lineage.root];
  if (std::optional<size_t> position = findRelaxed(action.op, action.choice)) {
    root.kept = lineage.forms[*position];
    root.approximated = *position >= root.forms.size();
  }
  record.selections.push_back({function.getName().str(), root.name,
                               countElements(action.choice.getType()),
                               action.sourceCost, action.strictCost,
                               action.cost});
  lineages.erase(found);
}

void Recorder::Impl::addKernel(KernelOp op) {
  ScheduleAttr schedule = op.getScheduleAttr();
  Record::Kernel &kernel = record.kernels.emplace_back();
  kernel.schedule = formatSchedule(schedule);
  kernel.body = print(op);
  DesignSpace space(op, target, cantFail(ScheduleRules::parse(scheduleRules)));
  for (const ScheduleStep &step : space.find(schedule.getSketch())->steps) {
    auto spell = [&](const Decision &decision) {
      return decision.name + "=" +
             std::to_string(schedule.getDecision(decision.name));
    };
    kernel.steps.push_back(
        {step.text, llvm::join(llvm::map_range(step.decisions, spell), " ")});
  }
}

Recorder::Recorder(MLIRContext &context, const Target &target,
                   StringRef scheduleRules)
    : impl(std::make_unique<Impl>(context, target, scheduleRules)) {
  struct Streamer : remark::detail::MLIRRemarkStreamerBase {
    explicit Streamer(Impl &impl) : impl(impl) {}
    void streamOptimizationRemark(const remark::detail::Remark &r) override {
      impl.addRemark(r);
    }
    Impl &impl;
  };
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<Streamer>(*impl),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {"superopt", "superopt", "superopt", "superopt", "superopt"});
  context.registerActionHandler(
      [this](function_ref<void()> run, const tracing::Action &action) {
        if (const auto *extraction = dyn_cast<ExtractionAction>(&action))
          impl->aside([&] { impl->addExtraction(*extraction); });
        else if (const auto *derivation = dyn_cast<DerivationAction>(&action))
          impl->addDerivation(*derivation);
        else if (const auto *selection = dyn_cast<SelectionAction>(&action))
          impl->addSelection(*selection);
        run();
      });
}

Recorder::~Recorder() {
  impl->context.registerActionHandler(nullptr);
  impl->context.setRemarkEngine(nullptr);
}

void Recorder::beginStage(StringLiteral stage) { impl->beginStage(stage); }

void Recorder::observe(PassManager &pm) {
  struct Instrumentation : PassInstrumentation {
    explicit Instrumentation(Impl &impl) : impl(impl) {}
    void runBeforePass(Pass *pass, Operation *op) override {
      if (StringRef stage = getStage(pass->getArgument()); !stage.empty())
        impl.beginStage(stage);
      impl.aside([&] { impl.beforePass(pass->getArgument(), op); });
    }
    void runAfterPass(Pass *pass, Operation *op) override {
      impl.aside([&] { impl.afterPass(pass->getArgument(), op); });
    }
    Impl &impl;
  };
  pm.addInstrumentation(std::make_unique<Instrumentation>(*impl));
  impl->beginStage("Set up and inline");
}

Pages Recorder::finish(const Outcome &outcome) {
  impl->beginStage("");
  impl->record.target = impl->target.getChip();
  auto write = [&](std::unique_ptr<Writer> writer) {
    compose(impl->record, outcome, *writer);
    return writer->end();
  };
  return {write(createTextWriter()), write(createHtmlWriter())};
}
