//===- TextWriter.cpp - A report for a terminal ---------------------------===//

#include "Text.h"
#include "Writer.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::superopt::report;

constexpr size_t lineWidth = 88, barWidth = 30;

namespace {
class TextWriter : public Writer {
public:
  void begin(StringRef title, StringRef subtitle,
             ArrayRef<Figure> figures) override {
    text = (title + ": " + subtitle + "\n").str();
    Table summary{{{""}, {""}, {""}}};
    for (const auto &[label, value, detail] : figures)
      summary.rows.push_back({{label, value, detail}});
    table(summary);
  }

  void section(StringRef title) override { underline(title, '='); }
  void heading(StringRef title) override { underline(title, '-'); }

  void paragraph(const Twine &words) override {
    std::string all = words.str(), line;
    text += '\n';
    for (StringRef word : llvm::split(all, ' ')) {
      if (!line.empty() &&
          countCharacters(line) + countCharacters(word) >= lineWidth)
        text += std::exchange(line, "") + '\n';
      line += (line.empty() ? "" : " ") + word.str();
    }
    text += line + '\n';
  }

  void warning(const Twine &words) override { paragraph("warning: " + words); }

  void table(const Table &table) override {
    std::vector<Table::Row> rows(1);
    for (const Table::Column &column : table.columns)
      rows[0].cells.push_back(column.heading.str());
    if (llvm::all_of(rows[0].cells, std::mem_fn(&std::string::empty)))
      rows.clear();
    // A cell of several lines continues in rows of its own.
    for (Table::Row row : table.rows)
      for (bool more = true; more; row.bar.reset()) {
        more = false;
        for (auto [line, rest] :
             llvm::zip(rows.emplace_back(row).cells, row.cells)) {
          line = StringRef(rest).split('\n').first;
          rest.erase(0, line.size() + 1);
          more |= !rest.empty();
        }
      }

    SmallVector<size_t> widths(table.columns.size());
    for (const Table::Row &row : rows)
      for (auto [width, cell] : llvm::zip(widths, row.cells))
        width = std::max(width, countCharacters(cell));
    text += '\n';
    for (const Table::Row &row : rows) {
      std::string line;
      for (auto [column, width, cell] :
           llvm::zip(table.columns, widths, row.cells)) {
        std::string fill(width - countCharacters(cell), ' ');
        line +=
            "  " + (column.style == Table::Number ? fill + cell : cell + fill);
      }
      line +=
          "  " + std::string(std::lround(row.bar.value_or(0) * barWidth), '#');
      text += StringRef(line).rtrim().str() + '\n';
    }
  }

  void listing(const Listing &listing) override {
    if (listing.minor)
      return;
    text += '\n' + listing.caption + ":\n";
    std::string lines = elide(listing.text);
    for (StringRef line : llvm::split(StringRef(lines).rtrim(), '\n'))
      text += (line.empty() ? "" : "    ") + line.str() + '\n';
  }

  void picture(const Excerpt &) override {}

  std::string end() override { return sanitize(text); }

private:
  void underline(StringRef title, char mark) {
    text += '\n' + title.str() + '\n' +
            std::string(std::min(countCharacters(title), lineWidth), mark) +
            '\n';
  }

  std::string text;
};
} // namespace

std::unique_ptr<Writer> superopt::report::createTextWriter() {
  return std::make_unique<TextWriter>();
}
