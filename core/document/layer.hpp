#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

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

/// How a layer is drawn. Changing it is no edit, and is not undone.
struct Display {
  bool visible = true;
  double opacity = 1;
  Interval window{};     ///< Images: the values drawn black and white.
  int frame = 0;         ///< Images: the one shown.
  bool outline = false;  ///< Labels: borders only.
  bool surface = false;  ///< Labels: also drawn in 3D.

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
  std::string key{};  ///< For a task's output, its file's name without the ending.
  LayerKind kind = LayerKind::image;
  Image image;  ///< For regions, the basins.
  Display display{};

  LayerId id = 0;
  LayerId source = 0;  ///< The opened image that it belongs to; 0 for such an image itself.
  std::string task{};  ///< The task that made it.

  std::vector<Seed> seeds{};  ///< Opened images only.
  LabelStyles styles{};
  std::shared_ptr<const std::vector<LabelSums>> sums{};  ///< Of the labels in `image`.

  std::shared_ptr<const Hierarchy> hierarchy{};
  Grouping grouping{};
  Image relief{};  ///< Kept only if lines are to be drawn between the regions.

  bool is_labels() const { return kind != LayerKind::image; }
  Image shown_frame() const { return image.frame(display.frame); }
  /// The label shown for a value of `image`.
  Label shown(Label stored) const { return grouping.cut ? grouping.cut->region_of[stored] : stored; }
  LabelStyle style(Label label) const {
    return style_of(styles, label, kind == LayerKind::regions ? "Region" : "Label");
  }
};

/// Works out what is slow and needed for showing a new layer: an image's window, or the sums of labels over
/// `intensities`, which lies on the same grid.
void prepare_layer(Layer& layer, const Image& intensities, const std::stop_token& stop = {});

/// The window that shows an image well: the file's if it has one, else nearly the whole range.
Interval default_window(const Image& image);

/// The layer as one image: for regions, the labels of the current cut.
Image layer_voxels(const Layer& layer);

/// The sums of the labels shown, indexed by label.
std::vector<LabelSums> layer_sums(const Layer& layer);

/// The label shown at a world position, or 0.
Label label_at(const Layer& layer, Vec3 world);

}  // namespace tessera
