#pragma once

#include "io/formats/raster/database.hpp"

namespace tessera::io::gdal {

/// Adds rows to a table. SQLite reads them as a virtual table, which costs half as much as binding each value.
/// The database must outlive it.
class Inserter {
 public:
  Inserter(const Database& database, const std::string& table, std::size_t columns);
  ~Inserter();
  Inserter(const Inserter&) = delete;
  Inserter& operator=(const Inserter&) = delete;

  /// The cells of whole rows, one after another.
  void insert(std::span<const Cell> cells);

  struct Rows {
    std::size_t columns;
    std::span<const Cell> cells{};
  };

 private:
  const Database& database_;
  std::string source_;  ///< The name of the virtual table.
  Rows rows_;
  Database::Statement statement_;
};

}  // namespace tessera::io::gdal
