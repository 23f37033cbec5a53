#include "core/view/shader.hpp"

#include "core/view/picture.hpp"

namespace tessera {
namespace {

/// Evenly spaced colours of each map.
constexpr std::array<std::array<Colour, 6>, colour_map_names.size()> stops{{
    {0x000000, 0x333333, 0x666666, 0x999999, 0xCCCCCC, 0xFFFFFF},
    {0x000000, 0x7A0000, 0xE62800, 0xFF9600, 0xFFEB3C, 0xFFFFFF},
    {0x3C0A50, 0x3C468C, 0x28788C, 0x28A882, 0x78D250, 0xFAE628},
    {0x1E1464, 0x286EF0, 0x1EDCB4, 0xB4F032, 0xFA9620, 0xB41405},
    {0x1E50B4, 0x6EA0E6, 0xD7E3F2, 0xF2DDD5, 0xE6876E, 0xB41E28},
    {0x6B4423, 0xB98D52, 0xEADFA0, 0xA5CF62, 0x3F9B45, 0x0B5424},
}};

}  // namespace

Shader::Shader(const Layer& layer) {
  const Display& display = layer.display;
  const Metadata& metadata = layer.image.metadata();
  if (display.mix || (metadata.colour && layer.image.channels() >= 3)) inputs_ = 3;
  if (display.mix) channels_ = display.mix->bands;
  for (int i = 0; i < inputs_; ++i) {
    Interval window = display.window;
    if (display.mix) {
      const auto [low, high] = display.mix->stretch[i];
      window = {low + (high - low) * window.low / 100, low + (high - low) * window.high / 100};
    }
    low_[i] = static_cast<float>(window.low);
    gain_[i] = static_cast<float>(255 / std::max(window.high - window.low, 1e-30));
  }
  if (metadata.inverted != display.inverted) flip_ = 0xFFFFFF;
  const auto& colours = stops.at(static_cast<int>(display.colour_map));
  for (std::uint32_t level = 0; level < 256; ++level) {
    const std::uint32_t stop = std::min(level / 51, 4U);
    const Colour mixed = blend(colours[stop], colours[stop + 1], weight_of((level - 51 * stop) / 51.0)) & 0xFFFFFF;
    table_[level ^ (flip_ & 0xFF)] = display.colour_map == ColourMap::grey ? level * 0x010101 : mixed;
  }
  if (metadata.tones.size() == table_.size()) {
    const auto straight = table_;
    for (std::size_t level = 0; level < table_.size(); ++level) table_[level] = straight[metadata.tones[level]];
  }
}

}  // namespace tessera
