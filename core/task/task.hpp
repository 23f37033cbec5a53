#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/document/layer.hpp"
#include "core/task/context.hpp"
#include "core/task/parameter.hpp"

namespace tessera {

enum class Device : std::uint8_t { cpu, gpu };

/// One of a task's reported results.
struct Figure {
  std::string key;  ///< Its name in the report.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<double>> value;
};

struct TaskResult {
  /// The first is the main one, by which runs on two devices are compared.
  std::vector<Layer> layers;
  std::vector<Figure> figures;
  std::string summary;  ///< The outcome in one line.
  std::vector<std::string> warnings;
  Arguments chosen;  ///< The values that the task picked for optional parameters.
};

struct Request {
  std::vector<NamedImage> inputs;
  Arguments arguments;
};

/// A method as its users see it. Everything that offers the method to them is generated from this.
struct Task {
  std::string name;  ///< The sub-command.
  std::string title;
  std::string help;
  std::vector<std::string> inputs;  ///< What each input image is for.
  std::vector<Parameter> parameters;
  std::string metric{};  ///< What the live plot shows, if there is one.
  bool live = false;     ///< Quick enough to preview while its parameters change.

  /// Why the task cannot work on an image, or nothing if it can.
  std::function<std::string(const Image&)> objection{};
  /// Gets complete, checked arguments. The call is what is timed.
  std::function<TaskResult(const Request&, Device, Context&)> run{};
};

/// The objection of tasks that work on one value for each voxel.
inline std::string needs_one_channel(const Image& image) {
  return image.channels() == 1 ? "" : "it needs a grey image, and this one has several channels";
}

}  // namespace tessera
