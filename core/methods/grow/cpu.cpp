#include <algorithm>

#include "core/compute/atomics.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/components.hpp"
#include "core/labels/flood.hpp"
#include "core/labels/sparse_labels.hpp"
#include "core/methods/grow/backend.hpp"

namespace tessera::grow {
namespace {

using Voxels = std::vector<Voxel>;

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const Context& context) : context_(context) {}

  void load(const Image& image, const std::vector<Interval>& ranges, int erosion,
            const std::vector<Front>& fronts) override {
    // Labels and the fronts' lists, and for each range a bit for each voxel in each of its parts.
    require_memory((24 + std::ssize(ranges) * (erosion > 0 ? 3 : 1)) * image.size().count() / 8,
                   "run on a part of the image");
    fronts_ = fronts;
    image_ = image;
    ranges_ = ranges;
    erosion_ = erosion;
    claimed_by_.resize(fronts.size());
  }

  Result connect(const std::vector<Start>& starts) override {
    // Labelling every component does more work than a flood, and pays only when threads share it.
    if (threads_in_use() == 1) return flood(starts);
    const Extent size = image_.size();
    const Components parts(voxels_in_range(image_, ranges_[0]));
    context_.check();
    std::vector<bool> wanted(parts.count());
    for (const Start& start : starts) {
      for (const Components::Run& run : parts.runs(size.offset(start.at) / size.x)) {
        if (run.begin <= start.at.x && start.at.x < run.end) wanted[run.component] = true;
      }
    }
    with_writable_labels([&](auto* labels) {
      parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
        std::int64_t voxels = 0;
        for (std::int64_t row = begin; row < end; ++row) {
          for (const Components::Run& run : parts.runs(row)) {
            if (!wanted[run.component]) continue;
            std::fill_n(labels + row * size.x + run.begin, run.end - run.begin, fronts_[0].label);
            voxels += run.end - run.begin;
          }
        }
        atomic_add(result_.voxels, voxels);
      });
    });
    return result_;
  }

  void advance(const std::vector<Start>& starts, Part part, int steps) override {
    if (parts_.empty()) find_parts();
    with_writable_labels([&](auto* labels) {
      std::vector<Voxels> edges(fronts_.size());
      if (starts.empty()) edges.swap(claimed_by_);
      for (const Start& start : starts) {
        if (claim(labels[result_.labels.size().offset(start.at)], fronts_[start.front].label))
          edges[start.front].push_back(start.at);
      }
      bool moving = starts.empty() || count_claims(edges);
      for (int step = 0; step < steps && moving; ++step) {
        context_.check();
        // Taking turns in their order is what gives ties to the first front.
        for (std::size_t i = 0; i < edges.size(); ++i) {
          if (!edges[i].empty()) edges[i] = next_edge(labels, edges[i], fronts_[i], part);
        }
        moving = count_claims(edges);
      }
    });
  }

  Result write() override { return result_; }

 private:
  void find_parts() {
    for (const Interval range : ranges_) {
      auto& [whole, core, thin] = parts_.emplace_back();
      whole = voxels_in_range(image_, range);
      context_.check();
      if (erosion_ == 0) continue;
      core = whole;
      for (int i = 0; i < erosion_; ++i) core = eroded(core);
      BitVolume opened = core;
      for (int i = 0; i < erosion_; ++i) opened = dilated(opened);
      thin = without(whole, opened);
    }
  }

  Result flood(const std::vector<Start>& starts) {
    Voxels seeds;
    for (const Start& start : starts) seeds.push_back(start.at);
    SparseLabels labels(label_type(fronts_[0].label), image_);
    flood_from(seeds, image_, ranges_[0], [&](std::int64_t first_voxel, int length) {
      labels.add({first_voxel, length, fronts_[0].label});
      result_.voxels += length;
    });
    context_.check();
    result_.labels = std::move(labels).image();
    return result_;
  }

  template <class Body>
  void with_writable_labels(Body body) {
    if (result_.labels.empty())
      result_.labels = Image::zeros(label_type(fronts_.back().label), image_.size(), image_.geometry());
    if (result_.labels.type() == SampleType::uint8) return body(result_.labels.writable<std::uint8_t>().data());
    body(result_.labels.writable<std::uint16_t>().data());
  }

  template <class T>
  static bool claim(T& voxel, Label label) {
    return atomic_load(voxel) == 0 && atomic_cas(voxel, 0, static_cast<T>(label)) == 0;
  }

  /// Whether there are any.
  bool count_claims(const std::vector<Voxels>& edges) {
    const std::int64_t before = result_.voxels;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      result_.voxels += std::ssize(edges[i]);
      if (erosion_ > 0) claimed_by_[i].insert(claimed_by_[i].end(), edges[i].begin(), edges[i].end());
    }
    return result_.voxels > before;
  }

  template <class T>
  Voxels next_edge(T* labels, const Voxels& edge, Front front, Part part) const {
    constexpr std::int64_t grain = 2048;
    const BitVolume& allowed = parts_[front.range][static_cast<int>(part)];
    const Extent size = allowed.size();
    std::vector<Voxels> pieces(ceil_div(std::ssize(edge), grain));
    const auto expand = [&](std::int64_t begin, std::int64_t end) {
      Voxels found;
      found.reserve(2 * (end - begin));
      for (std::int64_t i = begin; i < end; ++i) {
#pragma GCC unroll 6
        for (int face = 0; face < face_count; ++face) {
          const Voxel to = across_face(edge[i], face);
          const std::int64_t row = to.y + std::int64_t{size.y} * to.z;
          if (size.contains(to) && allowed.test(to.x, row) && claim(labels[row * size.x + to.x], front.label))
            found.push_back(to);
        }
      }
      pieces[begin / grain] = std::move(found);
    };
    pieces.size() == 1 ? expand(0, std::ssize(edge)) : parallel_for(std::ssize(edge), grain, expand, context_.stop);
    for (std::size_t i = 1; i < pieces.size(); ++i)
      pieces[0].insert(pieces[0].end(), pieces[i].begin(), pieces[i].end());
    return std::move(pieces[0]);
  }

  const Context& context_;
  Image image_;
  std::vector<Interval> ranges_;
  int erosion_ = 0;
  std::vector<Front> fronts_;
  std::vector<std::array<BitVolume, 3>> parts_;  ///< By range and Part, once fronts advance.
  std::vector<Voxels> claimed_by_;
  Result result_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::grow
