//===- Serialization.cpp - The JSON format of extraction-gym --------------===//

#include "superopt/EGraph/Serialization.h"
#include "JSONReader.h"

#include "llvm/ADT/DenseMap.h"

using namespace egraph;
using namespace llvm;

namespace {
class ProblemReader {
public:
  explicit ProblemReader(StringRef text) : json(text) {}
  Expected<NamedProblem> read();

private:
  /// A name that may be defined further down.
  struct Reference {
    const char *position;
    StringRef name;
  };
  Reference readReference() { return {json.getPosition(), json.readString()}; }
  void readNode(StringRef name);
  void resolveChildren();

  JSONReader json;
  NamedProblem named;
  DenseMap<StringRef, uint32_t> classes, classOfNode;
  /// Until they are resolved, a node's children are indices into this.
  std::vector<Reference> children;
};
} // namespace

void ProblemReader::readNode(StringRef name) {
  const char *start = json.getPosition();
  ExtractionProblem::Node node{Extraction::none, /*cost=*/1, {}};
  bool subsumed = false;
  json.readObject([&](StringRef key) {
    if (key == "eclass") {
      auto [entry, isNew] =
          classes.try_emplace(json.readString(), classes.size());
      if (isNew)
        named.classNames.emplace_back(entry->first);
      node.eclass = entry->second;
    } else if (key == "children") {
      json.readArray([&] {
        node.children.push_back(children.size());
        children.push_back(readReference());
      });
    } else if (key == "cost") {
      const char *position = json.getPosition();
      node.cost = json.readNumber();
      if (node.cost < 0)
        json.fail(position, "a cost cannot be negative");
    } else if (key == "subsumed") {
      subsumed = json.readBool();
    } else {
      json.skipValue();
    }
  });
  if (node.eclass == Extraction::none)
    return json.fail(start, "node '" + name + "' has no 'eclass'");
  if (!classOfNode.try_emplace(name, node.eclass).second)
    return json.fail(start, "node '" + name + "' is defined twice");
  if (subsumed)
    return;
  named.nodeNames.emplace_back(name);
  named.problem.nodes.push_back(std::move(node));
}

void ProblemReader::resolveChildren() {
  for (auto [name, node] : zip_equal(named.nodeNames, named.problem.nodes)) {
    for (uint32_t &child : node.children) {
      Reference reference = children[child];
      if (auto entry = classOfNode.find(reference.name);
          entry != classOfNode.end())
        child = entry->second;
      else if (classes.contains(reference.name))
        child = classes[reference.name];
      else
        return json.fail(reference.position, "node '" + name +
                                                 "' has an unknown child '" +
                                                 reference.name + "'");
    }
  }
}

Expected<NamedProblem> ProblemReader::read() {
  const char *start = json.getPosition();
  std::vector<Reference> roots;
  bool hasNodes = false, hasRoots = false;
  json.readObject([&](StringRef key) {
    if (key == "nodes") {
      hasNodes = true;
      json.readObject([&](StringRef name) { readNode(name); });
    } else if (key == "root_eclasses") {
      hasRoots = true;
      json.readArray([&] { roots.push_back(readReference()); });
    } else {
      json.skipValue();
    }
  });
  if (!hasNodes || !hasRoots)
    json.fail(start, "expected the keys 'nodes' and 'root_eclasses'");

  named.problem.numClasses = classes.size();
  resolveChildren();
  for (Reference root : roots) {
    if (!classes.contains(root.name))
      json.fail(root.position, "the root '" + root.name + "' is not a class");
    named.problem.roots.push_back(classes.lookup(root.name));
  }
  if (Error error = json.finish())
    return error;
  return std::move(named);
}

Expected<NamedProblem> egraph::parseProblem(StringRef json) {
  return ProblemReader(json).read();
}
