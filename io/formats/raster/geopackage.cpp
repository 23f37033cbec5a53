#include "io/formats/raster/geopackage.hpp"

#include <atomic>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/raster/database.hpp"
#include "io/formats/raster/qgis_style.hpp"

namespace tessera::io::gdal {
namespace {

constexpr std::string_view signature_start = "Written by Tessera, checksum ";

struct CellAdder {
  std::uint64_t sum = 0;

  std::uint64_t operator()(std::monostate /*null*/) const { return scramble(sum); }
  std::uint64_t operator()(std::int64_t number) const { return scramble(sum + 1 + static_cast<std::uint64_t>(number)); }
  std::uint64_t operator()(double number) const { return scramble(sum + std::bit_cast<std::uint64_t>(number) + 2); }
  std::uint64_t operator()(std::string_view bytes) const {
    return scramble(crc_of(std::as_bytes(std::span(bytes)), sum) + 3);
  }
  std::uint64_t operator()(Blob blob) const { return (*this)(blob.bytes); }
};

std::uint64_t sum_of_rows(const Database& package, const std::string& query) {
  std::uint64_t total = 0;
  std::vector<Cell> cells;
  package.each_row(query, {}, [&](sqlite3_stmt* row) {
    cells.resize(sqlite3_column_count(row));
    for (int column = 0; Cell& cell : cells) cell = cell_in(row, column++);
    total += checksum_of_row(cells);
  });
  return total;
}

/// The table's definition holds its name, so a layer that the user has copied or renamed is no longer Tessera's.
std::string signature_of(const Database& package, const std::string& layer, std::uint64_t sum_of_checksums) {
  const std::string definition = package.column("SELECT sql FROM sqlite_master WHERE name = ?", {layer}).at(0);
  return text("{}{:016x}", signature_start, crc_of(std::as_bytes(std::span(definition))) + sum_of_checksums);
}

std::uint64_t sum_of_layer(const Database& package, const std::string& layer) {
  const std::string table = quoted_table(layer);
  const std::int64_t last = std::stoll(package.column("SELECT ifnull(max(rowid), 0) FROM " + table).at(0));
  // Rows are summed in any order. Up to 64 connections share them, and the first takes any below 0.
  const std::int64_t count = std::clamp<std::int64_t>(last, 0, INT32_MAX) + 1;
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(count, std::max<std::int64_t>(8192, count / 64 + 1), [&](std::int64_t begin, std::int64_t end) {
    const std::string query = text("SELECT * FROM {} WHERE rowid BETWEEN {} AND {}", table,
                                   begin == 0 ? -INT64_MAX : begin, end == count ? INT64_MAX : end - 1);
    sum += begin == 0 ? sum_of_rows(package, query) : sum_of_rows(Database(package.path()), query);
  });
  return sum;
}

bool is_signed(const Database& package, const std::string& layer) {
  const auto said = package.column("SELECT description FROM gpkg_contents WHERE table_name = ?", {layer});
  return said.size() == 1 && said[0].starts_with(signature_start) &&
         said[0] == signature_of(package, layer, sum_of_layer(package, layer));
}

bool is_level_of(const std::string& name, const std::string& layer) {
  const bool numbered = layer.starts_with(name + "_") && layer.size() > name.size() + 1 &&
                        layer.find_first_not_of("0123456789", name.size() + 1) == std::string::npos;
  return layer == name || numbered;
}

/// Its tables and views, without those that only serve others. QGIS keeps projects in one that no layer lists.
std::vector<std::string> contents_of(const Database& package) {
  std::vector<std::string> names = package.column(
      "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'gpkg_*' AND name NOT GLOB "
      "'rtree_*' AND name NOT GLOB 'sqlite_*'");
  const std::string users_styles = text("SELECT 1 FROM {} WHERE styleName IS NOT ?", style_table);
  std::erase_if(names, [&](const std::string& name) {
    return name == style_table && package.column(users_styles, {our_style}).empty();
  });
  return names;
}

bool is_package(const Path& path) {
  return std::filesystem::is_regular_file(path) && driver_for(path, GDAL_OF_VECTOR | GDAL_OF_RASTER) == "GPKG";
}

/// Whether what is there must be judged layer by layer: the user has named it, or Tessera wrote it and it has changed.
/// Any other file is replaced whole or not at all, as the transaction decides.
bool may_be_shared(const Destination& file) {
  const Ownership& ownership = file.transaction().ownership();
  const std::string name = file.path().filename();
  if (!is_package(file.path())) return false;
  return ownership.is_permitted(name) || ownership.owner_of(name) == Ownership::Owner::edited;
}

/// A GeoPackage that is being added to. It stays open, to tell whether another program changes it meanwhile.
class EarlierPackage {
 public:
  explicit EarlierPackage(const Path& path) : database_(path), version_(version()) {}

