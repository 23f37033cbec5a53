// Cropping, padding, masking and joining frames, written once over a device's loops. crop.hpp, mask.hpp and frames.hpp
// say what each gives.
#pragma once

#include <algorithm>

#include "core/compute/atomics.hpp"
#include "core/compute/boxes.hpp"
#include "core/image/crop.hpp"
#include "core/image/mask.hpp"
#include "core/image/series_view.hpp"

namespace tessera::compute {

template <class Byte>
ByteGrid<Byte> bytes_of(const Image& image, Byte* data) {
  return {data, image.size(), sample_size(image.type()) * image.channels()};
}

template <class Loops>
ByteGrid<const std::byte> bytes_on(Loops& loops, const Image& image) {
  return bytes_of(image, static_cast<const std::byte*>(loops.upload(image).data));
}

template <class Loops>
Image cropped(Loops& loops, const Image& image, Box box) {
  Geometry geometry = image.geometry();
  geometry.to_world.origin = geometry.to_world(centre_of(box.corner));
  Image part = Image::deferred(image.type(), box.size, geometry, image.channels(), image.frames());
  part.metadata() = image.metadata();
  const auto from = bytes_on(loops, image);
  loops.fill(part, [&](std::byte* to) { copy_box(loops, from, box, image.frames(), bytes_of(part, to), {}); });
  if (image.validity()) part.set_validity(cropped(loops, *image.validity(), box));
  return part;
}

template <class Loops>
Image padded(Loops& loops, const Image& part, Voxel corner, const Image& whole) {
  Image result = Image::deferred(part.type(), whole.size(), whole.geometry(), part.channels(), part.frames());
  result.metadata() = part.metadata();
  const auto from = bytes_on(loops, part);
  loops.fill(result, [&](std::byte* to) {
    // All bits set is a NaN.
    loops.set_bytes(to, static_cast<std::int64_t>(result.byte_count()), is_integer(part.type()) ? 0 : 0xFF);
    copy_box(loops, from, {{}, part.size()}, part.frames(), bytes_of(result, to), corner);
  });
  return result;
}

template <class Loops>
Image channel_of(Loops& loops, const Image& image, int channel) {
  Image result = Image::deferred(image.type(), image.size(), image.geometry(), 1, image.frames());
  Metadata& metadata = result.metadata() = image.metadata();
  metadata.colour = false;
  metadata.band_names.clear();
  metadata.wavelengths.clear();
  if (!metadata.scalings.empty()) metadata.scalings = {image.metadata().scalings.at(channel)};
  if (image.validity()) result.set_validity(*image.validity());
  const void* from = loops.upload(image).data;
  const Extent all{image.size().x, image.size().y, image.size().z * image.frames()};
  loops.fill(result, [&](std::byte* to) {
    with_sample_type(image.type(),
                     [&]<class T>(T) { copy_channel<T>(loops, from, all, image.channels(), channel, to); });
  });
  return result;
}

/// The samples of images of one type, one after another. An empty one stands for bytes that are all 1.
template <class Loops>
void concatenate(Loops& loops, const std::vector<Image>& frames, Image& all) {
  loops.fill(all, [&](std::byte* to) {
    for (int frame = 0; frame < all.frames(); ++frame) {
      const ByteGrid<std::byte> place = bytes_of(all, bytes_of(all, to).at({}, frame));
      if (frames[frame].empty()) {
        loops.set_bytes(place.data, all.size().count(), 1);
      } else {
        copy_box(loops, bytes_on(loops, frames[frame]), {{}, all.size()}, 1, place, {});
      }
    }
  });
}

/// They must have one sample type.
template <class Loops>
Image as_frames(Loops& loops, const std::vector<Image>& frames) {
  const Image& first = frames.at(0);
  const int count = static_cast<int>(frames.size());
  Image all = Image::deferred(first.type(), first.size(), first.geometry(), first.channels(), count);
  all.metadata() = first.metadata();
  concatenate(loops, frames, all);
  std::vector<Image> masks;
  for (const Image& frame : frames) masks.push_back(frame.validity() ? *frame.validity() : Image());
  if (std::ranges::all_of(masks, &Image::empty)) return all;
  Image validity = Image::deferred(SampleType::uint8, first.size(), first.geometry(), 1, count);
  concatenate(loops, masks, validity);
  all.set_validity(std::move(validity));
  return all;
}

/// 1 where `wanted` is not 0 and `image` has data, for each frame of `valid`.
template <class Loops>
void mark_inside(Loops& loops, SeriesView wanted, SeriesView image, int depth, MaskView valid) {
  loops.each(valid.size, [=] TESSERA_BODY(Voxel at) {
    const int frame = at.z / depth;
    const std::int64_t voxel = valid.size.offset({at.x, at.y, at.z - frame * depth});
    const float value = wanted.at(frame, voxel, 0);
    const bool had_data = !image.validity || image.validity[frame * image.valid_voxels + voxel] != 0;
    valid[at] = has_value(value) && value != 0 && had_data ? 1 : 0;
  });
}

/// The columns and rows around a set, through `depth` slices.
template <class Loops>
Box columns_around(Loops& loops, MaskView set, int depth) {
  // The low ends are counted from the far side, so that all four can start at 0 and only rise.
  const auto all_ends = zeros<std::uint32_t>(loops, {4});
  const VolumeView<std::uint32_t> ends = all_ends;
  loops.each_row(set.size, [=] TESSERA_BODY(Voxel at) {
    const std::uint8_t* row = &set[at];
    int first = 0;
    int end = set.size.x;
    while (first < end && row[first] == 0) ++first;
    if (first == end) return;
    while (row[end - 1] == 0) --end;
    atomic_max(ends.data[0], set.size.x - first);
    atomic_max(ends.data[1], set.size.y - at.y);
    atomic_max(ends.data[2], end);
    atomic_max(ends.data[3], at.y + 1);
  });
  const std::vector<std::uint32_t> found = read_back(loops, ends);
  if (found[2] == 0) return {};
  const Voxel corner{set.size.x - static_cast<int>(found[0]), set.size.y - static_cast<int>(found[1]), 0};
  return {corner, {static_cast<int>(found[2]) - corner.x, static_cast<int>(found[3]) - corner.y, depth}};
}

template <class Loops>
Masked masked(Loops& loops, const Image& image, const Image& mask) {
  const Extent size = image.size();
  const Image* before = image.validity();
  const int frames = std::max(mask.frames(), before ? before->frames() : 1);
  Image validity = Image::deferred(SampleType::uint8, size, image.geometry(), 1, frames);
  const auto* had_data = before ? static_cast<const std::uint8_t*>(loops.upload(*before).data) : nullptr;
  const SeriesView wanted = SeriesView::of(mask, loops.upload(mask));
  Masked result{image, {}};
  loops.fill(validity, [&](std::byte* to) {
    const MaskView valid{reinterpret_cast<std::uint8_t*>(to), {size.x, size.y, size.z * validity.frames()}};
    mark_inside(loops, wanted, SeriesView::of(image, {nullptr, had_data}), size.z, valid);
    result.box = columns_around(loops, valid, size.z);
  });
  result.image.set_validity(std::move(validity));
  return result;
}

/// Whether all values lie about between 0 and 1, and some reach a half. Resampling by splines overshoots a little.
template <class Loops>
bool holds_fractions(Loops& loops, SampleView values, Extent size) {
  const auto all_seen = zeros<std::uint32_t>(loops, {2});
  const VolumeView<std::uint32_t> seen = all_seen;
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    const float value = values.at(size.offset(at));
    if (value >= 0.5F) atomic_max(seen.data[0], 1);
    if (value >= 1.5F || value <= -0.5F) atomic_max(seen.data[1], 1);
  });
  return read_back(loops, seen) == std::vector<std::uint32_t>{1, 0};
}

template <class Loops>
void threshold_mask(Loops& loops, SampleView values, bool fractions, MaskView inside) {
  loops.each(inside.size, [=] TESSERA_BODY(Voxel at) {
    const float value = values.at(inside.size.offset(at));
    inside[at] = (fractions ? value >= 0.5F : fabsf(value) > 0) ? 1 : 0;
  });
}

template <class Loops>
Image binarised(Loops& loops, const Image& mask) {
  const SampleView values = loops.upload(mask);
  const bool fractions = !is_integer(mask.type()) && holds_fractions(loops, values, mask.size());
  Image result = Image::deferred(SampleType::uint8, mask.size(), mask.geometry());
  loops.fill(result, [&](std::byte* to) {
    threshold_mask(loops, values, fractions, {reinterpret_cast<std::uint8_t*>(to), mask.size()});
  });
  return result;
}

}  // namespace tessera::compute
