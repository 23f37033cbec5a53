#include "io/formats/raster/inserter.hpp"

#include "core/base/text.hpp"

namespace tessera::io::gdal {

namespace {

struct RowsTable : sqlite3_vtab {
  const Inserter::Rows* rows;
};

struct RowsCursor : sqlite3_vtab_cursor {
  Inserter::Rows rest;
};

Inserter::Rows& rest_of(sqlite3_vtab_cursor* cursor) { return static_cast<RowsCursor*>(cursor)->rest; }

/// SQLite neither copies nor frees text and bytes that come with no destructor.
struct CellGiver {
  sqlite3_context* to;

  void operator()(std::monostate /*null*/) const { sqlite3_result_null(to); }
  void operator()(std::int64_t number) const { sqlite3_result_int64(to, number); }
  void operator()(double number) const { sqlite3_result_double(to, number); }
  void operator()(std::string_view words) const {
    sqlite3_result_text64(to, words.data(), words.size(), nullptr, SQLITE_UTF8);
  }
  void operator()(Blob blob) const { sqlite3_result_blob64(to, blob.bytes.data(), blob.bytes.size(), nullptr); }
};

int connect_rows(sqlite3* connection, void* given, int /*count*/, const char* const* /*words*/, sqlite3_vtab** made,
                 char** /*error*/) {
  const auto* rows = static_cast<const Inserter::Rows*>(given);
  std::vector<std::string> columns;
  for (std::size_t i = 0; i < rows->columns; ++i) columns.push_back(text("c{}", i));
  const int status = sqlite3_declare_vtab(connection, text("CREATE TABLE x({})", joined(columns)).c_str());
  if (status == SQLITE_OK) *made = new RowsTable{{}, rows};
  return status;
}

/// A table that exists by its name alone, and can only be read from start to end.
sqlite3_module module_of_rows() {
  sqlite3_module calls{};
  calls.xConnect = connect_rows;
  calls.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<RowsTable*>(table);
    return SQLITE_OK;
  };
  calls.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  calls.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
    *made = new RowsCursor{{}, *static_cast<RowsTable*>(table)->rows};
    return SQLITE_OK;
  };
  calls.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<RowsCursor*>(cursor);
    return SQLITE_OK;
  };
  calls.xFilter = [](sqlite3_vtab_cursor*, int, const char*, int, sqlite3_value**) { return SQLITE_OK; };
  calls.xNext = [](sqlite3_vtab_cursor* cursor) {
    Inserter::Rows& rest = rest_of(cursor);
    rest.cells = rest.cells.subspan(rest.columns);
    return SQLITE_OK;
  };
  calls.xEof = [](sqlite3_vtab_cursor* cursor) { return rest_of(cursor).cells.empty() ? 1 : 0; };
  calls.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* to, int column) {
    std::visit(CellGiver{to}, rest_of(cursor).cells[column]);
    return SQLITE_OK;
  };
  return calls;
}

}  // namespace

Inserter::Inserter(const Database& database, const std::string& table, std::size_t columns)
    : database_(database), source_("rows for " + table), rows_{columns} {
  static const sqlite3_module calls = module_of_rows();
  database.require(sqlite3_create_module(database.connection_.get(), source_.c_str(), &calls, &rows_) == SQLITE_OK);
  statement_ = database.prepared(text("INSERT INTO {} SELECT * FROM {}", quoted_table(table), quoted_table(source_)));
}

Inserter::~Inserter() {
  statement_.reset();
  sqlite3_create_module(database_.connection_.get(), source_.c_str(), nullptr, nullptr);
}

void Inserter::insert(std::span<const Cell> cells) {
  rows_.cells = cells;
  database_.require(sqlite3_step(statement_.get()) == SQLITE_DONE);
  sqlite3_reset(statement_.get());
}

}  // namespace tessera::io::gdal
