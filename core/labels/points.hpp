// Points as labels of one pixel each, and the points of a sample that are to be given their true classes.
#pragma once

#include "core/labels/attribute_table.hpp"
#include "core/labels/labels.hpp"

namespace tessera {

/// Labels from 1 at these pixels of a 2D image, which are exported as points with `id` and just these fields.
Labels point_labels(const Image& grid, const std::vector<Voxel>& pixels, Table fields);

/// Where a feature of the labels on `grid` lies in the world, if it is a single point.
std::optional<Vec3> point_of(const AttributeTable& table, std::size_t row, const Image& grid);

/// The columns of a stratified sample's points: each one's stratum, the whole area of that, and its true class.
struct SampleFields {
  int stratum = 0, area = 0;
  std::optional<int> truth;

  static constexpr const char *stratum_title = "stratum", *truth_title = "class";
  static const char* area_title(bool on_ground) { return on_ground ? "stratum_m2" : "stratum_px"; }
  /// Nothing unless the table is that of such a sample.
  static std::optional<SampleFields> of(const AttributeTable* table);
};

/// The true class of each point of a sample, which is empty until it is labelled.
std::vector<std::string> sample_labels(const AttributeTable& sample);

}  // namespace tessera
