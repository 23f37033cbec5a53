#include "core/methods/track/key_frames.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"

namespace tessera::track {
namespace {

constexpr std::size_t most_labels = 64;
/// Motion is found on voxels of which the largest label is this many across: about 1.3 mm for a human ventricle.
constexpr double voxels_across = 42;
/// In those voxels: what is looked at around the labels, and the thickest slice that motion is followed through.
constexpr double margin = 16, thickest_slice = 2.5;

/// Labels, rising, by the frames that they are drawn in.
std::map<std::vector<int>, std::vector<Label>> by_key_frames(const KeyFrames& keys) {
  std::map<Label, std::vector<int>> drawn_in;
  for (const auto& [frame, runs] : keys) {
    for (const auto& shape : runs_by_label(runs)) drawn_in[shape.first].push_back(frame);
  }
  if (drawn_in.empty()) throw Error("there are no labels to follow: draw them in one frame first");
  if (drawn_in.size() > most_labels)
    throw Error(text("at most {} labels can be followed, and these are {}", most_labels, drawn_in.size()));
  std::map<std::vector<int>, std::vector<Label>> groups;
  for (const auto& [label, frames] : drawn_in) groups[frames].push_back(label);
  return groups;
}

/// The stored axes, with a single slice or else the thickest last.
Voxel working_axes(const Image& cine) {
  const auto thickness = [&](int axis) { return cine.size()[axis] == 1 ? INFINITY : cine.geometry().spacing()[axis]; };
  int last = 2;
  for (const int axis : {1, 0}) last = thickness(axis) > 1.01 * thickness(last) ? axis : last;
  return {last == 0 ? 1 : 0, last == 2 ? 1 : 2, last};
}

/// The side of a square as large as the largest section of any label, in world units.
double label_width(const KeyFrames& keys, const Image& cine, Voxel axes) {
  std::int64_t largest = 0;
  for (const auto& key : keys) {
    std::map<std::pair<Label, int>, std::int64_t> sections;
    for (const LabelRun& run : key.second) {
      const int slice = cine.size().voxel(run.first)[axes.z];
      for (int i = 0; i < (axes.z == 0 ? run.count : 1); ++i)
        sections[{run.label, slice + i}] += axes.z == 0 ? 1 : run.count;
    }
    for (const auto& section : sections) largest = std::max(largest, section.second);
  }
  const Vec3 spacing = cine.geometry().spacing();
  return std::sqrt(static_cast<double>(largest) * spacing[axes.x] * spacing[axes.y]);
}

/// The part of a cine that some labels are followed in.
struct Part {
  Box box;
  Lattice lattice;
};

Part part_around(const KeyFrames& keys, const Image& cine) {
  Part part;
  Lattice& lattice = part.lattice;
  lattice.axes = working_axes(cine);
  for (int axis = 0; axis < 3; ++axis) lattice.spacing[axis] = cine.geometry().spacing()[lattice.axes[axis]];
  const double voxel = std::max(label_width(keys, cine, lattice.axes) / voxels_across, lattice.spacing.x);
  lattice.through_plane = cine.size()[lattice.axes.z] > 1 && lattice.spacing.z <= thickest_slice * voxel;
  Voxel room;
  for (int axis = 0; axis < (lattice.through_plane ? 3 : 2); ++axis) {
    lattice.shrink[axis] = std::max(1, static_cast<int>(voxel / lattice.spacing[axis] + 0.3));
    room[lattice.axes[axis]] = static_cast<int>(std::ceil(margin * voxel / lattice.spacing[axis]));
  }
  for (const auto& key : keys) part.box = joined(part.box, box_around(key.second, cine.size()));
  part.box = widened(part.box, room, cine.size());
  lattice.stored = part.box.size;
  for (int axis = 0; axis < 3; ++axis) lattice.size[axis] = lattice.stored[lattice.axes[axis]];
  return part;
}

/// Just these labels in these frames, numbered from 1.
KeyFrames numbered(const KeyFrames& keys, const std::vector<int>& frames, const std::vector<Label>& labels) {
  KeyFrames own;
  for (const int frame : frames) {
    for (const LabelRun& run : keys.at(frame)) {
      const auto place = std::ranges::find(labels, run.label);
      if (place != labels.end())
        own[frame].push_back({run.first, run.count, static_cast<Label>(place - labels.begin() + 1)});
    }
  }
  return own;
}

Image painted_part(Runs runs, Box box, Extent grid) {
  for (LabelRun& run : runs) run.first = box.size.offset(box.inner(grid.voxel(run.first)));
  Image part = Image::zeros(SampleType::uint8, box.size);
  paint_runs(part, runs);
  return part;
}

/// Adds those parts of some runs that have no label yet.
void add_where_free(Runs& runs, const Runs& added) {
  Runs all = runs;
  auto taken = runs.begin();
  for (const LabelRun& run : added) {
    const std::int64_t end = run.first + run.count;
    for (std::int64_t at = run.first; at < end;) {
      while (taken != runs.end() && taken->first + taken->count <= at) ++taken;
      const std::int64_t free_end = taken == runs.end() ? end : std::min(end, taken->first);
      if (free_end > at) all.push_back({at, static_cast<std::int32_t>(free_end - at), run.label});
      at = free_end == end ? end : taken->first + taken->count;
    }
  }
  std::ranges::sort(all, {}, &LabelRun::first);
  runs = std::move(all);
}

/// Whether labels have come up to an end of the part that is no end of the cine.
bool reaches_rim(const Runs& runs, const Part& part, Extent grid) {
  const Box used = box_around(runs, grid);
  for (int i = 0; i < (part.lattice.through_plane ? 3 : 2) && !runs.empty(); ++i) {
    const int axis = part.lattice.axes[i];
    const int end = part.box.corner[axis] + part.box.size[axis];
    if (used.corner[axis] == part.box.corner[axis] && used.corner[axis] > 0) return true;
    if (used.corner[axis] + used.size[axis] == end && end < grid[axis]) return true;
  }
  return false;
}

/// `frames` hold the labels of one group, with its key frames.
std::string doubt_of(const std::vector<Runs>& frames, const KeyFrames& keys, const Followed& followed, const Part& part,
                     Extent grid, int first_number) {
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    const int number = first_number + frame;
    const auto size = static_cast<double>(voxels_in(frames[frame]));
    if (size == 0) return text("the labels are lost in frame {}; draw them there", number);
    if (!keys.contains(frame) && reaches_rim(frames[frame], part, grid))
      return text("the labels move too far by frame {}; correct them there", number);
    const auto before = static_cast<double>(voxels_in(frames[std::max(0, frame - 1)]));
    const bool is_drawn = keys.contains(frame) && keys.contains(frame - 1);
    if (!is_drawn && std::min(size, before) < 0.7 * std::max(size, before))
      return text("the size leaps from frame {} to {}, and so large a change is read too low; correct the smaller",
                  number - 1, number);
  }
  const auto worst = std::ranges::max_element(followed.disputed) - followed.disputed.begin();
  if (static_cast<double>(followed.disputed[worst]) < 0.4 * static_cast<double>(voxels_in(frames[worst]))) return {};
  return text("tracking forwards and backwards disagree in frame {}; correct it", first_number + worst);
}

}  // namespace

