//===- Products.cpp - The cheapest form of a sum of products --------------===//
//
// Associativity and distributivity as rules would fill the graph before they
// reordered a chain of ten. Each expression is instead read once, as a sum of
// products with named indices, and searched on the side. Only the best form
// enters the graph.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "Terms.h"

#include "superopt/Dialect/EqSat/Transforms/TensorRules.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Reach = TermReader::Reach;

/// How many sums deep a product is distributed.
constexpr unsigned maxDistributions = 3;
/// The steps of ordering after which the search for one expression stops.
constexpr double maxEffort = 1 << 18;
/// Spreading a product over a sum of plain tensors invites cancellation, as in
/// `(x - mean) @ w`, so it must gain this factor.
constexpr double minPlainGain = 4;
/// A lesser gain is only the rounding of the costs.
constexpr double margin = 1 - 1e-12;

static Rational getMagnitude(const Rational &number) {
  return number.getSign() < 0 ? -number : number;
}

/// Null stands for a form that cannot be written.
static double getCost(const Plan *plan) {
  return plan ? plan->price.cost : INFINITY;
}

namespace {
/// Plans sums and products whose results have the indices `kept`.
class Search {
public:
  Search(const ValueGraph &graph, Survey &survey, Plans &plans)
      : graph(graph), survey(survey), plans(plans) {}

  const Plan *planSum(Products terms, ArrayRef<Index> kept,
                      unsigned depth = maxDistributions);
  /// Ignores the sign, and opens no sum.
  const Plan *order(const Product &term, ArrayRef<Index> kept);

  /// The nodes of the sums that it has opened.
  SmallVector<Node> opened;

private:
  /// Ignores the sign.
  const Plan *planProduct(const Product &term, ArrayRef<Index> kept,
                          unsigned depth);
  std::optional<Product> factor(Product a, Product b, ArrayRef<Index> kept);

  const ValueGraph &graph;
  Survey &survey;
  Plans &plans;
  double effort = 0;
};
} // namespace

const Plan *Search::order(const Product &term, ArrayRef<Index> kept) {
  if (term.factors.size() > maxFactors)
    return nullptr;
  Rational scale = getMagnitude(term.coefficient);
  Subscripts repeated = term.summed;
  for (const Plan *factor : term.factors)
    repeated = subtract(repeated, factor->indices);
  for (Index index : repeated) {
    if (ShapedType::isDynamic(plans.indices[index].size))
      return nullptr;
    scale = scale * plans.indices[index].size;
  }
  effort += 256 + std::pow(term.factors.size(), 4) / 16;
  return plans.scale(orderProduct(plans, term.factors, kept), scale);
}

const Plan *Search::planProduct(const Product &term, ArrayRef<Index> kept,
                                unsigned depth) {
  const Plan *best = order(term, kept);
  for (auto [position, sum] : llvm::enumerate(term.factors)) {
    if (sum->sum == noClass || depth == 0 || effort > maxEffort)
      continue;
    bool holdsProduct = survey[sum->sum].holdsProduct;
    if (!holdsProduct && term.summed.empty())
      continue;
    TermReader reader(graph, survey, plans, Reach::Own);
    Products terms = reader.read(
        sum->sum, plans.indices.addGroups(sum->subscripts, sum->groups),
        term.summed);
    for (Product &part : terms) {
      part.coefficient = part.coefficient * getMagnitude(term.coefficient);
      part.summed.append(term.summed);
      ArrayRef<const Plan *> others = term.factors;
      part.factors.insert(part.factors.begin(), others.begin(),
                          others.begin() + position);
      llvm::append_range(part.factors, others.drop_front(position + 1));
    }
    const Plan *spread = planSum(std::move(terms), kept, depth - 1);
    if (getCost(spread) * (holdsProduct ? 1 : minPlainGain) < getCost(best)) {
      best = spread;
      opened.append(reader.opened);
    }
  }
  return best;
}

