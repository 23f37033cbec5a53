#pragma once

// Carrying the labels of atlases onto a brain.

#include "core/compute/volume.hpp"
#include "core/image/device_image.hpp"
#include "core/methods/brain/steps.hpp"

namespace tessera::brain {

template <class Loops>
Image cut_out(const Image& image, const Image& mask, Context& context) {
  Loops loops(context);
  const Extent size = image.size();
  const SampleView values = loops.upload(image);
  const SampleView inside = loops.upload(mask);
  auto kept = compute::generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    return inside.at(size.offset(at)) > 0 ? values.at(size.offset(at)) : 0;
  });
  return compute::to_image(loops, std::move(kept), image.geometry());
}

/// An Affine as bodies can use it.
struct Matrix {
  float rows[3][4];

  explicit Matrix(const Affine& map) : rows{} {
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 4; ++column)
        rows[row][column] = static_cast<float>(column < 3 ? map.axes[column][row] : map.origin[row]);
    }
  }

  TESSERA_HD float times(int row, float x, float y, float z) const {
    return rows[row][0] * x + rows[row][1] * y + rows[row][2] * z;
  }
};

/// A registered atlas, as a voxel of the scan sees it.
struct Voter {
  SampleView labels, displacement, warped;
  Extent size;
  Matrix from_scan, from_world;  ///< To the indices of the labels.
  float per_white;

  /// Calls `take(label, share)` for the eight voxels around the place to which a voxel of the scan is carried.
  template <class Take>
  TESSERA_HD void for_labels_at(Voxel at, std::int64_t offset, const Take& take) const {
    float index[3];
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] =
          from_scan.rows[axis][3] +
          from_scan.times(axis, static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)) +
          from_world.times(axis, displacement.at(offset, 0), displacement.at(offset, 1), displacement.at(offset, 2));
    }
    for (int corner = 0; corner < 8; ++corner) {
      Voxel near;
      float share = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const float whole = floorf(index[axis]) + static_cast<float>(corner >> axis & 1);
        near[axis] = static_cast<int>(smaller(larger(whole, -1), 1e9F));
        share *= 1 - fabsf(index[axis] - whole);
      }
      const float label = size.contains(near) ? labels.at(size.offset(near)) : 0;
      take(label > 0 ? static_cast<int>(label) : 0, share);
    }
  }
};

/// The votes in one voxel. More labels than it has room for hardly ever meet, and the latest are then left out.
struct Ballot {
  static constexpr int room = 16;
  int labels[room]{}, count = 0;
  float votes[room]{};

  TESSERA_HD void add(int label, float vote) {
    int place = 0;
    while (place < count && labels[place] != label) ++place;
    if (place == room) return;
    if (place == count) labels[count++] = label;
    votes[place] += vote;
  }

  TESSERA_HD int winner() const {
    int best = 0;
    for (int place = 1; place < count; ++place) best = votes[place] > votes[best] ? place : best;
    return labels[best];
  }
};

template <class Loops>
Image vote(const Image& brain, double white, const std::vector<Placed>& atlases, Context& context) {
  Loops loops(context);
  std::vector<Voter> list;
  for (const Placed& atlas : atlases) {
    const Affine to_index = atlas.labels.geometry().to_world.inverse();
    list.push_back({loops.upload(atlas.labels), loops.upload(atlas.displacement), loops.upload(atlas.warped),
                    atlas.labels.size(), Matrix(to_index * brain.geometry().to_world), Matrix(to_index),
                    static_cast<float>(1 / atlas.white)});
  }
  const auto all_voters = compute::copy_of(loops, list);
  const compute::VolumeView<Voter> voters = all_voters;
  const SampleView values = loops.upload(brain);
  const Extent size = brain.size();
  const auto per_white = static_cast<float>(1 / white);
  auto regions = compute::generate<std::uint16_t>(loops, size, [=] TESSERA_BODY(Voxel at) {
    const std::int64_t offset = size.offset(at);
    if (values.at(offset) == 0) return 0;
    Ballot ballot;
    for (int i = 0; i < voters.size.x; ++i) {
      const Voter& voter = voters.data[i];
      const float gap = (values.at(offset) * per_white - voter.warped.at(offset) * voter.per_white) / 0.2F;
      const float weight = has_value(gap) ? 1 / (1 + gap * gap) : 1e-3F;
      voter.for_labels_at(at, offset, [&](int label, float share) { ballot.add(label, weight * share); });
    }
    return ballot.winner();
  });
  return compute::to_image(loops, std::move(regions), brain.geometry());
}

}  // namespace tessera::brain
