//===- TensorTape.cpp - A summed result's source and forms, as nodes ------===//

#include "TensorTape.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/FloatRange.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;
using llvm::Expected;

/// A node with the type of `value`.
static Expected<Node> createNode(Value value) {
  std::optional<Scalar> type = Scalar::get(value.getType());
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (!type || (!tensor && isa<ShapedType>(value.getType())))
    return createStringError("the type of a value cannot be evaluated");
  Node node;
  node.type = *type;
  node.isIndex = value.getType().isIndex();
  if (tensor)
    node.shape.assign(tensor.getShape());
  return node;
}

/// Whether `op` is a node with operands.
static bool isInner(Operation *op) {
  if (auto dim = dyn_cast_if_present<tensor::DimOp>(op))
    return dim.getConstantIndex() &&
           isa<RankedTensorType>(dim.getSource().getType());
  return isSummedConeOp(op) && !isa<arith::ConstantOp>(op);
}

/// Equal for ops that compute the same from the same operands.
static Attribute getSignature(Operation *op) {
  return ArrayAttr::get(op->getContext(),
                        {op->getName().getIdentifier(), op->getAttrDictionary(),
                         TypeAttr::get(op->getResult(0).getType())});
}

static SmallVector<unsigned, 4>
getGroupStarts(ArrayRef<ReassociationIndices> groups) {
  SmallVector<unsigned, 4> starts = {0};
  for (const ReassociationIndices &group : groups)
    starts.push_back(starts.back() + group.size());
  return starts;
}

/// From the loops of a reduction, the reduced ones last, to its source.
static AffineMap getSourceMap(rvsdg::ReduceOp op) {
  unsigned kept = 0, reduced = op.getType().getRank();
  SmallVector<unsigned> loops;
  for (int64_t dim : llvm::seq(op.getSource().getType().getRank()))
    loops.push_back(llvm::is_contained(op.getDimensions(), dim) ? reduced++
                                                                : kept++);
  return AffineMap::getPermutationMap(loops, op.getContext());
}

/// Fills in what `op` says apart from its operands.
static void describeOp(Operation *op, Node &node) {
  Opcode add = node.type.format ? Opcode::AddF : Opcode::AddI;
  node.kind = TypeSwitch<Operation *, Node::Kind>(op)
                  .Case([&](tensor::DimOp dim) {
                    node.statics = {*dim.getConstantIndex()};
                    return Node::Size;
                  })
                  .Case([&](rvsdg::ReduceOp reduce) {
                    node.maps = {getSourceMap(reduce)};
                    node.combiner = *lookupOpcode(reduce.getCombiner());
                    return Node::Sum;
                  })
                  .Case([&](rvsdg::ContractOp contract) {
                    node.maps = {contract.getLhsMap(), contract.getRhsMap()};
                    node.combiner = add;
                    node.precision = getPrecision(op);
                    return Node::Sum;
                  })
                  .Case([&](rvsdg::ViewOp view) {
                    node.maps = {view.getMap()};
                    node.statics = node.shape;
                    return Node::View;
                  })
                  .Case([&](tensor::CollapseShapeOp collapse) {
                    node.dimensions =
                        getGroupStarts(collapse.getReassociationIndices());
                    return Node::Collapse;
                  })
                  .Case([&](tensor::ExpandShapeOp expand) {
                    node.dimensions =
                        getGroupStarts(expand.getReassociationIndices());
                    node.statics.assign(expand.getStaticOutputShape());
                    return Node::Expand;
                  })
                  .Case([&](tensor::ExtractSliceOp slice) {
                    llvm::append_range(node.statics, slice.getStaticOffsets());
                    llvm::append_range(node.statics, slice.getStaticSizes());
                    llvm::append_range(node.statics, slice.getStaticStrides());
                    llvm::SmallBitVector kept = slice.getDroppedDims().flip();
                    llvm::append_range(node.dimensions, kept.set_bits());
                    return Node::Slice;
                  })
                  .Case([&](tensor::ConcatOp concat) {
                    node.statics = {int64_t(concat.getDim())};
                    return Node::Concat;
                  })
                  .Default(Node::Map);
}