/// Whether `b` is `a`, if the summed indices of its term are renamed. Enters
/// the names that this takes. A factor must border on the result or on one that
/// has been matched, or it would cut the rest of its term in two.
static bool matchFactor(const Plan *a, const Plan *b, const Indices &indices,
                        DenseMap<Index, Index> &names) {
  if (a->kind != Plan::Given || a->id != b->id || a->groups != b->groups ||
      a->numRepeats != b->numRepeats)
    return false;
  DenseMap<Index, Index> extended = names;
  bool borders = a->indices.empty() || names.empty();
  for (auto [to, from] : llvm::zip_equal(a->subscripts, b->subscripts)) {
    if (to == pinned || from == pinned) {
      if (to != from)
        return false;
    } else if (auto name = extended.find(from); name != extended.end()) {
      borders = true;
      if (name->second != to)
        return false;
    } else if (indices[from].size != indices[to].size ||
               llvm::is_contained(llvm::make_second_range(extended), to)) {
      return false;
    } else {
      extended[from] = to;
    }
  }
  if (borders)
    names = std::move(extended);
  return borders;
}

/// The sum of two terms as one, with their common factors taken out.
std::optional<Product> Search::factor(Product a, Product b,
                                      ArrayRef<Index> kept) {
  DenseMap<Index, Index> names;
  for (Index index : kept)
    names[index] = index;
  Product common;
  for (size_t next = 0; next != a.factors.size();) {
    const Plan *own = a.factors[next];
    const Plan **twin = llvm::find_if(b.factors, [&](const Plan *other) {
      return matchFactor(own, other, plans.indices, names);
    });
    if (twin == b.factors.end()) {
      ++next;
      continue;
    }
    common.factors.push_back(own);
    common.summed = unite(common.summed, subtract(own->indices, kept));
    a.factors.erase(a.factors.begin() + next);
    b.factors.erase(twin);
    next = 0;
  }
  if (common.factors.empty())
    return std::nullopt;

  for (const Plan *&rest : b.factors)
    rest = plans.rename(rest, names);
  for (Index &index : b.summed)
    index = names.contains(index) ? names[index] : plans.indices.clone(index);
  if (a.coefficient.getSign() &&
      getMagnitude(a.coefficient) == getMagnitude(b.coefficient))
    common.coefficient = a.coefficient;
  for (Product *rest : {&a, &b}) {
    rest->coefficient = rest->coefficient / common.coefficient;
    rest->summed = subtract(rest->summed, common.summed);
  }
  const Plan *sum = planSum({a, b}, unite(kept, common.summed), /*depth=*/0);
  if (!sum)
    return std::nullopt;
  if (sum->kind == Plan::Number)
    common.coefficient = common.coefficient * sum->number;
  else
    common.factors.push_back(sum);
  return common;
}

const Plan *Search::planSum(Products terms, ArrayRef<Index> kept,
                            unsigned depth) {
  SmallVector<const Plan *> parts;
  for (const Product &term : terms)
    parts.push_back(planProduct(term, kept, depth));
  if (llvm::is_contained(parts, nullptr))
    return nullptr;

  for (size_t first = 0; first != terms.size(); ++first) {
    for (size_t second = first + 1;
         second != terms.size() && effort <= maxEffort;) {
      std::optional<Product> both = factor(terms[first], terms[second], kept);
      const Plan *plan = both ? planProduct(*both, kept, depth) : nullptr;
      if (getCost(plan) >=
          getCost(plans.add(parts[first], parts[second], Plan::Add))) {
        ++second;
        continue;
      }
      terms[first] = std::move(*both);
      parts[first] = plan;
      terms.erase(terms.begin() + second);
      parts.erase(parts.begin() + second);
    }
  }

  auto isNegative = [](const Product &term) {
    return term.coefficient.getSign() < 0;
  };
  size_t first = llvm::find_if_not(terms, isNegative) - terms.begin();
  if (first == terms.size()) {
    first = 0;
    parts[0] = plans.scale(parts[0], -1);
  }
  const Plan *sum = parts[first];
  for (auto [position, term] : llvm::enumerate(terms))
    if (position != first)
      sum = plans.add(sum, parts[position],
                      isNegative(term) ? Plan::Subtract : Plan::Add);
  return sum;
}

