// SQLite, for what GDAL does not offer on a GeoPackage.
#pragma once

#include <sqlite3.h>

#include <functional>
#include <span>
#include <variant>

#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

struct Blob {
  std::string_view bytes;
};

/// A value of SQLite's. It does not own its text or its bytes.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

/// A value of a row that is being read, for as long as that row is.
Cell cell_in(sqlite3_stmt* row, int column);

/// A connection for one thread at a time. Every failure is an Error with SQLite's cause.
class Database {
 public:
  enum class Access : std::uint8_t { existing, create };
  explicit Database(Path path, Access access = Access::existing);
  /// An empty one in memory.
  Database();

  const Path& path() const { return path_; }

  /// Runs a statement with values for its `?`s, and calls `take` for each row.
  void each_row(const std::string& statement, const std::vector<Cell>& values,
                const std::function<void(sqlite3_stmt*)>& take) const;
  /// The same, giving the first column as text.
  std::vector<std::string> column(const std::string& statement, const std::vector<Cell>& values = {}) const;

  /// Replaces all that `other` holds by all that this holds, as one transaction of that.
  void copy_into(const Database& other) const;

  /// The bytes that a file of a database would have.
  struct Serialised {
    Owned<unsigned char*, sqlite3_free> bytes;
    sqlite3_int64 size = 0;
  };
  Serialised serialised() const;
  /// Puts another database in the place of the one that is attached under this name. No transaction may be open.
  void replace_attached(const std::string& name, Serialised other) const;

  /// Whether another file has taken this one's name.
  bool has_moved() const;

 private:
  friend class Inserter;
  using Statement = Owned<sqlite3_stmt*, sqlite3_finalize>;

  void connect(const char* name, int flags);
  void require(bool success) const;
  Statement prepared(const std::string& statement) const;
  void bind(sqlite3_stmt* statement, std::span<const Cell> values) const;

  Path path_;
  Owned<sqlite3*, sqlite3_close> connection_;
};

/// The name of a table as a statement must spell it.
std::string quoted_table(const std::string& name);

}  // namespace tessera::io::gdal
