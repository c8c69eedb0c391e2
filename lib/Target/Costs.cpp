//===- Costs.cpp - What ops cost on each target ---------------------------===//
//
// A cost is a reciprocal throughput per element, in f32 additions. Those of
// functions, divisions and hardware estimates are measured, and stand in the
// files under Costs/. The simple ops cost their instructions. The generic
// target and the older x86 levels count as AVX2, and every GPU as Hopper.
//
//===----------------------------------------------------------------------===//

#include "CostOverrides.h"

#include "superopt/DialectSuperoptInterface.h"
#include "superopt/Target/Target.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// The cost on types of up to 32 bits, and on wider ones.
struct Cost {
  double narrow, wide;
};

struct Row {
  /// The ops that share the row, separated by spaces.
  StringLiteral names;
  Cost cpu, gpu;
};
} // namespace

// clang-format off
constexpr Row rows[] = {
    // Glue, which leaves no instruction in a loop.
    {"arith.constant superopt.candidates tensor.empty",
                                          {0, 0},          {0, 0}},
    {"arith.bitcast memref.dim rvsdg.view tensor.dim",
                                          {0.01, 0.01},    {0.01, 0.01}},

    // Integers.
    {"arith.addi arith.andi arith.ori arith.subi arith.xori",
                                          {0.5, 1},        {1, 2}},
    {"arith.shli arith.shrsi arith.shrui",
                                          {0.75, 1.5},     {1, 2}},
    {"arith.maxsi arith.maxui arith.minsi arith.minui math.absi",
                                          {0.75, 2},       {1, 3}},
    {"arith.extsi arith.extui arith.index_cast arith.index_castui "
     "arith.trunci",                      {0.5, 0.5},      {0.5, 0.5}},
    {"arith.muli",                        {2, 6},          {2, 6}},
    {"arith.mulsi_extended arith.mului_extended",
                                          {5, 16},         {4, 14}},
    {"arith.divsi arith.divui arith.remsi arith.remui",
                                          {60, 100},       {25, 80}},
    {"arith.ceildivsi arith.ceildivui arith.floordivsi",
                                          {65, 110},       {30, 90}},
    {"math.ctlz math.ctpop math.cttz",    {4, 8},          {4, 8}},
    {"math.ipowi",                        {100, 300},      {100, 300}},

    // A comparison and its select are often one minimum or maximum.
    {"arith.cmpf arith.cmpi arith.select",
                                          {0.6, 1.2},      {1, 2}},

    // Floats. A GPU applies a sign to an operand for free.
    {"arith.negf math.absf",              {0.5, 1},        {0.1, 0.1}},
    {"arith.addf arith.mulf arith.subf",  {1, 2},          {1, 2}},
    {"math.fma",                          {1.1, 2.2},      {1.1, 2.2}},
    {"math.copysign",                     {1, 2},          {1, 1}},
    {"math.isfinite math.isinf math.isnan math.isnormal",
                                          {1.5, 3},        {1.5, 3}},
    {"math.clampf",                       {8, 16},         {2, 12}},
    {"arith.extf arith.truncf",           {1.5, 4},        {1, 4}},
    {"arith.fptosi arith.fptoui arith.sitofp arith.uitofp",
                                          {1, 4},          {3, 4}},
    {"arith.remf",                        {300, 400},      {80, 160}},
};

/// Guesses at the cheapest approximations on up to 32 bits, on a CPU and a GPU.
constexpr struct {
  StringLiteral name;
  double cpu, gpu;
} plausibleCosts[] = {
    {"arith.divf", 6, 5},  {"math.sqrt", 9, 5},   {"math.rsqrt", 7, 5},
    {"math.exp", 12, 6},   {"math.exp2", 12, 5},  {"math.tanh", 19, 12},
    {"math.log", 26, 6},   {"math.log2", 26, 5},  {"math.log10", 26, 6}};
// clang-format on

constexpr double unknownCost = 4;
/// Without an instruction, a fused multiply-add is a scalar library call, or on
/// 16-bit types a long sequence in f64.
constexpr double emulatedFmaCost = 60;

