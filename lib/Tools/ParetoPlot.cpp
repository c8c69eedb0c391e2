//===- ParetoPlot.cpp - Pictures of a ladder of budgets -------------------===//

#include "Pareto.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// Places rungs in the unit square: whole decades of error to the right, and
/// time from 0 upwards. An error of 0 or infinity is at an edge.
struct Axes {
  explicit Axes(ArrayRef<Rung> rungs) {
    for (const Rung &rung : rungs) {
      slowest = std::max(slowest, rung.microseconds);
      if (!std::isnormal(rung.error))
        continue;
      int decade = int(std::floor(std::log10(rung.error)));
      first = std::min(first, decade);
      last = std::max(last, decade + 1);
    }
    if (first > last)
      std::tie(first, last) = std::pair(-1, 0);
  }

  double getX(double decade) const {
    return std::clamp((decade - first) / (last - first), 0.0, 1.0);
  }
  double getX(const Rung &rung) const { return getX(std::log10(rung.error)); }
  double getY(const Rung &rung) const { return rung.microseconds / slowest; }

  int first = INT_MAX, last = INT_MIN;
  double slowest = 1e-3;
};
} // namespace

void superopt::plotAsText(ArrayRef<Rung> rungs, raw_ostream &os) {
  constexpr int width = 56, height = 12, margin = 12;
  Axes axes(rungs);
  std::vector<std::string> lines(height + 1, std::string(width + 1, ' '));
  for (auto [index, rung] : llvm::enumerate(rungs)) {
    std::string &line = lines[std::lround((1 - axes.getY(rung)) * height)];
    // Rungs that coincide stand side by side.
    line.append(1, ' ');
    line[line.find(' ', std::lround(axes.getX(rung) * width))] =
        char('a' + index);
  }
  for (auto [row, line] : llvm::enumerate(lines)) {
    if (row % 4 == 0)
      os << llvm::format("%9.4g us",
                         axes.slowest * double(height - row) / height);
    else
      os.indent(margin);
    os << " |" << StringRef(line).rtrim() << '\n';
  }
  os.indent(margin) << " +" << std::string(width + 1, '-') << '\n';
  os.indent(margin) << llvm::format(" 1e%-23d error %20s%d\n", axes.first, "1e",
                                    axes.last);
}

void superopt::plotAsSVG(ArrayRef<Rung> rungs, raw_ostream &os) {
  Axes axes(rungs);
  auto getX = [&](auto where) { return 70 + 400 * axes.getX(where); };
  auto getY = [](double share) { return 320 - 300 * share; };
  auto drawText = [&](double x, double y, const char *anchor, auto text) {
    os << llvm::format(R"(<text x="%.1f" y="%.1f" text-anchor="%s">)", x, y,
                       anchor)
       << text << "</text>\n";
  };
  auto drawGrid = [&](double x1, double y1, double x2, double y2) {
    os << llvm::format(R"(<path d="M%.1f %.1fL%.1f %.1f" stroke="#ddd"/>)", x1,
                       y1, x2, y2)
       << '\n';
  };
  os << R"(<svg xmlns="http://www.w3.org/2000/svg" width="700" height="370" )"
     << R"(font-family="sans-serif" font-size="12">)" << '\n'
     << R"(<rect width="700" height="370" fill="white"/>)" << '\n';
  int stride = (axes.last - axes.first) / 10 + 1;
  for (int decade = axes.first; decade <= axes.last; decade += stride) {
    double x = getX(double(decade));
    drawGrid(x, getY(0), x, getY(1));
    drawText(x, 338, "middle", llvm::format("1e%d", decade));
  }
  for (double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    drawGrid(70, getY(share), 470, getY(share));
    drawText(64, getY(share) + 4, "end",
             llvm::format("%.3g us", share * axes.slowest));
  }
  drawText(270, 360, "middle", "measured error");
  for (auto [index, rung] : llvm::enumerate(rungs)) {
    double x = getX(rung), y = getY(axes.getY(rung));
    char letter = char('a' + index);
    os << llvm::format(R"(<circle cx="%.1f" cy="%.1f" r="4" fill="%s"/>)", x, y,
                       rung.isOptimal ? "#1f6fd0" : "#999")
       << '\n';
    drawText(x + 7, y - 5, "start", letter);
    drawText(500, 24 + 18 * double(index), "start",
             letter + (": " + rung.setting));
  }
  os << "</svg>\n";
}
