//===- ReductionSketches.cpp - The sketches for reductions on a GPU -------===//
//
// All are plans of one emitter. They differ in which decisions they leave open.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "RowLaunches.h"
#include "superopt/Schedule/Passes.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using Rule = ScheduleRule;
using SharedKernel = std::shared_ptr<const RowKernel>;

/// With more reductions, each does not get a sketch of its own.
static constexpr size_t maxSingleSketches = 4;

static constexpr std::pair<StringLiteral, int64_t RowPlan::*> decisions[] = {
    {"threads", &RowPlan::threads}, {"groups", &RowPlan::groups},
    {"width", &RowPlan::width},     {"unroll", &RowPlan::unroll},
    {"tile", &RowPlan::tile},       {"cluster", &RowPlan::cluster},
    {"blocks", &RowPlan::blocks}};

namespace {
/// A sketch whose decisions are those of a plan.
struct Form {
  bool isOpen(int64_t RowPlan::*decision) const {
    return decision == &RowPlan::blocks ? splits : plan.*decision == 0;
  }

  StringLiteral name;
  /// Its open decisions are 0.
  RowPlan plan;
  bool splits = false;
};
} // namespace

/// The like of `plan` that takes any strides and addresses.
static RowVariant getStridedVariant(RowPlan plan) {
  constexpr int64_t maxUnroll = 4;
  plan.unroll = plan.holding == Holding::Registers
                    ? maxUnroll
                    : std::min(plan.unroll, maxUnroll);
  plan.width = plan.tile = 1;
  plan.holding = Holding::Nowhere;
  plan.isOnline = false;
  return {plan, /*isStrided=*/true};
}

static SmallVector<Form> getForms(const RowKernel &kernel, bool isRelaxed) {
  bool isAssociative = kernel.reduction.isAssociative();
  bool hasClusters = Limits::get(kernel.target).clusterSize > 1;
  RowPlan open{.threads = 0, .groups = 0, .width = 0, .unroll = 0};
  open.cluster = isAssociative && hasClusters ? 0 : 1;
  RowPlan tiled = open;
  if (RowLayout(kernel, kernel.dense, {.tile = 32}).getTileRows() > 1)
    tiled.tile = 0;
  SmallVector<Form> forms{{"row_stream", tiled}};
  if (!isAssociative)
    return forms;

  std::optional<int64_t> length =
      kernel.dense.getCount(Reduction::reduced).getConstant();
  if (!kernel.rereads.empty() && length > 0) {
    forms.push_back({"row_registers", open});
    forms.back().plan.holding = Holding::Registers;
    forms.back().plan.unroll = 1;
    forms.push_back({"row_shared", open});
    forms.back().plan.holding = Holding::Shared;
  }
  if (kernel.online && isRelaxed &&
      length.value_or(anySize) >= OnlineSum::minLength) {
    forms.push_back({"row_online", open});
    forms.back().plan.isOnline = true;
  }
  tiled.cluster = 1;
  forms.push_back({"row_split", tiled, /*splits=*/true});
  return forms;
}

namespace {
/// A sketch of one plan.
class PlanSketch : public Sketch {
public:
  PlanSketch(KernelOp op, SharedKernel rows)
      : Sketch(op, rows->target), rows(std::move(rows)) {}

protected:
  virtual RowPlan getPlan(ScheduleAttr schedule) const = 0;

  SharedKernel rows;

private:
  RowLayout getLayout(ScheduleAttr schedule) const {
    return {*rows, rows->dense, getPlan(schedule)};
  }

  std::string findConflict(ScheduleAttr schedule) const override {
    return getPlan(schedule).findConflict().str();
  }

  Resources getResources(ScheduleAttr schedule) const override {
    return getLayout(schedule).getResources();
  }

  double estimate(ScheduleAttr schedule) const override {
    return getLayout(schedule).estimate();
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    RowPlan plan = getPlan(schedule);
    emitVariants(kernel, symbols, *rows, {{plan}, getStridedVariant(plan)});
  }
};

/// What the rule `cross-thread` makes alone.
class CrossThreadSketch : public PlanSketch {
public:
  /// Without `only`, which numbers the reductions, all go across threads.
  CrossThreadSketch(KernelOp op, SharedKernel rows,
                    ArrayRef<unsigned> reductions, std::optional<unsigned> only)
      : PlanSketch(op, std::move(rows)), reductions(reductions), only(only) {}

private:
  static Decision getDecision() {
    return Decision::powersOfTwo("threads", 4, 512);
  }

  std::string getName() const override {
    return only ? llvm::formatv("cross_thread_{0}", *only).str()
                : "cross_thread";
  }

  SmallVector<ScheduleStep> getSteps() const override {
    SmallVector<ScheduleStep> steps{{Rule::CrossThread,
                                     "give each row a group of threads",
                                     {getDecision()}}};
    for (auto [number, stage] : llvm::enumerate(reductions)) {
      const Combiner &combiner = *rows->reduction.stages[stage].combiner;
      std::optional<arith::AtomicRMWKind> kind = combiner.getKind(0);
      if (only.value_or(number) == number)
        steps.push_back(
            {Rule::CrossThread,
             llvm::formatv("compute reduction {0} ({1}) across the group, at "
                           "its consumer",
                           number, kind ? stringifyEnum(*kind) : "selection")});
    }
    return steps;
  }

