//===- Picture.cpp - An e-graph as SVG ------------------------------------===//
//
// A layered drawing. Each class lies below its users; the edges to one class
// share a lane through the layers that they skip; and an edge that closes a
// cycle goes around. Sweeps over the layers order them by their neighbours'
// mean position, and then move each item as near to that mean as its row lets.
//
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "Text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace mlir::superopt::report;
using llvm::formatv;

// In pixels. The widths of characters are those of the style's monospace fonts.
constexpr double nodeCharacter = 7.9, captionCharacter = 6.1;
constexpr double nodeHeight = 22, captionHeight = 16, padding = 5;
constexpr double boxHeight = captionHeight + nodeHeight + padding;
constexpr double rowGap = 32, boxGap = 24, laneGap = 14, margin = 24;
constexpr unsigned numSweeps = 12;

namespace {
/// An edge between neighbouring layers, as one of its ends sees it.
struct Link {
  unsigned other;
  /// Where it leaves the upper end, from that one's middle.
  double port = 0;

  bool operator==(const Link &) const = default;
};

/// An operand of a node.
struct Edge {
  /// None if the class is not drawn.
  std::optional<unsigned> target;
  double port;
  bool extracted;
};

/// A box, or the passage of a lane through a layer.
struct Item {
  unsigned layer = 0;
  double width = 0;
  /// Of its middle.
  double x = 0;
  SmallVector<Link> above, below;
};

class Picture {
public:
  explicit Picture(const Excerpt &excerpt)
      : excerpt(excerpt), graph(excerpt.graph), items(excerpt.boxes.size()) {
    assignLayers();
    connect();
    arrange();
  }

  void draw(raw_ostream &os) const;

private:
  SmallVector<Edge> getEdges(unsigned box) const;
  void assignLayers();
  void connect();
  void place(ArrayRef<unsigned> row, ArrayRef<double> wanted);
  size_t countCrossings() const;
  void arrange();

  std::string getCaption(unsigned box) const;
  double getWidth(unsigned node) const {
    return std::max(nodeHeight + 4,
                    nodeCharacter * countCharacters(graph.nodes[node].label) +
                        2 * padding + 2);
  }
  double getRowWidth(unsigned box) const;
  /// The middle of each node of `box`, from that of the box.
  SmallVector<double> getMiddles(unsigned box) const;
  static double getTop(unsigned layer) {
    return margin / 2 + layer * (boxHeight + rowGap);
  }
  void drawEdge(unsigned from, double x, unsigned to, raw_ostream &os) const;
  void drawEdges(bool extracted, raw_ostream &os) const;
  void drawBox(unsigned box, raw_ostream &os) const;

