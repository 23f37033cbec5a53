// What the formats of polygons are given to write.
#pragma once

#include <ogr_api.h>

#include <deque>

#include "core/labels/label_sheet.hpp"
#include "io/formats/raster/database.hpp"
#include "io/formats/raster/shapes.hpp"

namespace tessera::io::gdal {

/// Features that follow one another.
struct FeatureBatch {
  std::vector<std::string> shapes;  ///< As WKB.
  std::vector<OGREnvelope> boxes;
  std::vector<Cell> cells;        ///< By feature and then by field. Each is empty or of its field's type.
  std::deque<std::string> words;  ///< What the cells of text refer to.

  FeatureBatch() = default;
  FeatureBatch(const FeatureBatch&) = delete;
  FeatureBatch& operator=(const FeatureBatch&) = delete;

  /// Begins a feature with a polygon, which must be the only one, or else with a multipolygon.
  void add_shape(const std::vector<Rings>& polygons, bool as_polygon);
  /// The same with any shape.
  void add_shape(OGRGeometryH shape);
  void add_text(std::string content) { cells.emplace_back(std::string_view(words.emplace_back(std::move(content)))); }
};

/// Adds the feature of this number to a batch. Any number of threads call it.
using FeatureMaker = std::function<void(std::size_t feature, FeatureBatch&)>;

/// A layer of a file that is being filled. Batches are made and encoded in parallel while earlier ones are written.
class FeatureLayer {
 public:
  explicit FeatureLayer(std::vector<LabelSheet::Heading> headings) : headings_(std::move(headings)) {}
  virtual ~FeatureLayer() = default;
  FeatureLayer(const FeatureLayer&) = delete;
  FeatureLayer& operator=(const FeatureLayer&) = delete;

  const std::vector<LabelSheet::Heading>& headings() const { return headings_; }

  virtual void add(std::size_t features, const FeatureMaker& make, const std::stop_token& stop) = 0;
  virtual void finish() {}

 protected:
  /// How many features to put into a batch: a multiple of `step`.
  std::int64_t batch_size(std::int64_t step) const;

 private:
  std::vector<LabelSheet::Heading> headings_;
};

}  // namespace tessera::io::gdal
