#pragma once

#include <concepts>
#include <functional>
#include <utility>
#include <variant>

#include "core/document/display.hpp"
#include "core/document/run_record.hpp"
#include "core/document/statistics.hpp"
#include "core/image/measure.hpp"
#include "core/labels/label_frames.hpp"
#include "core/labels/visit.hpp"
#include "core/task/parameter.hpp"

namespace tessera {

// The kinds of layer. One that is a special case of another derives from it, and `Layer::as` finds it as either.

/// A registration that leads from an opened image to another study.
struct Link {
  Transform transform;
  bool backward = false;
};

/// Values to be drawn through a window.
struct Intensities {
  std::shared_ptr<const std::vector<Image>> pyramid{};  ///< A large 2D image, halved again and again.
  /// For another study that keeps its own coordinates and shape, and is matched only at the crosshair.
  std::shared_ptr<const Link> link{};
  Image detail{};       ///< For the overview of a large scene: a finer image of the part that is in view.
  LayerId copy_of = 0;  ///< For an image that is set beside: the opened image whose labels go with it.
};

/// What is known of the lesions that were measured on an opened image, beside their calipers.
struct LesionRecord {
  std::uint64_t key = 0;      ///< Names this visit.
  std::uint64_t labels = 0;   ///< A fingerprint of the labels that were measured.
  bool by_hand = false;       ///< Whether those were the labels by hand.
  std::uint64_t lesions = 0;  ///< A fingerprint of the lesions that they gave.
  /// For a later visit: the key of the earlier one, that one's `lesions` when the two were paired, and what was found.
  std::uint64_t follows = 0, earlier_lesions = 0;
  std::map<std::string, Fate> fates{};
  std::vector<std::string> warnings{};
};

/// An image that was opened, with what the user has marked on it. All other layers belong to one of these.
struct Opened : Intensities {
  std::vector<Seed> seeds{};
  std::optional<Rectangle> area{};  ///< In pixels.
  std::vector<Measurement> measurements{};
  std::optional<Recording> recording{};  ///< The channel data that the image is a picture of, if it is one.
  std::vector<double> tightness{0};  ///< Of the objects from strokes: for label 1, 2 and so on, the last for the rest.
  std::optional<LesionRecord> lesions{};
};

/// A transform. The layer's image is its displacement.
struct Deformation {
  Affine linear;
  std::vector<Affine> linear_by_frame{};
};

/// What the image and the statistics of labels with frames were last made to hold.
struct HeldFrame {
  int index = 0;
  LabelFrames::Frame runs{};
  std::uint64_t buffer = 0, revision = 0;
  std::shared_ptr<const Statistics> statistics{};
};

struct Labelling {
  LabelStyles styles{};
  std::shared_ptr<const Statistics> statistics{};
  SegmentAlgorithm making{};  ///< Of the labels whose style does not say.
  std::string file{};         ///< The absolute path that they are saved back to, if any.
  /// Null if they are the same in all frames. Otherwise the layer's image and statistics are of the frame on show.
  std::shared_ptr<const LabelFrames> frames{};
  HeldFrame held{};
  std::optional<int> drawn_frame{};  ///< For labels that are the same in all frames: the one they were last edited in.
  /// Set if they are candidates. For each that has been reviewed: the label by hand that it became, or 0 if rejected.
  std::optional<std::map<Label, Label>> verdicts{};
};

/// How basins are grouped into regions.
struct Grouping {
  std::shared_ptr<const Cut> chosen;  ///< By the task or the slider.
  std::vector<Label> split;           ///< Basins that the user has set apart, ascending.
  std::shared_ptr<const Cut> cut;     ///< What follows from those two.

  static Grouping of(std::shared_ptr<const Cut> chosen, std::vector<Label> split = {});
};

/// Regions that can be made coarser or finer. The layer's image holds their basins.
struct RegionTree : Labelling {
  std::shared_ptr<const Hierarchy> hierarchy{};
  Grouping grouping{};
  Image relief{};  ///< Kept only if lines are to be drawn between the regions.

  /// Whether they are segments in nested levels, and not a watershed's.
  bool nested() const { return !hierarchy->levels.empty(); }
};

/// The uint16 labels that the user has made by hand.
struct HandLabels : Labelling {
  /// What they were copied from, or the clean-up that changed them last, whatever has been done by hand since.
  struct Basis {
    InputRef data;
    std::uint64_t unedited = 0;  ///< Their `fingerprint_of_labels` if no hand has had a part in them.
  };
  std::optional<Basis> basis{};
};

/// The uint16 lines and loops from which objects are found. They have the numbers of the labels by hand.
struct Strokes : Labelling {
  static constexpr Label background = max_seed_label;

