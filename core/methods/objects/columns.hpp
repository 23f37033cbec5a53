// From an object's sums to its row of the table, for host and device. Each step is called with an object's number.
#pragma once

#include "core/methods/objects/sums.hpp"

namespace tessera::objects {

/// The table while it is filled.
struct Sheet {
  Layout layout;
  float* values;
  std::int64_t rows;

  TESSERA_HD float& at(int column, std::int64_t object) const { return values[column * rows + object]; }
  TESSERA_HD void put(int column, std::int64_t object, double value) const {
    at(column, object) = static_cast<float>(value);
  }
  TESSERA_HD float mean(std::int64_t object, int band) const { return at(layout.of_band(0, band), object); }
};

struct StartMedians {
  Scene scene;

  TESSERA_BODY void operator()(std::int64_t object) const {
    const std::uint32_t voxels = scene.forms[object].voxels;
    for (int band = 0; voxels > 0 && band < scene.bands(); ++band) {
      Tone& tone = scene.tone(object, band);
      tone.floor = tone.keys.low();
      tone.rank = (voxels - 1) / 2;
      tone.ties = voxels;
      for (std::uint32_t range = tone.keys.high - tone.floor; range > 0; range >>= 1) ++tone.bits;
    }
  }
};

/// Keeps the bin that holds the median.
struct NarrowMedians {
  Scene scene;
  std::uint32_t* most_bits_left;

  TESSERA_BODY void operator()(std::int64_t object) const {
    for (int band = 0; band < scene.bands(); ++band) {
      Tone& tone = scene.tone(object, band);
      if (tone.bits == 0) continue;
      std::uint32_t bin = 0;
      for (; tone.rank >= tone.counts[bin]; ++bin) tone.rank -= tone.counts[bin];
      tone.bits = bits_after_pass(tone);
      tone.floor += bin << tone.bits;
      tone.ties = tone.counts[bin];
      for (std::uint32_t& count : tone.counts) count = 0;
      atomic_max(*most_bits_left, tone.bits);
    }
  }
};

struct WriteShape {
  Scene scene;
  Sheet sheet;
  const VoxelSizes::Node* sizes;
  float* centres;

  TESSERA_BODY void operator()(std::int64_t object) const {
    const Form& form = scene.forms[object];
    const double count = form.voxels;
    const double centre[3] = {form.box[0].low() + static_cast<double>(form.x) / count,
                              form.box[1].low() + static_cast<double>(form.y) / count,
                              form.box[2].low() + static_cast<double>(form.z) / count};
    for (int axis = 0; axis < 3; ++axis) centres[axis * sheet.rows + object] = static_cast<float>(centre[axis]);
    if (form.voxels == 0) return;
    const VoxelSizes::Node size = size_near(centre[0], centre[1]);
    double sides[3];
    double faces = 0;
    double border = 0;
    for (int axis = 0; axis < 3; ++axis) {
      sides[axis] = form.box[axis].high - form.box[axis].low() + 1.0;
      faces += static_cast<double>(form.faces[axis]);
      border += static_cast<double>(form.faces[axis]) * size.faces[axis];
    }
    const bool flat = scene.size.z == 1;
    const double box_faces =
        flat ? 2 * (sides[0] + sides[1]) : 2 * (sides[0] * sides[1] + sides[2] * (sides[0] + sides[1]));
    // A square has 4 and a cube 14.7, whatever their size.
    const double compactness = flat ? faces / sqrt(count) : faces * sqrt(faces) / count;
    const double row[Layout::shape_columns] = {count,
                                               count * size.measure,
                                               border,
                                               compactness,
                                               faces / box_faces,
                                               elongation_of(form),
                                               count / (sides[0] * sides[1] * sides[2])};
    for (int column = 0; column < Layout::shape_columns; ++column) sheet.put(column, object, row[column]);
  }

  TESSERA_BODY VoxelSizes::Node size_near(double x, double y) const {
    constexpr int side = VoxelSizes::side;
    const double across = x / scene.size.x * (side - 1);
    const double down = y / scene.size.y * (side - 1);
    VoxelSizes::Node mixed{};
    for (int corner = 0; corner < 4; ++corner) {
      const int column = static_cast<int>(across) + corner % 2;
      const int row = static_cast<int>(down) + corner / 2;
      const double weight = (1 - fabs(across - column)) * (1 - fabs(down - row));
      const VoxelSizes::Node& node = sizes[row * side + column];
      mixed.measure += weight * node.measure;
      for (int axis = 0; axis < 3; ++axis) mixed.faces[axis] += weight * node.faces[axis];
    }
    return mixed;
  }

  /// The ratio of the axes of the ellipse with the same moments, as seen across the slices.
  TESSERA_BODY static double elongation_of(const Form& form) {
    const double count = form.voxels;
    const auto x = static_cast<double>(form.x);
    const auto y = static_cast<double>(form.y);
    // A pixel is a square, and so has moments of its own.
    const double across = static_cast<double>(form.xx) - x * x / count + count / 12;
    const double down = static_cast<double>(form.yy) - y * y / count + count / 12;
    const double mixed = static_cast<double>(form.xy) - x * y / count;
    const double gap = sqrt((across - down) * (across - down) + 4 * mixed * mixed);
    return sqrt((across + down + gap) / (across + down - gap));
  }
};

struct WriteBands {
  Scene scene;
  Sheet sheet;
  const BandPair* indices;
  Span* means;  ///< For each band, the range of all objects' means as sortable bits.

