#pragma once

#include <map>
#include <string>

#include "core/labels/label_image.hpp"

namespace tessera {

/// 0xRRGGBB.
using Colour = std::uint32_t;

struct LabelStyle {
  std::string name;
  Colour colour = 0;
  bool visible = true;
  bool locked = false;  ///< No edit may take this label's voxels.

  Coding coding{};
  SegmentAlgorithm making{};

  bool operator==(const LabelStyle&) const = default;
};

/// The labels that have been given a style. A layer may hold a million others, which get the default.
using LabelStyles = std::map<Label, LabelStyle>;

/// Distinct for the first dozen labels, and scattered after that.
Colour default_colour(Label label);

/// The names and colours that a segmentation's file gives.
LabelStyles styles_of(const Segmentation& file);

/// The style in `styles`, or else "`noun` 7" in the default colour.
LabelStyle style_of(const LabelStyles& styles, Label label, const char* noun = "Label");

}  // namespace tessera
