#include "core/methods/tidy/canvas.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

namespace tessera::tidy {
namespace {

/// The parts of the runs that may be taken, as runs of `label`.
Runs takeable(const Image& image, const Runs& runs, Label label, const std::function<bool(Label)>& yields) {
  constexpr std::int64_t grain = 4096;
  std::vector<Runs> pieces(ceil_div(std::ssize(runs), grain));
  with_labels(image, [&](auto samples) {
    parallel_for(std::ssize(runs), grain, [&](std::int64_t begin, std::int64_t end) {
      for (const LabelRun& run : std::span(runs).subspan(begin, end - begin)) {
        const std::int64_t stop = run.first + run.count;
        for (std::int64_t at = run.first, next = at; at < stop; at = next) {
          const Label old = samples[at];
          while (next < stop && samples[next] == old) ++next;
          if (old == 0 || (old != label && yields && yields(old)))
            pieces[begin / grain].push_back({at, static_cast<std::int32_t>(next - at), label});
        }
      }
    });
  });
  Runs taken;
  for (const Runs& piece : pieces) taken.insert(taken.end(), piece.begin(), piece.end());
  return taken;
}

}  // namespace

void Canvas::erase(Label label) {
  auto shape = shapes_.extract(label);
  if (!shape) return;
  for (LabelRun& run : shape.mapped()) run.label = 0;
  paint_runs(image_, shape.mapped());
}

void Canvas::claim(Label label, const Runs& runs, const std::function<bool(Label)>& yields) {
  const Runs taken = takeable(image_, runs, label, yields);
  if (taken.empty()) return;
  if (sample_size(label_type(label)) > sample_size(image_.type())) image_ = as_labels_up_to(label, image_);
  paint_runs(image_, taken);
  Runs all;
  std::ranges::merge(shapes_[label], taken, std::back_inserter(all), {}, &LabelRun::first, &LabelRun::first);
  shapes_[label] = std::move(all);
}

void Canvas::replace(Label label, const Runs& runs) {
  erase(label);
  claim(label, runs);
}

}  // namespace tessera::tidy
