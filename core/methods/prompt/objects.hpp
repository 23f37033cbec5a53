// What the user has marked, gathered by object.
#pragma once

#include "core/labels/label_style.hpp"
#include "core/task/parameter.hpp"

namespace tessera::prompt {

/// Its place counts from the outer edge of the image, like a box's.
struct Click {
  Vec3 at;
  bool excludes = false;
};

/// The prompts of one object. They all lie in one slice of one frame.
struct Marks {
  Label label = 0;
  LabelStyle style{};
  int frame = 0;
  int across = 2, slice = 0;  ///< The axis that is not in the slice, and its place along that.
  std::optional<std::array<Vec3, 2>> box{};
  std::vector<Click> clicks{};
  Interval reach{-HUGE_VAL, HUGE_VAL};  ///< The slices that a box of several keeps it to.

  bool is_one_click() const { return !box && clicks.size() == 1; }
};

/// Those of the arguments `point`, `box` and `prompts`, by rising label. Throws an Error that names the object if there
/// are none, or if they lie outside the image, in several slices, or only exclude.
std::vector<Marks> marks_on(const Image& image, const Arguments& arguments);

}  // namespace tessera::prompt
