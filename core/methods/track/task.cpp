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
    if (keys[frame].empty() && labels.frames() == 1) throw Error("no label lies on the cine");
    if (keys[frame].empty()) throw Error(text("no label lies on the cine in frame {}", first_number + frame));
  }
  return keys;
}

/// The first frame that is too many steps from any key frame.
std::optional<int> frame_far_from(const KeyFrames& keys, int frames) {
  constexpr int longest_chain = 50;
  for (int frame = 0; frame < frames; ++frame) {
    if (std::ranges::none_of(keys, [&](const auto& key) { return std::abs(key.first - frame) <= longest_chain; }))
      return frame;
  }
  return {};
}

/// The figures and the summary. The first label has them all, and the others their ejection fractions.
void describe(TaskResult& out, const Table& curves, const Labels& labels, int first_number) {
  const std::vector<int>& keys = labels.key_frames;
  std::vector<double> fractions;
  std::vector<std::string> others;
  std::vector<std::string> names;
  for (const Label label : LabelFrames::of(labels).labels()) {
    fractions.push_back(Contraction::of(curves.columns.at(curves.places + names.size()).values, keys).per_cent());
    names.push_back(labels.style(label).name);
    if (names.size() > 1) others.push_back(text("{} {:.1f}%", names.back(), fractions.back()));
  }
  const Contraction first = Contraction::of(curves.columns.at(curves.places).values, keys);
  out.figures = {{"ejection_fraction", first.per_cent()},
                 {"end_diastolic_frame", std::int64_t{first_number + first.largest_frame}},
                 {"end_systolic_frame", std::int64_t{first_number + first.smallest_frame}},
                 {"end_diastolic_size", first.largest},
                 {"end_systolic_size", first.smallest},
                 {"size_unit", measure_or_count(labels.image).unit},
                 {"ejection_fractions", fractions}};
  std::vector<std::string> key_names;
  for (const int key : keys) key_names.push_back(std::to_string(first_number + key));
  out.summary = text("{}: {}{}. Key frame{} {}", names[0], first.words(labels.image, first_number),
                     others.empty() ? "" : "; " + listed(others, 3), keys.size() > 1 ? "s" : "", listed(key_names, 6));
  for (const int frame : {first.smallest_frame, first.largest_frame}) {
    if (std::ranges::count(keys, frame) > 0) continue;
    out.summary += text("; check the outline in frame {}", first_number + frame);
    break;
  }
  out.frame_to_show = first.smallest_frame;
}

TaskResult run(const Request& request, Tracker tracker, Context& context) {
  const Image& cine = request.inputs[0].image();
  const int first_number = request.purpose.first_frame_number;
  const auto given = request.arguments.find<NamedData>("labels");
  if (!given) throw UsageError("give the labels to follow, drawn in one frame or more");
  Labels labels = std::get<Labels>(given->data);
  std::set<int> named = frames_named(request.arguments, cine.frames(), first_number);
  // Saved work knows where its labels were drawn.
  if (named.empty())
    std::ranges::copy_if(labels.key_frames, std::inserter(named, named.end()),
                         [&](int frame) { return frame < cine.frames(); });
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
  if (const auto far = frame_far_from(keys, cine.frames()))
    out.warnings.push_back(text(
        "By frame {} the labels may have drifted. For the other beats, correct a frame in each.", first_number + *far));
  labels.image = tracked.frames.image(
      Image::deferred(label_type(*tracked.frames.labels().rbegin()), cine.size(), cine.geometry()));
  inherit_times(labels.image, cine);
  labels.by_hand = false;
  labels.key_frames.clear();
  for (const auto& key : keys) labels.key_frames.push_back(key.first);
  const Table curves = size_curves(tracked.frames, labels, cine, first_number);
  out.products = {{"labels", labels}, {"curves", curves}};
  describe(out, curves, labels, first_number);
  out.figures.insert(out.figures.end(),
                     {{"cyclic", tracked.cyclic}, {"reliable", tracked.doubt.empty()}, {"reason", tracked.doubt}});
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
              "contraction low: by a few points in MR, and by more in echo.",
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
          // A heart's frames follow quickly, and a scanner's volumes slowly.
          .made_for =
              [](const Data& data) {
                return grid_of(data).frames() > 1 && grid_of(data).metadata().frame_ms > 0 &&
                       grid_of(data).metadata().frame_ms < 200 && grid_of(data).metadata().frame_speeds.empty();
              },
          .run = on_either_device(run, follow_on_cpu, on_gpu),
          .one_thread_ms =
              [](const Request& request) {
                const Image& cine = request.inputs[0].image();
                return 8.0 * cine.frames() * std::max<double>(cine.size().z, 1.5);
              },
          .topic = Topic::measure,
          .listed_for = has_frames,
          .footprint = {1, 1}};
}

}  // namespace tessera::track
