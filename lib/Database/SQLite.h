//===- SQLite.h - A connection to SQLite ----------------------------------===//
//
// The library is opened on first use, so that a compiler which embeds the
// passes and never names a database does not need it.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_DATABASE_SQLITE_H
#define SUPEROPT_LIB_DATABASE_SQLITE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <variant>

struct sqlite3;

namespace mlir::superopt {

class Connection {
public:
  /// A parameter or a column. Null is read as an empty text.
  using Field = std::variant<std::string, double>;
  using Visitor = llvm::function_ref<void(llvm::ArrayRef<Field> row)>;

  /// An empty path opens a database in memory.
  static llvm::Expected<std::unique_ptr<Connection>> open(llvm::StringRef path,
                                                          bool create);
  Connection(const Connection &) = delete;
  ~Connection();

  /// Runs one statement. It waits while another process writes.
  llvm::Error run(llvm::StringRef sql, llvm::ArrayRef<Field> parameters = {},
                  Visitor visit = nullptr);

  /// Runs `body` so that all its writes happen, or none.
  llvm::Error transact(llvm::function_ref<llvm::Error()> body);

private:
  Connection() = default;

  sqlite3 *handle = nullptr;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_DATABASE_SQLITE_H
