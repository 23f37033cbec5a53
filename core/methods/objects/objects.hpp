// The measures of objects that object-based analysis classifies by (Benz et al. 2004), with the texture of Unser
// (1986).
//
// All sums are whole numbers, so the table has the same bits on every device and for any number of threads.
#pragma once

#include "core/labels/attribute_table.hpp"
#include "core/task/context.hpp"
#include "core/task/data.hpp"

namespace tessera::objects {

/// Labels from 1 to `count` on an image's grid. Some may have no voxels.
struct Objects {
  Image labels;  ///< uint32.
  Label count = 0;
  std::vector<Label> parents{};       ///< By label: its segment in a coarser level, if there is one.
  double scale = 0;                   ///< That they were segmented at, if that is known.
  Table fields{};                     ///< What their file says of them.
  std::vector<std::string> shapes{};  ///< As `AttributeTable` has them.
};

/// Labels or regions as objects on the grid of `image`. Labels with gaps between them are numbered afresh, and their
/// old numbers become the field `label`. Throws Error if none lies on the image.
Objects objects_from(const Data& given, const Image& image);

/// The mean over the bands that texture takes as black and as white.
Interval usual_grey_range(const Image& image);

/// The two bands of a normalised difference.
struct BandPair {
  int first = 0, second = 0;
};

/// The table's columns, by group.
struct Layout {
  static constexpr int shape_columns = 7, texture_columns = 4;
  static constexpr int own_columns = 5;  ///< For each band: mean, deviation, minimum, maximum and median.

  int bands = 1, indices = 0;
  bool has_parents = false;

  /// For each band: against the neighbours, against theirs, and against the parent.
  TESSERA_HD int contrast_columns() const { return has_parents ? 3 : 2; }
  TESSERA_HD int of_band(int statistic, int band) const { return shape_columns + statistic * bands + band; }
  TESSERA_HD int brightness() const { return of_band(own_columns, 0); }
  TESSERA_HD int of_index(int index) const { return brightness() + 1 + index; }
  TESSERA_HD int first_texture() const { return of_index(indices); }
  TESSERA_HD int of_contrast(int kind, int band) const {
    return first_texture() + texture_columns + kind * bands + band;
  }
  TESSERA_HD int columns() const { return of_contrast(contrast_columns(), 0); }
};

/// The size of the voxels on the ground or in the patient, on a lattice over the rows and columns.
struct VoxelSizes {
  static constexpr int side = 33;
  struct Node {
    double measure;   ///< An area, or in a volume the volume.
    double faces[3];  ///< The length or area of a face across each axis.
  };
};

/// All that a device needs besides the image and the objects.
struct Plan {
  Layout layout;
  std::vector<BandPair> indices;
  Interval grey_range;
  std::vector<VoxelSizes::Node> sizes;
};

struct Measures {
  Image labels;   ///< The objects without their voxels that have no data.
  Image table;    ///< As `AttributeTable::measures`. An object with no voxels has no values.
  Image centres;  ///< Likewise, with the mean x, y and z of its voxels' indices.
};

using Measurer = Measures (*)(const Image&, const Objects&, const Plan&, Context&);
Measures measure_on_cpu(const Image& image, const Objects& objects, const Plan& plan, Context& context);

struct Measured {
  Labels objects;  ///< With the table as their attributes.
  Image centres;

  const AttributeTable& table() const { return *objects.image.metadata().attributes; }
};

/// docs/maps.md defines the columns. Objects that overlap are each measured whole.
Measured measure(const Image& image, const Objects& objects, Interval grey_range, Measurer measurer, Context& context);

}  // namespace tessera::objects
