//===- GenericBuilder.cpp - Elementwise work as one linalg.generic --------===//

#include "GenericBuilder.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

bool superopt::isTensorArithmetic(Operation *op) {
  return op && isElementwiseOnTensors(op) && isValueOp(op);
}

Value superopt::createCombiner(OpBuilder &builder, ReduceOp reduce,
                               Value element, Value partial) {
  return builder
      .create(reduce.getLoc(), reduce.getCombinerAttr(), {element, partial},
              partial.getType())
      ->getResult(0);
}

linalg::GenericOp GenericBuilder::build(ValueRange values, ValueRange outputs) {
  unsigned rank = cast<ShapedType>(outputs[0].getType()).getRank();
  AffineMap identity = outside.getMultiDimIdentityMap(rank);
  for (Value output : outputs)
    arguments.try_emplace({output, identity},
                          body->addArgument(getElementTypeOrSelf(output), loc));

  SmallVector<Value> yielded;
  for (Value value : values)
    yielded.push_back(getElement({value, identity}));
  return finish(yielded, outputs, identity);
}

linalg::GenericOp GenericBuilder::build(ReduceOp reduce, Value init) {
  Value partial = body->addArgument(getElementTypeOrSelf(init), loc);
  Value source = reduce.getSource();
  unsigned rank = reduce.getSource().getType().getRank();
  Value element = getElement({source, outside.getMultiDimIdentityMap(rank)});

  // A loop that no input has takes its size from an empty tensor.
  for (int64_t loop : reduce.getDimensions()) {
    if (llvm::any_of(maps,
                     [&](AffineMap map) { return map.isFunctionOfDim(loop); }))
      continue;
    Value empty = tensor::EmptyOp::create(
        outside, loc, ArrayRef(getSize(outside, loc, source, loop)),
        partial.getType());
    getInput({empty, AffineMap::get(rank, /*symbolCount=*/0,
                                    outside.getAffineDimExpr(loop))});
  }
  return finish(createCombiner(inside, reduce, element, partial), init,
                reduce.getResultMap());
}

linalg::GenericOp GenericBuilder::finish(ValueRange yielded, ValueRange outputs,
                                         AffineMap outputMap) {
  linalg::YieldOp::create(inside, loc, yielded);
  maps.append(outputs.size(), outputMap);
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop : llvm::seq(outputMap.getNumDims()))
    iterators.push_back(outputMap.isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  bool onTensors = isa<TensorType>(outputs[0].getType());
  auto generic = linalg::GenericOp::create(
      outside, loc, onTensors ? TypeRange(outputs) : TypeRange(), inputs,
      outputs, maps, iterators);
  generic.getRegion().push_back(body.release());
  return generic;
}

Value GenericBuilder::getElement(Access root) {
  SmallVector<Access> stack{root};
  while (!stack.empty()) {
    Access access = stack.back();
    SmallVector<Access> operands = getOperands(access);
    size_t depth = stack.size();
    for (Access operand : llvm::reverse(operands))
      if (!elements.contains(operand))
        stack.push_back(operand);
    if (stack.size() != depth)
      continue;
    if (!elements.contains(access))
      emit(access, operands);
    stack.pop_back();
  }
  return elements.at(root);
}

SmallVector<GenericBuilder::Access>
GenericBuilder::getOperands(Access access) const {
  auto [value, map] = access;
  if (!isa<TensorType>(value.getType()))
    return {};
  if (auto view = value.getDefiningOp<ViewOp>())
    return {{view.getSource(), view.getMap().compose(map)}};
  SmallVector<Access> operands;
  if (fuseArithmetic && isTensorArithmetic(value.getDefiningOp()))
    for (Value operand : value.getDefiningOp()->getOperands())
      operands.emplace_back(operand, map);
  return operands;
}

void GenericBuilder::emit(Access access, ArrayRef<Access> operands) {
  auto [value, map] = access;
  if (operands.empty()) {
    elements[access] = getInput(access);
    return;
  }
  Operation *op = value.getDefiningOp();
  if (isa<ViewOp>(op)) {
    Value element = elements.at(operands[0]);
    elements[access] = element;
    return;
  }
  IRMapping mapping;
  for (Access operand : operands)
    mapping.map(operand.first, elements.at(operand));
  Operation *scalar = inside.clone(*op, mapping);
  for (auto [tensor, element] :
       llvm::zip_equal(op->getResults(), scalar->getResults())) {
    element.setType(getElementTypeOrSelf(tensor));
    elements[{tensor, map}] = element;
  }
}

Value GenericBuilder::getInput(Access access) {
  auto [value, map] = access;
  if (!isa<TensorType>(value.getType()))
    return value;
  if (TypedAttr constant = getSplatConstant(value))
    return arith::ConstantOp::create(outside, value.getLoc(), constant);
  if (auto read = value.getDefiningOp<ReadOp>()) {
    reads.push_back(read);
    value = read.getBuffer();
  }
  Value &argument = arguments[{value, map}];
  if (!argument) {
    argument =
        body->insertArgument(inputs.size(), getElementTypeOrSelf(value), loc);
    inputs.push_back(value);
    maps.push_back(map);
  }
  return argument;
}
