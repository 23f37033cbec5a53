#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/image/image.hpp"

namespace tessera {

/// Three bands shown as red, green and blue.
struct BandMix {
  std::array<int, 3> bands{};
  std::array<Interval, 3> stretch{};  ///< The values of each that count as 0 and 100 in the window.
  bool operator==(const BandMix&) const = default;
};

enum class ColourMap : std::uint8_t { grey, hot, ocean, rainbow, diverging, vegetation };

/// How an image is laid over those under it.
enum class Overlay : std::uint8_t {
  blend,
  checkerboard,
  wipe,        ///< From the left, as far as the opacity says.
  difference,  ///< Orange where it is the brighter, and blue where it is the darker.
  beside,      ///< In views of its own, which move with the first.
  fusion,      ///< As a glow that takes no light from what is under it, except where its own values are high.
               ///< In diverging colours it fades towards the middle of the window.
};

/// Which of the values along a slab's depth is shown.
enum class Projection : std::uint8_t { maximum, mean, minimum };

/// How a layer is drawn. Changing it is no edit, and is not undone.
struct Display {
  bool visible = true;
  double opacity = 1;
  Interval window{};     ///< Images: the values drawn black and white.
  int frame = 0;         ///< Images: the one shown.
  bool outline = false;  ///< Labels: borders only.
  bool surface = false;  ///< Labels: also drawn in 3D.

  bool means = false;  ///< Segments: filled with their mean colours.
  std::optional<BandMix> mix{};
  ColourMap colour_map = ColourMap::grey;
  Overlay overlay = Overlay::blend;
  bool inverted = false;
  bool smooth = true;  ///< Images: linear interpolation, and not the nearest voxel.
  double slab = 0;     ///< Volumes: the thickness in world units over which values are projected.
  Projection projection = Projection::maximum;
  std::optional<double> threshold{};              ///< Images: lower values are not drawn.
  std::optional<std::uint32_t> outline_colour{};  ///< Labels: 0xRRGGBB, in place of the usual.
  int outline_width = 1;                          ///< In pixels of the screen.
  std::string
      colour_by{};  ///< Labels: the column of their attributes that fills them, through the window and colour map.
  bool operator==(const Display&) const = default;
};

constexpr Interval soft_tissue_window{-160, 240};

/// The window that shows an image well: the file's if it has one, soft tissue for a CT, and else `full_window`.
Interval default_window(const Image& image);
/// Nearly the whole range of its values.
Interval full_window(const Image& image);

/// These bands, each stretched from 2% to 98% of its values.
BandMix stretched(const Image& image, std::array<int, 3> bands);

/// Sets the window, and for a scene the bands, so that `image` shows well.
void fit_display(Display& display, const Image& image);

/// Gives a spectral index its ramp, and signed values diverging colours around 0. An index is known by `name` or by
/// that of its band. What has been `computed` counts as signed as soon as it has both signs; a file has to be balanced
/// around 0 too, since many a scan has some negative values.
void fit_colours(Display& display, const Image& image, const std::string& name, bool computed);

}  // namespace tessera