namespace {
/// One reading of the expression of a class.
struct Expression {
  Expression(ValueGraph &graph, Survey &survey, ClassId root, Reach reach)
      : graph(graph), root(*survey.forms[root]),
        element(getElementTypeOrSelf(graph.getType(root))),
        plans(graph,
              element.isF64() ? element : Float32Type::get(graph.getContext())),
        dims(plans.indices.addDims(root)), reader(graph, survey, plans, reach),
        terms(reader.read(root, dims)), search(graph, survey, plans) {}

  void add(const Plan *plan, StringRef rule) {
    TensorWriter writer(graph, root, rule, plans.indices);
    for (Node node : llvm::concat<Node>(reader.opened, search.opened))
      writer.lookThrough(node);
    plans.write(writer, plan, dims, element);
  }

  /// Adds the best form if it costs less than `limit`, and returns the lesser.
  double addIfCheaper(double limit) {
    const Plan *plan = search.planSum(terms, dims);
    if (getCost(plan) >= limit * margin)
      return limit;
    add(plan, reorderProductsRule);
    return getCost(plan);
  }

  ValueGraph &graph;
  Node root;
  Type element;
  Plans plans;
  Subscripts dims;
  TermReader reader;
  Products terms;
  Search search;
};
} // namespace

/// A scale that comes from a reduction makes a product wait for it, as in
/// `(x / norm) @ w`. This adds the form that scales the product's result.
static void scaleResult(ValueGraph &graph, Survey &survey, ClassId root) {
  Expression expression(graph, survey, root, Reach::Truncations);
  if (expression.terms.size() != 1)
    return;
  Product &product = expression.terms.front(), scaled;
  llvm::erase_if(product.factors, [&](const Plan *factor) {
    ClassId id = (factor->lhs ? factor->lhs : factor)->id;
    bool moves = survey[id].followsReduction &&
                 subtract(factor->indices, expression.dims).empty();
    if (moves)
      scaled.factors.push_back(factor);
    return moves;
  });
  const Plan *inner =
      scaled.factors.empty()
          ? nullptr
          : expression.search.planSum({product}, expression.dims);
  if (!inner)
    return;
  scaled.factors.insert(scaled.factors.begin(), inner);
  if (const Plan *plan = expression.search.order(scaled, expression.dims))
    expression.add(plan, scaleResultRule);
}

static void addForms(ValueGraph &graph, Survey &survey, ClassId root) {
  Expression own(graph, survey, root, Reach::Own);
  double cost = survey[root].cost = own.addIfCheaper(own.reader.cost);
  // A shared product is gone once its other users, one at least, leave it too.
  Expression shared(graph, survey, root, Reach::SharedProducts);
  if (double more = shared.reader.cost - own.reader.cost; more > 0)
    shared.addIfCheaper(cost + more / 2);
  if (survey[root].role == Role::Contract)
    scaleResult(graph, survey, root);
}

void eqsat::addProductForms(ValueGraph &graph, const Leaves &leaves) {
  if (!graph.hasRealClasses())
    return;
  Survey survey(graph, leaves);
  SmallVector<ClassId> roots;
  std::vector<bool> taken(survey.forms.size());
  for (ClassId id = taken.size(); id-- != 0;) {
    if (!survey.uses[id] || taken[id] || !survey[id].holdsSum ||
        survey[id].role <= Role::Truncate || survey[id].constantSize)
      continue;
    roots.push_back(id);
    Expression expression(graph, survey, id, Reach::Own);
    for (Node node : expression.reader.opened)
      taken[graph.tables.getClass(node)] = true;
  }
  // What a sum costs at best is known before a product is spread over it.
  for (ClassId root : llvm::reverse(roots))
    addForms(graph, survey, root);
  joinProducts(graph, survey);
  graph.rebuild();
}
