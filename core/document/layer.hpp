#pragma once

#include <array>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/image/measure.hpp"
#include "core/labels/hierarchy.hpp"
#include "core/labels/label_style.hpp"
#include "core/labels/label_sums.hpp"
#include "core/task/parameter.hpp"

namespace tessera {

/// 0 is no layer.
using LayerId = int;

enum class LayerKind : std::uint8_t {
  image,
  labels,
  regions,   ///< Basins, grouped by a cut through their hierarchy.
  assigned,  ///< The uint16 labels that the user has made by hand.
};

/// Three bands shown as red, green and blue.
struct BandMix {
  std::array<int, 3> bands{};
  std::array<Interval, 3> stretch{};  ///< The values of each that count as 0 and 100 in the window.
  bool operator==(const BandMix&) const = default;
};

enum class ColourMap : std::uint8_t { grey, hot, ocean, rainbow, diverging };

/// How an image is laid over those under it.
enum class Overlay : std::uint8_t {
  blend,
  checkerboard,
  wipe,  ///< From the left, as far as the opacity says.
  difference,
  beside,  ///< In a view of its own, which moves with the first.
};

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
  double slab = 0;     ///< Volumes: the thickness in world units over which the largest value is shown.
  bool operator==(const Display&) const = default;
};

/// How a regions layer groups its basins.
struct Grouping {
  std::shared_ptr<const Cut> chosen;  ///< By the task or the slider.
  std::vector<Label> split;           ///< Basins that the user has set apart, ascending.
  std::shared_ptr<const Cut> cut;     ///< What follows from those two.

  static Grouping of(std::shared_ptr<const Cut> chosen, std::vector<Label> split = {});
};

/// An image or a labelling in the document or in a task's result. Copies share everything large.
struct Layer {
  std::string name;
  std::string key{};  ///< For a task's output, its file's name; without an ending, the input decides that.
  LayerKind kind = LayerKind::image;
  Image image;  ///< For regions, the basins.
  Display display{};

  LayerId id = 0;
  LayerId source = 0;  ///< The opened image that it belongs to; 0 for such an image itself.
  std::string task{};  ///< The task that made it.

  std::vector<Seed> seeds{};                ///< Opened images only.
  std::optional<Rectangle> area{};          ///< Opened images only: the part that the user has drawn, in pixels.
  std::vector<Measurement> measurements{};  ///< Opened images only.
  std::vector<std::string> origin{};        ///< The file that it was read from, and the flags that choose it there.
  std::shared_ptr<const std::vector<Image>> pyramid{};  ///< A large 2D image, halved again and again.
  LabelStyles styles{};
  std::shared_ptr<const std::vector<LabelSums>> sums{};  ///< Of the labels in `image`.

  std::shared_ptr<const Hierarchy> hierarchy{};
  Grouping grouping{};
  std::shared_ptr<const std::vector<float>> band_sums{};  ///< Segments: by label of `image` and then by band.
  std::vector<Label> parents{};  ///< Stands in for the next level, in a layer that was flattened for export.
  Image relief{};                ///< Kept only if lines are to be drawn between the regions.

  bool is_labels() const { return kind != LayerKind::image; }
  Image shown_frame() const { return image.frame(display.frame); }
  /// The label shown for a value of `image`.
  Label shown(Label stored) const { return grouping.cut ? grouping.cut->region_of[stored] : stored; }
  LabelStyle style(Label label) const {
    return style_of(styles, label, kind != LayerKind::regions ? "Label" : band_sums ? "Segment" : "Region");
  }
};

/// Works out what is slow and needed for showing a new layer: an image's window, or the sums of labels over
/// `intensities`, which lies on the same grid.
void prepare_layer(Layer& layer, const Image& intensities, const std::stop_token& stop = {});

/// The window that shows an image well: the file's if it has one, else nearly the whole range.
Interval default_window(const Image& image);

/// These bands, each stretched from 2% to 98% of its values.
BandMix stretched(const Image& image, std::array<int, 3> bands);

/// The segment of the next coarser level for each label shown, or nothing if there is no such level.
std::vector<Label> parents_of(const Layer& layer);

/// The layer as one image: for regions, the labels of the current cut.
Image layer_voxels(const Layer& layer);

/// The sums of the labels shown, indexed by label.
std::vector<LabelSums> layer_sums(const Layer& layer);

/// The label shown at a world position, or 0.
Label label_at(const Layer& layer, Vec3 world);

}  // namespace tessera
