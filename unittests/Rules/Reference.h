//===- Reference.h - Terms of rules on the host's arithmetic --------------===//
//
// It shares nothing with the folder.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_UNITTESTS_RULES_REFERENCE_H
#define SUPEROPT_UNITTESTS_RULES_REFERENCE_H

#include "superopt/Rules/Rule.h"

#include "gtest/gtest.h"

#include <cmath>

namespace mlir::superopt::reference {

template <std::floating_point T>
T computeFloat(StringRef op, T a, T b, T c) {
  if (op == "maximumf" || op == "minimumf") {
    bool less = a < b || (a == b && std::signbit(a));
    return std::isunordered(a, b) ? NAN : less == (op == "minimumf") ? a : b;
  }
  if (op == "maxnumf" || op == "minnumf")
    return op == "maxnumf" ? std::fmax(a, b) : std::fmin(a, b);
  using Wide = long double;
  static const llvm::StringMap<T (*)(T, T, T)> ops = {
      {"addf", [](T a, T b, T) { return a + b; }},
      {"subf", [](T a, T b, T) { return a - b; }},
      {"mulf", [](T a, T b, T) { return a * b; }},
      {"divf", [](T a, T b, T) { return a / b; }},
      {"negf", [](T a, T, T) { return -a; }},
      {"absf", [](T a, T, T) { return std::abs(a); }},
      {"fma", [](T a, T b, T c) { return std::fma(a, b, c); }},
      {"sqrt", [](T a, T, T) { return std::sqrt(a); }},
      {"rsqrt", [](T a, T, T) { return 1 / std::sqrt(a); }},
      {"exp", [](T a, T, T) { return std::exp(a); }},
      {"exp2", [](T a, T, T) { return std::exp2(a); }},
      {"expm1", [](T a, T, T) { return std::expm1(a); }},
      {"log", [](T a, T, T) { return std::log(a); }},
      {"log2", [](T a, T, T) { return std::log2(a); }},
      {"log1p", [](T a, T, T) { return std::log1p(a); }},
      {"erf", [](T a, T, T) { return std::erf(a); }},
      {"erfc", [](T a, T, T) { return std::erfc(a); }},
      {"sinh", [](T a, T, T) { return std::sinh(a); }},
      {"cosh", [](T a, T, T) { return std::cosh(a); }},
      {"sin", [](T a, T, T) { return std::sin(a); }},
      {"cos", [](T a, T, T) { return std::cos(a); }},
      {"tan", [](T a, T, T) { return std::tan(a); }},
      {"asin", [](T a, T, T) { return std::asin(a); }},
      {"acos", [](T a, T, T) { return std::acos(a); }},
      {"atan", [](T a, T, T) { return std::atan(a); }},
      {"atan2", [](T a, T b, T) { return std::atan2(a, b); }},
      {"copysign", [](T a, T b, T) { return std::copysign(a, b); }},
      {"tanh", [](T a, T, T) { return std::tanh(a); }},
      {"powf", [](T a, T b, T) { return T(std::pow(Wide(a), Wide(b))); }},
      {"fpowi", [](T a, T b, T) { return T(std::pow(Wide(a), Wide(b))); }}};
  EXPECT_TRUE(ops.contains(op)) << "no reference for " << op.str();
  return ops.contains(op) ? ops.at(op)(a, b, c) : NAN;
}

/// An integer of at most 16 bits, or poison.
struct Integer {
  static Integer wrap(int64_t number, unsigned width) {
    return {llvm::SignExtend64(number, width), width};
  }
  int64_t getUnsigned() const { return value & ((1 << width) - 1); }

  int64_t value = 0;
  unsigned width = 1;
  bool poison = false;
};

inline bool compare(uint64_t predicate, Integer a, Integer b) {
  int64_t s = a.value - b.value, u = a.getUnsigned() - b.getUnsigned();
  const bool results[] = {s == 0, s != 0,  (s < 0), s <= 0,  (s > 0),
                          s >= 0, (u < 0), u <= 0,  (u > 0), u >= 0};
  return results[predicate];
}

/// The op `term`, with a result of `width` bits. Nothing if it is not valid, or
/// if it is a division that is not in the graph.
inline std::optional<Integer>
computeInteger(const Term &term, ArrayRef<Integer> operands, unsigned width) {
  StringRef op = term.op->name.split('.').second;
  Integer a = operands.front(), b = operands.back();
  if (op == "select")
    return a.poison ? Integer{0, width, true} : operands[a.value ? 1 : 2];
  if ((op.starts_with("ext") && a.width >= width) ||
      (op == "trunci" && a.width <= width) ||
      (op == "bitcast" && a.width != width) ||
      (term.op->trait == ScalarOp::Division && (b.value == 0 || b.value == -1)))
    return std::nullopt;

  int64_t x = a.value, y = b.value, u = a.getUnsigned(), v = b.getUnsigned();
  if (op.starts_with("sh") && v >= width)
    return Integer{0, width, true};
  // The exact result on the signed and on the unsigned operands.
  using Both = std::pair<int64_t, int64_t>;
  using Function = Both (*)(int64_t, int64_t, int64_t, int64_t);
#define OP(NAME, SIGNED, UNSIGNED)                                             \
  {                                                                            \
    NAME, [](int64_t x, int64_t y, int64_t u, int64_t v) {                     \
      return Both(SIGNED, UNSIGNED);                                           \
    }                                                                          \
  }
  static const llvm::StringMap<Function> ops = {
      OP("addi", x + y, u + v),
      OP("subi", x - y, u - v),
      OP("muli", x * y, u * v),
      OP("shli", x << v, u << v),
      OP("trunci", x, u),
      OP("divsi", x / y, x % y),
      OP("divui", u / v, u % v),
      OP("shrsi", x >> v, u % (1 << v)),
      OP("shrui", u >> v, u % (1 << v)),
      OP("remsi", x % y, 0),
      OP("remui", u % v, 0),
      OP("floordivsi", std::floor(double(x) / y), 0),
      OP("ceildivsi", std::ceil(double(x) / y), 0),
      OP("ceildivui", std::ceil(double(u) / v), 0),
      OP("andi", x & y, 0),
      OP("ori", x | y, 0),
      OP("xori", x ^ y, 0),
      OP("minsi", std::min(x, y), 0),
      OP("maxsi", std::max(x, y), 0),
      OP("minui", std::min(u, v), 0),
      OP("maxui", std::max(u, v), 0),
      OP("absi", std::abs(x), 0),
      OP("extsi", x, 0),
      OP("extui", u, 0),
      OP("bitcast", x, 0),
      OP("index_cast", x, 0),
      OP("index_castui", u, 0),
      OP("mulsi_extended", x * y, 0),
      OP("mului_extended", u * v, 0),
      OP("cmpi", 0, 0)};
#undef OP
  if (!ops.contains(op)) {
    ADD_FAILURE() << "no reference for " << op.str();
    return std::nullopt;
  }
  // For a division or a right shift, `second` is the remainder.
  auto [first, second] = ops.at(op)(x, y, u, v);
  if (term.predicate)
    first = compare(*term.predicate, a, b);
  Integer result =
      Integer::wrap(first >> width * term.result.value_or(0), width);
  result.poison =
      a.poison || b.poison ||
      (hasAny(term.flags, Flags::NSW) && result.value != first) ||
      (hasAny(term.flags, Flags::NUW) && result.getUnsigned() != second) ||
      (hasAny(term.flags, Flags::Exact) && second != 0);
  return result;
}

} // namespace mlir::superopt::reference

#endif // SUPEROPT_UNITTESTS_RULES_REFERENCE_H
