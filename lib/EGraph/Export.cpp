//===- Export.cpp - Writing an e-graph as JSON or for Graphviz ------------===//

#include "ProblemIndex.h"

#include "superopt/EGraph/Serialization.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace egraph;
using namespace llvm;

static std::string getNodeName(uint32_t eclass, size_t position = 0) {
  return formatv("{0}.{1}", eclass, position);
}

static std::string toUTF8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

void egraph::writeJSON(const LabeledProblem &labeled, raw_ostream &os) {
  const ExtractionProblem &problem = labeled.problem;
  ProblemIndex index(problem);
  json::OStream out(os, /*IndentSize=*/1);
  auto writeNode = [&](uint32_t id) {
    const ExtractionProblem::Node &node = problem.nodes[id];
    out.attribute("op", toUTF8(labeled.nodeLabels[id]));
    out.attribute("eclass", utostr(node.eclass));
    out.attribute("cost", node.cost);
    out.attributeArray("children", [&] {
      for (uint32_t child : node.children)
        out.value(getNodeName(child));
    });
  };
  out.object([&] {
    out.attributeObject("nodes", [&] {
      for (uint32_t eclass = 0; eclass < problem.numClasses; ++eclass)
        for (auto member : enumerate(index.getMembers(eclass)))
          out.attributeObject(getNodeName(eclass, member.index()),
                              [&] { writeNode(member.value()); });
    });
    out.attributeArray("root_eclasses", [&] {
      for (uint32_t root : problem.roots)
        out.value(utostr(root));
    });
    out.attributeObject("class_data", [&] {
      for (auto [eclass, label] : enumerate(labeled.classLabels))
        out.attribute(utostr(eclass), json::Object{{"type", toUTF8(label)}});
    });
  });
  os << "\n";
}

/// Graphviz gives a meaning to backslashes and to HTML entities in a label.
static std::string escapeLabel(StringRef text) {
  std::string escaped;
  for (char c : toUTF8(text)) {
    if (c == '"' || c == '\\')
      escaped += {'\\', c};
    else if (c == '&')
      escaped += "&amp;";
    else if (uint8_t(c) < ' ')
      escaped += "\\\\" + toHex(uint8_t(c));
    else
      escaped += c;
  }
  return escaped;
}

void egraph::writeDot(const LabeledProblem &labeled, raw_ostream &os) {
  const ExtractionProblem &problem = labeled.problem;
  ProblemIndex index(problem);
  std::vector<bool> isRoot(problem.numClasses);
  for (uint32_t root : problem.roots)
    isRoot[root] = true;

  os << "digraph egraph {\n  compound=true\n  node [shape=box]\n";
  for (auto [eclass, label] : enumerate(labeled.classLabels)) {
    os << formatv("  subgraph cluster_{0} {{\n    label=\"{0}: {1}\"\n"
                  "    style={2}\n",
                  eclass, escapeLabel(label),
                  isRoot[eclass] ? "bold" : "dotted");
    for (auto [position, node] : enumerate(index.getMembers(eclass)))
      os << formatv("    \"{0}\" [label=\"{1}\\ncost {2}\"]\n",
                    getNodeName(eclass, position),
                    escapeLabel(labeled.nodeLabels[node]),
                    problem.nodes[node].cost);
    os << "  }\n";
  }
  for (uint32_t eclass = 0; eclass < problem.numClasses; ++eclass) {
    for (auto [position, node] : enumerate(index.getMembers(eclass))) {
      for (auto [operand, child] : enumerate(problem.nodes[node].children)) {
        os << formatv(R"(  "{0}" -> "{1}" [taillabel={2})",
                      getNodeName(eclass, position), getNodeName(child),
                      operand);
        // An edge cannot end at the box in which it starts.
        if (child != eclass)
          os << " lhead=cluster_" << child;
        os << "]\n";
      }
    }
  }
  os << "}\n";
}
