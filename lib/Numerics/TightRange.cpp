//===- TightRange.cpp - Ranges that know an input is one value ------------===//

#include "superopt/Numerics/TightRange.h"
#include "superopt/Numerics/Tape.h"

#include <bit>
#include <map>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr unsigned maxVariables = 8;
/// The steps that are evaluated for each end of a range, and what a function
/// counts as.
constexpr unsigned maxSteps = 1 << 14, functionSteps = 128;
/// How often one variable's range is halved at most.
constexpr unsigned maxDepth = 7;

namespace {
/// A part of the inputs' ranges.
struct RangeBox {
  SmallVector<FloatRange, 4> sides;
  unsigned numSplits = 0;
};

class Splitter {
public:
  explicit Splitter(const Program &program)
      : program(program), values(program.size()) {}

  /// A number that the result, times `sign`, does not exceed in `whole`.
  double getBound(const RangeBox &whole, int sign) {
    std::multimap<double, RangeBox, std::greater<>> boxes;
    auto add = [&](RangeBox box) {
      FloatRange range = evaluate(box);
      boxes.emplace(sign > 0 ? range.hi : -range.lo, std::move(box));
    };
    add(whole);
    for (work = 0; work < maxSteps; work += 2 * program.size()) {
      if (boxes.begin()->second.numSplits == maxDepth * whole.sides.size())
        break;
      RangeBox lower = std::move(boxes.extract(boxes.begin()).mapped());
      unsigned side = lower.numSplits++ % lower.sides.size();
      RangeBox upper = lower;
      FloatRange range = lower.sides[side];
      lower.sides[side].hi = upper.sides[side].lo =
          std::clamp(range.lo / 2 + range.hi / 2, range.lo, range.hi);
      add(std::move(lower));
      add(std::move(upper));
    }
    return boxes.begin()->first;
  }

private:
  FloatRange evaluate(const RangeBox &box) {
    for (auto [slot, step] : llvm::enumerate(program)) {
      if (step.opcode == Opcode::Variable)
        values[slot] = box.sides[step.immediate.integer];
      else if (step.opcode == Opcode::Constant && step.type.format)
        values[slot] = FloatRange::get(step.immediate.real);
      else if (getKind(step.opcode) != OpcodeKind::Function)
        values[slot] = apply(step);
      else
        values[slot] = applyOnce(slot);
    }
    return values.back();
  }

  FloatRange apply(const Step &step) const {
    if (step.instruction || step.opcode == Opcode::UIToFP)
      return {};
    ArrayRef<Slot> slots = step.operands;
    return applyRounded(
        step.opcode, step.type,
        llvm::map_to_vector<3>(slots, [&](Slot slot) { return values[slot]; }),
        /*isSquare=*/slots.size() > 1 && slots[0] == slots[1]);
  }

  /// Functions are slow, and boxes share their sides.
  FloatRange applyOnce(Slot slot) {
    std::vector<uint64_t> key = {slot};
    for (Slot operand : program[slot].operands) {
      const FloatRange &x = values[operand];
      llvm::append_values(key, std::bit_cast<uint64_t>(x.lo),
                          std::bit_cast<uint64_t>(x.hi), x.mayBeNaN);
    }
    auto [entry, isNew] = known.try_emplace(std::move(key));
    if (isNew) {
      entry->second = apply(program[slot]);
      work += functionSteps;
    }
    return entry->second;
  }

  const Program &program;
  size_t work = 0;
  std::vector<FloatRange> values;
  std::map<std::vector<uint64_t>, FloatRange> known;
};
} // namespace

/// Whether two steps read one value that is not a constant.
static bool sharesValues(const Program &program) {
  SmallVector<std::optional<Slot>> users(program.size());
  for (auto [slot, step] : llvm::enumerate(program))
    for (Slot operand : step.operands)
      if (program[operand].opcode != Opcode::Constant &&
          std::exchange(users[operand], Slot(slot)).value_or(slot) != slot)
        return true;
  return false;
}

FloatRange numerics::getTightRange(Value value, FloatRanges &ranges) {
  FloatRange range = ranges.get(value);
  Tape tape{Platform()};
  std::optional<Slot> root =
      llvm::expectedToOptional(tape.addSource(value, value));
  if (!root || tape.getVariables().size() > maxVariables)
    return range;
  RangeBox whole;
  for (const Variable &variable : tape.getVariables()) {
    whole.sides.push_back(ranges.get(variable.leaf));
    if (!whole.sides.back().isFinite())
      return range;
  }
  Program program = tape.slice(*root);
  if (whole.sides.empty() || !sharesValues(program))
    return range;
  Splitter splitter(program);
  double lo = -splitter.getBound(whole, -1);
  return range.meet({lo, splitter.getBound(whole, 1)});
}
