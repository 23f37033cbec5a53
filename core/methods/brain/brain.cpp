#include "core/methods/brain/brain.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/summary.hpp"
#include "core/methods/brain/quality_control.hpp"

namespace tessera::brain {

namespace {

/// Runs a step of another method, whose progress counts as this stretch of the whole.
template <class Work>
auto as_stage(Context& context, const std::string& stage, Interval stretch, const Work& work) {
  context.report(stage, stretch.low);
  Context inner = context.quiet();
  inner.on_progress = [&](const Progress& progress) {
    context.report(stage, std::lerp(stretch.low, stretch.high, progress.fraction));
  };
  auto result = work(inner);
  context.timing.upload_ms += inner.timing.upload_ms;
  context.timing.download_ms += inner.timing.download_ms;
  return result;
}

/// For each class from the darkest. In T2 the fluid is so bright that its mixtures make a class of their own.
std::vector<int> tissue_order(Contrast contrast) {
  if (contrast == Contrast::t2) return {3, 2, 1, 1};
  return contrast == Contrast::t1 ? std::vector{1, 2, 3} : std::vector{1, 3, 2};
}

struct Classified {
  Finding finding;
  Contrast contrast;
  bcfcm::Result fit;

  Classes classes() const { return {fit.labels, fit.corrected, fit.centres, tissue_order(contrast)}; }
  double white() const {
    const std::vector<int> order = tissue_order(contrast);
    return fit.centres[std::ranges::find(order, 3) - order.begin()];
  }
};

Classified classify(const Image& scan, const Params& params, Interval stretch, Context& context,
                    const Engines& engines) {
  if (const std::string objection = objection_to(scan); !objection.empty()) throw Error(objection);
  context.report("Finding the brain", stretch.low);
  const Finding finding = engines.steps.find(scan, params.mask, context, engines.watershed);
  const Contrast contrast = params.contrast.value_or(finding.qc.contrast());
  const bcfcm::Params fitting{
      .classes = static_cast<int>(tissue_order(contrast).size()), .max_iterations = 200, .mask = finding.mask};
  const auto fit = [&](Context& inner) { return bcfcm::segment(scan, fitting, inner, engines.bcfcm); };
  return {finding, contrast, as_stage(context, "Classifying", {(stretch.low + stretch.high) / 2, stretch.high}, fit)};
}

Label largest_label(const Atlas& atlas) {
  const double largest = summarise(atlas.labels).max;
  if (largest < 1 || largest > 0xFFFF)
    throw Error(text("its labels must run from 1 to at most 65,535, and the largest is {:.0f}", largest));
  return static_cast<Label>(largest);
}

/// Strips and corrects an atlas as the scan was, and registers it to `brain`. It may leave a doubt.
Placed place(const Atlas& atlas, const Image& brain, Interval stretch, std::string& doubt, Context& context,
             const Engines& engines) {
  const double middle = std::lerp(stretch.low, stretch.high, 0.3);
  const Classified own = classify(atlas.image, {}, {stretch.low, middle}, context, engines);
  const Image moving = engines.steps.cut_out(own.fit.corrected, own.finding.mask, context);
  const registration::Params params{.force = registration::Force::automatic,
                                    .start = registration::Start::affine,
                                    .centre = true,
                                    .symmetric = false};
  const auto work = [&](Context& inner) {
    return registration::register_images(brain, moving, params, inner, engines.fluid);
  };
  const registration::Result registered = as_stage(context, "Registering " + atlas.name, {middle, stretch.high}, work);
  for (const std::string& reason : {qc_of_mask(atlas.image, own.finding.qc, false), registered.doubt}) {
    if (doubt.empty() && !reason.empty()) doubt = text("with the atlas {}, {}", atlas.name, reason);
  }
  return {atlas.labels, registered.maps.displacement, registered.maps.warped, own.white()};
}

/// Fills in the result's regions, and returns their largest label.
Label find_regions(Result& result, double white, const std::vector<Atlas>& atlases, Context& context,
                   const Engines& engines) {
  const Image brain = engines.steps.cut_out(result.corrected, result.mask, context);
  const double share = 1.0 / static_cast<double>(atlases.size() + 1);
  std::vector<Placed> placed;
  Label largest = 0;
  for (const Atlas& atlas : atlases) try {
      const double start = share * static_cast<double>(placed.size() + 1);
      largest = std::max(largest, largest_label(atlas));
      placed.push_back(place(atlas, brain, {start, start + share}, result.doubt, context, engines));
    } catch (const GpuFailure&) {
      throw;
    } catch (const Error& error) {
      throw Error(text("the atlas {} cannot be used: {}", atlas.name, error.what()));
    }
  result.regions = engines.steps.vote(brain, white, placed, context);
  return largest;
}

}  // namespace

Engines cpu_engines() { return {cpu_steps(), watershed::cpu_backend, bcfcm::cpu_backend, registration::cpu_backend}; }

std::string objection_to(const Image& scan) {
  if (std::min({scan.size().x, scan.size().y, scan.size().z}) == 1) return "it needs a 3D scan";
  if (scan.geometry().space != Space::patient) return "it needs a scan whose voxels have a size in mm";
  for (int axis = 0; axis < 3; ++axis) {
    const double side = scan.size()[axis] * scan.geometry().spacing()[axis];
    if (side > 800) return text("the scan is {:.0f} mm long, which is far more than a head", side);
  }
  return {};
}

Result analyse(const Image& scan, const Params& params, Context& context, const Engines& engines) {
  const Classified own =
      classify(scan, params, {0, 1.0 / static_cast<double>(params.atlases.size() + 1)}, context, engines);
  Result result;
  result.mask = own.finding.mask;
  result.corrected = own.fit.corrected;
  result.bias = own.fit.bias;
  result.qc = own.finding.qc;
  result.contrast = own.contrast;
  result.field_span = own.fit.field_span;
  const Label largest =
      params.atlases.empty() ? 0 : find_regions(result, own.white(), params.atlases, context, engines);

  Tissues tissues = engines.steps.measure(own.classes(), result.regions, largest, context);
  result.labels = tissues.labels;
  for (TissueFractions& amounts : tissues.amounts) {
    for (int tissue = 0; tissue < tissue_count; ++tissue) {
      amounts[tissue] *= scan.geometry().voxel_volume() / 1000;
      result.tissue_ml[tissue] += amounts[tissue];
    }
  }
  const double vessels_ml = static_cast<double>(tissues.vessels) * scan.geometry().voxel_volume() / 1000;
  if (largest > 0) result.region_ml = std::move(tissues.amounts);
  // The earliest step's doubt is the cause of the others.
  for (const std::string& doubt :
       {params.mask.empty() && !result.qc.stripped ? qc_of_shading(result.field_span) : "", bcfcm::qc_failure(own.fit),
        qc_of_tissues(scan, own.contrast, result.tissue_ml, vessels_ml),
        qc_of_mask(scan, result.qc, !params.mask.empty())}) {
    if (!doubt.empty()) result.doubt = doubt;
  }
  return result;
}

}  // namespace tessera::brain
