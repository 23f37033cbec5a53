#include "core/methods/tidy/tidy.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/layering.hpp"
#include "core/methods/tidy/canvas.hpp"
#include "core/methods/tidy/holes.hpp"
#include "core/methods/tidy/islands.hpp"

namespace tessera::tidy {
namespace {

class Tidying {
 public:
  Tidying(const Labels& labels, const Params& params, const Steps& steps, Context& context,
          std::vector<std::string>& warnings)
      : original_(labels),
        params_(params),
        steps_(steps),
        context_(context),
        warnings_(warnings),
        lattice_{labels.image.size(), voxel_sides(labels.image).lengths},
        styles_(labels.styles),
        canvas_(labels.image, changeable_shapes()) {}

  Labels run() && {
    const std::vector<Label> at_start = labels();
    combine();
    if (params_.interpolate) interpolate();
    if (params_.fill_holes) fill(false);
    if (params_.fill_slices) fill(true);
    if (params_.smooth > 0) smooth();
    if (params_.margin != 0) move_margin();
    if (params_.least_voxels > 0 || params_.keep_largest || params_.split) {
      for (auto& [label, islands] : for_each_shape(islands_of)) sort_islands(label, std::move(islands));
    }
    if (!params_.box) warn_of_lost(at_start);
    return {limited_to_box(), std::move(styles_), original_.noun, {}, original_.by_hand};
  }

 private:
  void warn(std::format_string<std::string> words, Label label) {
    constexpr std::size_t most = 8;
    if (warnings_.size() < most) warnings_.push_back(text(words, original_.style(label).name));
  }

  void warn_of_lost(const std::vector<Label>& at_start) {
    std::vector<std::string> lost;
    for (const Label label : at_start) {
      if (!canvas_.shapes().contains(label)) lost.push_back(original_.style(label).name);
    }
    if (!lost.empty()) warnings_.push_back(text("Nothing is left of {}.", listed(lost, 8)));
  }

  RunsByLabel changeable_shapes() {
    RunsByLabel shapes = runs_by_label(original_.image);
    next_label_ =
        1 + std::max(shapes.empty() ? 0 : shapes.rbegin()->first, styles_.empty() ? 0 : styles_.rbegin()->first);
    for (const Label label : params_.only) {
      next_label_ = std::max(next_label_, label + 1);
      if (is_locked(label)) warn("{} is locked, and was left as it is.", label);
      if (!shapes.contains(label) && params_.claim.empty() && params_.add.empty()) warn("{} has no voxels.", label);
    }
    kept_as_they_are_ = std::erase_if(shapes, [&](const auto& shape) {
      return is_locked(shape.first) || (!params_.only.empty() && std::ranges::count(params_.only, shape.first) == 0);
    });
    return shapes;
  }

  bool is_locked(Label label) const {
    return std::ranges::count(params_.locked, label) > 0 || (styles_.contains(label) && styles_.at(label).locked);
  }
  const Runs& runs(Label label) const { return canvas_.shapes().at(label); }

  std::vector<Label> labels() const {
    std::vector<Label> present;
    for (const auto& shape : canvas_.shapes()) present.push_back(shape.first);
    return present;
  }

  /// What `find(runs, grid)` gives for each label. The labels are worked on side by side.
  template <class Find>
  std::vector<std::pair<Label, std::invoke_result_t<Find, Runs, Extent>>> for_each_shape(const Find& find) const {
    std::vector<std::pair<Label, std::invoke_result_t<Find, Runs, Extent>>> found;
    for (const Label label : labels()) found.emplace_back().first = label;
    const auto find_one = [&](std::int64_t i) { found[i].second = find(runs(found[i].first), lattice_.size); };
    parallel_each(std::ssize(found), 1, find_one, context_.stop);
    return found;
  }

  void combine() {
    if (!params_.only.empty() && !is_locked(params_.only[0])) {
      canvas_.claim(params_.only[0], params_.claim);
      canvas_.claim(params_.only[0], params_.add, [this](Label other) { return !is_locked(other); });
    }
    for (const Label label : params_.subtract.empty() ? std::vector<Label>() : labels())
      canvas_.replace(label, covered_by(runs(label), params_.subtract, lattice_.size, false));
    for (const Label label : params_.intersect ? labels() : std::vector<Label>())
      canvas_.replace(label, covered_by(runs(label), *params_.intersect, lattice_.size, true));
  }

  void interpolate() {
    context_.report("Filling between slices", 0.1);
    std::vector<std::pair<Label, Runs>> between;
    for (const auto& [label, gaps] : for_each_shape(gaps_in)) {
      if (gaps) between.emplace_back(label, steps_.between(runs(label), *gaps, lattice_, context_));
    }
    canvas_.claim_in_turn(between);
    if (between.empty())
      warnings_.emplace_back("No label has empty slices between drawn ones. Draw on two or more slices of one view.");
  }

