#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/labels/visit.hpp"
#include "core/task/parameter.hpp"

namespace tessera {

/// One of a task's reported results.
struct Metric {
  std::string key;  ///< Its name in the report.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<double>> value;
};

/// The data that has come out of one of a task's outputs.
struct Product {
  std::string output;
  Data data;
  int number = 0;       ///< From 1, for an output of which there are several.
  std::string title{};  ///< What tells it from those of other runs better than the output's title does.

  /// "labels" or "membership_2".
  std::string name() const { return number == 0 ? output : output + "_" + std::to_string(number); }
};

struct TaskResult {
  std::vector<Product> products;  ///< After `run_task`, in the order of the task's outputs.
  std::vector<Metric> figures;
  std::string summary;  ///< The outcome in one line.
  std::vector<std::string> warnings;
  int frame_to_show = 0;      ///< The one that tells most, for a preview.
  Arguments chosen;           ///< The values that the task picked for optional parameters.
  std::vector<Visit> visits;  ///< The lesions that it measured: for each input, or for none.
  Image seasons;              ///< If it took those of a series: the image that its labels are to be measured on.

  /// The product of this name, or null.
  const Data* find(const std::string& name) const;
  /// These throw Error if there is no such product.
  const Data& at(const std::string& name) const;
  template <class T>
  const T& get(const std::string& name) const {
    return std::get<T>(at(name));
  }
  /// A product as one image: for regions the labels of their cut, and for a transform its displacement.
  Image voxels(const std::string& name) const;

  /// Replaces the figure with this key, or adds it.
  void set(Metric figure);
  /// A figure that is a number. Throws Error if there is none.
  double number(const std::string& key) const;
};

}  // namespace tessera
