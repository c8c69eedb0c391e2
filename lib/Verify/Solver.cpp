//===- Solver.cpp - Asks Z3 whether a formula can hold --------------------===//

#include "Solver.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

constexpr size_t maxCases = 64;
/// A step of real algebra takes much longer than one on bits.
constexpr unsigned realStepCost = 16;
/// What a cell of a multiplier costs at the least.
constexpr unsigned stepsPerCell = 64;

static z3::config &getConfig() {
  static z3::config *config = [] {
    // What SMT-LIB leaves open, the encodings never look at.
    z3::set_param("rewriter.hi_fp_unspecified", true);
    static z3::config defaults;
    return &defaults;
  }();
  return *config;
}

Solver::Solver(unsigned effort)
    : context(getConfig()), effort(effort),
      forBits(z3::tactic(context, "fpa2bv") & z3::tactic(context, "simplify") &
              z3::tactic(context, "qfbv")),
      forReals(z3::tactic(context, "bit-blast") &
               z3::tactic(context, "qfnra-nlsat")) {
  Z3_set_error_handler(context, [](Z3_context context, Z3_error_code code) {
    llvm::report_fatal_error(Twine("Z3: ") + Z3_get_error_msg(context, code));
  });
}

void Solver::limit(z3::solver &solver, unsigned steps) {
  // To Z3, 0 is no limit.
  solver.set("rlimit", std::max(steps, 1u));
}

/// Visits each op of `formula` once.
static void walk(const expr &formula,
                 function_ref<void(const expr &, Z3_decl_kind)> visit) {
  DenseSet<unsigned> seen;
  std::vector<expr> stack = {formula};
  while (!stack.empty()) {
    expr op = stack.back();
    stack.pop_back();
    if (op.num_args() == 0 || !seen.insert(op.id()).second)
      continue;
    visit(op, op.decl().decl_kind());
    for (unsigned i = 0, e = op.num_args(); i != e; ++i)
      stack.push_back(op.arg(i));
  }
}

/// Z3 builds a whole multiplier or divider without looking at its limit.
static bool isTooWide(const expr &formula, unsigned steps) {
  uint64_t cells = 0;
  walk(formula, [&](const expr &op, Z3_decl_kind kind) {
    if (llvm::is_contained({Z3_OP_BMUL, Z3_OP_BUDIV_I, Z3_OP_BUREM_I,
                            Z3_OP_BSDIV_I, Z3_OP_BSREM_I},
                           kind))
      cells += uint64_t(getWidth(op)) * getWidth(op) * (op.num_args() - 1);
  });
  return cells * stepsPerCell > steps;
}

/// What the solver is told about a call of a real function.
static expr getAxiom(const expr &y) {
  std::string name = y.decl().name().str();
  expr x = y.arg(0);
  if (name == "math.sqrt")
    return x < 0 || (y >= 0 && y * y == x);
  if (name == "math.exp" || name == "math.exp2" || name == "math.cosh")
    return y > 0;
  if (name == "math.tanh" || name == "math.erf")
    return -1 < y && y < 1;
  if (name == "math.floor")
    return y <= x && x < y + 1;
  return y.ctx().bool_val(true);
}

/// Makes each call a variable, keeping that equal arguments give equal results.
/// What is impossible then is also impossible for the true functions.
static expr eliminateCalls(expr formula) {
  z3::context &context = formula.ctx();
  std::vector<expr> calls;
  walk(formula, [&](const expr &op, Z3_decl_kind kind) {
    if (kind == Z3_OP_UNINTERPRETED || kind == Z3_OP_IS_INT)
      calls.push_back(op);
  });
  z3::expr_vector from(context), to(context);
  for (auto [index, call] : llvm::enumerate(calls)) {
    if (call.is_real())
      formula = formula && getAxiom(call);
    for (const expr &other : ArrayRef(calls).take_front(index)) {
      if (!eq(call.decl(), other.decl()))
        continue;
      expr consistent = call == other;
      for (unsigned i = 0, e = call.num_args(); i != e; ++i)
        consistent = consistent || call.arg(i) != other.arg(i);
      formula = formula && consistent;
    }
    from.push_back(call);
    to.push_back(context.constant(context.int_symbol(index), call.get_sort()));
  }
  return formula.substitute(from, to);
}

static APInt toBits(const expr &value) {
  if (value.is_bool())
    return APInt(1, value.is_true());
  if (value.is_bv())
    return APInt(getWidth(value), Z3_get_numeral_string(value.ctx(), value),
                 /*radix=*/10);
  // A question mark ends the digits if there are more.
  std::string digits = value.get_decimal_string(/*precision=*/400);
  return APFloat(APFloat::IEEEdouble(), StringRef(digits).rtrim('?'))
      .bitcastToAPInt();
}

Solver::Answer Solver::solve(const Claim &claim, const expr &goal) {
  expr formula = goal.simplify();
  if (formula.is_false())
    return {.impossible = true};
  if (isTooWide(formula, effort))
    return {};
  bool real = claim.instance->real;
  z3::solver solver = (real ? forReals : forBits).mk_solver();
  limit(solver, real ? effort / realStepCost : effort);
  solver.add(eliminateCalls(formula).simplify());
  z3::check_result result = solver.check();
  if (result != z3::sat)
    return {.impossible = result == z3::unsat};
  z3::model model = solver.get_model();
  return {.example = llvm::map_to_vector(claim.inputs, [&](const Input &input) {
            return toBits(
                model.eval(input.constant, /*model_completion=*/true));
          })};
}

std::optional<std::vector<SmallVector<expr>>>
Solver::listConstants(const Claim &claim) {
  if (!llvm::is_contained(claim.isConstant, true))
    return std::nullopt;
  z3::solver solver(context, z3::solver::simple());
  limit(solver, effort / maxCases);
  solver.add(claim.fires || claim.exceeds);
  std::vector<SmallVector<expr>> cases;
  while (cases.size() <= maxCases) {
    z3::check_result result = solver.check();
    if (result != z3::sat)
      return result == z3::unsat ? std::optional(cases) : std::nullopt;
    z3::model model = solver.get_model();
    SmallVector<expr> &values = cases.emplace_back();
    expr differs = context.bool_val(false);
    for (auto [input, isConstant] : llvm::zip(claim.inputs, claim.isConstant)) {
      values.push_back(isConstant ? model.eval(input.constant,
                                               /*model_completion=*/true)
                                  : input.constant);
      differs = differs || input.constant != values.back();
    }
    solver.add(differs);
  }
  return std::nullopt;
}