  const Excerpt &excerpt;
  const Graph &graph;
  /// The boxes come first, in the excerpt's order.
  std::vector<Item> items;
  /// The item of the lane to a box in a layer.
  std::map<std::pair<unsigned, unsigned>, unsigned> lanes;
  std::vector<SmallVector<unsigned>> rows;
  double width = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

/// Operands leave their node from left to right.
SmallVector<Edge> Picture::getEdges(unsigned box) const {
  SmallVector<Edge> edges;
  for (auto [node, middle] :
       llvm::zip(excerpt.boxes[box].nodes, getMiddles(box))) {
    ArrayRef<unsigned> children = graph.nodes[node].children;
    double port = middle - getWidth(node) / 2;
    for (unsigned child : children) {
      port += getWidth(node) / double(children.size() + 1);
      edges.push_back({std::nullopt, port, excerpt.extracted.contains(node)});
      if (excerpt.positions.contains(child))
        edges.back().target = excerpt.positions.at(child);
    }
  }
  return edges;
}

/// The edges of the kept forms come first, so it is others that lead upward.
void Picture::assignLayers() {
  std::vector<SmallVector<unsigned>> lower(items.size());
  auto reaches = [&](unsigned from, unsigned to) {
    llvm::SetVector<unsigned> reached(llvm::from_range, ArrayRef(from));
    for (size_t index = 0; index < reached.size(); ++index)
      reached.insert_range(lower[reached[index]]);
    return reached.contains(to);
  };
  for (bool extracted : {true, false})
    for (unsigned box = 0; box < items.size(); ++box)
      for (const Edge &edge : getEdges(box))
        if (edge.extracted == extracted && edge.target &&
            !reaches(*edge.target, box))
          lower[box].push_back(*edge.target);
  for (size_t round = 0; round < items.size(); ++round)
    for (auto [item, children] : llvm::zip(items, lower))
      for (unsigned child : children)
        items[child].layer = std::max(items[child].layer, item.layer + 1);
}

void Picture::connect() {
  for (unsigned box = 0; box < excerpt.boxes.size(); ++box) {
    items[box].width =
        2 * padding +
        std::max(getRowWidth(box),
                 captionCharacter * countCharacters(getCaption(box)));
    for (auto [target, port, extracted] : getEdges(box)) {
      unsigned upper = box;
      while (target && items[upper].layer < items[*target].layer) {
        unsigned layer = items[upper].layer + 1, lower = *target;
        if (layer < items[lower].layer)
          lower = lanes.try_emplace({lower, layer}, items.size()).first->second;
        if (lower == items.size())
          items.push_back({layer});
        if (!llvm::is_contained(items[upper].below, Link{lower, port})) {
          items[upper].below.push_back({lower, port});
          items[lower].above.push_back({upper, port});
        }
        upper = lower;
        port = 0;
      }
    }
  }
  for (auto [index, item] : llvm::enumerate(items)) {
    rows.resize(std::max<size_t>(rows.size(), item.layer + 1));
    rows[item.layer].push_back(index);
  }
}

/// The least squares from `wanted` that keep the order and the gaps: items that
/// would overlap move as one block.
void Picture::place(ArrayRef<unsigned> row, ArrayRef<double> wanted) {
  struct Block {
    double sum, size;
  };
  SmallVector<Block> blocks;
  SmallVector<double> offsets;
  for (size_t index = 0; index < row.size(); ++index) {
    offsets.push_back(0);
    if (index > 0) {
      double left = items[row[index - 1]].width, own = items[row[index]].width;
      offsets[index] = offsets[index - 1] + (left + own) / 2 +
                       (left > 0 && own > 0 ? boxGap : laneGap);
    }
    Block block = {wanted[index] - offsets.back(), 1};
    for (; !blocks.empty() &&
           blocks.back().sum / blocks.back().size > block.sum / block.size;
         blocks.pop_back())
      block = {block.sum + blocks.back().sum, block.size + blocks.back().size};
    blocks.push_back(block);
  }
  size_t index = 0;
  for (auto [sum, size] : blocks)
    for (size_t end = index + size_t(size); index < end; ++index)
      items[row[index]].x = sum / size + offsets[index];
}

size_t Picture::countCrossings() const {
  size_t count = 0;
  for (ArrayRef<unsigned> row : rows) {
    SmallVector<std::pair<double, double>> ends;
    for (unsigned index : row)
      for (auto [other, port] : items[index].below)
        ends.emplace_back(items[index].x + port, items[other].x);
    for (auto [top, bottom] : ends)
      for (auto [otherTop, otherBottom] : ends)
        count += top < otherTop && bottom > otherBottom;
  }
  return count;
}

void Picture::arrange() {
  auto sweep = [&](bool downward, bool reorders) {
    for (size_t step = 0; step < rows.size(); ++step) {
      SmallVector<unsigned> &row =
          rows[downward ? step : rows.size() - 1 - step];
      auto getMean = [&](unsigned index) {
        const Item &item = items[index];
        double sum = 0, count = 0;
        for (auto [other, port] :
             llvm::concat<const Link>(item.above, item.below)) {
          bool isAbove = items[other].layer < item.layer;
          if (reorders && isAbove != downward)
            continue;
          // Lanes read best when they are straight.
          double weight = !item.width && !items[other].width ? 4 : 1;
          sum += weight * (items[other].x + (isAbove ? port : -port));
          count += weight;
        }
        return count ? sum / count : item.x;
      };
      if (reorders)
        llvm::sort(row, [&](unsigned a, unsigned b) {
          return std::tuple(getMean(a), items[a].x, a) <
                 std::tuple(getMean(b), items[b].x, b);
        });
      place(row, llvm::map_to_vector(row, getMean));
    }
  };

  auto best = std::tuple(SIZE_MAX, items, rows);
  for (unsigned round = 0; round < numSweeps; ++round) {
    sweep(/*downward=*/round % 2 == 0, /*reorders=*/true);
    if (size_t crossings = countCrossings(); crossings < std::get<0>(best))
      best = {crossings, items, rows};
  }
  std::tie(std::ignore, items, rows) = best;
  for (unsigned round = 0; round < 4 * numSweeps; ++round)
    sweep(/*downward=*/round % 2 == 0, /*reorders=*/false);

  double left = INFINITY;
  for (const Item &item : items)
    left = std::min(left, item.x - item.width / 2);
  for (Item &item : items) {
    item.x += margin - left;
    width = std::max(width, item.x + item.width / 2 + margin);
  }
}

//===----------------------------------------------------------------------===//
// Drawing
//===----------------------------------------------------------------------===//

std::string Picture::getCaption(unsigned box) const {
  const Graph::Class &eclass = graph.classes[excerpt.boxes[box].eclass];
  std::string caption = eclass.type;
  for (const Graph::Root &root : graph.roots)
    if (root.getDrawnClass() == excerpt.boxes[box].eclass) {
      caption = root.name + ": " + caption;
      break;
    }
  if (size_t hidden = eclass.nodes.size() - excerpt.boxes[box].nodes.size())
    caption += " +" + std::to_string(hidden);
  return caption;
}

double Picture::getRowWidth(unsigned box) const {
  double total = -padding;
  for (unsigned node : excerpt.boxes[box].nodes)
    total += getWidth(node) + padding;
  return total;
}

SmallVector<double> Picture::getMiddles(unsigned box) const {
  SmallVector<double> middles;
  double x = -getRowWidth(box) / 2;
  for (unsigned node : excerpt.boxes[box].nodes) {
    middles.push_back(x + getWidth(node) / 2);
    x += getWidth(node) + padding;
  }
  return middles;
}

void Picture::drawEdge(unsigned from, double x, unsigned to,
                       raw_ostream &os) const {
  const Item &source = items[from], &target = items[to];
  double y = getTop(source.layer) + boxHeight;
  if (target.layer <= source.layer) {
    double side = target.x + target.width / 2;
    double outside = std::max(side, source.x + source.width / 2) + boxGap / 2;
    double end = getTop(target.layer) + boxHeight / 2;
    os << formatv("C{0:f1} {1:f0} {2:f1} {1:f0} {2:f1} {3:f0}Q{2:f1} {4:f0} "
                  "{5:f1} {4:f0}l5 -3m-5 3l5 3",
                  x, y + rowGap / 2, outside, y - padding, end, side);
    return;
  }
  for (unsigned layer = source.layer + 1; layer <= target.layer; ++layer) {
    bool arrives = layer == target.layer;
    double next = arrives ? target.x : items[lanes.at({to, layer})].x;
    os << formatv("C{0:f1} {1:f0} {2:f1} {1:f0} {2:f1} {3:f0}", x,
                  getTop(layer) - rowGap / 2, next, getTop(layer));
    if (!arrives)
      os << formatv("v{0:f0}", boxHeight);
    x = next;
  }
}

void Picture::drawEdges(bool extracted, raw_ostream &os) const {
  for (unsigned box = 0; box < excerpt.boxes.size(); ++box)
    for (const Edge &edge : getEdges(box)) {
      if (edge.extracted != extracted)
        continue;
      const Item &item = items[box];
      bool descends = edge.target && item.layer < items[*edge.target].layer;
      os << "<path class=\"edge" << (extracted ? " kept" : "")
         << (descends ? "" : " loose")
         << formatv("\" d=\"M{0:f1} {1:f0}v{2:f0}", item.x + edge.port,
                    getTop(item.layer) + boxHeight - padding,
                    edge.target ? padding : rowGap / 2 + padding);
      if (edge.target)
        drawEdge(box, item.x + edge.port, *edge.target, os);
      os << "\"/>\n";
    }
}

void Picture::drawBox(unsigned box, raw_ostream &os) const {
  const Item &item = items[box];
  double top = getTop(item.layer);
  auto drawRectangle = [&](double middle, double y, double width,
                           double height) {
    os << formatv("<rect x=\"{0:f1}\" y=\"{1:f0}\" width=\"{2:f1}\" "
                  "height=\"{3:f0}\" rx=\"6\"/>",
                  middle - width / 2, y, width, height);
  };
  auto drawText = [&](double middle, double y, StringRef text) {
    os << formatv("<text x=\"{0:f1}\" y=\"{1:f0}\">{2}</text></g>\n", middle, y,
                  escape(text));
  };
  os << "<g class=\"eclass"
     << (graph.classes[excerpt.boxes[box].eclass].real ? " real" : "") << "\">";
  drawRectangle(item.x, top, item.width, boxHeight);
  drawText(item.x, top + captionHeight - 4, getCaption(box));
  for (auto [node, middle] :
       llvm::zip(excerpt.boxes[box].nodes, getMiddles(box))) {
    os << "<g class=\"enode"
       << (excerpt.extracted.contains(node) ? " kept" : "") << "\"><title>"
       << escape(graph.nodes[node].detail) << "</title>";
    drawRectangle(item.x + middle, top + captionHeight, getWidth(node),
                  nodeHeight);
    drawText(item.x + middle, top + captionHeight + nodeHeight - 6,
             graph.nodes[node].label);
  }
}

void Picture::draw(raw_ostream &os) const {
  // It shrinks with the window while its text can still be read.
  os << formatv("<svg role=\"img\" aria-label=\"The e-graph\" "
                "viewBox=\"0 0 {0:f0} {1:f0}\" "
                "style=\"max-width:{0:f0}px;min-width:{2:f0}px\">\n",
                width, getTop(rows.size()) - rowGap + margin, 0.7 * width);
  drawEdges(/*extracted=*/false, os);
  drawEdges(/*extracted=*/true, os);
  for (unsigned box = 0; box < excerpt.boxes.size(); ++box)
    drawBox(box, os);
  os << "</svg>\n";
}

void Excerpt::draw(raw_ostream &os) const { Picture(*this).draw(os); }
