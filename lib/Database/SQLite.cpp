//===- SQLite.cpp - A connection to SQLite --------------------------------===//

#include "SQLite.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>
#include <sqlite3.h>

using namespace mlir::superopt;
using llvm::createStringError;
using llvm::Error;

constexpr int busyMilliseconds = 60'000;

static void *getLibrary() {
  static void *library = dlopen("libsqlite3.so.0", RTLD_NOW | RTLD_LOCAL);
  return library;
}

/// Every release of version 3 since 2007 has the functions that are used here.
#define SQLITE(name)                                                           \
  reinterpret_cast<decltype(&sqlite3_##name)>(                                 \
      dlsym(getLibrary(), "sqlite3_" #name))

static Error getError(sqlite3 *handle) {
  return createStringError(llvm::Twine(SQLITE(errmsg)(handle)));
}

llvm::Expected<std::unique_ptr<Connection>>
Connection::open(llvm::StringRef path, bool create) {
  if (!getLibrary())
    return createStringError("SQLite (libsqlite3.so.0) is not installed");
  // An absolute path is never taken for a URI or a special name.
  llvm::SmallString<128> name(path.empty() ? ":memory:" : path);
  if (!path.empty())
    if (std::error_code error = llvm::sys::fs::make_absolute(name))
      return llvm::errorCodeToError(error);
  // SQLite would take a file of one byte for an empty one, and overwrite it.
  if (uint64_t size = 0;
      !path.empty() && !llvm::sys::fs::file_size(name, size) && size == 1)
    return createStringError("file is not a database");
  // Even a reader may have to roll back what a killed writer left.
  std::unique_ptr<Connection> connection(new Connection());
  if (SQLITE(open_v2)(name.c_str(), &connection->handle,
                      SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0),
                      nullptr) != SQLITE_OK)
    return getError(connection->handle);
  SQLITE(busy_timeout)(connection->handle, busyMilliseconds);
  return connection;
}

Connection::~Connection() { SQLITE(close)(handle); }

Error Connection::run(llvm::StringRef sql, llvm::ArrayRef<Field> parameters,
                      Visitor visit) {
  sqlite3_stmt *statement = nullptr;
  if (SQLITE(prepare_v2)(handle, sql.data(), int(sql.size()), &statement,
                         nullptr) != SQLITE_OK)
    return getError(handle);
  llvm::scope_exit finalize([&] { SQLITE(finalize)(statement); });
  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    const auto *text = std::get_if<std::string>(&parameter);
    int position = int(index) + 1;
    if ((text ? SQLITE(bind_text)(statement, position, text->data(),
                                  int(text->size()), nullptr)
              : SQLITE(bind_double)(statement, position,
                                    std::get<double>(parameter))) != SQLITE_OK)
      return getError(handle);
  }
  int status = SQLITE_OK;
  while ((status = SQLITE(step)(statement)) == SQLITE_ROW) {
    llvm::SmallVector<Field, 10> row;
    for (int column = 0; column < SQLITE(column_count)(statement); ++column) {
      int type = SQLITE(column_type)(statement, column);
      if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        row.emplace_back(SQLITE(column_double)(statement, column));
        continue;
      }
      const auto *text = SQLITE(column_text)(statement, column);
      row.emplace_back(text ? reinterpret_cast<const char *>(text) : "");
    }
    if (visit)
      visit(row);
  }
  return status == SQLITE_DONE ? Error::success() : getError(handle);
}

Error Connection::transact(llvm::function_ref<Error()> body) {
  if (Error error = run("BEGIN IMMEDIATE"))
    return error;
  Error error = body();
  if (!error)
    error = run("COMMIT");
  if (error)
    consumeError(run("ROLLBACK"));
  return error;
}
