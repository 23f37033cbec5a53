#include "core/methods/prompt/run.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/dates.hpp"
#include "core/image/frames.hpp"
#include "core/methods/prompt/seeding.hpp"

namespace tessera::prompt {
namespace {

/// Below this, the network's own estimate of its IoU marks an outline as one to look at.
constexpr float doubtful_score = 0.5F;

/// What has been found of one object.
struct Found {
  Marks marks;
  float score = 0;
  std::map<int, Runs> by_frame{};
  Seeds seeds{};
};

Runs labelled(Runs runs, Label label) {
  for (LabelRun& run : runs) run.label = label;
  return runs;
}

class Prompting {
 public:
  Prompting(const Request& request, const Engines& engines, Context& context)
      : request_(request),
        engines_(engines),
        context_(context),
        image_(request.inputs[0].image()),
        through_(through_of(request)),
        marks_(marks_on(image_, request.arguments)),
        segmenter_(image_, marks_[0].frame, request.arguments.find<Interval>("range"), engines.networks, engines.device,
                   context) {}

  TaskResult run() {
    for (const Marks& marks : marks_) found_.push_back(find(marks));
    add_figures();
    if (request_.purpose.preview && through_ == Through::none && marks_.size() == 1) {
      out_.products.push_back({"labels", small_labels()});
    } else {
      add_labels();
    }
    if (through_ == Through::slices && request_.purpose.wants("strokes")) add_strokes();
    return out_;
  }

 private:
  Found find(const Marks& marks) {
    const auto advanced = [&](double share) {
      context_.report("Outlining " + marks.style.name,
                      (static_cast<double>(found_.size()) + share) / static_cast<double>(marks_.size()));
    };
    advanced(0);
    const Outline outline = segmenter_.outline(marks);
    const auto [patches, necks] = follow(segmenter_, outline, through_, marks.reach, advanced);
    for (const int neck : necks)
      out_.warnings.push_back(
          text("{} narrows {} slices from its prompt and then goes on, so it may have run into a neighbour. Check "
               "that end; a background stroke takes a leak away.",
               marks.style.name, std::abs(neck - marks.slice)));
    Found found{marks, outline.reading.score};
    if (through_ == Through::slices && outline.patch.box.size.count() > 0) {
      found.seeds = seeds_from(patches, outline.tile, image_.frame(marks.frame));
      found.by_frame[marks.frame] = walked(found, patches);
      return found;
    }
    for (const auto& [number, patch] : patches)
      found.by_frame[through_ == Through::frames ? number : marks.frame] = patch.runs(image_.size(), marks.label);
    if (through_ == Through::frames && std::ssize(patches) < image_.frames()) {
      const int first = request_.purpose.first_frame_number;
      out_.warnings.push_back(text("{} was followed only from frame {} to {}. Mark it again in another.",
                                   marks.style.name, first + patches.begin()->first, first + patches.rbegin()->first));
    }
    return found;
  }

  /// An object that fills the image, or has no core, stays as it was outlined.
  Runs walked(const Found& found, const std::map<int, Patch>& patches) {
    if (found.seeds.inside.empty() || found.seeds.outside.empty()) {
      Runs all;
      for (const auto& entry : patches)
        std::ranges::copy(entry.second.runs(image_.size(), found.marks.label), std::back_inserter(all));
      return all;
    }
    const strokes::Drawing drawing{{{1, found.seeds.inside}, {2, labelled(found.seeds.outside, 2)}}, 2};
    Context quiet = context_.quiet();
    const Image labels = engines_.walker(image_.frame(found.marks.frame), drawing, {}, quiet).labels;
    quiet.fetch(labels);
    context_.timing.upload_ms += quiet.timing.upload_ms;
    context_.timing.download_ms += quiet.timing.download_ms;
    Box reached{{}, image_.size()};
    const int across = found.marks.across;
    reached.corner[across] = static_cast<int>(std::max(found.marks.reach.low, 0.0));
    reached.size[across] =
        static_cast<int>(std::min<double>(found.marks.reach.high + 1, reached.size[across])) - reached.corner[across];
    return labelled(clipped(runs_of(labels), reached, image_.size()), found.marks.label);
  }

  LabelStyles styles() const {
    LabelStyles all;
    for (const Found& found : found_) all[found.marks.label] = found.marks.style;
    return all;
  }

  /// Where objects overlap the smaller is on top, so that none is lost in another.
  std::vector<const Runs*> largest_first(int frame) const {
    std::vector<const Runs*> all;
    for (const Found& found : found_) {
      if (found.by_frame.contains(frame)) all.push_back(&found.by_frame.at(frame));
    }
    std::ranges::stable_sort(all, std::greater(), [](const Runs* runs) { return voxels_in(*runs); });
    return all;
  }

  /// An image for labels up to `largest`, with what `paint(frame, labels)` puts into each frame.
  template <class Paint>
  Image painted(Label largest, const Paint& paint) const {
    std::vector<Image> frames;
    for (int frame = 0; frame < image_.frames(); ++frame)
      paint(frame, frames.emplace_back(Image::zeros(label_type(largest), image_.size(), image_.geometry())));
    Image all = frames.size() == 1 ? frames[0] : as_frames(frames);
    inherit_times(all, image_);
    return all;
  }

