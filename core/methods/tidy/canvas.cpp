#include "core/methods/tidy/canvas.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

namespace tessera::tidy {
namespace {

/// The parts of the runs that may be taken, as runs of `label`.
Runs takeable(const Image& image, const Runs& runs, Label label, const std::function<bool(Label)>& yields) {
  constexpr std::int64_t grain = 1024;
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
  taken.reserve(runs.size());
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

Runs Canvas::paint(Label label, const Runs& runs, const std::function<bool(Label)>& yields) {
  Runs taken = takeable(image_, runs, label, yields);
  if (taken.empty()) return taken;
  if (sample_size(label_type(label)) > sample_size(image_.type())) image_ = as_labels_up_to(label, image_);
  paint_runs(image_, taken);
  shapes_.try_emplace(label);
  return taken;
}

void Canvas::add_to_shape(Label label, const Runs& painted) {
  if (painted.empty()) return;
  Runs& shape = shapes_.at(label);
  Runs all;
  all.reserve(shape.size() + painted.size());
  std::ranges::merge(shape, painted, std::back_inserter(all), {}, &LabelRun::first, &LabelRun::first);
  shape = std::move(all);
}

void Canvas::claim(Label label, const Runs& runs, const std::function<bool(Label)>& yields) {
  add_to_shape(label, paint(label, runs, yields));
}

void Canvas::claim_in_turn(const std::vector<std::pair<Label, Runs>>& claims) {
  std::vector<Runs> painted;
  for (const auto& [label, runs] : claims) painted.push_back(paint(label, runs, {}));
  parallel_each(std::ssize(claims), 1, [&](std::int64_t i) { add_to_shape(claims[i].first, painted[i]); });
}

void Canvas::redraw(RunsByLabel shapes) {
  std::erase_if(shapes, [](const auto& shape) { return shape.second.empty(); });
  Image image = Image::zeros(image_.type(), image_.size(), image_.geometry());
  image.metadata() = image_.metadata();
  if (image_.validity()) image.set_validity(*image_.validity());
  for (auto& [label, runs] : shapes) {
    if (runs[0].label != label) std::ranges::for_each(runs, [&](LabelRun& run) { run.label = label; });
    paint_runs(image, runs);
  }
  image_ = std::move(image);
  shapes_ = std::move(shapes);
}

void Canvas::replace(Label label, const Runs& runs) {
  erase(label);
  claim(label, runs);
}

}  // namespace tessera::tidy
