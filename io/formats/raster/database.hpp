// SQLite, for what GDAL does not offer on a GeoPackage.
#pragma once

#include <sqlite3.h>

#include <functional>

#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {

/// A connection for one thread at a time. Every failure is an Error with SQLite's cause.
class Database {
 public:
  enum class Access : std::uint8_t { existing, create };
  explicit Database(Path path, Access access = Access::existing);

  const Path& path() const { return path_; }

  /// Runs a statement with text for its `?`s, and calls `take` for each row.
  void each_row(const std::string& statement, const std::vector<std::string>& values,
                const std::function<void(sqlite3_stmt*)>& take) const;
  /// The same, giving the first column as text.
  std::vector<std::string> column(const std::string& statement, const std::vector<std::string>& values = {}) const;

  /// Replaces all that `other` holds by all that this holds, as one transaction of that.
  void copy_into(const Database& other) const;

  /// Whether another file has taken this one's name.
  bool has_moved() const;

 private:
  void require(bool success) const;

  Path path_;
  Owned<sqlite3*, sqlite3_close> connection_;
};

/// The name of a table as a statement must spell it.
std::string quoted_table(const std::string& name);

}  // namespace tessera::io::gdal