Tracked track_labels(const Image& cine, const KeyFrames& keys, int first_number, Tracker tracker, Context& context) {
  const Extent grid = cine.size();
  Tracked tracked;
  std::vector<Runs> all(cine.frames());
  for (const auto& [frame, runs] : keys) all.at(frame) = runs;
  for (const auto& [drawn_in, labels] : by_key_frames(keys)) {
    const KeyFrames own = numbered(keys, drawn_in, labels);
    const Part part = part_around(own, cine);
    Problem problem{cropped(cine, part.box), part.lattice, static_cast<int>(labels.size()), {}};
    for (const auto& [frame, runs] : own) problem.keys[frame] = painted_part(runs, part.box, grid);
    const Followed followed = tracker(problem, context);
    context.fetch(followed.labels);

    std::vector<Runs> found(cine.frames());
    for (int frame = 0; frame < cine.frames(); ++frame) {
      found[frame] = runs_of(followed.labels.frame(frame));
      for (LabelRun& run : found[frame]) {
        run.first = grid.offset(part.box.outer(part.box.size.voxel(run.first)));
        run.label = labels[run.label - 1];
      }
      add_where_free(all[frame], found[frame]);
    }
    for (const auto& [frame, runs] : own) found[frame] = runs;
    tracked.cyclic = tracked.cyclic || followed.cyclic;
    if (tracked.doubt.empty()) tracked.doubt = doubt_of(found, own, followed, part, grid, first_number);
  }
  for (Runs& runs : all) tracked.frames.frames.push_back(std::make_shared<const Runs>(std::move(runs)));
  return tracked;
}

}  // namespace tessera::track