/// The rows, and the lines of `measured`, which is a costs file.
static llvm::StringMap<Cost> makeTable(Cost Row::*column, StringRef measured) {
  llvm::StringMap<Cost> table;
  for (const Row &row : rows)
    for (StringRef name : llvm::split(row.names, ' '))
      table[name] = row.*column;
  for (StringRef line : llvm::split(measured, '\n')) {
    SmallVector<StringRef> words;
    llvm::SplitString(line.split('#').first, words);
    if (double cost = 0; words.size() == 3 && !words[2].getAsDouble(cost)) {
      Cost &both = table.try_emplace(words[0], cost, cost).first->second;
      (words[1] == "f64" ? both.wide : both.narrow) = cost;
    }
  }
  // A CPU runs `rsqrt` as a root and a quotient, and its divider hides less of
  // the two than of each alone. The one op must not lose to its own expansion.
  Cost root = table.at("math.sqrt"), quotient = table.at("arith.divf");
  Cost &both = table["math.rsqrt"];
  both = {std::min(both.narrow, root.narrow + quotient.narrow - 1),
          std::min(both.wide, root.wide + quotient.wide - 2)};
  Cost power = table.at("math.powf"), sine = table.at("math.sin");
  table["math.fpowi"] = power;
  table["math.sincos"] = {1.5 * sine.narrow, 1.5 * sine.wide};
  return table;
}

static const llvm::StringMap<Cost> &getTable(const Target &target) {
#include "MeasuredCosts.inc"
  static const llvm::StringMap<Cost> tables[] = {makeTable(&Row::cpu, avx2),
                                                 makeTable(&Row::cpu, avx512),
                                                 makeTable(&Row::gpu, hopper)};
  return tables[target.isGpu() ? 2 : target.getVectorBits() == 512];
}

/// What the dialect of an op that no table knows says that it costs.
static std::optional<double> askDialect(StringRef name, Type elementType,
                                        StringRef chip) {
  if (!elementType)
    return std::nullopt;
  MLIRContext *context = elementType.getContext();
  auto *hooks = dyn_cast_if_present<DialectSuperoptInterface>(
      context->getLoadedDialect(name.split('.').first));
  if (!hooks)
    return std::nullopt;
  std::optional<double> cost = hooks->getCost(
      {{name, context}, elementType, chip.empty() ? "generic" : chip});
  // Extraction relies on costs that are ordered and never negative.
  if (!cost || std::isnan(*cost))
    return std::nullopt;
  return std::clamp(*cost, 0.0, maxCost);
}

double Target::getCost(StringRef name, Type elementType,
                       bool approximate) const {
  if (overrides)
    if (std::optional<double> cost = overrides->lookup(name, elementType))
      return *cost;
  unsigned width = 32;
  if (elementType && elementType.isIntOrIndexOrFloat())
    width = elementType.isIndex() ? 64 : elementType.getIntOrFloatBitWidth();
  if (name == "math.fma" && (!fma || (kind == Kind::X86 && width == 16)))
    return emulatedFmaCost;
  auto found = getTable(*this).find(name);
  if (found == getTable(*this).end())
    return askDialect(name, elementType, chip).value_or(unknownCost);
  if (width > 32)
    return found->second.wide;
  if (approximate)
    for (const auto &plausible : plausibleCosts)
      if (plausible.name == name)
        return std::min(found->second.narrow,
                        isGpu() ? plausible.gpu : plausible.cpu);
  return found->second.narrow;
}

double Target::getCost(Operation *op) const {
  // This library comes before the dialect that defines the op.
  StringRef name = op->getName().getStringRef();
  if (name == "superopt.approx")
    name = op->getAttrOfType<StringAttr>("instruction");
  Type type;
  if (op->getNumOperands() > 0)
    type = getElementTypeOrSelf(op->getOperand(0));
  else if (op->getNumResults() > 0)
    type = getElementTypeOrSelf(op->getResult(0));
  // A conversion costs by its wider side.
  if (name == "arith.extf")
    type = getElementTypeOrSelf(op->getResult(0));
  return getCost(name, type);
}

LogicalResult Target::loadCosts(StringRef path, MLIRContext *context) {
  overrides = CostOverrides::load(path, context);
  return success(overrides != nullptr);
}

Target Target::getGeneric() const {
  Target generic;
  generic.overrides = overrides;
  return generic;
}
