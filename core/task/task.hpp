#pragma once

#include <algorithm>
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

struct Series {
  std::string title;  ///< With its unit.
  std::vector<double> values;
};

/// Quantities against one variable: a plot in the window, and a table on disk.
struct Curve {
  std::string key;  ///< Its file's name without the ending.
  Series x;
  std::vector<Series> series;
  bool logarithmic = false;      ///< The x axis.
  std::optional<double> mark{};  ///< The x to point out.
};

struct TaskResult {
  /// The first is the main one.
  std::vector<Layer> layers;
  std::vector<Figure> figures;
  std::vector<Curve> curves;
  std::string summary;  ///< The outcome in one line.
  std::vector<std::string> warnings;
  Arguments chosen;  ///< The values that the task picked for optional parameters.

  /// A figure that is a real number.
  double number(const std::string& key) const {
    return std::get<double>(std::ranges::find(figures, key, &Figure::key)->value);
  }
};

/// How far two runs gave the same result.
struct Agreement {
  double share = 0;
  std::string words;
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

  bool all_frames = false;  ///< Otherwise it gets only the first frame of each input.
  /// Why the task cannot work on an image, or nothing if it can.
  std::function<std::string(const Image&)> objection{};
  /// Whether it is the task to offer first for an image.
  std::function<bool(const Image&)> made_for{};
  /// Gets complete, checked arguments. The call is what is timed.
  std::function<TaskResult(const Request&, Device, Context&)> run{};
  /// Without one, the labels of the first layers are compared.
  std::function<Agreement(const TaskResult&, const TaskResult&)> compare{};
};

}  // namespace tessera
