//===- Terms.cpp - A tensor as a sum of products --------------------------===//

#include "Terms.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

/// Limits on one expression. What lies beyond is an expression of its own.
constexpr size_t maxTerms = 16, maxOpened = 512, maxShared = 8;

static bool isWide(Type type) { return getElementTypeOrSelf(type).isF64(); }

static bool isAddition(Role role) {
  return role == Role::Add || role == Role::Subtract;
}

/// What a sum or a contraction starts from, unless that is 0.
static std::optional<ClassId> getInit(const ValueGraph &graph, Survey &survey,
                                      ClassId id) {
  if (survey[id].role != Role::Sum && survey[id].role != Role::Contract)
    return std::nullopt;
  ClassId init = graph.tables.getChildren(*survey.forms[id]).back();
  const Constant *constant = graph.getConstant(init);
  return constant && *constant->number == 0 ? std::nullopt
                                            : std::optional(init);
}

/// Narrow work is not opened for a wide result, which would make it wide.
bool TermReader::isOwn(const Place &place) const {
  return place.id == root ||
         (!place.isShared && survey.uses[place.id] == 1 &&
          !survey[place.id].constantSize && opened.size() < maxOpened &&
          isWide(graph.getType(place.id)) == isWide(plans.element));
}

ArrayRef<ClassId> TermReader::open(ClassId id) {
  Node node = *survey.forms[id];
  opened.push_back(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (Role role = survey[id].role; role > Role::Truncate) {
    const ValueGraph::Payload &payload = graph.getPayload(node);
    cost += rvsdg::Work::get(graph.getOperator(node).name,
                             cast_if_present<DictionaryAttr>(payload.data),
                             graph.getType(children[0]), payload.type)
                .steps;
  }
  return children;
}

TermReader::Place TermReader::skipViews(Place place) {
  while (opened.size() < maxOpened) {
    Role role = survey[place.id].role;
    if (role == Role::None || role > Role::Extend ||
        (role == Role::Expand && llvm::is_contained(place.at, pinned)))
      break;
    if (role == Role::Expand)
      place.at = plans.indices.addGroups(
          place.at, ExpandNode::get(graph, *survey.forms[place.id])->groups);
    if (role == Role::View) {
      Subscripts inner = applyMap(
          ViewNode::get(graph, *survey.forms[place.id])->shape.map, place.at);
      for (Index index : subtract(place.at, inner))
        if (index != pinned && ShapedType::isDynamic(plans.indices[index].size))
          place.repeats.push_back(index);
      place.at = inner;
    }
    place.isShared |= survey.uses[place.id] != 1;
    place.id = open(place.id).front();
  }
  return place;
}

const Plan *TermReader::getLeaf(const Place &place, ClassId sum) {
  Price price{sum == noClass ? 0 : survey[sum].cost,
              survey[place.id].constantSize};
  cost += price.cost;
  return plans.getGiven(place.id, place.at, price, sum);
}

Subscripts TermReader::getEmptySums(const Place &place,
                                    const Product &product) const {
  return intersect(place.repeats, unite(product.summed, outerSums));
}

bool TermReader::mayOpen(const Place &place) {
  Role role = survey[place.id].role;
  if (numFactors == maxFactors || role <= Role::Extend)
    return false;
  if (isOwn(place))
    return true;
  if (reach != Reach::SharedProducts || role != Role::Contract ||
      numShared == maxShared || survey[place.id].constantSize ||
      getInit(graph, survey, place.id) ||
      isWide(graph.getType(place.id)) != isWide(plans.element))
    return false;
  ++numShared;
  return true;
}

/// Reads a sum or a contraction, less what it starts from.
void TermReader::readAccumulated(const Place &place, Product &product) {
  Node node = *survey.forms[place.id];
  (void)open(place.id);
  std::optional<ReduceNode> reduce = ReduceNode::get(graph, node);
  std::optional<ContractNode> contract = ContractNode::get(graph, node);
  Subscripts loops = reduce ? plans.indices.addLoops(*reduce, place.at)
                            : plans.indices.addLoops(*contract, place.at);
  product.summed.append(subtract(loops, place.at));
  if (reduce)
    return readFactors({reduce->source, loops}, product);
  ++numFactors;
  for (auto [operand, map] : llvm::zip(contract->operands, contract->maps))
    readFactors({operand, applyMap(map, loops)}, product);
}

void TermReader::readDivisor(const Place &place, Product &product) {
  product.factors.push_back(
      plans.invert(plans.repeat(getLeaf(place), getEmptySums(place, product))));
}

void TermReader::readFactors(Place place, Product &product) {
  place = skipViews(std::move(place));
  if (const Constant *constant = graph.getConstant(place.id)) {
    product.coefficient = product.coefficient * *constant->number;
    return;
  }
  // A sum of no terms is 0, whatever they would be scaled by.
  if (Subscripts sums = getEmptySums(place, product);
      !sums.empty() && survey[place.id].mayDiverge)
    return product.factors.push_back(plans.repeat(getLeaf(place), sums));
  auto addLeaf = [&](ClassId sum = noClass) {
    product.factors.push_back(getLeaf(place, sum));
  };
  auto isSum = [&](ClassId id) {
    return isAddition(survey[id].role) || getInit(graph, survey, id);
  };
  if (!mayOpen(place))
    return addLeaf();
  if (isSum(place.id))
    return addLeaf(/*sum=*/place.id);

  Role role = survey[place.id].role;
  if (role == Role::Sum || role == Role::Contract)
    return readAccumulated(place, product);
  if (role == Role::Truncate) {
    // The narrow operand is kept unless there is something to gain behind it.
    ClassId exact = graph.tables.getChildren(*survey.forms[place.id]).front();
    if (!isOwn({exact}) ||
        (reach != Reach::Truncations && !survey[exact].holdsProduct))
      return addLeaf();
    if (isSum(exact))
      return addLeaf(/*sum=*/exact);
  }

  ArrayRef<ClassId> operands = open(place.id);
  numFactors += operands.size() - 1;
  readFactors({operands[0], place.at}, product);
  if (role == Role::Negate)
    product.coefficient = -product.coefficient;
  else if (role == Role::Multiply)
    readFactors({operands[1], place.at}, product);
  else if (role != Role::Divide)
    return;
  else if (const Constant *divisor = graph.getConstant(operands[1]))
    product.coefficient = product.coefficient / *divisor->number;
  else
    readDivisor(skipViews({operands[1], place.at}), product);
}

void TermReader::readTerms(Place place, const Rational &sign, Products &terms) {
  place = skipViews(std::move(place));
  Role role = survey[place.id].role;
  bool mayGrow = numTerms != maxTerms && isOwn(place);
  if (mayGrow && isAddition(role)) {
    ++numTerms;
    ArrayRef<ClassId> operands = open(place.id);
    readTerms({operands[0], place.at, false, place.repeats}, sign, terms);
    readTerms({operands[1], place.at, false, place.repeats},
              role == Role::Add ? sign : -sign, terms);
    return;
  }

  Product product{sign};
  std::optional<ClassId> init = getInit(graph, survey, place.id);
  if (mayGrow && init) {
    ++numTerms;
    bool isScalar = !isa<TensorType>(graph.getType(*init));
    readTerms({*init, isScalar ? Subscripts() : place.at}, sign, terms);
    numFactors = 1;
    readAccumulated(place, product);
  } else {
    numFactors = 1;
    readFactors(place, product);
  }
  terms.push_back(std::move(product));
}

Products TermReader::read(ClassId id, ArrayRef<Index> at,
                          ArrayRef<Index> summed) {
  root = id;
  outerSums.assign(summed);
  Products terms;
  readTerms({id, Subscripts(at)}, /*sign=*/1, terms);
  return terms;
}