  RowPlan getPlan(int64_t threads) const {
    constexpr int64_t blockThreads = 128, columns = 8;
    RowPlan plan{threads, std::max<int64_t>(blockThreads / threads, 1)};
    if (rows->hasColumns)
      plan.groups = std::min(std::max(plan.groups, columns),
                             Limits::get(target).threads / threads);
    if (only)
      plan.onlyStage = reductions[*only];
    return plan;
  }

  RowPlan getPlan(ScheduleAttr schedule) const override {
    return getPlan(schedule.getDecision("threads"));
  }

  void choose(Choice &choice) const override {
    choice.make(
        "threads",
        std::ranges::min(getDecision().candidates, {}, [&](int64_t threads) {
          return RowLayout(*rows, rows->dense, getPlan(threads)).estimate();
        }));
  }

  SmallVector<unsigned> reductions;
  std::optional<unsigned> only;
};

class FormSketch : public PlanSketch {
public:
  FormSketch(KernelOp op, SharedKernel rows, Form form)
      : PlanSketch(op, std::move(rows)), form(form) {}

  SmallVector<ScheduleStep> getSteps() const override {
    SmallVector<ScheduleStep> steps;
    auto add = [&](std::optional<Rule> rule, StringRef text, StringRef name,
                   int64_t greatest, bool isOptional = true) {
      steps.push_back({rule,
                       text.str(),
                       {Decision::powersOfTwo(name, 1, greatest)},
                       isOptional});
    };
    Limits limits = Limits::get(target);
    add(Rule::CrossThread, "reduce each row across a group of threads",
        "threads", limits.threads);
    add(std::nullopt,
        rows->hasColumns ? "give a block several groups, side by side"
                         : "give a block several groups",
        "groups", limits.threads);
    if (form.isOpen(&RowPlan::cluster))
      add(Rule::CrossThread, "spread each group over a cluster of blocks",
          "cluster", limits.clusterSize);
    if (form.splits)
      steps.push_back(
          {Rule::RFactor,
           "split the rows among blocks, and merge in a later launch",
           {{"blocks", {128, 256, 512, 1024, 2048}, 4096}}});
    if (form.isOpen(&RowPlan::tile))
      add(Rule::Tile, "give a thread several rows", "tile", 32);
    if (form.plan.holding != Holding::Nowhere)
      steps.push_back({Rule::Cache, form.plan.holding == Holding::Registers
                                        ? "hold the row in registers"
                                        : "hold the row in shared memory"});
    if (form.plan.isOnline)
      steps.push_back({Rule::Online, "sum against the maximum so far"});
    add(Rule::Vectorize,
        rows->hasColumns ? "take an element of several rows in an access"
                         : "take several elements of a row in an access",
        "width", 16);
    if (form.isOpen(&RowPlan::unroll))
      add(Rule::Unroll, "keep several accesses in flight", "unroll", 16,
          /*isOptional=*/
          (form.splits || form.plan.isOnline ||
           form.plan.holding != Holding::Nowhere));
    return steps;
  }

private:
  std::string getName() const override { return form.name.str(); }

  RowPlan getPlan(function_ref<int64_t(StringRef)> get) const {
    RowPlan plan = form.plan;
    for (auto [name, decision] : decisions)
      if (form.isOpen(decision))
        plan.*decision = get(name);
    return plan;
  }

  RowPlan getPlan(ScheduleAttr schedule) const override {
    return getPlan([&](StringRef name) { return schedule.getDecision(name); });
  }

  void choose(Choice &choice) const override {
    RowPlan plan = findBestPlan(
        *rows, getPlan([&](StringRef name) { return choice.get(name); }),
        form.splits);
    for (auto [name, decision] : decisions)
      if (form.isOpen(decision))
        choice.make(name, plan.*decision);
  }

  Form form;
};

/// For dynamic sizes: the best plan for each of a few ranges of them.
class BySizeSketch : public Sketch {
public:
  BySizeSketch(KernelOp op, SharedKernel rows, ArrayRef<Form> forms)
      : Sketch(op, rows->target), rows(std::move(rows)), forms(forms) {}

