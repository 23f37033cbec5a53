#pragma once

// The Joiner, for either device.

#include "core/base/hash.hpp"
#include "core/compute/volume.hpp"
#include "core/image/device_image.hpp"
#include "core/methods/bcfcm/contrasts.hpp"

namespace tessera::bcfcm {

/// The results of the contrasts alone, where bodies can read them.
struct Contrasts {
  Extent size;
  int contrasts;
  float neighbour_share;
  SampleView labels[max_contrasts], corrected[max_contrasts], bias[max_contrasts];

  TESSERA_HD JointSample sample(Voxel at) const {
    JointSample sample{};
    const std::int64_t here = size.offset(at);
    if (labels[0].at(here) == 0) return sample;
    for (int i = 0; i < contrasts; ++i) {
      const float own = corrected[i].at(here);
      float count = 0;
      float sum = 0;
      float squares = 0;
      for (int face = 0; face < face_count; ++face) {
        const std::int64_t there = here + face_step(size, face);
        if (!size.contains(across_face(at, face)) || labels[0].at(there) == 0) continue;
        const float step = corrected[i].at(there) - own;
        count += 1;
        sum += step;
        squares += step * step;
      }
      sample.values[i] = own + neighbour_share * sum / larger(count, 1);
      sample.variances[i] = squares / larger(count, 1);
      sample.classes[i] = static_cast<std::uint8_t>(labels[i].at(here));
    }
    return sample;
  }
};

template <class Loops>
std::vector<JointSample> scattered_samples(Loops& loops, const Contrasts& alone) {
  const auto wanted = static_cast<int>(std::min<std::int64_t>(alone.size.count(), 1 << 16));
  const auto samples =
      compute::generate<JointSample>(loops, {256, ceil_div(wanted, 256)}, [=] TESSERA_BODY(Voxel draw) {
        const std::int64_t number = draw.x + 256 * draw.y;
        const std::int64_t count = alone.size.count();
        return alone.sample(
            alone.size.voxel(wanted == count ? number % count : static_cast<std::int64_t>(scramble(number) % count)));
      });
  return compute::read_back<JointSample>(loops, samples);
}

/// The fields, or else the corrected images, as the channels of one image.
template <class Loops>
Image interleaved(Loops& loops, const Contrasts& alone, bool of_bias, const Geometry& geometry) {
  const Extent size = alone.size;
  auto values = compute::generate<float>(loops, {size.x * alone.contrasts, size.y, size.z}, [=] TESSERA_BODY(Voxel at) {
    const int contrast = at.x % alone.contrasts;
    return (of_bias ? alone.bias[contrast] : alone.corrected[contrast])
        .at(size.offset({at.x / alone.contrasts, at.y, at.z}));
  });
  return compute::to_image(loops, std::move(values), geometry, alone.contrasts);
}

template <class Loops>
Result join(const std::vector<Result>& results, const Params& params, Context& context) {
  Loops loops(context);
  Result joint = results[0];
  const Geometry geometry = joint.labels.geometry();
  const Extent size = joint.labels.size();
  Contrasts alone{size,
                  static_cast<int>(results.size()),
                  static_cast<float>(params.neighbour_weight / (1 + params.neighbour_weight)),
                  {},
                  {},
                  {}};
  Loops::require((1 + 8 * alone.contrasts + (params.memberships ? 4 * params.classes : 0)) * size.count(), 0);
  for (int i = 0; i < alone.contrasts; ++i) {
    alone.labels[i] = loops.upload(results[i].labels);
    alone.corrected[i] = loops.upload(results[i].corrected);
    alone.bias[i] = loops.upload(results[i].bias);
  }
  const JointModel model = fit_jointly(scattered_samples(loops, alone), alone.contrasts, params);
  for (int i = 0; i < params.classes; ++i) joint.centres[i] = model.centres[i][0];

  auto labels = compute::generate<std::uint8_t>(loops, size, [=] TESSERA_BODY(Voxel at) {
    const JointSample sample = alone.sample(at);
    float memberships[max_classes];
    return sample.classes[0] == 0 ? 0 : 1 + model.share_out(sample.values, memberships);
  });
  joint.labels = compute::to_image(loops, std::move(labels), geometry);
  for (int which = 0; which < params.classes && params.memberships; ++which) {
    auto shares = compute::generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
      const JointSample sample = alone.sample(at);
      float memberships[max_classes] = {};
      if (sample.classes[0] != 0) model.share_out(sample.values, memberships);
      return memberships[which];
    });
    joint.memberships.push_back(compute::to_image(loops, std::move(shares), geometry));
  }
  joint.corrected = interleaved(loops, alone, false, geometry);
  joint.bias = interleaved(loops, alone, true, geometry);
  return joint;
}

}  // namespace tessera::bcfcm
