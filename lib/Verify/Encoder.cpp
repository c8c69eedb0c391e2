//===- Encoder.cpp - The meaning of the ops on integers -------------------===//

#include "Encoder.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using z3::expr;

expr verify::getBits(z3::context &context, const APInt &bits) {
  return context.bv_val(toString(bits, 10, /*Signed=*/false).c_str(),
                        bits.getBitWidth());
}

expr verify::toBit(const expr &condition) {
  z3::context &context = condition.ctx();
  return ite(condition, context.bv_val(1, 1), context.bv_val(0, 1));
}

expr verify::resize(const expr &bits, unsigned width, bool isSigned) {
  unsigned from = getWidth(bits);
  if (width == from)
    return bits;
  if (width < from)
    return bits.extract(width - 1, 0);
  return isSigned ? sext(bits, width - from) : zext(bits, width - from);
}

static expr countOnes(const expr &bits) {
  unsigned width = getWidth(bits), countWidth = llvm::Log2_32(width) + 1;
  expr count = bits.ctx().bv_val(0, countWidth);
  for (unsigned i = 0; i != width; ++i)
    count = count + resize(bits.extract(i, i), countWidth, /*isSigned=*/false);
  return resize(count, width, /*isSigned=*/false);
}

static expr countZeros(const expr &bits, bool leading) {
  unsigned width = getWidth(bits);
  expr count = bits.ctx().bv_val(width, width);
  for (unsigned zeros = width; zeros--;) {
    unsigned i = leading ? width - 1 - zeros : zeros;
    count =
        ite(bits.extract(i, i) == 1, bits.ctx().bv_val(zeros, width), count);
  }
  return count;
}

expr verify::applyFunction(const Twine &name, ArrayRef<expr> arguments,
                           const z3::sort &result) {
  z3::context &context = result.ctx();
  z3::sort_vector domain(context);
  for (const expr &argument : arguments)
    domain.push_back(argument.get_sort());
  return context.function(name.str().c_str(), domain, result)(arguments.size(),
                                                              arguments.data());
}

expr verify::compareIntegers(StringRef predicate, const expr &a,
                             const expr &b) {
  if (predicate == "eq" || predicate == "ne")
    return predicate == "eq" ? a == b : a != b;
  const expr &x = predicate[1] == 'l' ? a : b, &y = predicate[1] == 'l' ? b : a;
  if (predicate[0] == 'u')
    return predicate[2] == 't' ? ult(x, y) : ule(x, y);
  return predicate[2] == 't' ? x < y : x <= y;
}

expr Encoder::choose() {
  std::string name = (side + " choice " + Twine(choices.size())).str();
  return choices.emplace_back(context.bool_const(name.c_str()));
}

std::optional<Symbolic> Encoder::encode(const TypedOp &op) {
  if (op.name == "arith.select") {
    const Symbolic &a = op.operands[1], &b = op.operands[2];
    expr condition = op.operands[0].value == 1;
    return Symbolic{op.type, ite(condition, a.value, b.value),
                    op.operands[0].poison ||
                        ite(condition, a.poison, b.poison)};
  }
  expr poison = context.bool_val(false);
  bool hasFloat = isa<FloatType>(op.type);
  for (const Symbolic &operand : op.operands) {
    poison = poison || operand.poison;
    hasFloat |= isa<FloatType>(operand.type);
  }
  std::optional<expr> value = !hasFloat ? encodeInteger(op, poison)
                              : real    ? encodeReal(op, poison)
                                        : encodeFloat(op, poison);
  if (!value)
    return std::nullopt;
  return Symbolic{op.type, *value, poison};
}

std::optional<expr> Encoder::encodeDivision(const TypedOp &op, expr &poison) {
  const expr &a = op.operands[0].value, &b = op.operands[1].value;
  bool isSigned = op.name.ends_with("si");
  // Poison could be any number, so also one that traps. The remainder overflows
  // where the quotient does, since one instruction computes both.
  undefined = undefined || op.operands[1].poison || b == 0;
  if (isSigned) {
    expr least = getBits(context, APInt::getSignedMinValue(getWidth(a)));
    undefined = undefined || (b == -1 && (op.operands[0].poison || a == least));
  }
  expr quotient = isSigned ? a / b : udiv(a, b);
  expr remainder = isSigned ? srem(a, b) : urem(a, b);
  if (op.has(Flags::Exact))
    poison = poison || remainder != 0;
  if (op.name.contains("rem"))
    return remainder;
  expr isNegative = isSigned ? (a ^ b) < 0 : context.bool_val(false);
  if (op.name.contains("ceil"))
    return ite(remainder != 0 && !isNegative, quotient + 1, quotient);
  if (op.name.contains("floor"))
    return ite(remainder != 0 && isNegative, quotient - 1, quotient);
  return quotient;
}

