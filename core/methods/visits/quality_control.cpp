#include "core/methods/visits/quality_control.hpp"

#include "core/base/text.hpp"
#include "core/compute/convolution.hpp"
#include "core/compute/host_loops.hpp"
#include "core/image/summary.hpp"
#include "core/methods/visits/correlation.hpp"

namespace tessera::visits {
namespace {

/// Two visits reach 0.85 or more, and two people up to 0.65.
constexpr double least_shared_detail = 0.68;

/// `value_of(voxel's value)`, blurred by a Gaussian of so many mm.
auto blurred_by(double mm, const Image& image, const auto& value_of) {
  compute::HostLoops loops;
  const SampleView view = image.view();
  const Extent size = image.size();
  const Vec3 spacing = image.geometry().spacing();
  auto values = compute::generate<float>(loops, size, [&](Voxel at) { return value_of(view.at(size.offset(at))); });
  return compute::blurred(loops, std::move(values), {mm / spacing.x, mm / spacing.y, mm / spacing.z});
}

/// The correlation of what lies between 1.5 and 3 mm, deep in the body, since any two outlines can be made to match.
double shared_detail(const Image& fixed, const Image& warped) {
  const Interval range = percentiles(fixed, 0.02, 0.98);
  const double air = std::lerp(range.low, range.high, 0.15);
  const auto body = blurred_by(6, fixed, [&](float value) { return value > air ? 1 : 0; });
  const std::array blurs{blurred_by(1.5, fixed, std::identity()), blurred_by(3, fixed, std::identity()),
                         blurred_by(1.5, warped, std::identity()), blurred_by(3, warped, std::identity())};
  Moments moments;
  for (std::int64_t i = 0; i < body.size.count(); i += 3) {
    const float a = blurs[0].data[i] - blurs[1].data[i];
    const float b = blurs[2].data[i] - blurs[3].data[i];
    if (body.data[i] > 0.98F && has_value(a + b)) moments.add(a, b);
  }
  return moments.correlation();
}

}  // namespace

std::string qc_of_tags(const Image& first, const Image& second) {
  const Metadata& before = first.metadata();
  const Metadata& after = second.metadata();
  if (!belongs_on({after.identity.patient_id, after.identity.patient_name}, before.identity))
    return "the scans are of different patients, by their Patient ID or name";
  if (!after.date.empty() && before.date > after.date)
    return "the first scan is dated later than the second, so growth reads as shrinkage; exchange them";
  return {};
}

std::string qc_of_alignment(const Alignment& alignment) {
  if (alignment.fixed.empty() || shared_detail(alignment.fixed, alignment.warped) > least_shared_detail)
    return alignment.doubt;
  return "the anatomy does not match after registration, so the scans may be of different patients or have different "
         "contrasts; check each pair";
}

std::string qc_of_subtraction(const Likeness& likeness, bool contrasts_differ) {
  const bool values_agree = likeness.overall > 0.6 && likeness.in_tissue > 0.35;
  if (values_agree && likeness.in_detail > least_shared_detail) return {};
  if (contrasts_differ || likeness.overall < 0 || likeness.in_tissue < 0.2)
    return "the scans have different contrasts, so their difference shows tissue and not change; use the same "
           "sequence at both visits";
  return text(
      "the anatomy does not match (its detail correlates by only {:.2f}): the scans may be of different "
      "patients, of different contrasts, or misaligned",
      likeness.in_detail);
}

}  // namespace tessera::visits
