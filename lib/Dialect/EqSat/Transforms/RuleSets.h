//===- RuleSets.h - The rules that a fact rests on ------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_RULESETS_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_RULESETS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace mlir::superopt::eqsat {

enum class RuleSet : uint32_t { Empty };

/// Sets of rule names, each stored once.
class RuleSets {
public:
  RuleSets() { intern({}); }

  /// The set of one rule. An assumed rule is a user's, which nothing proves.
  RuleSet get(StringRef name, bool assumed = false);
  /// `names` may be null.
  RuleSet get(ArrayAttr names, bool assumed = false);
  RuleSet join(RuleSet a, RuleSet b);
  void add(RuleSet &set, RuleSet more) { set = join(set, more); }
  /// The assumed rules of `set`.
  RuleSet getAssumed(RuleSet set) const { return at(set).assumed; }

  /// The sorted names; null for the empty set.
  ArrayAttr getAttr(RuleSet set, MLIRContext *context);

private:
  using Members = std::vector<uint32_t>;
  struct Entry {
    const Members *members;
    RuleSet assumed;
    ArrayAttr attr;
  };
  struct Name {
    StringRef text;
    bool assumed;
  };

  const Entry &at(RuleSet set) const {
    return entries[static_cast<uint32_t>(set)];
  }
  RuleSet intern(Members members);

  std::vector<Name> names;
  llvm::StringMap<uint32_t> nameIds;
  std::vector<Entry> entries;
  std::map<Members, RuleSet> sets;
  DenseMap<std::pair<RuleSet, RuleSet>, RuleSet> joins;
};

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_RULESETS_H
