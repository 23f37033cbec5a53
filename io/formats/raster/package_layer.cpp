#include "io/formats/raster/package_layer.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/formats/raster/geopackage.hpp"

namespace tessera::io::gdal {

namespace {

/// So many stay in the cache until SQLite has read them.
constexpr std::size_t cells_at_once = 8192;

/// What stands before the WKB of a shape (OGC GeoPackage 1.2, section 2.1.3).
struct ShapeHeader {
  std::array<char, 3> magic_and_version{'G', 'P', 0};
  std::uint8_t flags = 0b11;  ///< Little-endian, with a box in x and y.
  std::int32_t system;
  std::array<double, 4> box;
};

}  // namespace

/// A batch as the table and the index take it.
struct PackageLayer::Rows {
  Database::Serialised table;
  SpatialIndex::Nodes leaves;
  std::uint64_t checksum = 0;
  OGREnvelope extent;
};

PackageLayer::PackageLayer(const Path& staged, std::string name, std::vector<LabelSheet::Heading> headings)
    : FeatureLayer(std::move(headings)),
      name_(std::move(name)),
      package_(staged),
      system_(
          std::stoi(package_.column("SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = ?", {name_}).at(0))),
      definition_(package_.column("SELECT sql FROM sqlite_master WHERE name = ?", {name_}).at(0)),
      index_(package_, text("rtree_{}_geom", name_)) {
  // A staged file that is not finished is thrown away, and the transaction syncs it if need be.
  package_.column("PRAGMA journal_mode = OFF");
  package_.column("PRAGMA synchronous = OFF");
  package_.column("ATTACH ':memory:' AS batch");
}

PackageLayer::Rows PackageLayer::encoded(FeatureBatch& batch, std::int64_t first) const {
  Rows rows;
  const std::size_t fields = headings().size();
  const Database own;
  own.column("PRAGMA page_size = 65536");
  own.column(definition_);
  own.column("BEGIN");
  Inserter table(own, name_, fields + 2);
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < batch.shapes.size(); ++i) {
    const OGREnvelope& box = batch.boxes[i];
    const ShapeHeader header{.system = system_, .box = {box.MinX, box.MaxX, box.MinY, box.MaxY}};
    batch.shapes[i].insert(0, reinterpret_cast<const char*>(&header), sizeof header);
    cells.insert(cells.end(), {first + static_cast<std::int64_t>(i), Blob{batch.shapes[i]}});
    const auto values = std::span(batch.cells).subspan(i * fields, fields);
    cells.insert(cells.end(), values.begin(), values.end());
    rows.checksum += checksum_of_row(std::span(cells).last(fields + 2));
    rows.extent.Merge(box);
    if (cells.size() < cells_at_once && i + 1 < batch.shapes.size()) continue;
    table.insert(cells);
    cells.clear();
  }
  own.column("COMMIT");
  rows.table = own.serialised();
  rows.leaves = index_.leaves_for(batch.boxes, first);
  return rows;
}

void PackageLayer::take(Rows& rows) {
  package_.replace_attached("batch", std::move(rows.table));
  package_.column("BEGIN");
  package_.column(text("INSERT INTO main.{0} SELECT * FROM batch.{0}", quoted_table(name_)));
  index_.add_leaves(rows.leaves);
  package_.column("COMMIT");
  checksum_ += rows.checksum;
  extent_.Merge(rows.extent);
}

void PackageLayer::add(std::size_t features, const FeatureMaker& make, const std::stop_token& stop) {
  // These would keep the index and the count up to date row by row, with functions that only GDAL has.
  const std::string triggers = "FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?";
  const std::vector<std::string> definitions = package_.column("SELECT sql " + triggers, {name_});
  package_.column("BEGIN");
  for (const std::string& trigger : package_.column("SELECT name " + triggers, {name_}))
    package_.column("DROP TRIGGER " + quoted_table(trigger));
  package_.column("COMMIT");

  const auto prepare = [&](std::int64_t begin, std::int64_t end) -> InTurn {
    FeatureBatch batch;
    batch.cells.reserve((end - begin) * headings().size());
    for (std::int64_t feature = begin; feature < end; ++feature) make(feature, batch);
    return [this, rows = std::make_shared<Rows>(encoded(batch, count_ + begin + 1))] { take(*rows); };
  };
  const auto count = static_cast<std::int64_t>(features);
  // Each batch writes some pages again, so a large layer has larger ones.
  const std::int64_t grain = batch_size(index_.capacity()) * std::clamp<std::int64_t>(count / 30'000, 1, 4);
  parallel_in_order(count, grain, prepare, stop);
  count_ += count;

  package_.column("BEGIN");
  for (const std::string& definition : definitions) package_.column(definition);
  package_.column("COMMIT");
}

void PackageLayer::finish() {
  package_.column("BEGIN");
  index_.finish();
  if (count_ > 0) {
    package_.column("UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE table_name = ?",
                    {extent_.MinX, extent_.MinY, extent_.MaxX, extent_.MaxY, name_});
  }
  // Only a file that GDAL began has this table.
  if (!package_.column("SELECT 1 FROM sqlite_master WHERE name = 'gpkg_ogr_contents'").empty())
    package_.column("UPDATE gpkg_ogr_contents SET feature_count = ? WHERE table_name = ?", {count_, name_});
  sign_layer(package_, name_, checksum_);
  package_.column("COMMIT");
}

}  // namespace tessera::io::gdal
