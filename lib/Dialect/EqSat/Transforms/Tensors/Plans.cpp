//===- Plans.cpp - Ways to compute a tensor, with their costs -------------===//

#include "Plans.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using rvsdg::Work;

Price Price::after(Work work, Price lhs, Price rhs) {
  std::optional<double> folded;
  if (lhs.constantSize && rhs.constantSize)
    folded = work.getFoldedSize(*lhs.constantSize + *rhs.constantSize);
  return {lhs.cost + rhs.cost + (folded ? 0 : work.steps), folded};
}

const Plan *Plans::getGiven(ClassId id, ArrayRef<Index> subscripts, Price price,
                            ClassId sum) {
  Plan given{.kind = Plan::Given, .price = price, .id = id, .sum = sum};
  for (Index index : subscripts) {
    Subscripts parts = indices.getParts(index);
    given.subscripts.append(parts);
    given.groups.push_back(parts.size());
  }
  given.indices = subtract(given.subscripts, pinned);
  return keep(std::move(given));
}

const Plan *Plans::repeat(const Plan *given, ArrayRef<Index> repeats) {
  Plan repeated = *given;
  llvm::append_range(repeated.indices, repeats);
  llvm::append_range(repeated.subscripts, repeats);
  repeated.numRepeats = repeats.size();
  return keep(std::move(repeated));
}

const Plan *Plans::getNumber(const Rational &number) {
  return keep({.kind = Plan::Number, .price = {0, 0}, .number = number});
}

const Plan *Plans::invert(const Plan *divisor) {
  double size = indices.count(divisor->indices);
  return keep({Plan::Reciprocal, divisor->indices,
               Price::after({Work::Map, size, size}, divisor->price), divisor});
}

const Plan *Plans::reduce(const Plan *terms, ArrayRef<Index> kept) {
  Subscripts result = intersect(terms->indices, kept);
  if (result.size() == terms->indices.size())
    return terms;
  Work work{Work::Sum, indices.count(terms->indices), indices.count(result)};
  return keep({Plan::Reduce, result, Price::after(work, terms->price), terms});
}

/// The indices of an elementwise result, laid out as an operand if one has all.
static Subscripts getLayout(const Plan *lhs, const Plan *rhs) {
  if (lhs->indices.size() < rhs->indices.size() ||
      (lhs->indices.size() == rhs->indices.size() && rhs->kind == Plan::Given &&
       lhs->kind != Plan::Given))
    std::swap(lhs, rhs);
  return unite(lhs->indices, rhs->indices);
}

const Plan *Plans::multiply(const Plan *lhs, const Plan *rhs,
                            ArrayRef<Index> kept) {
  Subscripts loops = getLayout(lhs, rhs), result = intersect(loops, kept);
  bool sums = result.size() != loops.size();
  // A sum of squares is better known as a reduction.
  if (sums && lhs->kind == Plan::Given && lhs->id == rhs->id &&
      lhs->subscripts == rhs->subscripts && lhs->groups == rhs->groups)
    return reduce(multiply(lhs, rhs, loops), kept);
  if (sums) {
    Subscripts batch = intersect(lhs->indices, rhs->indices);
    result = intersect(unite(unite(batch, lhs->indices), rhs->indices), kept);
  }
  Work work{sums ? Work::Sum : Work::Map, indices.count(loops),
            indices.count(result)};
  return keep({Plan::Multiply, result,
               Price::after(work, lhs->price, rhs->price), lhs, rhs});
}

const Plan *Plans::add(const Plan *lhs, const Plan *rhs, Plan::Kind kind) {
  Subscripts result = getLayout(lhs, rhs);
  double size = indices.count(result);
  return keep({kind, result,
               Price::after({Work::Map, size, size}, lhs->price, rhs->price),
               lhs, rhs});
}

/// What it costs to scale `product` itself or the best of its parts.
double Plans::getScalingCost(const Plan *product) const {
  // A scaled operand is a wide one, which doubles the bytes of its product.
  if (product->kind == Plan::Given &&
      getElementTypeOrSelf(graph.getType(product->id)) != element)
    return INFINITY;
  double size = indices.count(product->indices);
  double cost =
      Price::after({Work::Map, size, size}, {0, product->price.constantSize})
          .cost;
  if (product->kind == Plan::Reduce || product->kind == Plan::Multiply)
    for (const Plan *part : {product->lhs, product->rhs})
      if (part)
        cost = std::min(cost, getScalingCost(part));
  return cost;
}

