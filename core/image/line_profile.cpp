#include "core/image/line_profile.hpp"

#include <cmath>

#include "core/base/text.hpp"
#include "core/image/measure.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

std::string title_of(const Image& image, int channel) {
  const Metadata& about = image.metadata();
  const bool is_named = channel < std::ssize(about.band_names) && !about.band_names[channel].empty();
  const std::string name = is_named               ? about.band_names[channel]
                           : image.channels() > 1 ? text("band {}", channel + 1)
                                                  : "value";
  return about.value_unit().empty() ? name : text("{} ({})", name, about.value_unit());
}

}  // namespace

Table line_profile(const Image& image, Vec3 from, Vec3 to, int steps) {
  const double voxels = length(to - from) / image.geometry().finest_spacing(image.size());
  if (steps == 0) steps = static_cast<int>(std::clamp(std::round(voxels), 1.0, 20'000.0));
  const auto place = [&](Voxel at) { return from + (to - from) * (1.0 * at.x / steps); };
  const Image line =
      resampled(image.frame(0), Image::deferred(SampleType::uint8, {steps + 1}), place, Interpolation::linear);
  const Distance whole = distance_in(image, from, to);
  Table table{.columns = {{text("distance ({})", whole.unit), {}}}, .one_scale = true};
  for (int step = 0; step <= steps; ++step) table.columns[0].values.push_back(whole.amount * step / steps);
  for (int channel = 0; channel < image.channels(); ++channel) {
    Column& column = table.columns.emplace_back(Column{title_of(image, channel), {}});
    for (int step = 0; step <= steps; ++step) column.values.push_back(line.view().at(step, channel));
  }
  return table;
}

}  // namespace tessera