  const Database& database() const { return database_; }

  /// A GIS that has the file open keeps a write-ahead log, and would go on saving into a file that had lost its name.
  /// So then the contents are copied in, which that log makes one step. Otherwise this locks the file, and returns
  /// true: it is to be replaced.
  bool make_way_for(const Path& staged) const {
    const bool has_log = database_.column("PRAGMA journal_mode").at(0) == "wal";
    if (!has_log) database_.column("BEGIN EXCLUSIVE");
    if (version() != version_ || database_.has_moved())
      throw Error("another program changed it meanwhile, and it stays as that left it; try again");
    if (has_log) Database(staged).copy_into(database_);
    return !has_log;
  }

 private:
  std::string version() const { return database_.column("PRAGMA data_version").at(0); }

  Database database_;
  std::string version_;
};

}  // namespace

std::string layer_name(const std::string& name, std::size_t level) {
  return level == 0 ? name : text("{}_{}", name, level + 1);
}

std::uint64_t checksum_of_row(std::span<const Cell> cells) {
  CellAdder adder;
  for (const Cell& cell : cells) adder.sum = std::visit(adder, cell);
  return adder.sum;
}

void sign_layer(const Database& package, const std::string& layer, std::uint64_t sum_of_checksums) {
  package.column("UPDATE gpkg_contents SET description = ? WHERE table_name = ?",
                 {signature_of(package, layer, sum_of_checksums), layer});
}

void refuse_layer(const std::string& layer) {
  throw Error(
      text("its layer '{}' is not as Tessera wrote it, and will not be overwritten; rename that layer, or choose "
           "another place for the output",
           layer));
}

void require_free_layers(const Destination& file, const std::string& name, std::size_t levels) {
  const Ownership& ownership = file.transaction().ownership();
  if (!may_be_shared(file)) return ownership.require_replaceable(file.path().filename());
  ownership.require_changeable(file.path().filename());
  about_file(file.path(), [&] {
    const Database package(file.path());
    for (const std::string& layer : contents_of(package)) {
      for (std::size_t level = 0; level < levels; ++level) {
        if (in_lower_case(layer) == layer_name(name, level) && !is_signed(package, layer)) refuse_layer(layer);
      }
    }
  });
}

std::vector<std::string> stage_earlier_package(const Destination& file, const std::string& name) {
  if (!may_be_shared(file)) return {};
  const auto earlier = std::make_shared<const EarlierPackage>(file.path());
  const Database& package = earlier->database();
  const std::vector<std::string> contents = contents_of(package);
  std::vector<std::string> own;
  std::ranges::copy_if(contents, std::back_inserter(own),
                       [&](const std::string& layer) { return is_level_of(name, layer) && is_signed(package, layer); });
  const Path staged = file.transaction().staged(file.path().filename());
  file.transaction().merge(file.path().filename(), {own != contents, [=] { return earlier->make_way_for(staged); }});
  const bool has_log = package.column("PRAGMA journal_mode").at(0) == "wal";
  // A log binds the file to its size of page, which only a copy is sure to have.
  if (own == contents && !has_log) return {};
  const Database copy(staged, Database::Access::create);
  copy.column("PRAGMA synchronous = OFF");
  package.copy_into(copy);
  copy.column("PRAGMA journal_mode = DELETE");
  // On SQLite's smallest pages, GDAL builds a spatial index that nothing can read.
  if (copy.column("PRAGMA page_size").at(0) == "512") {
    copy.column("PRAGMA page_size = 4096");
    copy.column("VACUUM");
  }
  return own;
}

bool holds_only_levels_of(const Path& path, const std::string& name) {
  const auto is_level = [&](const std::string& layer) { return is_level_of(name, layer); };
  return is_package(path) &&
         about_file(path, [&] { return std::ranges::all_of(contents_of(Database(path)), is_level); });
}

}  // namespace tessera::io::gdal
