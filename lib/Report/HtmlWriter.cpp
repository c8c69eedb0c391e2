//===- HtmlWriter.cpp - A report as one page ------------------------------===//
//
// The page has no script and fetches nothing. Its body is one element that
// holds its own style and uses no identifiers, so that a notebook can show any
// number of them.
//
//===----------------------------------------------------------------------===//

#include "Text.h"
#include "Writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt::report;

constexpr StringLiteral style =
#include "Style.inc"
    ;

static bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.';
}

/// The first token of `line` in MLIR, PTX or Python, and its class in the
/// style.
static std::pair<StringRef, StringRef> takeToken(StringRef line,
                                                 StringRef comment) {
  if (line.starts_with(comment))
    return {line, "comment"};
  if (line[0] == '"')
    return {line.take_front(std::min(line.find('"', 1), line.size()) + 1),
            "literal"};
  auto takeRun = [&](function_ref<bool(char)> continues) {
    return line.take_front(line.find_if_not(continues, /*From=*/1));
  };
  if (line[0] == '%' || line[0] == '@')
    return {takeRun(isWordCharacter), "value"};
  if (!isWordCharacter(line[0]))
    return {takeRun([](char c) { return c == ' ' || (c & 0x80); }), ""};
  StringRef word = takeRun(isWordCharacter);
  if (llvm::isDigit(word[0]))
    return {word,
            word.contains('x') && !word.starts_with("0x") ? "" : "literal"};
  if (word.starts_with("x"))
    return {word, ""};
  constexpr StringLiteral keywords[] = {"def",  "return", "if",  "elif",
                                        "else", "while",  "for", "lambda"};
  bool isOp = word.drop_back().contains('.');
  return {word, isOp || llvm::is_contained(keywords, word) ? "op" : ""};
}

namespace {
class HtmlWriter : public Writer {
public:
  void begin(StringRef title, StringRef subtitle,
             ArrayRef<Figure> figures) override {
    os << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
          "<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
          "<meta name=\"color-scheme\" content=\"light dark\">\n<title>"
       << escape(title)
       << " · superopt</title>\n<style>body { margin: 0 }</style>\n</head>\n"
          "<body>\n<div class=\"superopt-report\">\n<style>\n"
       << style << "</style>\n<header>";
    element("h1", title);
    element("p", subtitle);
    os << "</header>\n<dl>\n";
    for (const auto &[label, value, detail] : figures) {
      os << "<div>";
      element("dt", label);
      element("dd", value);
      element("dd", detail);
      os << "</div>\n";
    }
    os << "</dl>\n";
  }

  void section(StringRef title) override {
    endSection();
    inSection = true;
    os << "<details open><summary><h2>" << escape(title) << "</h2></summary>\n";
  }

  void heading(StringRef title) override { element("h3", title); }
  void paragraph(const Twine &text) override { element("p", text.str()); }
  void warning(const Twine &text) override { element("aside", text.str()); }

  void table(const Table &table) override {
    static constexpr StringLiteral classes[] = {"prose", "word", "code",
                                                "number"};
    os << "<div class=\"scroll\"><table>\n<tr>";
    for (const auto &[heading, style] : table.columns)
      os << "<th class=\"" << classes[style] << "\">" << escape(heading)
         << "</th>";
    os << "</tr>\n";
    for (const Table::Row &row : table.rows) {
      os << (row.stressed ? "<tr class=\"kept\">" : "<tr>");
      for (auto [column, cell] : llvm::zip_equal(table.columns, row.cells))
        os << "<td class=\"" << classes[column.style] << "\">" << escape(cell)
           << "</td>";
      if (row.bar)
        os << llvm::formatv(
            "<td class=\"bar\"><div style=\"width:{0:f1}%\"></div></td>",
            100 * *row.bar);
      os << "</tr>\n";
    }
    os << "</table></div>\n";
  }

  void listing(const Listing &listing) override {
    std::string text = sanitize(elide(listing.text));
    size_t count = StringRef(text).count('\n');
    os << "<details class=\"listing\"" << (listing.minor ? "" : " open")
       << "><summary>" << escape(listing.caption) << " <small>" << count
       << (count == 1 ? " line" : " lines") << "</small></summary>\n<pre>";
    for (StringRef line : llvm::split(StringRef(text).rtrim(), '\n')) {
      os << "<i></i>";
      while (!line.empty()) {
        auto [token, kind] = takeToken(line, listing.comment);
        if (kind.empty())
          os << escape(token);
        else
          os << "<span class=\"" << kind << "\">" << escape(token) << "</span>";
        line = line.drop_front(token.size());
      }
      os << '\n';
    }
    os << "</pre></details>\n";
  }

  void picture(const Excerpt &excerpt) override {
    os << "<figure><div class=\"scroll\">";
    excerpt.draw(os);
    os << "</div><figcaption><span class=\"kept\">extracted node</span> "
          "<span>equal node</span> <span class=\"real\">class of real "
          "numbers</span><br>";
    static constexpr StringLiteral extents[] = {
        "the top of the extracted form, which goes on where a dotted edge ends",
        "the extracted form, the source where it fits, and a few other nodes",
        "all that the extracted form's classes lead to"};
    const Graph &graph = excerpt.graph;
    if (excerpt.numNodes < graph.nodes.size())
      os << llvm::formatv("Cut down to {0} of {1:N} classes and {2} of {3:N} "
                          "nodes: {4}. ",
                          excerpt.boxes.size(), graph.classes.size(),
                          excerpt.numNodes, graph.nodes.size(),
                          extents[excerpt.extent]);
    if (excerpt.extent != Excerpt::All)
      os << "+N counts the nodes that a box leaves out. ";
    os << "Point at a node for the rules that made it.</figcaption></figure>\n";
  }

  std::string end() override {
    endSection();
    os << "</div>\n</body>\n</html>\n";
    return std::move(page);
  }

private:
  void element(StringRef tag, StringRef text) {
    os << '<' << tag << '>' << escape(text) << "</" << tag << ">\n";
  }

  void endSection() {
    if (inSection)
      os << "</details>\n";
  }

  std::string page;
  llvm::raw_string_ostream os{page};
  bool inSection = false;
};
} // namespace

std::unique_ptr<Writer> superopt::report::createHtmlWriter() {
  return std::make_unique<HtmlWriter>();
}