  /// Each range, with the sizes that stand for it.
  static SmallVector<RowVariant> getRanges(const RowKernel &kernel) {
    constexpr int64_t many = 1 << 24;
    bool hasColumns = kernel.hasColumns;
    bool hasDynamicRows =
        !kernel.dense.getCount(Reduction::parallel).getConstant();
    std::optional<int64_t> length =
        kernel.dense.getCount(Reduction::reduced).getConstant();
    SmallVector<RowVariant> ranges;
    auto add = [&](bool isStrided, RowSizes sizes, int64_t maxRows,
                   int64_t maxLength) {
      ranges.push_back({{}, isStrided, sizes, maxRows, maxLength});
    };
    if (length && (!hasDynamicRows || *length < (hasColumns ? 256 : 8192)))
      return ranges;
    if (hasColumns && hasDynamicRows)
      add(false, {3, 1 << 20}, 16, anySize);
    if (length) {
      add(false, {hasColumns ? 1024 : 8}, hasColumns ? 16384 : 64, anySize);
      add(false, {hasColumns ? 1 << 18 : 4096}, anySize, anySize);
      add(true, {hasColumns ? 4096 : 256}, anySize, anySize);
      return ranges;
    }
    add(false, {many / 8, 7}, anySize, 16);
    add(false, {hasColumns ? 8192 : many / 256, 256}, anySize, 1024);
    add(true, {hasColumns ? 8192 : many / 128, 128}, anySize, 1024);
    if (!hasColumns)
      add(false, {many / 4096, 4096}, anySize, 32768);
    // Many long rows need not be split, which would read them in every pass.
    bool mayStayWhole =
        hasDynamicRows && !hasColumns && !kernel.rereads.empty();
    add(false, {hasColumns ? 1024 : 16, 1 << 20}, mayStayWhole ? 64 : anySize,
        anySize);
    if (mayStayWhole)
      add(false, {512, 1 << 17}, anySize, anySize);
    add(true, {hasColumns ? 1024 : 16, 1 << 18}, anySize, anySize);
    return ranges;
  }

private:
  std::string getName() const override { return "row_by_size"; }

  SmallVector<ScheduleStep> getSteps() const override {
    SmallVector<ScheduleStep> steps{
        {std::nullopt, "choose a schedule of the other sketches at each call"}};
    for (const Form &form : forms)
      for (ScheduleStep &step : FormSketch(kernel, rows, form).getSteps())
        if (step.rule && llvm::none_of(steps, [&](const ScheduleStep &other) {
              return other.rule == step.rule;
            }))
          steps.push_back({step.rule, step.text});
    return steps;
  }

  void choose(Choice &) const override {}

  /// Sets the variant's plan, and returns its estimate.
  double plan(RowVariant &variant) const {
    double least = INFINITY;
    for (Form form : forms) {
      if (variant.isStrided
              ? form.plan.isOnline || form.plan.holding != Holding::Nowhere
              : form.plan.isOnline && variant.maxLength <= 1024)
        continue;
      // Vectors seldom divide a small size.
      if (std::min(variant.maxRows, variant.maxLength) <= 16 ||
          variant.isStrided)
        form.plan.width = 1;
      if (variant.isStrided || variant.maxRows <= 16)
        form.plan.tile = 1;
      // Only a split spreads few rows over the machine, however long they are.
      int64_t count = rows->dense.getCount(Reduction::parallel)
                          .getConstant()
                          .value_or(variant.sizes.rows);
      if (count < 64 && variant.sizes.length && variant.maxLength == anySize)
        form.plan.cluster = 1;
      RowPlan plan = findBestPlan(*rows, form.plan, form.splits, variant.sizes);
      double time =
          RowLayout(*rows, rows->dense, plan, variant.sizes).estimate();
      if (time < least)
        std::tie(variant.plan, least) = std::pair(plan, time);
    }
    return least;
  }

  /// No other sketch of reductions does better over all sizes.
  double estimate(ScheduleAttr) const override {
    double least = INFINITY;
    for (const Form &form : forms)
      least =
          std::min(least, RowLayout(*rows, rows->dense,
                                    findBestPlan(*rows, form.plan, form.splits))
                              .estimate());
    return 0.99 * least;
  }

  void emit(ScheduleAttr, SymbolTable &symbols) const override {
    SmallVector<RowVariant> variants = getRanges(*rows);
    for (RowVariant &variant : variants)
      plan(variant);
    emitVariants(kernel, symbols, *rows, variants);
  }

  SharedKernel rows;
  SmallVector<Form> forms;
};
} // namespace

void superopt::addGPUReductionSketches(KernelOp kernel, const Target &target,
                                       SketchList &list) {
  std::optional<Reduction> reduction = Reduction::analyze(kernel);
  if (!reduction)
    return;
  auto rows = std::make_shared<const RowKernel>(std::move(*reduction), target);
  SmallVector<unsigned> reductions;
  for (auto [stage, info] : llvm::enumerate(rows->reduction.stages))
    if (info.combiner)
      reductions.push_back(stage);
  auto addCrossThread = [&](std::optional<unsigned> only) {
    list.push_back(
        std::make_unique<CrossThreadSketch>(kernel, rows, reductions, only));
  };
  if (reductions.size() > 1 && reductions.size() <= maxSingleSketches)
    llvm::for_each(llvm::seq<unsigned>(reductions.size()), addCrossThread);
  if (!reductions.empty())
    addCrossThread(std::nullopt);

  auto function = kernel->getParentOfType<FunctionOpInterface>();
  SmallVector<Form> forms =
      getForms(*rows, function && function->hasAttr(relaxedAttrName));
  for (const Form &form : forms)
    list.push_back(std::make_unique<FormSketch>(kernel, rows, form));
  if (!BySizeSketch::getRanges(*rows).empty())
    list.push_back(std::make_unique<BySizeSketch>(kernel, rows, forms));
}