  TESSERA_BODY void operator()(std::int64_t object) const {
    const Form& form = scene.forms[object];
    if (form.voxels == 0) return;
    double brightness = 0;
    for (int band = 0; band < scene.bands(); ++band) {
      write_band(object, band);
      const float mean = sheet.mean(object, band);
      means[band].take(sortable_bits(mean), sortable_bits(mean));
      brightness += mean;
    }
    sheet.put(sheet.layout.brightness(), object, brightness / scene.bands());
    for (int index = 0; index < sheet.layout.indices; ++index) {
      const double first = sheet.mean(object, indices[index].first);
      const double second = sheet.mean(object, indices[index].second);
      sheet.put(sheet.layout.of_index(index), object, first + second == 0 ? 0 : (first - second) / (first + second));
    }
  }

  TESSERA_BODY void write_band(std::int64_t object, int band) const {
    const Form& form = scene.forms[object];
    const Tone& tone = scene.tone(object, band);
    const double lowest = scene.value_of(tone.keys.low());
    const double step = scene.step_of(tone, form.voxels);
    const double steps = static_cast<double>(tone.sum) / form.voxels;
    const double variance = static_cast<double>(tone.squares) / form.voxels - steps * steps;
    const double below = scene.value_of(tone.floor);
    const double above = needs_next_key(tone, form) ? scene.value_of(~tone.inverted_next) : below;
    const double row[Layout::own_columns] = {lowest + steps * step, variance > 0 ? sqrt(variance) * step : 0, lowest,
                                             scene.value_of(tone.keys.high), (below + above) / 2};
    for (int statistic = 0; statistic < Layout::own_columns; ++statistic)
      sheet.put(sheet.layout.of_band(statistic, band), object, row[statistic]);
  }
};

struct WriteTexture {
  Scene scene;
  Sheet sheet;

  TESSERA_BODY void operator()(std::int64_t object) const {
    if (scene.forms[object].voxels == 0) return;
    const PairCounts& counts = scene.pairs[object];
    double pairs = 0;
    double contrast = 0;
    double homogeneity = 0;
    double difference_energy = 0;
    for (int difference = 0; difference < grey_levels; ++difference) {
      const double count = counts.differences[difference];
      pairs += count;
      contrast += count * difference * difference;
      homogeneity += count / (1 + difference * difference);
      // Each pair counts both ways, so a difference is half of one sign and half of the other.
      difference_energy += count * count * (difference == 0 ? 1 : 0.5);
    }
    double total = 0;
    double squares = 0;
    double sum_energy = 0;
    for (int sum = 0; sum < 2 * grey_levels; ++sum) {
      const double count = counts.sums[sum];
      total += count * sum;
      squares += count * sum * sum;
      sum_energy += count * count;
    }
    // A lone voxel, or one grey level throughout, is as even as can be.
    double row[Layout::texture_columns] = {0, 1, 1, 1};
    const double spread = pairs > 0 ? squares - total * total / pairs : 0;
    if (spread + contrast > 0) {
      row[0] = contrast / pairs;
      row[1] = homogeneity / pairs;
      row[2] = sum_energy / (pairs * pairs) * difference_energy / (pairs * pairs);
      row[3] = (spread - contrast) / (spread + contrast);
    }
    for (int i = 0; i < Layout::texture_columns; ++i) sheet.put(sheet.layout.first_texture() + i, object, row[i]);
  }
};

/// The objects' means as whole numbers from 0 to 2^30, in which they can be added up in any order.
struct Levels {
  const Span* means;

  TESSERA_HD double lowest(int band) const { return from_sortable_bits(means[band].low()); }
  TESSERA_HD double step(int band) const { return (from_sortable_bits(means[band].high) - lowest(band)) / (1 << 30); }
  TESSERA_HD std::int32_t of(float mean, int band) const {
    return step(band) > 0 ? static_cast<std::int32_t>((mean - lowest(band)) / step(band)) : 0;
  }
};

struct LevelMeans {
  Scene scene;
  Sheet sheet;
  Levels scale;
  std::int32_t* levels;

  TESSERA_BODY void operator()(std::int64_t object) const {
    for (int band = 0; band < scene.bands(); ++band)
      levels[object * scene.bands() + band] =
          scene.forms[object].voxels == 0 ? 0 : scale.of(sheet.mean(object, band), band);
  }
};

/// The same sums as `AddNeighbours`, but for each parent, of its voxels.
struct AddToParents {
  Scene scene;
  const Label* parents;
  const std::int32_t* levels;
  std::int64_t* sums;

  TESSERA_BODY void operator()(std::int64_t object) const {
    const int bands = scene.bands();
    const std::int64_t voxels = scene.forms[object].voxels;
    std::int64_t* own = sums + std::int64_t{parents[object + 1]} * (bands + 1);
    atomic_add(own[bands], voxels);
    for (int band = 0; band < bands; ++band) atomic_add(own[band], voxels * levels[object * bands + band]);
  }
};

/// Writes how far an object's means lie above the means of such sums, which it also leaves in `others` as levels.
struct WriteContrast {
  Scene scene;
  Sheet sheet;
  Levels scale;
  int kind;
  const std::int64_t* sums;
  const Label* parents;  ///< If the sums are by parent.
  std::int32_t* others;

  TESSERA_BODY void operator()(std::int64_t object) const {
    const int bands = scene.bands();
    const std::int64_t* own = sums + (parents ? parents[object + 1] : object) * (bands + 1);
    for (int band = 0; scene.forms[object].voxels > 0 && band < bands; ++band) {
      const std::int32_t level = scale.of(sheet.mean(object, band), band);
      const std::int32_t other = own[bands] > 0 ? static_cast<std::int32_t>(own[band] / own[bands]) : level;
      others[object * bands + band] = other;
      sheet.put(sheet.layout.of_contrast(kind, band), object, (level - other) * scale.step(band));
    }
  }
};

}  // namespace tessera::objects
