#pragma once

#include <functional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/task/context.hpp"
#include "core/task/parameter.hpp"
#include "core/task/result.hpp"

namespace tessera {

enum class Device : std::uint8_t { cpu, gpu };

/// Something that a task must be given. Optional inputs are parameters of the type `data`.
struct Input {
  std::string name;
  /// What the task can work on. Anything else is converted to the first of these, or refused.
  std::vector<Kind> kinds{Kind::image};
  bool all_frames = false;  ///< Otherwise it gets one frame at a time.
  bool dated = false;       ///< It is one of two images of a place, of which the first is the earlier.
  bool classes = false;     ///< It is a map of classes. If it is `dated` it only may be one.
};

/// What an output is for. That is all that the window and previews go by in showing it.
enum class Role : std::uint8_t {
  result,
  objects,      ///< Labels of solid things, which are worth seeing in 3D.
  detail,       ///< For those who ask.
  aligned,      ///< Another image, to be compared with the input in place.
  alternative,  ///< Another version of the input, to be seen beside it.
  ratio,        ///< A detail in which 1 means no change.
  curve,        ///< A table to plot.
  border,       ///< Labels that mark where the other results lie, and are drawn as outlines.
  same_values,  ///< The input's own quantity, to be seen as that is.
  computed,     ///< A new quantity, which may well be an index or a difference.
  difference,   ///< A detail in which 0 means no change.
  candidates,   ///< Labels that the user is to accept or reject, one by one.
};

/// Whether it is left out of sight until somebody asks.
inline bool is_hidden(Role role) { return role == Role::detail || role == Role::ratio || role == Role::difference; }

struct Job;
struct Request;

/// Something that a task gives.
struct Output {
  std::string name;  ///< Also that of its file, without the ending.
  std::string title;
  Kind kind = Kind::image;
  Role role = Role::result;
  /// How many there are. Several are numbered from 1, as in `membership_2`.
  enum class Count : std::uint8_t { one, optional, several } count = Count::one;
  /// How many a request with complete arguments gives, or for regions how many nested levels, so that the names of
  /// their files are known before it runs. Without this, one.
  std::function<int(const Request&)> expected{};
  bool saved = true;       ///< Whether the command line writes it.
  std::string ending{};    ///< Of its file, if that does not follow from its kind and the input.
  std::string table{};     ///< For labels and regions: the name of a table of their statistics to go with them.
  std::string polygons{};  ///< Likewise for their outlines.
  std::string file{};      ///< The name of its file without the ending, if another output has taken that as its own.
  bool classes = false;    ///< Its labels are the classes of a map, whose polygons are their patches.
  bool own_grid = false;   ///< It may be resampled. The window then opens it as an image of its own.
  bool own_row = false;    ///< For a detail: the preview shows it in a row of its own.
  bool editable = false;   ///< For labels: the window makes them the labels by hand.
  bool refines = false;    ///< It says all that the main output does and more, and so is shown in its place.
  const char* noun = "Label";  ///< What one of its labels is called when they are read from its file.
};

/// Where the first input lies in a scene that is streamed.
struct SceneBlock {
  Extent scene;
  Voxel corner;  ///< Of the input in the scene.
  Box wanted;    ///< The part of the input that results are given for. The rest is its margin.
  Image sample;  ///< Parts from all over the scene, for what must be the same in every block.
};

/// What the results are wanted for, which may spare a task some work.
struct Purpose {
  bool preview = false;    ///< Somebody is waiting for the picture, so slow checks of the result may be left out.
  int frame = 0;           ///< Of a first input that comes with all its frames: the one that the user is looking at.
  bool final_cut = false;  ///< Regions will not be cut in another way later, so their tree may be left out.
  int first_frame_number = 0;         ///< What the user calls the first frame, for summaries and tables.
  std::set<std::string> unwanted{};   ///< Outputs that the task need not give. Its figures stay the same.
  std::optional<SceneBlock> block{};  ///< For a `Windowed` task that is streamed.

