#pragma once

#include <cstdint>

namespace tessera {

/// What has changed, as a set, so that each part of the window can follow only what it shows.
enum class Change : std::uint16_t {
  none = 0,
  layers = 1,  ///< Which there are, and their names and images.
  labels = 2,  ///< Their voxels, styles, grouping or statistics.
  marks = 4,   ///< Seeds, the area or measurements.
  display = 8,
  history = 16,  ///< An edit was finished, undone or redone.
  current = 32,  ///< Which layer is chosen, and so which image is on show.
  selection = 64,
  runs = 128,
  preferences = 256,
  frame = 512,  ///< The one on show, and so what labels with frames hold.
  all = 1023,
};

constexpr Change operator|(Change a, Change b) {
  return static_cast<Change>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr bool overlap(Change a, Change b) { return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0; }

}  // namespace tessera
