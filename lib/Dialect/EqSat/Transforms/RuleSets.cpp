//===- RuleSets.cpp - The rules that a fact rests on ----------------------===//

#include "RuleSets.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::superopt::eqsat;

RuleSet RuleSets::intern(Members members) {
  auto set = static_cast<RuleSet>(entries.size());
  auto [entry, isNew] = sets.try_emplace(std::move(members), set);
  if (!isNew)
    return entry->second;
  entries.push_back({&entry->first, RuleSet::Empty, nullptr});
  Members assumed;
  llvm::copy_if(entry->first, std::back_inserter(assumed),
                [&](uint32_t name) { return names[name].assumed; });
  RuleSet subset = intern(std::move(assumed));
  entries[static_cast<uint32_t>(set)].assumed = subset;
  return set;
}

RuleSet RuleSets::get(StringRef name, bool assumed) {
  auto [entry, isNew] = nameIds.try_emplace(name, names.size());
  if (isNew)
    names.push_back({entry->first(), assumed});
  return intern({entry->second});
}

RuleSet RuleSets::get(ArrayAttr names, bool assumed) {
  RuleSet set = RuleSet::Empty;
  if (names)
    for (StringRef name : names.getAsValueRange<StringAttr>())
      add(set, get(name, assumed));
  return set;
}

RuleSet RuleSets::join(RuleSet a, RuleSet b) {
  if (a == b || b == RuleSet::Empty)
    return a;
  if (a == RuleSet::Empty)
    return b;
  auto [entry, isNew] = joins.try_emplace({a, b});
  if (isNew) {
    Members both;
    std::ranges::set_union(*at(a).members, *at(b).members,
                           std::back_inserter(both));
    entry->second = intern(std::move(both));
  }
  return entry->second;
}

ArrayAttr RuleSets::getAttr(RuleSet set, MLIRContext *context) {
  Entry &entry = entries[static_cast<uint32_t>(set)];
  if (!entry.attr && set != RuleSet::Empty) {
    auto texts = llvm::map_to_vector(
        *entry.members, [&](uint32_t name) { return names[name].text; });
    llvm::sort(texts);
    entry.attr = Builder(context).getStrArrayAttr(texts);
  }
  return entry.attr;
}
