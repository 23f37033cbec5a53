#include "core/document/readings.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/picture_quality.hpp"

namespace tessera {

const Layer* layer_under(const Measurement& measurement, const std::vector<const Layer*>& family) {
  if (measurement.layer == 0) return family.front();
  const auto found = std::ranges::find(family, measurement.layer, &Layer::id);
  return found == family.end() ? nullptr : *found;
}

const Layer& timekeeper_of(const Measurement& measurement, const std::vector<const Layer*>& family) {
  const Layer* own = layer_under(measurement, family);
  return own && own->image.frames() > 1 ? *own : *family.front();
}

Reading reading_of(const std::vector<const Layer*>& family, std::size_t index) {
  const Layer& source = *family.front();
  const Measurement& one = source.marks().measurements.at(index);
  const Layer* layer = layer_under(one, family);
  const bool linked = layer && layer->link();
  Reading reading{one, one.name.empty() ? text("{} {}", kind_name(one.kind), index + 1) : one.name,
                  layer ? layer->name : "",
                  quantities_of(one, linked ? layer->image : source.image, layer ? layer->image : Image()), linked};
  if (one.kind != Measurement::Kind::target || !layer) return reading;
  const int frame = std::min(one.frame.value_or(0), layer->image.frames() - 1);
  if (const auto widths = target_widths(layer->image.frame(frame), one.points[0]);
      widths && !std::isnan(widths->lateral + widths->axial))
    reading.quantities = {{"lateral", widths->lateral, "mm"}, {"axial", widths->axial, "mm"}};
  return reading;
}

std::vector<Reading> readings_of(const std::vector<const Layer*>& family) {
  std::vector<Reading> all;
  for (std::size_t i = 0; !family.empty() && i < family.front()->marks().measurements.size(); ++i)
    all.push_back(reading_of(family, i));
  return all;
}

std::string reading_text(const Reading& reading) {
  std::string words = reading.title;
  if (reading.measurement.layer != 0) words += " on " + (reading.layer.empty() ? "a closed layer" : reading.layer);
  if (reading.measurement.frame) words += text(", frame {}", *reading.measurement.frame + 1);
  return reading.quantities.empty() ? words : words + ": " + quantities_text(reading.quantities);
}

}  // namespace tessera
