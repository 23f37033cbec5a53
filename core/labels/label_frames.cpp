#include "core/labels/label_frames.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/provenance.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera {
namespace {

Image blank_frames(SampleType type, const Image& like, int frames) {
  const Extent size = like.size();
  require_memory(size.count() * frames * sample_size(type), "take fewer frames");
  const Image tall = Image::zeros(type, {size.x, size.y, size.z * frames});
  return Image::over(tall.buffer(), type, size, like.geometry(), 1, frames);
}

/// Frames that are null stay empty.
Image painted_frames(const std::vector<LabelFrames::Frame>& frames, const Image& like) {
  Image all = blank_frames(like.type(), like, static_cast<int>(frames.size()));
  all.metadata() = like.metadata();
  with_sample_type(all.type(), [&]<class T>(T) {
    T* const voxels = all.writable<T>().data();
    parallel_each(std::ssize(frames), 1, [&](std::int64_t frame) {
      if (!frames[frame]) return;
      for (const LabelRun& run : *frames[frame])
        std::fill_n(voxels + frame * like.size().count() + run.first, run.count, static_cast<T>(run.label));
    });
  });
  return all;
}

/// Nothing if it cites an image that the series does not have.
std::optional<Image> at_cited_frames(const Image& series, const Image& labels) {
  const std::vector<SourceImage>& sources = series.metadata().provenance->sources;
  const std::int64_t slices = std::ssize(sources) / series.frames();
  const std::size_t bytes = labels.size().stride(2) * sample_size(labels.type());
  Image placed = blank_frames(labels.type(), labels, series.frames());
  std::byte* const to = placed.writable_bytes().data();
  for (const CitedImage& cited : *labels.metadata().cited) {
    const auto source = std::ranges::find_if(sources, [&](const SourceImage& one) {
      return one.instance_uid == cited.instance_uid && (one.frame == 0 || one.frame == cited.frame_number);
    });
    if (source == sources.end()) return {};
    const std::int64_t frame = (source - sources.begin()) / slices;
    std::memcpy(to + (frame * labels.size().z + cited.slice) * bytes,
                labels.frame(cited.frame).bytes().data() + cited.slice * bytes, bytes);
  }
  placed.metadata() = labels.metadata();
  placed.metadata().cited = nullptr;
  return placed;
}

/// Each fall of a curve from a peak to a trough, by more than a third of its range.
std::vector<Contraction> beats_in(const std::vector<double>& sizes) {
  const double least_change = (std::ranges::max(sizes) - std::ranges::min(sizes)) / 3;
  std::vector<Contraction> beats;
  Contraction beat{0, 0, sizes[0], sizes[0]};
  for (int frame = 1; frame < std::ssize(sizes); ++frame) {
    const double size = sizes[frame];
    const bool has_fallen = beat.largest - beat.smallest > least_change;
    const bool is_over = has_fallen && size > beat.smallest + least_change;
    if (is_over) beats.push_back(beat);
    if (is_over || (!has_fallen && size > beat.largest)) beat = {frame, frame, size, size};
    if (size < beat.smallest) beat = {beat.largest_frame, frame, beat.largest, size};
  }
  if (beat.largest - beat.smallest > least_change) beats.push_back(beat);
  return beats;
}

}  // namespace

LabelFrames LabelFrames::of(const Labels& labels) {
  LabelFrames all;
  for (int index = 0; index < labels.image.frames(); ++index) {
    Runs runs = runs_of(labels.image.frame(index));
    const auto twin = std::ranges::find_if(all.frames, [&](const Frame& frame) { return *frame == runs; });
    all.frames.push_back(twin != all.frames.end() ? *twin : std::make_shared<const Runs>(std::move(runs)));
  }
  for (const int key : labels.key_frames) all.keys[key] = all.frames.at(key);
  if (!all.keys.empty()) all.tracking = Tracking::current;
  const auto is_empty = [](const Frame& frame) { return frame->empty(); };
  if (!all.keys.empty() || std::ranges::none_of(all.frames, is_empty)) return all;
  for (int index = 0; index < all.count(); ++index) {
    if (!is_empty(all.frames[index])) all.keys[index] = all.frames[index];
  }
  return all;
}