  void fill(bool by_slice) {
    context_.report("Filling holes", 0.3);
    auto holes = for_each_shape([&](const Runs& own, Extent grid) {
      return std::pair(box_around(own, grid).size.count(), holes_in(own, grid, by_slice));
    });
    // A hole in a label that lies inside another belongs to the inner one, so that with the smaller box goes first.
    std::ranges::stable_sort(holes, {}, [](const auto& found) { return found.second.first; });
    std::vector<std::pair<Label, Runs>> claims;
    for (auto& [label, found] : holes) claims.emplace_back(label, std::move(found.second));
    canvas_.claim_in_turn(claims);
  }

  void take(RunsByLabel shapes) {
    if (kept_as_they_are_ == 0) return canvas_.redraw(std::move(shapes));
    for (const Label label : labels()) canvas_.erase(label);
    for (const auto& [label, own] : shapes) canvas_.claim(label, own);
  }

  void smooth() {
    context_.report("Smoothing", 0.5);
    if (!canvas_.shapes().empty()) take(steps_.smoothed(canvas_.shapes(), lattice_, params_.smooth, context_));
  }

  void move_margin() {
    context_.report(params_.margin > 0 ? "Growing" : "Shrinking", 0.7);
    const double finest =
        std::min({lattice_.sides.x, lattice_.sides.y, lattice_.size.z > 1 ? lattice_.sides.z : HUGE_VAL});
    if (std::abs(params_.margin) < finest * (1 - 1e-5))
      warnings_.push_back(
          text("The margin is less than a voxel, which is {:.3g} wide, so it changes nothing.", finest));
    const auto step = params_.margin > 0 ? steps_.grown : steps_.shrunk;
    if (!canvas_.shapes().empty()) take(step(canvas_.shapes(), lattice_, std::abs(params_.margin), context_));
  }

  void sort_islands(Label label, std::vector<Runs> islands) {
    context_.check();
    const std::size_t found = islands.size();
    std::erase_if(islands,
                  [&](const Runs& island) { return static_cast<double>(voxels_in(island)) < params_.least_voxels; });
    if (params_.keep_largest && !islands.empty()) islands.resize(1);
    if (islands.size() == found && (found == 1 || !params_.split)) return;

    canvas_.erase(label);
    Runs kept;
    for (std::size_t i = 0; i < islands.size(); ++i) {
      if (i == 0 || !params_.split) {
        kept.insert(kept.end(), islands[i].begin(), islands[i].end());
        continue;
      }
      styles_[next_label_] = {text("{}, part {}", original_.style(label).name, i + 1), default_colour(next_label_)};
      canvas_.claim(next_label_++, islands[i]);
    }
    std::ranges::sort(kept, {}, &LabelRun::first);
    canvas_.claim(label, kept);
  }

  Image limited_to_box() const {
    if (!params_.box) return canvas_.image();
    const Runs changes = clipped(changes_between(original_.image, canvas_.image()), *params_.box, lattice_.size);
    Image result = Image::zeros(canvas_.image().type(), lattice_.size, original_.image.geometry());
    paint_runs(result, runs_of(original_.image));
    paint_runs(result, changes);
    return result;
  }

  const Labels& original_;
  const Params& params_;
  const Steps& steps_;
  Context& context_;
  std::vector<std::string>& warnings_;
  Lattice lattice_;
  LabelStyles styles_;
  Label next_label_ = 1;
  std::size_t kept_as_they_are_ = 0;  ///< How many labels may not change.
  Canvas canvas_;
};

/// `shown` in which some labels have these shapes instead, and lie under whatever else it shows.
Image with_shapes_beneath(const Image& shown, const RunsByLabel& whole) {
  const SampleType needed = label_type(whole.empty() ? 0 : whole.rbegin()->first);
  Image labels = Image::zeros(std::ranges::max(shown.type(), needed, {}, sample_size), shown.size(), shown.geometry());
  labels.metadata() = shown.metadata();
  for (const auto& shape : whole) paint_runs(labels, shape.second);
  for (const auto& [label, runs] : runs_by_label(shown))
    paint_runs(labels, whole.contains(label) ? covered_by(runs, whole.at(label), shown.size(), true) : runs);
  keep_covered(labels, whole);
  return labels;
}

}  // namespace

Labels tidied(const Labels& labels, const Params& params, const Steps& steps, Context& context,
              std::vector<std::string>& warnings) {
  Labels result = Tidying(labels, params, steps, context, warnings).run();
  if (!labels.image.metadata().covered || params.split) return result;
  RunsByLabel whole;
  for_each_uncovered(labels.image, [&](const Image& uncovered, const RunsByLabel& on_top) {
    const Labels raised{uncovered, labels.styles};
    std::vector<std::string> repeated;
    RunsByLabel cleaned = runs_by_label(Tidying(raised, params, steps, context, repeated).run().image);
    for (const auto& shape : on_top) whole[shape.first] = std::move(cleaned[shape.first]);
  });
  result.image = with_shapes_beneath(result.image, whole);
  return result;
}

}  // namespace tessera::tidy
