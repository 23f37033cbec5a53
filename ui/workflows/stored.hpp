#pragma once

#include <filesystem>
#include <map>

#include "core/document/layer.hpp"

namespace tessera::ui {

/// Which layers are in some file just as they stand, so that closing them loses nothing. It holds none of their memory.
class Stored {
 public:
  /// The layer has been read from a file, or written to one, as it is in this copy.
  void note(const Layer& layer);
  /// Empty labels count as stored, and so does an opened file without marks.
  bool holds(const Layer& layer) const;
  /// Whether another program has written the layer's label file since it was noted.
  bool file_has_changed(const Layer& layer) const;

 private:
  struct State {
    std::string name;
    std::uint64_t samples = 0;
    std::weak_ptr<const void> statistics{}, cut{}, attributes{};
    std::vector<std::pair<std::string, Colour>> names{};
    std::vector<Seed> seeds{};
    std::vector<Measurement> measurements{};
  };
  static State state_of(const Layer& layer);

  std::map<LayerId, State> states_;
  std::map<std::string, std::filesystem::file_time_type> written_;
};

}  // namespace tessera::ui
