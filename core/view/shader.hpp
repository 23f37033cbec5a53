#pragma once

#include <array>

#include "core/document/layer.hpp"

namespace tessera {

constexpr std::array colour_map_names{"Grey", "Hot", "Ocean", "Rainbow", "Blue-red", "Vegetation"};

constexpr std::array projection_names{"Maximum", "Mean", "Minimum"};

/// Turns an image layer's values into colours.
class Shader {
 public:
  explicit Shader(const Layer& layer);

  /// How many values make a colour (1 or 3), and the channel of each.
  int inputs() const { return inputs_; }
  int channel(int input) const { return channels_[input]; }

  /// How far a value lies through the window, from 0 to 255.
  std::uint32_t strength(float value) const { return level(0, value); }
  Colour operator()(float value) const { return table_[level(0, value)]; }
  Colour operator()(float red, float green, float blue) const {
    return (level(0, red) << 16 | level(1, green) << 8 | level(2, blue)) ^ flip_;
  }

 private:
  Colour level(int input, float value) const {
    return static_cast<int>(smaller(255, larger(0, (value - low_[input]) * gain_[input] + 0.5F)));
  }

  int inputs_ = 1;
  std::array<int, 3> channels_{0, 1, 2};
  std::array<float, 3> low_{}, gain_{};
  std::array<Colour, 256> table_{};
  Colour flip_ = 0;
};

}  // namespace tessera
