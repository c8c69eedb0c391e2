//===- Writer.h - The elements of a report, as text or as HTML ------------===//

#ifndef SUPEROPT_LIB_REPORT_WRITER_H
#define SUPEROPT_LIB_REPORT_WRITER_H

#include "Graph.h"

#include <memory>

namespace mlir::superopt::report {

struct Figure {
  std::string label, value, detail;
};

struct Table {
  enum Style : uint8_t { Prose, Word, Code, Number };
  struct Column {
    StringRef heading;
    Style style = Prose;
  };
  struct Row {
    SmallVector<std::string, 4> cells;
    bool stressed = false;
    /// The length of a bar after the cells, from 0 to 1.
    std::optional<double> bar;
  };

  SmallVector<Column> columns;
  std::vector<Row> rows;
};

struct Listing {
  std::string caption;
  StringRef text;
  /// What begins a comment.
  StringRef comment = "//";
  /// A page folds a minor listing away, and the text leaves it out.
  bool minor = false;
};

/// Every string is plain text, which may come from the user.
class Writer {
public:
  virtual ~Writer() = default;

  virtual void begin(StringRef title, StringRef subtitle,
                     ArrayRef<Figure> figures) = 0;
  /// It lasts until the next one.
  virtual void section(StringRef title) = 0;
  virtual void heading(StringRef title) = 0;
  virtual void paragraph(const Twine &text) = 0;
  virtual void warning(const Twine &text) = 0;
  virtual void table(const Table &table) = 0;
  virtual void listing(const Listing &listing) = 0;
  virtual void picture(const Excerpt &excerpt) = 0;
  virtual std::string end() = 0;
};

std::unique_ptr<Writer> createTextWriter();
std::unique_ptr<Writer> createHtmlWriter();

} // namespace mlir::superopt::report

#endif // SUPEROPT_LIB_REPORT_WRITER_H
