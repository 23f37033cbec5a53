// How well a map matches what is known, by the measures of Congalton (1991).
#pragma once

#include <cmath>
#include <map>
#include <set>

#include "core/base/table.hpp"
#include "core/labels/label_style.hpp"

namespace tessera::classify {

/// Counts voxels by their true class and by the one that the map gives them, which is 0 for none.
class Confusion {
 public:
  /// `object` is the one that the voxels lie on.
  void add(Label truth, Label mapped, std::int64_t voxels, std::size_t object) {
    counts_[{truth, mapped}] += voxels;
    objects_.insert(object);
  }
  std::int64_t checked_objects() const { return std::ssize(objects_); }
  std::int64_t checked_voxels() const { return std::llround(count({}, {})); }
  bool empty() const { return counts_.empty(); }

  double overall_accuracy() const;
  /// The mean over the true classes.
  double macro_f1() const;
  /// A row for each class of the legend: its accuracies, and how the map has its voxels. The area is left to
  /// `set_areas`.
  Table table(const LabelStyles& legend) const;

 private:
  /// A class that is not given stands for all.
  double count(std::optional<Label> truth, std::optional<Label> mapped) const;
  double f1(Label one) const;

  std::map<std::pair<Label, Label>, std::int64_t> counts_;
  std::set<std::size_t> objects_;
};

constexpr int area_column = 2;

/// Fills in that table's areas, which are in the unit of `voxel_measure` for `image`, or else in voxels.
void set_areas(Table& table, const std::map<Label, double>& areas, const Image& image);

/// The same for a table that has had some, and keeps their unit.
void renew_areas(Table& table, const std::map<Label, double>& areas);

}  // namespace tessera::classify