std::set<Label> LabelFrames::labels() const {
  std::set<Label> present;
  for (const Frame& frame : std::set(frames.begin(), frames.end())) {
    for (const LabelRun& run : *frame) present.insert(run.label);
  }
  return present;
}

Image LabelFrames::image(const Image& like) const { return painted_frames(frames, like); }

Image LabelFrames::image_of_keys(const Image& like) const {
  std::vector<Frame> drawn(frames.size());
  for (const auto& [index, runs] : keys) drawn.at(index) = runs;
  return painted_frames(drawn, like);
}

void LabelFrames::draw(int frame, Runs runs) {
  frames.at(frame) = std::make_shared<const Runs>(std::move(runs));
  keys[frame] = frames[frame];
  if (tracking == Tracking::current) tracking = Tracking::outdated;
}

void LabelFrames::erase(const std::set<Label>& labels) {
  std::map<Frame, Frame> rests;
  const auto strip = [&](Frame& frame) {
    Frame& rest = rests[frame];
    if (!rest) {
      Runs runs = *frame;
      std::erase_if(runs, [&](const LabelRun& run) { return labels.contains(run.label); });
      rest = std::make_shared<const Runs>(std::move(runs));
    }
    frame = rest;
  };
  for (Frame& frame : frames) strip(frame);
  for (auto& key : keys) strip(key.second);
  std::erase_if(keys, [](const auto& key) { return key.second->empty(); });
}

Image in_frames_of(const Image& series, const Image& labels) {
  if (series.frames() == 1) return labels;
  if (labels.metadata().cited && series.metadata().provenance) return at_cited_frames(series, labels).value_or(labels);
  const Extent size = series.size();
  const bool has_time_axis = size.z == 1 && labels.frames() == 1 && labels.size().z > 1 && labels.size().x == size.x &&
                             labels.size().y == size.y;
  return has_time_axis ? with_time_axis(labels) : labels;
}

VoxelMeasure measure_or_count(const Image& grid) {
  const bool flat = grid.size().z == 1;
  return voxel_measure(grid).value_or(VoxelMeasure{flat ? "area" : "volume", flat ? "pixels" : "voxels", 1});
}

Table size_curves(const LabelFrames& frames, const Labels& names, const Image& series, int first_number) {
  const VoxelMeasure measure = measure_or_count(names.image);
  std::map<Label, std::vector<double>> sizes;
  for (const Label label : frames.labels()) sizes[label].resize(frames.count());
  for (int frame = 0; frame < frames.count(); ++frame) {
    for (const LabelRun& run : *frames.frames[frame]) sizes[run.label][frame] += run.count * measure.amount;
  }
  Table table = frame_columns(series, first_number);
  for (auto& [label, values] : sizes)
    table.columns.push_back({text("{} ({})", names.style(label).name, measure.unit), std::move(values)});
  table.one_scale = true;
  return table;
}

Contraction Contraction::of(const std::vector<double>& sizes, const std::vector<int>& key_frames) {
  std::vector<Contraction> beats = beats_in(sizes);
  // One that the end of the cine cuts short may be the start of the first.
  std::erase_if(beats, [&](const Contraction& beat) { return beat.smallest_frame + 1 == std::ssize(sizes); });
  const auto from_keys = [&](const Contraction& beat) {
    const auto distance = [&](int frame) {
      return std::abs(frame - std::ranges::min(key_frames, {}, [&](int key) { return std::abs(frame - key); }));
    };
    return key_frames.empty() ? 0 : distance(beat.largest_frame) + distance(beat.smallest_frame);
  };
  if (beats.size() > 1) return std::ranges::min(beats, {}, from_keys);
  const auto most = std::ranges::max_element(sizes);
  const auto least = std::ranges::min_element(sizes);
  return {static_cast<int>(most - sizes.begin()), static_cast<int>(least - sizes.begin()), *most, *least};
}

std::string Contraction::words(const Image& grid, int first_number) const {
  const auto amount = [](double size) { return size < 1000 ? text("{:.4g}", size) : text("{:.0f}", size); };
  return text("{} {:.1f}%, from {} {} in frame {} to {} in frame {}",
              grid.size().z > 1 ? "ejection fraction" : "fractional area change", per_cent(), amount(largest),
              measure_or_count(grid).unit, first_number + largest_frame, amount(smallest),
              first_number + smallest_frame);
}

}  // namespace tessera