NodeId TensorTape::intern(const void *identity, Node node) {
  auto operands = llvm::to_vector(node.operands);
  llvm::append_range(operands, node.sizes);
  auto [entry, isNew] =
      ids.try_emplace({identity, node.formula, operands}, nodes.size());
  if (isNew)
    nodes.push_back(std::move(node));
  return entry->second;
}

Cell Node::read(int64_t position) const {
  APInt bits(type.width, 0);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    unsigned bytes = llvm::divideCeil(type.width, 8);
    uint64_t word = 0;
    std::memcpy(&word, &resource.getData()[position * bytes], bytes);
    bits = APInt(64, word).trunc(type.width);
  } else if (auto integers = dyn_cast<DenseIntElementsAttr>(value)) {
    bits = integers.getValues<APInt>()[position];
  } else if (auto reals = dyn_cast<DenseFPElementsAttr>(value)) {
    bits = reals.getValues<APFloat>()[position].bitcastToAPInt();
  } else if (auto integer = dyn_cast<IntegerAttr>(value)) {
    bits = integer.getValue();
  } else {
    bits = cast<FloatAttr>(value).getValue().bitcastToAPInt();
  }
  if (type.format)
    return {.real = type.fromBits(bits.getSExtValue())};
  return {.integer = bits.getSExtValue()};
}

Expected<NodeId> TensorTape::addLeaf(Value leaf) {
  Expected<Node> node = createNode(leaf);
  if (!node)
    return node.takeError();
  auto constant = leaf.getDefiningOp<arith::ConstantOp>();
  Attribute value = constant ? constant.getValue() : nullptr;
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
  if (TypedAttr splat = rvsdg::getSplatConstant(leaf)) {
    node->kind = Node::Splat;
    node->value = splat;
    value = ArrayAttr::get(leaf.getContext(),
                           {splat, TypeAttr::get(leaf.getType())});
  } else if (isa_and_present<DenseElementsAttr>(value) ||
             (resource && int64_t(resource.getData().size()) ==
                              resource.getType().getNumElements() *
                                  llvm::divideCeil(node->type.width, 8))) {
    node->kind = Node::Dense;
    node->value = value;
  } else {
    node->range = getLeafRange(leaf);
    return intern(leaf.getAsOpaquePointer(), std::move(*node));
  }
  return intern(value.getAsOpaquePointer(), std::move(*node));
}

Expected<std::pair<Formula *, Formula *>> TensorTape::compile(Operation *op,
                                                              bool isSource) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (isSource)
    called.insert({op->getName(), type});
  // An implementation may depend on a constant operand, such as an exponent.
  SmallVector<Attribute> key = {getSignature(op)};
  for (Value operand : op->getOperands()) {
    Attribute constant = rvsdg::getSplatConstant(operand);
    key.push_back(constant ? constant
                           : TypeAttr::get(getElementTypeOrSelf(operand)));
  }
  auto &known = compiled[ArrayAttr::get(op->getContext(), key)];
  if (known.first)
    return known;

  Block scratch;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&scratch);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    operands.push_back(
        scratch.addArgument(getElementTypeOrSelf(operand), op->getLoc()));
    if (TypedAttr constant = rvsdg::getSplatConstant(operand))
      operands.back() =
          arith::ConstantOp::create(builder, op->getLoc(), constant);
  }
  Operation *scalar = builder.clone(*op);
  scalar->setOperands(operands);
  Value result = scalar->getResult(0);
  result.setType(type);

  Tape tape({platform.getTarget(op)});
  Expected<Slot> written = tape.addSource(result, result);
  if (!written)
    return written.takeError();
  bool isNewFunction = libraryError == LibraryError::BeyondSource &&
                       !called.contains({op->getName(), type});
  Expected<Slot> run = tape.addForm(
      result, isNewFunction ? LibraryError::Documented : libraryError);
  if (!run)
    return run.takeError();
  auto create = [&](Slot root) {
    Formula &formula = formulas.emplace_back(*getOpcode(op), tape.slice(root));
    for (const Variable &variable : tape.getVariables())
      formula.variables.push_back(
          cast<BlockArgument>(variable.leaf).getArgNumber());
    formula.isUncertain =
        llvm::any_of(formula.program, std::mem_fn(&Step::isUncertain));
    formula.evaluator = std::make_unique<Evaluator>(formula.program);
    return &formula;
  };
  known.first = create(*written);
  known.second = *run == *written ? known.first : create(*run);
  return known;
}

