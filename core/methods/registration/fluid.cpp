#include "core/methods/registration/fluid.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/registration/choice.hpp"
#include "core/methods/registration/linear_stage.hpp"
#include "core/methods/registration/quality_control.hpp"

namespace tessera::registration {
namespace {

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
  const Geometry& a = fixed.geometry();
  const Geometry& b = moving.geometry();
  if ((a.space == Space::map) != (b.space == Space::map) || a.crs != b.crs)
    throw Error("the images are in different coordinate systems; reproject one first");
}

int components_for(const Image& fixed) {
  const auto& axes = fixed.geometry().to_world.axes;
  return fixed.size().z == 1 && std::abs(unit(cross(axes[0], axes[1])).z) > 0.999999 ? 2 : 3;
}

Freedom freedom_of(Start start) {
  return start == Start::shift ? Freedom::shift : start == Start::affine ? Freedom::affine : Freedom::rigid;
}

class Registration {
 public:
  Registration(const Image& fixed, const Image& moving, const Params& params, Context& context, BackendFactory backend)
      : fixed_{fixed, survey(fixed, "fixed"), params.mask},
        moving_{moving, survey(moving, "moving")},
        context_(context),
        backend_(backend),
        flow_(fixed_, moving_, context, backend),
        alignment_(flow_.alignment()),
        params_(result_.used),
        adapts_(params.force == Force::automatic) {
    params_ = params;
    params_.bins = params.bins.value_or(are_drawings(fixed_, moving_) ? 4 : default_bins(fixed));
  }

  Result run() {
    place();
    const Affine start = alignment_.to_moving;
    matches_.before = match_at_full_size();
    if (matches_.before.overlap < 8)
      throw Error("the images do not overlap where the fixed one has data and its mask is set");
    align();
    if (params_.steps != 0) {
      prepare_flow();
      flow();
    } else {
      params_ = usual_params(params_, fixed_.image);
      matches_.after = match_at_full_size();
    }
    params_.symmetric = params_.symmetric.value_or(false);
    result_.left_alone = matches_.fell();
    if (result_.left_alone) alignment_.to_moving = start;
    result_.mi_before = matches_.before.information;
    result_.mi_after = (result_.left_alone ? match_at_full_size() : matches_.after).information;
    finish();
    result_.doubt = qc_failure(result_, fixed_, moving_, matches_);
    return std::move(result_);
  }

 private:
  void place() {
    if (params_.initial) alignment_.set_in_world(*params_.initial);
    if (params_.centre || !alignment_.overlaps()) alignment_.join(fixed_.survey.centre, moving_.survey.centre);
  }

  /// Of the linear map. It drops any flow.
  MetricValue match_at_full_size() {
    alignment_.start_level(plain_level(fixed_.image, moving_.image, 1, params_.bins, Force::mutual_information));
    return alignment_.match();
  }

  void align() {
    Start& start = params_.start;
    if (start == Start::automatic && (!adapts_ || are_drawings(fixed_, moving_))) start = Start::rigid;
    const Force force = adapts_ ? Force::mutual_information : params_.force;
    LinearStage stage(fixed_, moving_, alignment_, force, params_.bins < 12 ? params_.bins : std::nullopt, context_);
    if (start == Start::none) {
      matches_.coarse = stage.match();
      return;
    }
    stage.search(freedom_of(start));
    matches_.coarse = stage.refine(std::min(freedom_of(start), Freedom::rigid));
    if (start == Start::affine) matches_.coarse = stage.refine(Freedom::affine);
    if (start == Start::automatic) start = stage.stretch_if_better(matches_.coarse) ? Start::affine : Start::rigid;
    if (params_.steps == 0) stage.converge(freedom_of(start));
  }

  /// Completes the parameters, and settles the linear map: the best rigid match of deformed anatomy can be degrees from
  /// the truth, most of all in a round head. A coarse flow finds what is left, and its linear part is taken over.
  void prepare_flow() {
    const Params usual = usual_params(params_, fixed_.image);
    const bool settles = params_.start != Start::none && usual.levels > 1;
    if (adapts_) {
      Params other = usual;
      other.force = Force::difference;
      evidence_.by_difference = flow_.try_out(other);
      flow_.restart();
    }
    if (adapts_ || settles) {
      evidence_.by_information = flow_.try_out(usual);
      if (adapts_ && moved_under_one_contrast(evidence_)) evidence_.reversed = flow_back()->try_out(usual);
      const bool settled = adapts_ && evidence_.by_information.gained_little();
      flow_.restart(settles && !settled ? std::optional(freedom_of(params_.start)) : std::nullopt);
    }
    if (adapts_)
      evidence_.detail_shared = match_at_full_size().information / evidence_.by_information.before.information;
    params_ = adapts_ ? adapted_params(params_, fixed_, moving_, evidence_) : usual;
  }

  /// From the inverse of the linear map.
  std::unique_ptr<Flow> flow_back() {
    auto back = std::make_unique<Flow>(moving_, fixed_, context_, backend_);
    back->alignment().to_moving = alignment_.to_moving.inverse();
    back->gain = flow_.gain;
    back->previews = false;
    return back;
  }

  void flow() {
    const bool may_return = params_.symmetric.value_or(adapts_);
    flow_.run(params_, {0, may_return ? 0.5 : 1});
    params_.symmetric =
        params_.symmetric.value_or(adapts_ && suits_both_ways(fixed_, moving_, evidence_, flow_.least_jacobian()));
    if (*params_.symmetric) {
      const std::unique_ptr<Flow> back = flow_back();
      back->run(params_, {0.5, 1});
      params_.symmetric = flow_.meet(*back);
    }
    matches_.after = flow_.match();
    result_.steps = flow_.steps();
    result_.regriddings = flow_.regriddings();
  }

  void finish() {
    const Image& fixed = fixed_.image;
    const auto output = [&](int channels) {
      return Image::deferred(SampleType::float32, fixed.size(), fixed.geometry(), channels);
    };
    result_.maps = {output(1), output(components_for(fixed)), output(1)};
    result_.linear = alignment_.in_world();
    flow_.backend().finish(alignment_.ending(), result_.maps);
  }

  Side fixed_, moving_;
  Context& context_;
  BackendFactory backend_;
  Flow flow_;
  Alignment& alignment_;
  Result result_;
  Params& params_;
  bool adapts_;
  Matches matches_;
  Evidence evidence_;
};

}  // namespace

Result register_images(const Image& fixed, const Image& moving, const Params& params, Context& context,
                       BackendFactory backend) {
  check(fixed, moving);
  return Registration(fixed, moving, params, context, backend).run();
}

}  // namespace tessera::registration
