#include "io/formats/raster/database.hpp"

namespace tessera::io::gdal {

Database::Database(Path path, Access access) : path_(std::move(path)) {
  // Only a connection that may write can roll back what a killed program has left, and clear its own log away.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  require(status == SQLITE_OK);
  constexpr int patience_ms = 5000;
  sqlite3_busy_timeout(opened, patience_ms);
}

void Database::require(bool success) const {
  if (!success) throw Error(sqlite3_errmsg(connection_.get()));
}

void Database::each_row(const std::string& statement, const std::vector<std::string>& values,
                        const std::function<void(sqlite3_stmt*)>& take) const {
  sqlite3_stmt* prepared = nullptr;
  require(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr) == SQLITE_OK);
  const Owned<sqlite3_stmt*, sqlite3_finalize> owned(prepared);
  for (int place = 1; const std::string& value : values)
    require(sqlite3_bind_text(prepared, place++, value.c_str(), -1, nullptr) == SQLITE_OK);
  int status = sqlite3_step(prepared);
  for (; status == SQLITE_ROW; status = sqlite3_step(prepared)) take(prepared);
  require(status == SQLITE_DONE);
}

std::vector<std::string> Database::column(const std::string& statement, const std::vector<std::string>& values) const {
  std::vector<std::string> cells;
  each_row(statement, values, [&](sqlite3_stmt* row) {
    const auto* cell = reinterpret_cast<const char*>(sqlite3_column_text(row, 0));
    cells.emplace_back(cell ? cell : "");
  });
  return cells;
}

void Database::copy_into(const Database& other) const {
  sqlite3_backup* copying = sqlite3_backup_init(other.connection_.get(), "main", connection_.get(), "main");
  other.require(copying != nullptr);
  const int status = sqlite3_backup_step(copying, -1);
  other.require(sqlite3_backup_finish(copying) == SQLITE_OK);
  if (status != SQLITE_DONE) throw Error(sqlite3_errstr(status));
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

std::string quoted_table(const std::string& name) {
  return Owned<char*, sqlite3_free>(sqlite3_mprintf("\"%w\"", name.c_str())).get();
}

}  // namespace tessera::io::gdal