  std::map<int, Image> accepted{};  ///< By frame: the result that was last taken into the labels by hand.
};

/// The uint16 classes that the user has given to objects, for a classification to learn from.
struct Samples : Labelling {};

/// Where a layer came from.
struct Origin {
  std::optional<FileSource> file{};
  std::string task{}, product{};  ///< Or the names of the task and of its product.
  std::uint64_t run = 0;          ///< And that run's id in the history.
  Label regions = 0;              ///< For regions: how many it gave, before any regrouping.
  /// Fingerprints of what that run read, and of the names that it gave to the labels. 0 if they are not known.
  std::uint64_t inputs = 0, names = 0;
  std::uint64_t report = 0;  ///< The id of that run's report.
  bool renamed = false;      ///< By the user, who thus wants to keep it.
};

/// An image or a labelling in the document. Copies share everything large.
struct Layer {
  std::string name;
  Image image;
  /// In drawing order.
  std::variant<Opened, Intensities, Deformation, Labelling, RegionTree, HandLabels, Strokes, Samples> kind{};
  Display display{};
  LayerId id = 0;
  LayerId source = 0;  ///< The opened image that it belongs to; 0 for such an image itself.
  Origin origin{};

  /// Its fields as this kind, or null if it is of another.
  template <class Part>
  const Part* as() const {
    return std::visit(
        []<class Own>(const Own& own) -> const Part* {
          if constexpr (std::derived_from<Own, Part>) return &own;
          return nullptr;
        },
        kind);
  }
  template <class Part>
  Part* as() {
    return const_cast<Part*>(std::as_const(*this).as<Part>());
  }
  template <class Part>
  bool is() const {
    return as<Part>() != nullptr;
  }

  bool is_labels() const { return is<Labelling>(); }
  bool is_plain_labels() const { return std::holds_alternative<Labelling>(kind); }

  /// The opened image that it belongs to, or is.
  LayerId opened_id() const { return source != 0 ? source : id; }
  /// The link of intensities, or null.
  const Link* link() const { return is<Intensities>() ? as<Intensities>()->link.get() : nullptr; }
  LayerId copy_of() const { return is<Intensities>() ? as<Intensities>()->copy_of : 0; }
  /// Whether it only shows another open image in the views beside those of its own.
  bool is_set_beside() const { return copy_of() != 0 || link() != nullptr; }
  /// The file that labels are saved back to. Empty for any others, and for images.
  std::string label_file() const { return is_labels() ? as<Labelling>()->file : std::string(); }
  /// What is known of each of its labels, or null. Regions have none, since their labels change.
  const AttributeTable* attributes() const { return is_plain_labels() ? image.metadata().attributes.get() : nullptr; }
  /// Whether it is only the overview of a scene that is too large to hold.
  bool is_overview() const { return image.metadata().window_in && image.metadata().window_in->reduced; }
  /// Those of labels that have their own in each frame, or null.
  const LabelFrames* label_frames() const { return is_labels() ? as<Labelling>()->frames.get() : nullptr; }
  Image shown_frame() const { return image.frame(display.frame); }

  /// For an opened image only.
  const Opened& marks() const { return std::get<Opened>(kind); }

  // These are for labels only.
  const LabelStyles& styles() const { return as<Labelling>()->styles; }
  const Statistics& statistics() const { return *as<Labelling>()->statistics; }
  LabelStyle style(Label label) const;
  /// Turns a value of `image` into the label that is shown for it. It lasts as long as the layer stays unchanged.
  struct Lookup {
    const Cut* cut = nullptr;
    Label operator()(Label stored) const { return cut ? cut->region_of[stored] : stored; }
  };
  Lookup shown() const { return {is<RegionTree>() ? as<RegionTree>()->grouping.cut.get() : nullptr}; }
};

/// Sorts layers from bottom to top. Those of one kind keep their order.
void sort_for_drawing(std::vector<const Layer*>& layers);

/// The last of some layers that passes a test, or null.
const Layer* topmost(const std::vector<const Layer*>& layers, const std::function<bool(const Layer&)>& test);

/// The frame of a layer that is on show, for labels to be measured on.
Measured measured_on(const Layer& layer);

/// Works out what is slow and needed for showing intensities: their window and pyramid.
void prepare_intensities(Layer& layer);

/// Gives labels their statistics. An image on another grid is interpolated onto theirs. Labels with frames go to the
/// frame that is measured.
void measure_layer(Layer& layer, Measured on, const std::stop_token& stop = {});

/// The layer as a task's input, with all its frames. Regions come with their cut, and a picture of channel data is its
/// recording.
Data data_of(const Layer& layer);

/// The labels shown, with their names.
Labels labels_of(const Layer& layer);
/// The same with every frame, if they have their own in each.
Labels labels_in_all_frames(const Layer& layer);

/// The values that labels are measured on, with every frame if the labels have their own in each.
Image values_under(const Layer& labels);
/// The layer as one image: for regions, the labels of the current cut.
Image layer_voxels(const Layer& layer);

/// The sums of the labels shown.
SumsByLabel layer_sums(const Layer& layer);

/// The label shown at a world position, or 0.
Label label_at(const Layer& layer, Vec3 world);

}  // namespace tessera
