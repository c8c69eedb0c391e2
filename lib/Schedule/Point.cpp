//===- Point.cpp - The values of a kernel's stages at one place -----------===//

#include "Point.h"
#include "Loops.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

Point::Point(const NestValues &values, Lanes lanes, unsigned laneLoop)
    : values(values), lanes(lanes), laneLoop(laneLoop),
      coordinates(values.sizes.size()), loaded(values.streams.size()) {}

Point &Point::moveTo(unsigned group, Int position) {
  llvm::copy(delinearize(position, values.getSizes(group)),
             coordinates.begin() + values.nest->groupStarts[group]);
  return *this;
}

static Type getElementType(const NestValues &values, unsigned stream) {
  return getElementTypeOrSelf(values.nest->streams[stream].memref);
}

Value Point::getPointer(unsigned stream) const {
  ImplicitLocOpBuilder &builder = lanes.builder;
  ArrayRef<Value> strides = values.streams[stream].strides;
  Int offset(builder, strides.front().getType(), 0);
  for (auto [coordinate, stride] : llvm::zip(coordinates, strides))
    if (coordinate)
      offset = offset + Int(builder, coordinate) * stride;
  return advance(builder, values.streams[stream].pointer,
                 getElementType(values, stream), offset);
}

Value Point::load(unsigned stream) {
  stream = values.nest->streams[stream].twin;
  if (!loaded[stream])
    loaded[stream] =
        lanes.load(getElementType(values, stream), getPointer(stream),
                   values.streams[stream].strides[laneLoop]);
  return loaded[stream];
}

Value Point::getOperand(unsigned stage, unsigned operand) {
  const Stage &reader = values.nest->graph->stages[stage];
  if (std::optional<StageResult> source = reader.sources[operand])
    return getResult(*source);
  if (std::optional<unsigned> stream = values.nest->findStream(stage, operand))
    return load(*stream);
  return lanes.splat(reader.op->getOperand(operand));
}

SmallVector<Value> Point::run(unsigned stage, ArrayRef<Value> outputs,
                              ValueRange wanted) {
  const Nest &nest = *values.nest;
  const Stage &current = nest.graph->stages[stage];
  SmallVector<Value> arguments;
  for (unsigned operand :
       llvm::seq<unsigned>(current.op->getNumOperands() - outputs.size()))
    arguments.push_back(current.reads(operand) ? getOperand(stage, operand)
                                               : Value());
  llvm::append_range(arguments, outputs);
  auto getIndex = [&](unsigned own) {
    std::optional<unsigned> loop = current.loops[own];
    std::optional<unsigned> position = loop ? nest.positions[*loop] : loop;
    if (!position)
      return LaneIndex();
    return LaneIndex{coordinates[*position], position == laneLoop};
  };
  return lanes.evaluate(current.op, arguments, getIndex, wanted);
}

SmallVector<Value> Point::accumulate(unsigned stage, ArrayRef<Value> outputs) {
  return run(stage, outputs, {});
}

SmallVector<Value> Point::evaluate(unsigned stage, ValueRange wanted) {
  linalg::GenericOp op = values.nest->graph->stages[stage].op;
  return run(stage, SmallVector<Value>(op.getNumDpsInits()), wanted);
}

void Point::setResult(StageResult result, Value value) {
  results[{result.stage, result.result}] = value;
}

Value Point::getResult(StageResult result) {
  std::pair key(result.stage, result.result);
  if (!results.contains(key))
    for (auto [number, value] : llvm::enumerate(accumulate(result.stage, {})))
      results.try_emplace({result.stage, number}, value);
  return results.at(key);
}

void Point::store(ArrayRef<unsigned> stages) {
  const Nest &nest = *values.nest;
  SmallVector<std::pair<unsigned, Value>> writes;
  for (unsigned stage : stages) {
    const Stage &current = nest.graph->stages[stage];
    for (auto [result, isStored] : llvm::enumerate(current.isStored))
      if (isStored)
        writes.emplace_back(
            *nest.findStream(stage, current.op.getNumDpsInputs() + result),
            getResult({stage, unsigned(result)}));
  }
  for (auto [stream, value] : writes)
    lanes.store(value, getPointer(stream),
                values.streams[stream].strides[laneLoop]);
}