  bool wants(const std::string& output) const { return !unwanted.contains(output); }
};

/// A job whose data has been loaded.
struct Request {
  std::vector<NamedData> inputs;
  Arguments arguments;
  Purpose purpose{};
  Image series{};  ///< The dated series whose seasons have taken the place of the first input, if they have.
};

/// How far two runs gave the same result.
struct Agreement {
  double share = 0;
  std::string message;
};

/// One use of a task that changes labels, which the window offers in a menu and applies in place.
struct MenuCommand {
  std::string title, help;
  Arguments fixed{};
  std::vector<std::string> asked{};  ///< The parameters that the user is asked for.
  bool into_one = false;             ///< It works on the current label, and not on all that are selected.
  bool for_volumes = false;
};

/// How a task goes through a scene that is too large for memory (out of core), a strip of rows at a time.
struct Streaming {
  /// The output whose labels or coarsest regions are kept whole. One that a strip cuts is left to the next.
  std::string units;
  /// Changes the job so that all strips are treated alike, from a calibration run on a sample of the scene.
  std::function<void(Job&, const TaskResult& calibration)> calibrate;
  /// The labels that this sample must cover, by their parameters.
  std::vector<std::string> samples{};
  /// The parameters that need the whole scene at once.
  std::vector<std::string> refused{};
  /// Brings the figures and summary of that run up to date, and leaves only its products without voxels. It gets
  /// the highest label of each level of the units, and for each class of the main output its area in the unit of
  /// `voxel_measure`, or in pixels.
  std::function<void(TaskResult&, const std::vector<Label>& counts, const std::map<Label, double>& areas)> conclude{};
};

/// How a task in which each pixel follows from that pixel alone goes through a large series, a block at a time. Its
/// figures that are not whole numbers must be means over the pixels.
struct Pixelwise {
  /// The frames that it will look at. The image has the series' dates and no samples.
  std::function<std::vector<int>(const Image&, const Arguments&)> frames;
  /// Gives the summary and the warnings that follow from the figures.
  std::function<void(TaskResult&, const Image&, const Arguments&)> describe;
};

/// How a task in which each pixel's class follows from its surroundings goes through a scene that is too large for
/// memory, a block at a time.
struct Windowed {
  /// How many pixels it needs around a block. The first input has the scene's grid and no samples.
  std::function<int(const Request&)> margin;
  /// Gives the figures and the summary that follow from the number of pixels in each class.
  std::function<void(TaskResult&, const std::map<Label, std::int64_t>&)> describe;
};

/// What a task that runs neural networks needs beforehand.
struct NetworkUse {
  /// The names of the pretrained weights that a request needs.
  std::function<std::vector<std::string>(const Request&)> weights;
  /// Opens its networks on a device. Like reading the input, that is no part of the method's time.
  std::function<void(const Request&, Device, Context&)> open;
  /// Why they cannot run on a GPU that is there, or nothing. Without this, the task sees to that itself.
  std::function<std::string()> gpu_objection{};
};

/// The least host memory that a run takes beside its inputs, in bytes for each voxel of the first.
struct Footprint {
  double on_cpu = 0;        ///< At its peak, with its results.
  double results = 0;       ///< What stays afterwards.
  std::string spared_by{};  ///< A parameter that brings the costly part ready made, so that the peak does not hold.
};

/// What a task is for. The window lists them under these.
enum class Topic : std::uint8_t { segment, measure, compare, prepare, ultrasound };

/// A method as its users see it. Everything that offers the method to them is generated from this.
struct Task {
  std::string name;  ///< The sub-command.
  std::string title;
  std::string help;
  std::vector<Input> inputs;  ///< Results lie on the grid of the first.
  std::vector<Parameter> parameters;
  std::vector<Output> outputs;  ///< The first is the main one.
  std::string metric{};         ///< What the live plot shows, if there is one.
  bool live = false;            ///< Quick enough to preview while its parameters change.

  /// Why the task cannot work on an input, or nothing if it can.
  std::function<std::string(const Data&)> objection{};
  /// Whether it is the task to offer first for an input.
  std::function<bool(const Data&)> made_for{};
  /// Gets inputs of the declared kinds, and complete, checked arguments. Conversions, which need files, have none.
  std::function<TaskResult(const Request&, Device, Context&)> run{};
  /// Without one, the main outputs are compared as labels.
  std::function<Agreement(const TaskResult&, const TaskResult&)> compare{};
  /// About how long it takes on one thread of a 2 GHz server, in ms. That decides whether a GPU is worth starting.
  std::function<double(const Request&)> one_thread_ms{};
  /// With any, the window offers these instead of a panel. The parameter `label` then says which labels to change,
  /// and `locked` which are locked.
  std::vector<MenuCommand> commands{};

  /// The parameter that takes any inputs beyond the declared ones, on the command line.
  std::string further_inputs{};
  /// Those of `roi` and `mask` that leave the rest of the input unused, so that it need not be read.
  std::vector<std::string> limited_by{};
  Topic topic = Topic::segment;
  /// Whether the window lists it for an input. Without this, for all but channel data.
  std::function<bool(const Data&)> listed_for{};
  std::optional<Streaming> streaming{};
  /// It gives `TaskResult::visits`. The command line writes those of DICOM inputs as reports, and the window shows them
  /// as calipers in place of the products.
  bool follows_lesions = false;
  Footprint footprint{};  ///< By this a recipe that cannot fit is refused before its first step.
  std::optional<Pixelwise> pixelwise{};
  /// With this, it is not run on each date of a dated series, but once on the image of its seasons that this gives.
  std::function<Image(const Image& series, Device, Context&)> seasons{};
  bool cpu_only = false;  ///< It has no work for a GPU.
  std::optional<Windowed> windowed{};
  std::optional<NetworkUse> networks{};

  /// Whether it would take the seasons of this first input.
  bool takes_seasons_of(const Image& input) const;

  bool is_conversion() const { return !run; }
  /// Whether its first input is labels, which have no values of their own to measure.
  bool works_on_labels() const { return inputs.at(0).kinds.at(0) == Kind::labels; }
  /// What an input, or a parameter that takes data, can be given as. Anything else is converted to the first.
  std::vector<Kind> kinds_at(const std::string& port) const;
  /// For a task on labels: the parameter that takes the image under the labels, or null.
  const Parameter* values_parameter() const;

  /// How its labels count as made: with guidance if it takes seeds, strokes or labels, and otherwise automatically.
  SegmentAlgorithm making() const;
  /// Throws UsageError if there is none of that name.
  const Output& output(const std::string& output_name) const;
};

/// For `Task::one_thread_ms`: this many nanoseconds for each voxel of the first input.
inline auto for_each_voxel_ns(double nanoseconds) {
  return [=](const Request& request) {
    return 1e-6 * nanoseconds * static_cast<double>(request.inputs[0].image().size().count());
  };
}

/// For `Output::expected`: one if this parameter is given, or this flag is on.
std::function<int(const Request&)> one_with(const std::string& parameter);

/// `run` as a task's, with the back end that suits the device.
template <class Factory>
auto on_either_device(TaskResult (*run)(const Request&, Factory, Context&), Factory cpu, Factory gpu) {
  return [=](const Request& request, Device device, Context& context) {
    return run(request, device == Device::gpu ? gpu : cpu, context);
  };
}

}  // namespace tessera