  /// Without the voxels that have no data.
  Runs on_data(const Runs& runs, int frame) const {
    if (!image_.validity() && is_integer(image_.type())) return runs;
    const SampleView view = image_.frame(frame).view();
    Runs kept;
    for (const LabelRun& run : runs) {
      for (std::int64_t end = run.first, first = end; end < run.first + run.count; first = ++end) {
        while (end < run.first + run.count && has_value(view.at(end))) ++end;
        if (end > first) kept.push_back({first, static_cast<int>(end - first), run.label});
      }
    }
    return kept;
  }

  void add_labels() {
    std::map<Label, std::int64_t> shown;
    const Image labels = painted(found_.back().marks.label, [&](int frame, Image& own) {
      for (const Runs* runs : largest_first(frame)) paint_runs(own, on_data(*runs, frame));
      for (const LabelRun& run : found_.size() > 1 ? runs_of(own) : Runs()) shown[run.label] += run.count;
    });
    std::vector<std::string> hidden;
    for (const Found& found : found_) {
      if (found_.size() > 1 && 2 * shown[found.marks.label] < voxels_of(found))
        hidden.push_back(found.marks.style.name);
    }
    if (!hidden.empty())
      out_.warnings.push_back(
          text("Other objects cover most of {}: where they overlap, the smaller is kept.", listed(hidden, 8)));
    out_.products.push_back({"labels", Labels{labels, styles(), "Object"}});
  }

  /// The one object's frame, cut to the box around it.
  Labels small_labels() const {
    const Marks& marks = marks_[0];
    Runs runs = on_data(found_[0].by_frame.at(marks.frame), marks.frame);
    const Box box = runs.empty() ? Box{{}, {1, 1, 1}} : box_around(runs, image_.size());
    Geometry geometry = image_.geometry();
    geometry.to_world.origin = geometry.to_world(centre_of(box.corner));
    Image labels = Image::zeros(label_type(marks.label), box.size, geometry);
    for (LabelRun& run : runs) run.first = box.size.offset(box.inner(image_.size().voxel(run.first)));
    paint_runs(labels, runs);
    return {labels, styles(), "Object"};
  }

  /// One object's shell is no background where it lies in another.
  void add_strokes() {
    const Label background = found_.back().marks.label + 1;
    const Image strokes = painted(background, [&](int frame, Image& own) {
      for (const Found& found : found_) {
        if (found.marks.frame == frame) paint_runs(own, labelled(found.seeds.outside, background));
      }
      for (const Runs* runs : largest_first(frame)) paint_runs(own, labelled(*runs, 0));
      for (const Found& found : found_) {
        if (found.marks.frame == frame) paint_runs(own, labelled(found.seeds.inside, found.marks.label));
      }
    });
    LabelStyles named = styles();
    named[background] = {"Background", 0xE6E9EE};
    out_.products.push_back({"strokes", Labels{strokes, named}});
  }

  static std::int64_t voxels_of(const Found& found) {
    std::int64_t voxels = 0;
    for (const auto& entry : found.by_frame) voxels += voxels_in(entry.second);
    return voxels;
  }

  void add_figures() {
    std::vector<double> scores;
    std::vector<std::string> missing;
    std::vector<std::string> doubtful;
    for (const Found& found : found_) {
      scores.push_back(std::round(100 * found.score) / 100.0);
      if (voxels_of(found) == 0) {
        missing.push_back(found.marks.style.name);
      } else if (found.score < doubtful_score) {
        doubtful.push_back(found.marks.style.name);
      }
    }
    const std::int64_t count = std::ssize(found_) - std::ssize(missing);
    out_.figures = {{"objects", count}, {"expected_iou", scores}};
    out_.summary = text("{} object{} from the prompts{}", count_text(count), count == 1 ? "" : "s",
                        through_ == Through::none     ? ""
                        : through_ == Through::slices ? ", followed through the slices"
                                                      : ", followed through the frames");
    if (!missing.empty())
      out_.warnings.push_back(text("Nothing was found for {}. Try a box around it.", listed(missing, 8)));
    if (!doubtful.empty())
      out_.warnings.push_back(
          text("The network is unsure of {}. Check it, and give a box or more points.", listed(doubtful, 8)));
    if (through_ == Through::slices &&
        std::ranges::any_of(found_, [](const Found& found) { return found.marks.is_one_click(); }))
      out_.warnings.emplace_back(
          "In a volume one click often takes a part of an organ, or its neighbours too. A box is surer.");
  }

  const Request& request_;
  const Engines& engines_;
  Context& context_;
  const Image& image_;
  Through through_;
  std::vector<Marks> marks_;
  Segmenter segmenter_;
  std::vector<Found> found_;
  TaskResult out_;
};

}  // namespace

Through through_of(const Request& request) {
  const Image& image = request.inputs[0].image();
  const std::string& chosen = request.arguments.get<std::string>("through");
  const bool is_volume = image.size().z > 1;
  if (chosen == "slices" && !is_volume) throw Error("there are no slices to follow through: the image is 2D");
  if (chosen == "frames" && image.frames() == 1)
    throw Error("there are no frames to follow through: the image has one");
  if (chosen == "none") return Through::none;
  if (chosen == "frames") return Through::frames;
  if (is_volume) return Through::slices;
  return image.frames() > 1 && !is_dated_series(image) ? Through::frames : Through::none;
}

TaskResult run(const Request& request, const Engines& engines, Context& context) {
  return Prompting(request, engines, context).run();
}

}  // namespace tessera::prompt
