#include "core/methods/track/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/labels/layering.hpp"
#include "core/methods/track/key_frames.hpp"

namespace tessera::track {
namespace {

std::vector<Parameter> parameters() {
  return {
      {.name = "labels",
       .title = "Labels",
       .help = "The labels to follow, such as a ventricle. They are of one frame; or they have every frame, and those "
               "that are not empty are the key frames. It is required.",
       .type = ParameterType::data,
       .all_frames = true,
       .drawn_in = "start-frame"},
      {.name = "start-frame",
       .title = "Key frame",
       .help = "The frame that the labels belong to. Unless given it is the first; in the window, the one that they "
               "were drawn in.",
       .type = ParameterType::integer,
       .counts_frames = true},
      {.name = "key-frames",
       .title = "Key frames",
       .help = "For labels with every frame: the frames to keep and to follow from.",
       .type = ParameterType::numbers,
       .advanced = true,
       .counts_frames = true}};
}

/// Empty if none are named.
std::set<int> frames_named(const Arguments& arguments, int frames, int first_number) {
  std::vector<double> numbers = arguments.find<std::vector<double>>("key-frames").value_or(std::vector<double>());
  if (const auto start = arguments.find<int>("start-frame")) numbers.push_back(*start);
  std::set<int> named;
  for (const double number : numbers) {
    if (number != std::floor(number) || number >= frames)
      throw Error(text("there is no frame {:g}: they run from {} to {}", number + first_number, first_number,
                       frames - 1 + first_number));
    named.insert(static_cast<int>(number));
  }
  return named;
}

KeyFrames key_frames_in(const Image& labels, std::set<int> named, int first_number) {
  if (labels.frames() == 1 && named.size() > 1) throw UsageError("labels with one frame can have only one key frame");
  if (labels.frames() == 1 && named.empty()) named = {0};
  KeyFrames keys;
  for (int frame = 0; frame < labels.frames() && named.empty(); ++frame) {
    if (Runs runs = runs_of(labels.frame(frame)); !runs.empty()) keys[frame] = std::move(runs);
  }
  for (const int frame : named) {
    keys[frame] = runs_of(frame_for(labels, frame));
    if (keys[frame].empty()) throw Error(text("no label lies on the cine in frame {}", first_number + frame));
  }
  return keys;
}

TaskResult run(const Request& request, Tracker tracker, Context& context) {
  const Image& cine = request.inputs[0].image();
  const int first_number = request.purpose.first_frame_number;
  const auto given = request.arguments.find<NamedData>("labels");
  if (!given) throw UsageError("give the labels to follow, drawn in one frame or more");
  Labels labels = std::get<Labels>(given->data);
  const std::set<int> named = frames_named(request.arguments, cine.frames(), first_number);
  const KeyFrames keys = key_frames_in(labels_on_grid_of(cine, labels.image), named, first_number);
  const Tracked tracked = track_labels(cine, keys, first_number, tracker, context);

  TaskResult out;
  if (labels.image.frames() == 1 && named.empty())
    out.warnings.emplace_back("The labels were taken to be of frame 0. If they are not, give --start-frame.");
  if (std::ssize(keys) == cine.frames())
    out.warnings.emplace_back("Every frame has labels, so none was tracked. --key-frames names those to keep.");
  if (labels.image.metadata().covered)
    out.warnings.emplace_back("Where labels overlap, only the upper one was followed.");
  if (!tracked.doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", tracked.doubt));
  const std::set<Label> present = tracked.frames.labels();
  labels.image = tracked.frames.image(Image::deferred(label_type(*present.rbegin()), cine.size(), cine.geometry()));
  inherit_times(labels.image, cine);
  labels.by_hand = false;
  labels.key_frames.clear();
  std::vector<std::string> key_names;
  for (const auto& key : keys) {
    labels.key_frames.push_back(key.first);
    key_names.push_back(std::to_string(first_number + key.first));
  }
  const Table curves = size_curves(tracked.frames, labels, cine, first_number);
  const Contraction first = Contraction::of(curves.columns.at(curves.places).values);
  out.products = {{"labels", labels}, {"curves", curves}};
  out.figures = {{"ejection_fraction", first.per_cent()},
                 {"end_diastolic_frame", std::int64_t{first_number + first.largest_frame}},
                 {"end_systolic_frame", std::int64_t{first_number + first.smallest_frame}},
                 {"end_diastolic_size", first.largest},
                 {"end_systolic_size", first.smallest},
                 {"cyclic", tracked.cyclic},
                 {"reliable", tracked.doubt.empty()},
                 {"reason", tracked.doubt}};
  out.summary = text("{}: {}. Key frame{} {}; check the outline in frame {}", labels.style(*present.begin()).name,
                     first.words(cine, first_number), keys.size() > 1 ? "s" : "", listed(key_names, 6),
                     first_number + (keys.contains(first.smallest_frame) ? first.largest_frame : first.smallest_frame));
  if (keys.contains(first.smallest_frame) && keys.contains(first.largest_frame))
    out.summary.resize(out.summary.rfind(';'));
  out.frame_to_show = first.smallest_frame;
  return out;
}

}  // namespace

Task task(Tracker on_gpu) {
  const auto has_frames = [](const Data& data) { return kind_of(data) == Kind::image && grid_of(data).frames() > 1; };
  return {.name = "track",
          .title = "Track through a cine",
          .help =
              "Follows labels from key frames through a cine, for a volume curve and an ejection fraction. The curve "
              "is to be checked: it was tried on left ventricles in short-axis MR and apical echo, and reads "
              "contraction a few points low.",
          .inputs = {{.name = "cine", .all_frames = true}},
          .parameters = parameters(),
          .outputs = {{.name = "labels",
                       .title = "Tracked labels",
                       .kind = Kind::labels,
                       .role = Role::objects,
                       .table = "volumes",
                       .editable = true},
                      {.name = "curves", .title = "Sizes", .kind = Kind::table, .role = Role::curve, .saved = false}},
          .objection =
              [](const Data& data) {
                return grid_of(data).frames() > 1
                           ? ""
                           : "it has one frame; if its third axis is time, read it as that (--time-axis)";
              },
          .run = on_either_device(run, follow_on_cpu, on_gpu),
          .one_thread_ms = [](const Request& request) { return 30.0 * request.inputs[0].image().frames(); },
          .topic = Topic::measure,
          .listed_for = has_frames,
          .footprint = {1, 1}};
}

}  // namespace tessera::track
