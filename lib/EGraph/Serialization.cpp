//===- Serialization.cpp - The JSON format of extraction-gym --------------===//

#include "superopt/EGraph/Serialization.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace egraph;
using namespace llvm;

/// LLVM's parser recurses once for each level.
constexpr int maxNesting = 64;

static bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= maxNesting; ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > maxNesting;
}

namespace {
struct FileNode {
  std::string eclass;
  std::vector<std::string> children;
  double cost = 1;
  bool subsumed = false;
};

bool fromJSON(const json::Value &value, FileNode &node, json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object || !object.map("eclass", node.eclass) ||
      !object.mapOptional("children", node.children) ||
      !object.mapOptional("cost", node.cost) ||
      !object.mapOptional("subsumed", node.subsumed))
    return false;
  if (node.cost >= 0 && std::isfinite(node.cost))
    return true;
  path.field("cost").report("expected a finite number that is not negative");
  return false;
}

struct File {
  std::map<std::string, FileNode> nodes;
  std::vector<std::string> roots;
};

bool fromJSON(const json::Value &value, File &file, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("nodes", file.nodes) &&
         object.map("root_eclasses", file.roots);
}
} // namespace

Expected<NamedProblem> egraph::parseProblem(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (nestsTooDeeply(text))
    return createStringError("the JSON nests more than " + Twine(maxNesting) +
                             " levels deep");
  Expected<File> file = json::parse<File>(text, "graph");
  if (!file)
    return file.takeError();

  NamedProblem named;
  StringMap<uint32_t> classes, classOfNode;
  for (const auto &[name, node] : file->nodes) {
    auto [entry, isNew] = classes.try_emplace(node.eclass, classes.size());
    if (isNew)
      named.classNames.push_back(node.eclass);
    classOfNode[name] = entry->second;
  }
  named.problem.numClasses = classes.size();

  for (const auto &[name, node] : file->nodes) {
    if (node.subsumed)
      continue;
    named.nodeNames.push_back(name);
    named.problem.nodes.push_back({classOfNode[name], node.cost, {}});
    for (const std::string &child : node.children) {
      auto &ids = classOfNode.contains(child) ? classOfNode : classes;
      if (!ids.contains(child))
        return createStringError("node '" + name + "' has an unknown child '" +
                                 child + "'");
      named.problem.nodes.back().children.push_back(ids[child]);
    }
  }
  for (const std::string &root : file->roots) {
    if (!classes.contains(root))
      return createStringError("the root '" + root + "' is not a class");
    named.problem.roots.push_back(classes[root]);
  }
  return named;
}
