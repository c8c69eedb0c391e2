//===- Costs.cpp - What ops cost on each target ---------------------------===//
//
// Estimates of reciprocal throughput per element, in f32 additions. The CPU
// column describes vector code with fused multiply-adds, and also serves the
// generic target. The GPU column describes a data-center part, whose special
// function unit works beside the others and whose f64 runs at half rate.
//
//===----------------------------------------------------------------------===//

#include "CostOverrides.h"

#include "superopt/Target/Target.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// The cost on types of up to 32 bits, on wider ones, and of the cheapest
/// plausible approximation on the former (0 if there is none).
struct Cost {
  double narrow, wide, approximate = 0;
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
    {"arith.maxnumf arith.minnumf",       {2.5, 5},        {1, 4}},
    {"arith.maximumf arith.minimumf",     {4, 8},          {1, 6}},
    {"math.clampf",                       {8, 16},         {2, 12}},
    {"arith.extf arith.truncf",           {1.5, 4},        {1, 4}},
    {"arith.fptosi arith.fptoui arith.sitofp arith.uitofp",
                                          {1, 4},          {3, 4}},
    {"math.ceil math.floor math.roundeven math.trunc",
                                          {1, 2},          {3, 4}},
    {"math.round",                        {4, 8},          {6, 10}},
    {"arith.divf",                        {6, 18},         {12, 30, 3}},
    {"math.sqrt",                         {9, 38},         {10, 30, 2}},
    {"math.rsqrt",                        {14, 54},        {5, 24, 2}},
    {"arith.remf",                        {300, 400},      {80, 160}},

    // Elementary functions.
    {"math.exp",                          {18, 40, 12},    {21, 45, 3}},
    {"math.exp2",                         {16, 38, 12},    {5, 42, 2}},
    {"math.expm1",                        {19, 56},        {21, 55}},
    {"math.log math.log10",               {26, 52},        {30, 75, 3}},
    {"math.log2",                         {26, 52},        {30, 75, 2}},
    {"math.log1p",                        {28, 70},        {33, 90}},
    {"math.tanh",                         {24, 80, 19},    {30, 90, 8}},
    {"math.erf",                          {32, 70},        {33, 110}},
    {"math.erfc",                         {60, 130},       {55, 160}},
    {"math.cos math.sin",                 {28, 56},        {32, 70}},
    {"math.sincos",                       {50, 100},       {42, 95}},
    {"math.tan",                          {48, 110},       {45, 120}},
    {"math.acos math.asin math.atan",     {36, 90},        {32, 100}},
    {"math.atan2",                        {56, 130},       {55, 150}},
    {"math.cosh math.sinh",               {36, 80},        {30, 90}},
    {"math.acosh math.asinh math.atanh",  {64, 150},       {55, 170}},
    {"math.cbrt",                         {36, 80},        {22, 70}},
    {"math.fpowi math.powf",              {90, 180},       {80, 240}},

    // Hardware estimates. Subnormals take a test and two scalings.
    {"ex2.approx.ftz.f32 lg2.approx.ftz.f32 rcp.approx.ftz.f32 "
     "rsqrt.approx.ftz.f32 sqrt.approx.ftz.f32 tanh.approx.f32",
                                          {2, 2},          {2, 2}},
    {"ex2.approx.f32 lg2.approx.f32 rsqrt.approx.f32 sqrt.approx.f32",
                                          {5, 5},          {5, 5}},
    {"div.full.f32",                      {8, 8},          {8, 8}},
    {"cos.approx.ftz.f32 sin.approx.ftz.f32 rcp.approx.ftz.f64 "
     "rsqrt.approx.ftz.f64",              {3, 3},          {3, 3}},
    {"vrcpps vrsqrtps",                   {2, 2},          {2, 2}},
    {"vrcp14pd vrcp14ps vrsqrt14pd vrsqrt14ps",
                                          {3, 6},          {3, 6}},
};
// clang-format on

constexpr double unknownCost = 4;
/// Without an instruction, a fused multiply-add is a scalar library call, or on
/// 16-bit types a long sequence in f64.
constexpr double emulatedFmaCost = 60;

static const Row *lookupRow(StringRef name) {
  static const llvm::StringMap<const Row *> index = [] {
    llvm::StringMap<const Row *> index;
    for (const Row &row : rows)
      for (StringRef name : llvm::split(row.names, ' '))
        index[name] = &row;
    return index;
  }();
  return index.lookup(name);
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
  const Row *row = lookupRow(name);
  if (!row)
    return unknownCost;
  const Cost &cost = isGpu() ? row->gpu : row->cpu;
  if (width > 32)
    return cost.wide;
  return approximate && cost.approximate > 0 ? cost.approximate : cost.narrow;
}

double Target::getCost(Operation *op) const {
  // This library comes before the dialect that defines the op.
  StringRef name = op->getName().getStringRef();
  if (name == "superopt.approx")
    name = op->getAttrOfType<StringAttr>("instruction");
  Type type;
  if (op->getNumOperands() > 0)
    type = getElementTypeOrSelf(op->getOperand(0));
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