std::optional<expr> Encoder::encodeInteger(const TypedOp &op, expr &poison) {
  StringRef name = op.name.split('.').second;
  const expr &a = op.operands.front().value, &b = op.operands.back().value;
  unsigned width = getBitWidth(op.type);

  // An op wraps if it gives another number on wider operands.
  auto wrapping = [&](unsigned wide, auto compute) {
    expr result = compute(a, b);
    for (bool isSigned : {false, true})
      if (op.has(isSigned ? Flags::NSW : Flags::NUW))
        poison = poison || compute(resize(a, wide, isSigned),
                                   resize(b, wide, isSigned)) !=
                               resize(result, wide, isSigned);
    return result;
  };
  if (name == "addi")
    return wrapping(width + 1, std::plus<>());
  if (name == "subi")
    return wrapping(width + 1, std::minus<>());
  if (name == "muli")
    return wrapping(2 * width, std::multiplies<>());
  if (name == "addui_extended")
    return op.result == 0 ? a + b : toBit(ult(a + b, a));
  if (name == "mulsi_extended" || name == "mului_extended") {
    bool isSigned = name == "mulsi_extended";
    expr wide = resize(a, 2 * width, isSigned) * resize(b, 2 * width, isSigned);
    return op.result == 0 ? a * b : wide.extract(2 * width - 1, width);
  }
  if (llvm::is_contained({"divsi", "divui", "ceildivsi", "ceildivui",
                          "floordivsi", "remsi", "remui"},
                         name))
    return encodeDivision(op, poison);

  if (name == "shli" || name == "shrsi" || name == "shrui") {
    poison = poison || ule(context.bv_val(width, width), b);
    expr result = name == "shli"    ? shl(a, b)
                  : name == "shrsi" ? ashr(a, b)
                                    : lshr(a, b);
    if (op.has(Flags::NSW))
      poison = poison || ashr(result, b) != a;
    if (op.has(Flags::NUW))
      poison = poison || lshr(result, b) != a;
    if (op.has(Flags::Exact))
      poison = poison || shl(result, b) != a;
    return result;
  }

  if (name == "andi")
    return a & b;
  if (name == "ori")
    return a | b;
  if (name == "xori")
    return a ^ b;
  if (name == "minsi" || name == "maxsi")
    return name == "minsi" ? ite(a < b, a, b) : ite(a < b, b, a);
  if (name == "minui" || name == "maxui")
    return name == "minui" ? ite(ult(a, b), a, b) : ite(ult(a, b), b, a);
  if (name == "cmpi")
    return toBit(compareIntegers(op.predicate, a, b));
  if (name == "absi")
    return ite(a < 0, -a, a);
  if (name == "ctpop")
    return countOnes(a);
  if (name == "ctlz" || name == "cttz")
    return countZeros(a, /*leading=*/name == "ctlz");

  if (name == "extsi" || name == "index_cast" || name == "bitcast")
    return resize(a, width, /*isSigned=*/true);
  if (name == "extui" || name == "index_castui" || name == "trunci") {
    expr result = resize(a, width, /*isSigned=*/false);
    for (bool isSigned : {false, true})
      if (op.has(isSigned ? Flags::NSW : Flags::NUW))
        poison = poison || resize(result, getWidth(a), isSigned) != a;
    return result;
  }

  if (name == "ipowi") {
    // A negative power is a truncated reciprocal.
    undefined = undefined || (b < 0 && a == 0);
    expr power = context.bv_val(1, width), square = a;
    for (unsigned i = 0; i != width; ++i, square = square * square)
      power = ite(b.extract(i, i) == 1, power * square, power);
    return ite(b < 0 && a != 1 && a != -1, context.bv_val(0, width), power);
  }
  return std::nullopt;
}
