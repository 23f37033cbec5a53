#include "io/dicom/stack.hpp"

#include <atomic>
#include <mutex>
#include <numbers>
#include <set>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::io {
namespace {

using Positions = std::vector<std::vector<const Slice*>>;

bool belong_together(const Slice& a, const Slice& b) {
  const auto near = [](const auto& p, const auto& q) {
    return p && q ? std::abs((*p)[0] / (*q)[0] - 1) + std::abs((*p)[1] / (*q)[1] - 1) < 1e-3 : !p && !q;
  };
  return a.metadata.series_uid == b.metadata.series_uid && a.series_number == b.series_number && a.position &&
         b.position && a.columns == b.columns && a.rows == b.rows && a.echo == b.echo && near(a.spacing, b.spacing) &&
         length(a.along_row - b.along_row) + length(a.along_column - b.along_column) < 0.01;
}

Vec3 position_of(const Slice& slice) { return slice.position.value_or(Vec3()); }

Geometry stack_geometry(const Positions& positions, std::vector<std::string>& warnings) {
  const Slice& first = *positions.front()[0];
  const auto spacing = first.spacing.value_or(std::array{1.0, 1.0});
  Geometry geometry{{{first.along_row * spacing[0], first.along_column * spacing[1], first.normal() * first.thickness},
                     position_of(first)},
                    first.spacing ? Space::patient : Space::pixels,
                    {}};
  if (!first.spacing) warnings.emplace_back("The file gives no pixel size, so distances are in pixels.");
  if (!first.position) warnings.emplace_back("The file does not give its orientation in the patient.");
  if (positions.size() == 1) return geometry;

  const Vec3 step = (position_of(*positions.back()[0]) - position_of(first)) * (1 / (std::ssize(positions) - 1.0));
  const double tilt = std::acos(std::min(1.0, dot(unit(step), first.normal()))) * 180 / std::numbers::pi;
  // Less than this is the rounding of the positions, and would make exports needlessly sheared.
  geometry.to_world.axes[2] = tilt > 0.05 ? step : first.normal() * dot(step, first.normal());
  if (tilt > 0.5) warnings.push_back(text("The slices are tilted by {:.1f} degrees; the shear is kept.", tilt));
  return geometry;
}

/// A small integer type if all rescaled values are whole, else float. Whether they fit shows only while reading.
SampleType likely_type(const Stack& stack) {
  const auto whole = [](const Slice& s) { return s.slope == 1 && s.intercept == std::round(s.intercept); };
  const auto plain = [](const Slice& s) { return s.slope == 1 && s.intercept == 0 && !s.is_signed; };
  if (!std::ranges::all_of(stack, whole)) return SampleType::float32;
  if (!std::ranges::all_of(stack, plain)) return SampleType::int16;
  return std::ranges::max(stack, {}, &Slice::bits_stored).bits_stored <= 8 ? SampleType::uint8 : SampleType::uint16;
}

/// Returns false if a value does not fit the image's type.
bool decode_into(Image& image, const Positions& positions, Context& context) {
  const std::int64_t count = std::ssize(positions) * image.frames();
  std::atomic<bool> fits = true;
  std::mutex progress;
  std::int64_t done = 0;
  with_sample_type(image.type(), [&]<class T>(T) {
    const auto samples = image.writable<T>();
    parallel_for(count, 1, [&](std::int64_t index, std::int64_t) {
      const Slice& slice = *positions[index % positions.size()][index / positions.size()];
      std::vector<std::int32_t> stored(slice.pixels());
      read_slice_values(slice, stored);
      const auto [low, high] = std::ranges::minmax(stored);
      if (low + slice.intercept < std::numeric_limits<T>::lowest() ||
          high + slice.intercept > std::numeric_limits<T>::max()) {
        fits = false;
        return;
      }
      std::ranges::transform(stored, &samples[index * slice.pixels()],
                             [&](std::int32_t value) { return static_cast<T>(value * slice.slope + slice.intercept); });
      const std::scoped_lock lock(progress);
      context.report("Reading slices", static_cast<double>(++done) / static_cast<double>(count));
    });
  });
  return fits;
}

/// Interpolates slices that lie at `heights` onto as many evenly spaced ones.
Image evened_out(const Image& uneven, const std::vector<double>& heights) {
  Image even = uneven;
  const std::int64_t pixels = uneven.size().stride(2), count = std::ssize(heights);
  with_sample_type(uneven.type(), [&]<class T>(T) {
    const T* from = uneven.samples<T>().data();
    T* to = even.writable<T>().data();
    parallel_for(count * uneven.frames(), 1, [&](std::int64_t index, std::int64_t) {
      const std::int64_t z = index % count;
      const double height = heights.back() * static_cast<double>(z) / static_cast<double>(count - 1);
      const auto upper = std::upper_bound(heights.begin() + 1, heights.end() - 1, height);
      const double share = (height - upper[-1]) / (upper[0] - upper[-1]);
      const T* below = from + (index - z + (upper - heights.begin()) - 1) * pixels;
      for (std::int64_t i = 0; i < pixels; ++i) {
        const double value = std::lerp(static_cast<double>(below[i]), static_cast<double>(below[i + pixels]), share);
        to[index * pixels + i] = static_cast<T>(std::is_integral_v<T> ? std::round(value) : value);
      }
    });
  });
  return even;
}

}  // namespace

