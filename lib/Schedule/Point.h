//===- Point.h - The values of a kernel's stages at one place -------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_POINT_H
#define SUPEROPT_LIB_SCHEDULE_POINT_H

#include "Lanes.h"
#include "Nest.h"

namespace mlir::superopt {

/// A point of a nest, or `lanes.count` neighbours along `laneLoop`. It builds
/// each load and each stage when first asked, and remembers the value, so it
/// must not outlive the region that it built in, or move afterwards.
class Point {
public:
  /// At the origin.
  Point(const NestValues &values, Lanes lanes, unsigned laneLoop = 0);

  /// Goes to a row-major position among the loops of a group.
  Point &moveTo(unsigned group, Int position);

  /// The element that a stage reads: a scalar, a load, or its source's result.
  Value getOperand(unsigned stage, unsigned operand);
  /// Computes the stage as a map, unless the result is known.
  Value getResult(StageResult result);
  /// Runs the body of a stage on `outputs` in the place of its `outs`.
  SmallVector<Value> accumulate(unsigned stage, ArrayRef<Value> outputs);

  /// Values of a stage's body that do not depend on its `outs`.
  SmallVector<Value> evaluate(unsigned stage, ValueRange wanted);

  /// Supplies a value: that of a reduction, or one that the emitter holds.
  void setResult(StageResult result, Value value);
  /// Supplies the element that a stream would load, and its twins too.
  void setLoaded(unsigned stream, Value value) {
    loaded[values.nest->streams[stream].twin] = value;
  }

  /// A pointer to the first lane's element.
  Value getPointer(unsigned stream) const;
  Value load(unsigned stream);

  /// Computes all of `stages`, and then writes their stored results.
  void store(ArrayRef<unsigned> stages);

  const NestValues &values;
  Lanes lanes;
  unsigned laneLoop;
  /// Those of the first lane, of the type of the sizes. Null is 0.
  SmallVector<Value> coordinates;

private:
  SmallVector<Value> run(unsigned stage, ArrayRef<Value> outputs,
                         ValueRange wanted);
  SmallVector<Value> loaded;
  DenseMap<std::pair<unsigned, unsigned>, Value> results;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_POINT_H