Expected<TensorTape::Twins>
TensorTape::addOp(Operation *op, ArrayRef<Twins> operands, bool isSource) {
  Expected<Node> node = createNode(op->getResult(0));
  if (!node)
    return node.takeError();
  if (op->getNumResults() != 1)
    return createStringError("'" + op->getName().getStringRef() +
                             "' cannot be evaluated");
  describeOp(op, *node);
  std::pair<Formula *, Formula *> twins;
  if (node->kind == Node::Map)
    if (llvm::Error error = compile(op, isSource).moveInto(twins))
      return error;

  size_t numElementOperands =
      node->kind == Node::Size ? 0 : getElementOperands(op).size();
  const void *signature = getSignature(op).getAsOpaquePointer();
  auto create = [&](NodeId Twins::*which, Formula *formula) {
    Node copy = *node;
    copy.formula = formula;
    for (auto [index, operand] : llvm::enumerate(operands)) {
      if (index < numElementOperands)
        copy.operands.push_back(operand.*which);
      else
        copy.sizes.push_back(operand.written);
    }
    return intern(signature, std::move(copy));
  };
  NodeId written = create(&Twins::written, twins.first);
  bool isSharedDecision = twins.first && written < sourceEnd &&
                          getKind(twins.first->opcode) == OpcodeKind::Decision;
  if (isSource || isSharedDecision)
    return Twins{written, written};
  return Twins{written, create(&Twins::run, twins.second)};
}

Expected<TensorTape::Twins> TensorTape::add(Value root, PartFn getPart,
                                            bool isSource) {
  DenseMap<Value, Twins> done;
  SmallVector<Value> stack = {root};
  while (!stack.empty()) {
    Value value = stack.back();
    Operation *op = value.getDefiningOp();
    Value part = isa_and_present<CandidatesOp>(op) ? getPart(op) : Value();
    bool isOp = isInner(op);
    ValueRange operands = isOp ? ValueRange(op->getOperands()) : ValueRange();
    if (part)
      operands = ValueRange(part);

    SmallVector<Twins, 3> known;
    for (Value operand : llvm::reverse(operands)) {
      if (auto found = done.find(operand); found != done.end())
        known.insert(known.begin(), found->second);
      else
        stack.push_back(operand);
    }
    if (known.size() != operands.size())
      continue;
    stack.pop_back();
    auto [entry, isNew] = done.try_emplace(value);
    Twins &twins = entry->second;
    if (!isNew)
      continue;
    if (part) {
      twins = known.front();
    } else if (isOp) {
      if (llvm::Error error = addOp(op, known, isSource).moveInto(twins))
        return error;
    } else {
      if (llvm::Error error = addLeaf(value).moveInto(twins.written))
        return error;
      twins.run = twins.written;
    }
  }
  return done.at(root);
}

Expected<NodeId> TensorTape::addSource(Value root, PartFn getPart) {
  Expected<Twins> twins = add(root, getPart, /*isSource=*/true);
  if (!twins)
    return twins.takeError();
  sourceEnd = nodes.size();
  return twins->written;
}

Expected<NodeId> TensorTape::addForm(Value root, PartFn getPart) {
  Expected<Twins> twins = add(root, getPart, /*isSource=*/false);
  if (!twins)
    return twins.takeError();
  return twins->run;
}

SmallVector<NodeId> TensorTape::slice(NodeId root, bool sizes) const {
  llvm::BitVector needed(root + 1);
  needed.set(root);
  for (int id = root; id >= 0; id = needed.find_prev(id)) {
    for (NodeId operand : nodes[id].operands)
      needed.set(operand);
    if (sizes)
      for (NodeId operand : nodes[id].sizes)
        needed.set(operand);
  }
  return llvm::to_vector_of<NodeId>(needed.set_bits());
}
