// What is added up for each object, and the passes over the voxels that do it, for host and device.
#pragma once

#include "core/compute/atomics.hpp"
#include "core/methods/objects/objects.hpp"

namespace tessera::objects {

constexpr int grey_levels = 32;
/// A thread takes this many voxels of a row.
constexpr int strip_length = 16;
/// The median is found by its bits, from the highest, this many in each pass.
constexpr int bits_at_once = 4;

/// The lowest and the highest of some numbers. All zeros stands for none.
struct Span {
  std::uint32_t inverted_low, high;

  TESSERA_HD std::uint32_t low() const { return ~inverted_low; }
  TESSERA_HD void take(std::uint32_t lowest, std::uint32_t highest) {
    atomic_max(inverted_low, ~lowest);
    atomic_max(high, highest);
  }
};

/// The shape of an object.
struct Form {
  std::uint32_t voxels;
  Span box[3];
  std::int64_t faces[3];             ///< To other labels or to the outside, across each axis.
  std::int64_t x, y, z, xx, yy, xy;  ///< From the corner of the box.
};

/// Of the grey levels of all pairs of an object's voxels that share a face.
struct PairCounts {
  std::uint32_t sums[2 * grey_levels], differences[grey_levels];
};

/// One band of one object. Its values are known by keys, which are whole numbers in the same order.
struct Tone {
  Span keys;
  std::int64_t sum, squares;  ///< Of the steps above the lowest value.
  /// The lower median is the key of this `rank` among the `ties` whose keys lie within `bits` bits above `floor`.
  std::uint32_t floor, rank, ties, bits;
  std::uint32_t inverted_next;  ///< The lowest key above the median's.
  std::uint32_t counts[1 << bits_at_once];
};

/// Voxels of one object that follow one another in a row.
struct Run {
  std::uint32_t object;  ///< Its label - 1.
  Voxel start;
  std::int64_t first, end;  ///< Offsets.
};

/// Adds 1 to bins, with one shared operation for each repeat of a bin.
class Counter {
 public:
  TESSERA_HD explicit Counter(std::uint32_t* bins) : bins_(bins) {}

  TESSERA_HD void count(int bin) {
    if (bin != bin_) flush();
    bin_ = bin;
    ++repeats_;
  }
  TESSERA_HD void flush() {
    if (repeats_ > 0) atomic_add(bins_[bin_], repeats_);
    repeats_ = 0;
  }

 private:
  std::uint32_t* bins_;
  int bin_ = 0;
  std::uint32_t repeats_ = 0;
};

/// All that the passes work on.
struct Scene {
  Extent size;
  SampleView image;
  const Label* labels;
  const std::uint8_t* greys;
  Form* forms;
  PairCounts* pairs;
  Tone* tones;  ///< By object and then by band.

  TESSERA_HD int bands() const { return image.channels; }
  TESSERA_HD Tone& tone(std::int64_t object, int band) const { return tones[object * bands() + band]; }

  /// Values of 16 bits or fewer are their own keys and steps, so their sums are exact and their medians need few
  /// passes.
  TESSERA_HD bool whole() const { return image.type <= SampleType::int16; }
  TESSERA_HD std::uint32_t key_at(std::int64_t voxel, int band) const {
    const float value = image.at(voxel, band);
    return whole() ? static_cast<std::uint32_t>(static_cast<int>(value) + 32768) : sortable_bits(value);
  }
  TESSERA_HD float value_of(std::uint32_t key) const {
    return whole() ? static_cast<float>(static_cast<int>(key) - 32768) : from_sortable_bits(key);
  }

  /// Other values are added up in steps of the object's own range, as finely as the sums of squares allow.
  TESSERA_HD float step_of(const Tone& own, std::uint32_t voxels) const {
    if (whole()) return 1;
    return larger((value_of(own.keys.high) - value_of(own.keys.low())) / (voxels < 1U << 22 ? 1048576.0F : 32768.0F),
                  FLT_MIN);
  }

  /// The label across a face of a voxel of a run; 0 outside the image.
  TESSERA_HD Label beside(const Run& run, std::int64_t voxel, int face) const {
    const Voxel at{run.start.x + static_cast<int>(voxel - run.first), run.start.y, run.start.z};
    return size.contains(across_face(at, face)) ? labels[voxel + face_step(size, face)] : 0;
  }
};

/// Calls a pass with each run of a strip.
template <class Pass>
struct EachRun {
  Scene scene;
  Pass pass;

  TESSERA_BODY void operator()(Voxel strip) const {
    const std::int64_t row = scene.size.offset({0, strip.y, strip.z});
    const int last = strip.x * strip_length + strip_length;
    const int limit = last < scene.size.x ? last : scene.size.x;
    for (int x = strip.x * strip_length, end = x; x < limit; x = end) {
      const Label label = scene.labels[row + x];
      while (end < limit && scene.labels[row + end] == label) ++end;
      if (label != 0) pass(scene, Run{label - 1, {x, strip.y, strip.z}, row + x, row + end});
    }
  }
};

/// The first pass: size, box, faces, the range of each band, and texture.
struct Survey {
  TESSERA_BODY void operator()(const Scene& scene, const Run& run) const {
    Form& form = scene.forms[run.object];
    const auto length = static_cast<int>(run.end - run.first);
    atomic_add(form.voxels, length);
    for (int axis = 0; axis < 3; ++axis)
      form.box[axis].take(run.start[axis], run.start[axis] + (axis == 0 ? length - 1 : 0));
    for (int band = 0; band < scene.bands(); ++band) {
      std::uint32_t low = ~0U;
      std::uint32_t high = 0;
      for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
        const std::uint32_t key = scene.key_at(voxel, band);
        low = key < low ? key : low;
        high = key > high ? key : high;
      }
      scene.tone(run.object, band).keys.take(low, high);
    }
    for (int axis = 0; axis < (scene.size.z > 1 ? 3 : 2); ++axis) count_pairs(scene, run, axis);
  }

