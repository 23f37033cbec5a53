#include "core/labels/land_cover.hpp"

#include <array>
#include <sstream>

#include "core/base/text.hpp"

namespace tessera {

LabelStyle class_style(Label number, const std::string& name) {
  // Only whole names count, so that two kinds of forest do not look alike.
  constexpr std::array<std::pair<const char*, Colour>, 10> covers{
      {{"water river lake sea", 0x2F7FD6},
       {"forest wood woods woodland tree trees", 0x1F8A3B},
       {"developed urban built-up village settlement building buildings roof roofs", 0xD9433B},
       {"agriculture crop crops cropland field fields", 0xF2C94C},
       {"herbaceous grass grassland pasture meadow", 0xA6D96A},
       {"shrub shrubs shrubland scrub", 0xA88B3D},
       {"bare soil barren sand sediment ground earth", 0xD8C3A5},
       {"road roads asphalt", 0x8C8F96},
       {"wetland marsh", 0x4FC1B0},
       {"snow ice cloud", 0xF0F4F8}}};
  for (const auto& [names, colour] : covers) {
    std::istringstream words(names);
    for (std::string word; words >> word;) {
      if (word == in_lower_case(name)) return {name, colour};
    }
  }
  return {name.empty() ? text("Class {}", number) : name, default_colour(number)};
}

}  // namespace tessera
