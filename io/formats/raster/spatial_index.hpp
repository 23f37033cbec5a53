// The R-tree of a GeoPackage's layer, packed from the leaves up (Leutenegger et al. 1997). It is written straight into
// the three tables that SQLite keeps one in, which takes a fraction of the time of adding its boxes one by one.
#pragma once

#include <ogr_core.h>

#include "io/formats/raster/inserter.hpp"

namespace tessera::io::gdal {

class SpatialIndex {
 public:
  /// A box in single precision, with the feature or the node that lies within it.
  struct Entry {
    std::int64_t id;
    std::array<float, 4> box;  ///< The least and the most x, and then y.
  };

  /// Nodes of one level, as they are to be stored but for their numbers.
  struct Nodes {
    std::vector<std::string> bytes;
    std::vector<std::array<float, 4>> boxes;
    std::vector<std::pair<std::int64_t, std::int64_t>> holders;  ///< Each entry's id, ascending, with its node's place.
  };

  /// `table` is an R-tree in two dimensions that is still empty. The database must outlive this.
  SpatialIndex(const Database& package, std::string table);

  /// How many entries a node takes.
  std::int64_t capacity() const { return (node_bytes_ - 4) / 24; }

  /// The leaves for features that are numbered from `first`. Any thread may call it.
  Nodes leaves_for(std::span<const OGREnvelope> boxes, std::int64_t first) const;
  void add_leaves(const Nodes& leaves);
  /// Adds the levels above them.
  void finish();

 private:
  Nodes packed(std::vector<Entry> entries) const;
  std::string bytes_of(std::span<const Entry> node, int depth) const;
  /// Stores nodes, notes in `owners` which holds each entry, and returns their own entries.
  std::vector<Entry> store(const Nodes& nodes, Inserter& owners);

  const Database& package_;
  std::string table_;
  std::int64_t node_bytes_;
  Inserter nodes_, leaf_of_feature_, parent_of_node_;
  std::int64_t last_node_ = 1;  ///< The root is the first.
  std::vector<Entry> leaves_;
};

}  // namespace tessera::io::gdal
