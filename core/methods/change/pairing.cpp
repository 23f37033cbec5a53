#include "core/methods/change/pairing.hpp"

#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/image/stack.hpp"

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

Pair paired(const Image& before, const Image& after, registration::BackendFactory registrar, Context& context) {
  require_one_system(before.geometry(), after.geometry());
  require_memory(std::int64_t{20} * before.channels() * before.size().count(), "work on a part of the scene");
  Pair pair{stacked_dates(before, after), {}};
  if (!registrar) return pair;
  const registration::Params params{.start = registration::Start::shift, .steps = 0};
  const registration::Result found =
      registration::register_images(brightness_of(before), brightness_of(after), params, context, registrar);
  if (found.left_alone) return pair;
  pair.doubt = found.doubt;
  if (!found.doubt.empty()) return pair;
  const Affine& to_world = before.geometry().to_world;
  pair.offset = to_world.inverse()(found.linear(to_world.origin));
  if (length(pair.offset) < smallest_shift) return pair;
  const auto place = [&](Voxel at) { return found.linear(to_world(centre_of(at))); };
  pair.both = stacked_dates(before, resampled(after, before, place, Interpolation::cubic));
  return pair;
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
