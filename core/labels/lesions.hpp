// Labels as separate lesions.
#pragma once

#include "core/labels/labels.hpp"
#include "core/labels/runs.hpp"
#include "core/labels/visit.hpp"

namespace tessera {

/// A connected component of one label.
struct Lesion {
  Runs runs;
  Measurement calipers;  ///< With their `lesion` set.
};

struct Lesions {
  Image grid;  ///< Of the runs.
  std::vector<Lesion> all;

  /// Numbered from the longest. A label with the word "node" or "lymph" in its name holds lymph nodes. The same voxels
  /// on the same `scan` get the same UID. Throws Error for labels without a size in mm, or with thousands of parts.
  static Lesions in(const Labels& labels, const Image& scan);

  /// Takes out the specks, as `is_speck` tells them, and returns how many there were.
  std::size_t drop_specks();
  Visit visit() const;
  /// Each lesion as the label of its number.
  Labels numbered() const;
};

/// Under 3 mm long, as the crumbs of a mask are. That is no lesion, unless it is what is left of one.
bool is_speck(const Lesion& lesion);

/// Tells of so many specks that were left out.
std::string specks_remark(std::size_t count);

/// A sheet's table with the names of its scans, and with any warnings in the row of the sums, so that it can stand
/// alone.
Table lesion_table(const LesionSheet& sheet, const std::array<std::string, 2>& scans,
                   const std::vector<std::string>& warnings);

}  // namespace tessera
