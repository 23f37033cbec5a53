// Maps of classes, and their areas.
#pragma once

#include "core/labels/labels.hpp"

namespace tessera {

constexpr std::size_t most_classes = 255;

/// Whether an image plainly holds classes: it names them, or has a few whole numbers in patches.
bool is_class_map(const Image& image);

/// The area of each label of a 2D image, in the unit of `AreaUnit::of`'s `area`.
std::map<Label, double> class_areas(const Image& labels);

/// A unit that suits an area, which is in square metres on a map, in square millimetres in a patient, or in pixels.
struct AreaUnit {
  std::string name;
  double size = 1;

  /// Square metres, hectares or square kilometres on a map.
  static AreaUnit of(double area, const Geometry& geometry);
  /// Three digits, or all that are before the point. It has no unit.
  std::string number(double area) const;
  std::string words(double area) const { return number(area) + " " + name; }
};

/// "8,300 m²", "21.4 ha" or "1,920 km²".
inline std::string area_text(double area, const Geometry& geometry) { return AreaUnit::of(area, geometry).words(area); }

struct ClassMap {
  Image image;         ///< Labels, with 0 where nothing is mapped.
  LabelStyles legend;  ///< Of the classes that it has.
  std::map<Label, double> areas;
  bool named = false;  ///< The names are its own.
  Label zero = 0;      ///< The label that stands for a class with the number 0, if it has one.

  /// Both throw Error if there is no class, or too many.
  static ClassMap of(const Labels& labels);
  /// In a raster that names no classes, 0 is one too unless it is declared as no data.
  static ClassMap of(const Image& image);

  /// What its file calls the class with this label.
  Label number_of(Label label) const { return label == zero ? 0 : label; }
};

}  // namespace tessera
