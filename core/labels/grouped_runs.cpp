// A counting sort. Each band of rows counts its runs, is told where they go, and puts them there. It keeps them
// meanwhile if they are few, and otherwise finds them again.
#include "core/labels/grouped_runs.hpp"

#include <algorithm>
#include <bit>

#include "core/cpu/parallel.hpp"
#include "core/labels/by_label.hpp"

namespace tessera {

namespace {

/// Runs are few if there are this many voxels for each. They then take a fraction of the image's memory.
constexpr std::int64_t voxels_for_each_kept = 48;

/// Runs of one label in one band, which will lie together.
struct RunGroup {
  Label label = 0;
  std::int64_t count = 0, next_place = 0;
};

struct RowBand {
  std::int64_t first_row = 0, end_row = 0;
  std::vector<RunGroup> groups{};
  std::int64_t count = 0;
  std::vector<std::pair<LabelRun, std::uint32_t>> kept{};  ///< Its runs with their groups, or none.
};

/// Calls `visit(run, number of its group)` for a band's runs. Groups are numbered
/// as they begin, alike on every call. They are looked up in a small cache, so a label may have several in turn.
template <class Visit>
void visit_runs(const Image& labels, const RowBand& band, const Visit& visit) {
  struct Slot {
    Label label = 0;
    std::uint32_t group = 0;
  };
  const int width = labels.size().x;
  std::vector<Slot> cache(std::bit_ceil(4U * std::clamp(width, 256, 1 << 15)));
  std::uint32_t groups = 0;
  with_labels(labels, [&](auto samples) {
    for (std::int64_t row = band.first_row; row < band.end_row; ++row) {
      const auto* values = &samples[row * width];
      for (int x = 0, end = 0; x < width; x = end) {
        end = end_of_run(values, x, width);
        const Label label = values[x];
        if (label == 0) continue;
        Slot& slot = cache[label & (cache.size() - 1)];
        if (slot.label != label) slot = {label, groups++};
        visit(LabelRun{row * width + x, end - x, label}, slot.group);
      }
    }
  });
}

}  // namespace

GroupedRuns::GroupedRuns(const Image& labels, const std::stop_token& stop) {
  const std::int64_t rows = labels.size().rows();
  const std::int64_t grain = std::max<std::int64_t>(64, 4 * rows_per_piece(labels.size().x));
  std::vector<RowBand> bands(ceil_div(rows, grain));
  const auto count_band = [&](std::int64_t begin, std::int64_t end) {
    RowBand& band = bands[begin / grain];
    band = {begin, end};
    const std::int64_t most_kept = (end - begin) * labels.size().x / voxels_for_each_kept;
    visit_runs(labels, band, [&](const LabelRun& run, std::size_t group) {
      if (group == band.groups.size()) band.groups.push_back({run.label});
      ++band.groups[group].count;
      if (++band.count <= most_kept) band.kept.emplace_back(run, group);
    });
    if (band.count > most_kept) band.kept = decltype(band.kept)();
  };
  parallel_for(rows, grain, count_band, stop);

  ByLabel<std::int64_t> places;
  for (const RowBand& band : bands) {
    for (const RunGroup& group : band.groups) places[group.label] += group.count;
  }
  labels_ = places.labels_where([](std::int64_t count) { return count > 0; });
  starts_ = {0};
  for (const Label label : labels_) starts_.push_back(starts_.back() + std::exchange(places[label], starts_.back()));
  for (RowBand& band : bands) {
    for (RunGroup& group : band.groups) {
      group.next_place = places[group.label];
      places[group.label] += group.count;
    }
  }

  runs_ = Scratch<LabelRun>(starts_.back());
  const auto place_band = [&](std::int64_t i) {
    RowBand& band = bands[i];
    const auto place = [&](const LabelRun& run, std::size_t group) { runs_[band.groups[group].next_place++] = run; };
    if (std::ssize(band.kept) < band.count) visit_runs(labels, band, place);
    for (const auto& [run, group] : band.kept) place(run, group);
  };
  parallel_each(std::ssize(bands), 1, place_band, stop);
}

void GroupedRuns::for_each(const std::function<void(std::int64_t)>& body, const std::stop_token& stop) const {
  parallel_each(std::ssize(labels_), 1 + std::ssize(labels_) / 1024, body, stop);
}

}  // namespace tessera
