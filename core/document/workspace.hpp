#pragma once

#include <map>

#include "core/document/layer.hpp"

namespace tessera {

struct Camera {
  double zoom = 1;
  Vec3 pan;
};

/// How an opened image is being looked at.
struct Viewing {
  std::optional<Voxel> cursor;
  std::array<Camera, 3> cameras;  ///< By Orientation.
  std::optional<Turn> turn{};     ///< Without it, the views show stored slices.
  Vec3 offset{};                  ///< Of the crosshair from its voxel's centre, which it leaves only on turned planes.
};

/// What a run was given for one of its inputs or parameters: a file, an earlier run's product, or else what only the
/// work holds.
struct Taken {
  std::string port, name;
  std::vector<std::string> file{};  ///< Its path, and the flags that choose the image there.
  std::uint64_t run = 0;
  std::string product{};
  std::uint64_t fingerprint = 0;  ///< Of a layer that is neither, by which it is found again if it has not changed.
  std::optional<int> frame{};     ///< Of such a layer.
  std::optional<std::string> words{};  ///< A text, such as rules.
};

/// All that it takes to repeat a run.
struct Repeat {
  std::uint64_t id = 0;
  std::string task;  ///< By its name.
  std::vector<Taken> taken{};
  std::vector<std::string> flags{};  ///< Those of the parameters that take no data, as words.
  bool on_cpu = false;               ///< Although there was a GPU.
};

struct PastRun {
  std::string task, image, when, summary, timing, parameters;
  std::string command;  ///< Repeats it, with every parameter.
  std::vector<std::string> warnings{};
  std::optional<Repeat> repeat{};
};

/// Everything that is saved.
struct Workspace {
  std::vector<Layer> layers;
  std::map<LayerId, Viewing> viewing;
  std::vector<PastRun> runs;
  LayerId current = 0;
};

}  // namespace tessera