std::vector<Stack> group_into_stacks(std::vector<Slice> slices) {
  std::vector<Stack> stacks;
  std::set<std::tuple<std::string, int, double, double, double>> seen;
  for (Slice& slice : slices) {
    // Anonymisers sometimes give all slices one UID, so a copy must also lie at the same place.
    const Vec3 at = position_of(slice);
    if (!slice.instance_uid.empty() &&
        !seen.emplace(slice.instance_uid, slice.instance_number, at.x, at.y, at.z).second) {
      continue;
    }
    const auto home =
        std::ranges::find_if(stacks, [&](const Stack& stack) { return belong_together(stack[0], slice); });
    (home == stacks.end() ? stacks.emplace_back() : *home).push_back(std::move(slice));
  }
  return stacks;
}

Positions by_position(const Stack& stack) {
  const auto height = [normal = stack[0].normal()](const Slice* slice) { return dot(position_of(*slice), normal); };
  std::vector<const Slice*> sorted;
  for (const Slice& slice : stack) sorted.push_back(&slice);
  std::ranges::sort(sorted, {}, height);
  Positions positions;
  for (const Slice* slice : sorted) {
    if (positions.empty() || height(slice) - height(positions.back()[0]) > 1e-3) positions.emplace_back();
    positions.back().push_back(slice);
  }
  for (auto& repeats : positions) {
    std::ranges::sort(repeats, {},
                      [](const Slice* s) { return std::tie(s->acquisition, s->instance_number, s->path); });
  }
  return positions;
}

Image read_stack(const Stack& stack, Context& context) {
  for (const Slice& slice : stack) {
    if (!slice.unsupported.empty()) throw FileError(slice.path, slice.unsupported);
  }
  const Positions positions = by_position(stack);
  const std::size_t frames = positions[0].size();
  if (!std::ranges::all_of(positions, [&](const auto& repeats) { return repeats.size() == frames; })) {
    throw Error("the series is incomplete: some slice positions occur more often than others");
  }
  const Slice& first = *positions[0][0];
  Metadata metadata = positions[positions.size() / 2][0]->metadata;
  const Geometry geometry = stack_geometry(positions, metadata.warnings);
  const Extent size{first.columns, first.rows, static_cast<int>(positions.size())};
  Image image(likely_type(stack), size, geometry, 1, static_cast<int>(frames));
  if (!decode_into(image, positions, context)) {
    image = Image(SampleType::float32, size, geometry, 1, image.frames());
    decode_into(image, positions, context);
  }

  std::vector<double> heights;
  double error = 0;
  const double step = dot(geometry.to_world.axes[2], first.normal());
  for (const auto& repeats : positions) {
    heights.push_back(dot(position_of(*repeats[0]) - position_of(first), first.normal()));
    error = std::max(error, std::abs(heights.back() - step * static_cast<double>(heights.size() - 1)));
  }
  if (error > 0.05 * step) {
    image = evened_out(image, heights);
    metadata.warnings.push_back(
        text("The slices are unevenly spaced, or some are missing; they were interpolated to every {:.3g} mm.", step));
  }
  image.metadata() = std::move(metadata);
  return image;
}

}  // namespace tessera::io
