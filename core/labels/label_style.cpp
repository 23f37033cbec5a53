#include "core/labels/label_style.hpp"

#include <array>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace tessera {

Colour default_colour(Label label) {
  constexpr std::array<Colour, 12> first{0x4C8DFF, 0x3FC380, 0xFFC24B, 0xF2595F, 0xB07CF5, 0x35C9D6,
                                         0xFF8A3D, 0xF47FC3, 0xA9D94A, 0xC69C6D, 0x8EA6FF, 0xE8E2C8};
  if (label - 1 < first.size()) return first[label - 1];
  // Each component lies in 80..207, and one is then made bright, so that no label is dark or grey.
  const std::uint64_t bits = scramble(label);
  return static_cast<Colour>(((bits & 0x7F7F7F) + 0x505050) | 0xF0U << (bits >> 32) % 3 * 8);
}

LabelStyles styles_of(const Segmentation& file) {
  LabelStyles styles;
  for (const auto& [label, name, colour, coding, making] : file.segments)
    styles[label] = {
        .name = name, .colour = colour.value_or(default_colour(label)), .coding = coding, .making = making};
  return styles;
}

LabelStyle style_of(const LabelStyles& styles, Label label, const char* noun) {
  const auto found = styles.find(label);
  return found != styles.end() ? found->second : LabelStyle{text("{} {}", noun, label), default_colour(label)};
}

}  // namespace tessera
