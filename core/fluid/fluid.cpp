#include "core/fluid/fluid.hpp"

#include <algorithm>
#include <bit>

#include <utility>
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/fluid/alignment.hpp"

namespace tessera::fluid {
namespace {

constexpr float regrid_below = 0.5F, fold_margin = 0.02F;

void check(const Image& fixed, const Image& moving) {
  const auto kind = [](const Image& image) { return image.size().z > 1 ? "3D" : "2D"; };
  if ((fixed.size().z > 1) != (moving.size().z > 1)) {
    throw Error(
        text("the fixed image is {} and the moving image is {}; both must be the same", kind(fixed), kind(moving)));
  }
  for (const Image* image : {&fixed, &moving}) {
    if (std::min(image->size().x, image->size().y) < 4 || image->size().count() > 600'000'000) {
      throw Error(text("an image of {} cannot be registered: it needs 4 voxels across, and at most 600 million in all",
                       size_text(image->size())));
    }
  }
  const Geometry &a = fixed.geometry(), &b = moving.geometry();
  if ((a.space == Space::map) != (b.space == Space::map) || a.crs != b.crs)
    throw Error("the images are in different coordinate systems; reproject one first");
}

int components_for(const Image& fixed) {
  const auto& axes = fixed.geometry().to_world.axes;
  return fixed.size().z == 1 && std::abs(unit(cross(axes[0], axes[1])).z) > 0.999999 ? 2 : 3;
}

class Registration {
 public:
  Registration(const Image& fixed, const Image& moving, Params params, Context& context, BackendFactory backend)
      : fixed_(fixed),
        moving_(moving),
        fixed_survey_(survey(fixed, "fixed")),
        moving_survey_(survey(moving, "moving")),
        context_(context),
        backend_(backend(context)),
        alignment_(fixed, moving, *backend_, params.force) {
    params.smoothing = params.smoothing.value_or(default_smoothing(fixed));
    params.levels = params.levels.value_or(default_levels(fixed, *params.smoothing));
    params.steps = params.steps.value_or(fixed.size().z > 1 ? 32 : 64);
    if (fixed_survey_.two_valued && moving_survey_.two_valued) params.bins = params.bins.value_or(4);
    result_.used = std::move(params);
  }

  Result run() {
    const Params& params = result_.used;
    if (params.centre) alignment_.join(fixed_survey_.centre, moving_survey_.centre);
    if (!alignment_.overlaps())
      throw Error(
          "the images do not overlap; if their positions are unrelated, start by joining their centres (--centre)");
    backend_->load(fixed_, fixed_survey_.range, moving_, moving_survey_.range, params.mask);
    const Level finest = flow_level(1);
    result_.used.bins = finest.bins;
    alignment_.start_level(linear_level(fixed_, moving_, 1, finest.bins));
    const Similarity before = alignment_.attempt();
    if (before.overlap() < 8) throw Error("the images do not overlap where the fixed one has data and its mask is set");
    result_.mi_before = before.mutual_information();
    if (params.start != Start::none) {
      align();
      settle();
    }
    for (int level = params.levels.value() - 1; level >= 0; --level)
      flow(level > 0 ? flow_level(1 << level) : finest, level);

    const auto output = [&](int channels) {
      return Image(SampleType::float32, fixed_.size(), fixed_.geometry(), channels);
    };
    result_.maps = {output(1), output(components_for(fixed_)), output(1)};
    result_.linear = alignment_.in_world();
    backend_->finish(alignment_.ending(), result_.maps);
    return std::move(result_);
  }

 private:
  Level flow_level(int factor) const {
    return fluid_level(fixed_, moving_, factor, result_.used.bins, result_.used.smoothing.value());
  }

  void align() {
    context_.report("Aligning", 0);
    const double voxels = typical_side(fixed_) / fixed_.geometry().finest_spacing(fixed_.size());
    const int coarsest = static_cast<int>(
        std::bit_floor(static_cast<unsigned>(std::max(1.0, voxels / (fixed_.size().z > 1 ? 16 : 24)))));
    const std::optional<int> bins = result_.used.bins < 12 ? result_.used.bins : std::nullopt;
    const Affine given = alignment_.to_moving;
    alignment_.start_level(linear_level(fixed_, moving_, coarsest, bins));
    // The headers may be far out, and so may the centres if the fields of view differ: both get a try.
    const double from_headers = alignment_.climb(false, context_).score();
    const Affine found = std::exchange(alignment_.to_moving, given);
    alignment_.join(fixed_survey_.centre, moving_survey_.centre);
    if (alignment_.climb(false, context_).score() <= from_headers + 0.02 * std::abs(from_headers))
      alignment_.to_moving = found;
    const bool affine = result_.used.start == Start::affine;
    if (affine) alignment_.climb(true, context_);
    if (coarsest == 1) return;
    alignment_.start_level(linear_level(fixed_, moving_, coarsest / 2, bins));
    alignment_.climb(affine, context_);
  }

  /// The best rigid match of deformed anatomy can be degrees from the truth, most of all in a round head. A coarse flow
  /// finds what is left, and its linear part is taken over.
  void settle() {
    const int coarsest = result_.used.levels.value() - 1;
    if (coarsest == 0) return;
    flow(flow_level(1 << coarsest), coarsest);
    alignment_.absorb_flow(fixed_survey_.body, result_.used.start == Start::affine);
  }

  void flow(Level level, int coarseness) {
    const int levels = result_.used.levels.value(),
              steps = result_.used.steps.value() * (coarseness > 0 ? 16 : 10) / 10;
    const double longest = level.longest_step;
    alignment_.start_level(std::move(level));
    Similarity best = alignment_.attempt();
    float least_jacobian = alignment_.jacobians().second;
    backend_->accept(false);
    double length = longest;
    bool moved = true;
    for (int step = 0; step < steps && length > longest / 25; ++step, ++result_.steps) {
      if (moved) backend_->find_flow(best.force_table());
      const Similarity next = alignment_.attempt(length);
      const auto [since_regridding, in_all] = alignment_.jacobians();
      moved = next.score() > best.score() && in_all >= std::min(fold_margin, least_jacobian);
      length = moved ? std::min(1.2 * length, longest) : length / 2;
      if (moved) {
        best = next;
        least_jacobian = in_all;
        result_.regriddings += since_regridding < regrid_below ? 1 : 0;
        backend_->accept(since_regridding < regrid_below);
        context_.offer_preview([this] { return preview(); });
      }
      context_.report("Registering", (levels - coarseness - 1 + (step + 1.0) / steps) / levels,
                      best.mutual_information());
    }
    result_.mi_after = best.mutual_information();
  }

  Image preview() {
    Geometry geometry = fixed_.geometry();
    for (int axis = 0; axis < 3; ++axis)
      geometry.to_world.axes[axis] = geometry.to_world.axes[axis] * alignment_.level().shrink[axis];
    Image warped(SampleType::float32, alignment_.level().size, geometry);
    backend_->read_warped(warped);
    return warped;
  }

  const Image &fixed_, &moving_;
  Survey fixed_survey_, moving_survey_;
  Context& context_;
  std::unique_ptr<Backend> backend_;
  Alignment alignment_;
  Result result_;
};

}  // namespace

Result register_images(const Image& fixed, const Image& moving, const Params& params, Context& context,
                       BackendFactory backend) {
  check(fixed, moving);
  return Registration(fixed, moving, params, context, backend).run();
}

}  // namespace tessera::fluid