  /// Each face to the object itself is a pair, seen from its first voxel. An object has as many borders on that side as
  /// on the other.
  TESSERA_BODY static void count_pairs(const Scene& scene, const Run& run, int axis) {
    Counter sums(scene.pairs[run.object].sums);
    Counter differences(scene.pairs[run.object].differences);
    std::int64_t borders = 0;
    for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
      if (scene.beside(run, voxel, 3 + axis) != run.object + 1) {
        ++borders;
        continue;
      }
      const int own = scene.greys[voxel];
      const int other = scene.greys[voxel + scene.size.stride(axis)];
      sums.count(own + other);
      differences.count(own > other ? own - other : other - own);
    }
    sums.flush();
    differences.flush();
    if (borders > 0) atomic_add(scene.forms[run.object].faces[axis], 2 * borders);
  }
};

/// The sums that count from the box's corner and from the lowest values.
struct Moments {
  TESSERA_BODY void operator()(const Scene& scene, const Run& run) const {
    Form& form = scene.forms[run.object];
    const std::int64_t length = run.end - run.first;
    const std::int64_t left = run.start.x - form.box[0].low();
    const std::int64_t y = run.start.y - form.box[1].low();
    const std::int64_t x = length * left + length * (length - 1) / 2;
    atomic_add(form.x, x);
    atomic_add(form.y, length * y);
    if (scene.size.z > 1) atomic_add(form.z, length * (run.start.z - form.box[2].low()));
    atomic_add(form.xx, length * left * (left + length - 1) + (length - 1) * length * (2 * length - 1) / 6);
    atomic_add(form.yy, length * y * y);
    atomic_add(form.xy, x * y);
    for (int band = 0; band < scene.bands(); ++band) {
      Tone& tone = scene.tone(run.object, band);
      const float lowest = scene.value_of(tone.keys.low());
      const float step = scene.step_of(tone, form.voxels);
      std::int64_t sum = 0;
      std::int64_t squares = 0;
      for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
        const float above = scene.image.at(voxel, band) - lowest;
        const std::int64_t steps = static_cast<int>(scene.whole() ? above : rintf(above / step));
        sum += steps;
        squares += steps * steps;
      }
      atomic_add(tone.sum, sum);
      atomic_add(tone.squares, squares);
    }
  }
};

TESSERA_HD std::uint32_t bits_after_pass(const Tone& tone) {
  return tone.bits > bits_at_once ? tone.bits - bits_at_once : 0;
}

/// Sorts the keys that may still be the median into bins, by their next bits.
struct CountKeys {
  TESSERA_BODY void operator()(const Scene& scene, const Run& run) const {
    for (int band = 0; band < scene.bands(); ++band) {
      Tone& tone = scene.tone(run.object, band);
      const std::uint32_t floor = tone.floor;
      const std::uint32_t bits = tone.bits;
      const std::uint32_t shift = bits_after_pass(tone);
      if (bits == 0) continue;
      Counter counter(tone.counts);
      for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
        const std::uint64_t above = std::uint64_t{scene.key_at(voxel, band)} - floor;
        if (above >> bits == 0) counter.count(static_cast<int>(above >> shift));
      }
      counter.flush();
    }
  }
};

/// With an even count the median lies halfway to the next value.
TESSERA_HD bool needs_next_key(const Tone& tone, const Form& form) {
  return form.voxels % 2 == 0 && tone.rank + 1 == tone.ties;
}

struct FindNextKeys {
  TESSERA_BODY void operator()(const Scene& scene, const Run& run) const {
    for (int band = 0; band < scene.bands(); ++band) {
      Tone& tone = scene.tone(run.object, band);
      if (!needs_next_key(tone, scene.forms[run.object])) continue;
      std::uint32_t next = ~0U;
      for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
        const std::uint32_t key = scene.key_at(voxel, band);
        if (key > tone.floor && key < next) next = key;
      }
      atomic_max(tone.inverted_next, ~next);
    }
  }
};

/// Adds up a level for each band of the objects across an object's faces. The number of those faces follows the sums.
struct AddNeighbours {
  const std::int32_t* levels;
  std::int64_t* sums;

  TESSERA_BODY void operator()(const Scene& scene, const Run& run) const {
    constexpr int group = 4;
    const int bands = scene.bands();
    std::int64_t* own = sums + std::int64_t{run.object} * (bands + 1);
    for (int first = 0; first < bands; first += group) {
      std::int64_t partial[group] = {};
      std::int64_t faces = 0;
      const auto look = [&](std::int64_t voxel, int face) {
        const Label other = scene.beside(run, voxel, face);
        if (other == 0 || other == run.object + 1) return;
        ++faces;
        TESSERA_UNROLL
        for (int i = 0; i < group; ++i)
          partial[i] += first + i < bands ? levels[std::int64_t{other - 1} * bands + first + i] : 0;
      };
      look(run.first, 2);
      look(run.end - 1, 3);
      for (std::int64_t voxel = run.first; voxel < run.end; ++voxel) {
        look(voxel, 1);
        look(voxel, 4);
        if (scene.size.z == 1) continue;
        look(voxel, 0);
        look(voxel, 5);
      }
      if (faces == 0) return;
      if (first == 0) atomic_add(own[bands], faces);
      TESSERA_UNROLL
      for (int i = 0; i < group; ++i) {
        if (first + i < bands) atomic_add(own[first + i], partial[i]);
      }
    }
  }
};

}  // namespace tessera::objects
