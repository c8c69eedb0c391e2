//===- Plan.cpp - The choices that tuning makes for a function ------------===//

#include "superopt/Schedule/Plan.h"
#include "superopt/Schedule/DesignSpace.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_sha1_ostream.h"

using namespace mlir;
using namespace mlir::superopt;
namespace json = llvm::json;

constexpr StringLiteral fusionNames[] = {"full", "no-epilogues", "none"};

StringRef superopt::stringify(Fusion fusion) {
  return fusionNames[size_t(fusion)];
}

static std::optional<Fusion> parseFusion(StringRef name) {
  const StringLiteral *found = llvm::find(fusionNames, name);
  if (found == std::end(fusionNames))
    return std::nullopt;
  return Fusion(found - fusionNames);
}

std::string Plan::print() const {
  json::Object byKey;
  for (const auto &[key, schedule] : schedules)
    byKey[key] = schedule;
  return llvm::formatv(
      "{0}", json::Value(json::Object{{"form", form},
                                      {"fusion", stringify(fusion)},
                                      {"schedules", std::move(byKey)}}));
}

llvm::Expected<Plan> Plan::parse(StringRef text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  json::Path::Root root("a plan");
  json::ObjectMapper mapper(*value, root);
  Plan plan;
  std::string name;
  if (!mapper || !mapper.map("form", plan.form) ||
      !mapper.map("fusion", name) || !mapper.map("schedules", plan.schedules))
    return root.getError();
  std::optional<Fusion> fusion = parseFusion(name);
  if (!fusion)
    return llvm::createStringError("there is no fusion '" + name + "'");
  plan.fusion = *fusion;
  return plan;
}

Plan Plan::getFrom(Operation *function) {
  Plan plan;
  auto entries = function->getAttrOfType<DictionaryAttr>(planAttrName);
  if (!entries)
    return plan;
  if (auto form = entries.getAs<IntegerAttr>("form"))
    plan.form = form.getValue().getLimitedValue(UINT_MAX);
  if (auto name = entries.getAs<StringAttr>("fusion"))
    plan.fusion = parseFusion(name).value_or(plan.fusion);
  if (auto schedules = entries.getAs<DictionaryAttr>("schedules"))
    for (NamedAttribute entry : schedules)
      if (auto schedule = dyn_cast<StringAttr>(entry.getValue()))
        plan.schedules[entry.getName().str()] = schedule.str();
  return plan;
}

void Plan::setOn(Operation *function) const {
  function->removeAttr(planAttrName);
  if (*this == Plan())
    return;
  Builder builder(function);
  NamedAttrList entries, byKey;
  for (const auto &[key, schedule] : schedules)
    if (!key.empty())
      byKey.set(key, builder.getStringAttr(schedule));
  entries.set("form", builder.getI64IntegerAttr(form));
  entries.set("fusion", builder.getStringAttr(stringify(fusion)));
  entries.set("schedules", builder.getDictionaryAttr(byKey));
  function->setAttr(planAttrName, builder.getDictionaryAttr(entries));
}

namespace {
/// Prints ops with their values, blocks and symbols numbered as they appear.
class StructurePrinter {
public:
  StructurePrinter(raw_ostream &os, Operation *symbols)
      : os(os), symbols(symbols) {}

  void printAll(Operation *root) {
    definitions.insert(root);
    for (size_t next = 0; next < definitions.size(); ++next)
      definitions[next]->walk([&](Operation *op, const WalkStage &stage) {
        if (stage.isBeforeAllRegions())
          print(op);
        os << '\n';
      });
  }

private:
  size_t number(const void *thing) {
    return numbers.try_emplace(thing, numbers.size()).first->second;
  }

  void print(Value value) {
    bool isNew = !numbers.contains(value.getAsOpaquePointer());
    os << ' ' << number(value.getAsOpaquePointer());
    if (!isNew)
      return;
    os << value.getType();
    if (Attribute constant; matchPattern(value, m_Constant(&constant)))
      print(constant);
  }

  void print(Attribute attribute) {
    auto symbol = dyn_cast<SymbolRefAttr>(attribute);
    if (Operation *found = symbol && symbols
                               ? SymbolTable::lookupSymbolIn(symbols, symbol)
                               : nullptr) {
      definitions.insert(found);
      os << '@' << number(found);
      return;
    }
    // Weights do not bear on speed.
    auto elements = dyn_cast<ElementsAttr>(attribute);
    if (elements && !isa<SplatElementsAttr>(attribute))
      os << elements.getType();
    else if (!symbol || symbols)
      os << attribute;
  }

  void print(Operation *op) {
    os << op->getName();
    // Only an external function is known by its name.
    auto symbol = dyn_cast<SymbolOpInterface>(op);
    bool keepsName = symbol && symbol.isDeclaration();
    for (NamedAttribute named : op->getAttrs()) {
      StringRef name = named.getName();
      if (name == planAttrName || name == "sym_visibility" ||
          isa<ScheduleAttr>(named.getValue()) ||
          (name == SymbolTable::getSymbolAttrName() && !keepsName))
        continue;
      os << ' ' << name << '=';
      print(named.getValue());
    }
    for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
      print(value);
    for (Block *successor : op->getSuccessors())
      os << " ^" << number(successor);
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        os << " ^" << number(&block);
        for (Value argument : block.getArguments())
          print(argument);
      }
    }
  }

  raw_ostream &os;
  Operation *symbols;
  SetVector<Operation *> definitions;
  DenseMap<const void *, size_t> numbers;
};
} // namespace

std::string superopt::getStructureKey(Operation *op, Operation *symbols) {
  llvm::raw_sha1_ostream os;
  StructurePrinter(os, symbols).printAll(op);
  return llvm::toHex(ArrayRef<uint8_t>(os.sha1()).take_front(10),
                     /*LowerCase=*/true);
}