const Plan *Plans::scale(const Plan *product, const Rational &factor) {
  if (factor == 1)
    return product;
  if (product->kind == Plan::Number)
    return getNumber(product->number * factor);
  if (product->kind == Plan::Reduce || product->kind == Plan::Multiply) {
    const Plan *lhs = product->lhs, *rhs = product->rhs;
    double left = getScalingCost(lhs);
    double right = rhs ? getScalingCost(rhs) : INFINITY;
    if (std::min(left, right) < indices.count(product->indices)) {
      const Plan *&smaller = left <= right ? lhs : rhs;
      smaller = scale(smaller, factor);
      return rhs ? multiply(lhs, rhs, product->indices)
                 : reduce(lhs, product->indices);
    }
  }
  return multiply(product, getNumber(factor), product->indices);
}

const Plan *Plans::rename(const Plan *plan, DenseMap<Index, Index> &names) {
  Plan renamed = *plan;
  for (Index &index :
       llvm::concat<Index>(renamed.indices, renamed.subscripts)) {
    if (index == pinned)
      continue;
    auto [name, isNew] = names.try_emplace(index);
    if (isNew)
      name->second = indices.clone(index);
    index = name->second;
  }
  for (const Plan **part : {&renamed.lhs, &renamed.rhs})
    if (*part)
      *part = rename(*part, names);
  return keep(std::move(renamed));
}

static Labelled convert(TensorWriter &writer, Labelled value, StringRef cast,
                        Type element) {
  Type type = writer.getType(value.value);
  if (getElementTypeOrSelf(type) == element)
    return value;
  auto tensor = dyn_cast<RankedTensorType>(type);
  value.value =
      writer.addNode(writer.getOperator(cast, 1),
                     tensor ? tensor.clone(element) : element, value.value);
  return value;
}

Labelled Plans::write(TensorWriter &writer, const Plan *plan,
                      ArrayRef<Index> order) const {
  Subscripts dims =
      order.empty() ? plan->indices : intersect(order, plan->indices);
  auto getNumber = [&](const Rational &number) {
    return Labelled{writer.addConstant(Constant(number), element)};
  };
  auto getWide = [&](const Plan *part, ArrayRef<Index> wanted) {
    return convert(writer, write(writer, part, wanted), "arith.extf", element);
  };
  auto apply = [&](StringRef name) {
    return writer.map(writer.getOperator(name, 2),
                      {getWide(plan->lhs, dims), getWide(plan->rhs, dims)},
                      dims, element);
  };
  switch (plan->kind) {
  case Plan::Given: {
    Labelled given = writer.expand(
        writer.addClass(plan->id),
        ArrayRef(plan->subscripts).drop_back(plan->numRepeats), plan->groups);
    if (plan->numRepeats == 0)
      return given;
    return {writer.arrange(given, dims), dims};
  }
  case Plan::Number:
    return getNumber(plan->number);
  case Plan::Reciprocal: {
    // In the divisor's own shape, scalar rules see what it is made of.
    Labelled divisor = getWide(plan->lhs, dims);
    Type type = writer.getType(divisor.value);
    divisor.value = writer.addNode(
        writer.getOperator("arith.divf", 2), type,
        {writer.addConstant(Constant(Rational(1)), type), divisor.value});
    return divisor;
  }
  case Plan::Add:
    return apply("arith.addf");
  case Plan::Subtract:
    return apply("arith.subf");
  case Plan::Reduce: {
    Labelled terms = getWide(plan->lhs, /*wanted=*/{});
    return writer.reduce(terms,
                         StringAttr::get(graph.getContext(), "arith.addf"),
                         getNumber(0).value, dims);
  }
  case Plan::Multiply:
    if (subtract(plan->lhs->indices, dims).empty())
      return apply("arith.mulf");
    Labelled lhs = write(writer, plan->lhs, /*order=*/{});
    Labelled rhs = write(writer, plan->rhs, /*order=*/{});
    return writer.contract(lhs, rhs, getNumber(0).value, dims);
  }
  llvm_unreachable("unknown kind of plan");
}

void Plans::write(TensorWriter &writer, const Plan *plan, ArrayRef<Index> order,
                  Type result) const {
  Labelled value = write(writer, plan, order);
  if (plan->kind == Plan::Number)
    value.value = writer.addConstant(Constant(plan->number), result);
  else if (getElementTypeOrSelf(writer.getType(value.value)) != result)
    value = convert(writer, convert(writer, value, "arith.extf", element),
                    "arith.truncf", result);
  writer.uniteAs(value, order);
}
