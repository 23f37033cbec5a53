#include "core/methods/change/pairing.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/image/stack.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::change {
namespace {

/// In pixels. Below this, interpolation would blur more than the shift does.
constexpr double smallest_shift = 0.2;

Image brightness_of(const Image& image) {
  Image brightness(SampleType::float32, image.size(), image.geometry());
  const auto values = brightness.writable<float>();
  const SampleView view = image.view();
  parallel_each(std::ssize(values), 1 << 16, [&](std::int64_t i) {
    values[i] = 0;
    for (int band = 0; band < view.channels; ++band) values[i] += view.at(i, band);
  });
  return brightness;
}

Image stacked_dates(const Image& before, const Image& after) try {
  return stacked(before, after);
} catch (const OutOfMemory&) {
  throw;
} catch (const Error&) {
  throw Error("the two dates have no ground with data in common");
}

}  // namespace

Shift shift_between(const Image& before, const Image& after, registration::BackendFactory registrar, Context& context) {
  require_one_system(before.geometry(), after.geometry());
  require_memory(std::int64_t{20} * before.channels() * before.size().count(), "work on a part of the scene");
  if (!registrar) return {};
  const Image first = brightness_of(before);
  const Image second = brightness_of(after);
  stacked_dates(first, second);
  const registration::Params params{.start = registration::Start::shift, .steps = 0};
  const registration::Result found = registration::register_images(first, second, params, context, registrar);
  if (found.left_alone) return {};
  if (!found.doubt.empty()) return {.doubt = found.doubt};
  const Affine& to_world = before.geometry().to_world;
  Shift shift{to_world.inverse()(found.linear(to_world.origin))};
  if (length(shift.offset) >= smallest_shift) shift.to_second = found.linear;
  return shift;
}

Image paired(const Image& before, const Image& after, const Shift& shift) {
  if (!shift.to_second) return stacked_dates(before, after);
  const auto place = [&](Voxel at) { return (*shift.to_second)(before.geometry().to_world(centre_of(at))); };
  return stacked_dates(before, resampled(after, before, place, Interpolation::cubic));
}

void report_shift(TaskResult& out, const Shift& shift, const Image& before) {
  const VoxelSides sides = voxel_sides(before);
  out.figures.push_back({"offset_px", std::vector{shift.offset.x, shift.offset.y}});
  if (shift.to_second)
    out.summary += text("; the second date lay {:.3g} {} off",
                        std::hypot(shift.offset.x * sides.lengths.x, shift.offset.y * sides.lengths.y), sides.unit);
  if (!shift.doubt.empty())
    out.warnings.push_back(
        text("The dates were taken as they lie, since no shift between them could be trusted: {}.", shift.doubt));
}

objects::Objects joint_segments(const Image& both, double scale, multires::BackendFactory segmenter, Context& context) {
  multires::Params params{.scales = {scale}};
  for (int band = 0; band < both.channels(); ++band) {
    std::vector<double> alone(both.channels());
    alone[band] = 1;
    const double spread = multires::band_spread(both, alone);
    // Twelve bands together count as they are, so that a scale means the same for any number.
    params.weights.push_back(spread > 0 ? 20 / spread * 12 / both.channels() : 1);
  }
  const multires::Result result = multires::segment(both, params, context, segmenter);
  return {result.labels, result.levels[0].cut->regions};
}

}  // namespace tessera::change
