#include "io/formats/raster/database.hpp"

namespace tessera::io::gdal {

namespace {

struct Binder {
  sqlite3_stmt* statement;
  int place = 0;

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, place); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, place, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, place, number); }
  int operator()(std::string_view words) const {
    return sqlite3_bind_text64(statement, place, words.data(), words.size(), nullptr, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, place, blob.bytes.data(), blob.bytes.size(), nullptr);
  }
};

}  // namespace

Cell cell_in(sqlite3_stmt* row, int column) {
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(row, column)};
  if (type == SQLITE_FLOAT) return sqlite3_column_double(row, column);
  const auto* first = static_cast<const char*>(sqlite3_column_blob(row, column));
  const std::string_view bytes(first, sqlite3_column_bytes(row, column));
  return type == SQLITE_TEXT ? Cell(bytes) : Blob{bytes};
}

Database::Database(Path path, Access access) : path_(std::move(path)) {
  connect(std::filesystem::absolute(path_).c_str(), access == Access::create ? SQLITE_OPEN_CREATE : 0);
}

Database::Database() { connect(":memory:", SQLITE_OPEN_CREATE); }

void Database::connect(const char* name, int flags) {
  sqlite3* opened = nullptr;
  // Only a connection that may write can roll back what a killed program has left, and clear its own log away.
  const int status = sqlite3_open_v2(name, &opened, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  require(status == SQLITE_OK);
  constexpr int patience_ms = 5000;
  sqlite3_busy_timeout(opened, patience_ms);
}

void Database::require(bool success) const {
  if (success) return;
  const int code = sqlite3_errcode(connection_.get());
  const int cause = code == SQLITE_FULL ? ENOSPC : code == SQLITE_IOERR ? sqlite3_system_errno(connection_.get()) : 0;
  throw Error(cause != 0 ? std::generic_category().message(cause) : sqlite3_errmsg(connection_.get()));
}

Database::Statement Database::prepared(const std::string& statement) const {
  sqlite3_stmt* made = nullptr;
  require(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &made, nullptr) == SQLITE_OK);
  return Statement(made);
}

void Database::bind(sqlite3_stmt* statement, std::span<const Cell> values) const {
  for (Binder binder{statement}; const Cell& value : values) {
    ++binder.place;
    require(std::visit(binder, value) == SQLITE_OK);
  }
}

void Database::each_row(const std::string& statement, const std::vector<Cell>& values,
                        const std::function<void(sqlite3_stmt*)>& take) const {
  const Statement ready = prepared(statement);
  bind(ready.get(), values);
  int status = sqlite3_step(ready.get());
  for (; status == SQLITE_ROW; status = sqlite3_step(ready.get())) take(ready.get());
  require(status == SQLITE_DONE);
}

std::vector<std::string> Database::column(const std::string& statement, const std::vector<Cell>& values) const {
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

Database::Serialised Database::serialised() const {
  Serialised whole;
  whole.bytes.reset(sqlite3_serialize(connection_.get(), "main", &whole.size, 0));
  if (!whole.bytes) throw std::bad_alloc();
  return whole;
}

void Database::replace_attached(const std::string& name, Serialised other) const {
  require(sqlite3_deserialize(connection_.get(), name.c_str(), other.bytes.release(), other.size, other.size,
                              SQLITE_DESERIALIZE_FREEONCLOSE) == SQLITE_OK);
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
