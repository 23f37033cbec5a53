#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// A voxel that the user has marked.
struct Seed {
  Voxel at;
  std::optional<int> label;       ///< Without one, the task chooses.
  std::optional<Interval> range;  ///< The intensities that it may grow through, if not the task's.

  bool operator==(const Seed&) const = default;
};

constexpr int max_seed_label = 65535;

/// Throws an Error that names the seed, counted from 1, if it lies outside the image or on a voxel with no value.
void check_seeds(const std::vector<Seed>& seeds, const Image& image);

/// An image given to a task, with the name by which the user knows it.
struct NamedImage {
  std::string name;
  Image image;
};

/// A parameter's value. `std::monostate` means that an optional one is not set.
using Value = std::variant<std::monostate, bool, int, double, std::string, Interval, std::vector<Seed>, NamedImage,
                           std::vector<double>, Rectangle>;

enum class ParameterType : std::uint8_t {
  flag,         ///< bool
  integer,      ///< int
  number,       ///< double
  choice,       ///< std::string, one of `choices`
  intensities,  ///< Interval of the input's values
  seeds,        ///< std::vector<Seed>
  label_layer,  ///< NamedImage
  numbers,      ///< std::vector<double>, spelt A,B,C or FIRST:LAST:STEP
  rectangle,    ///< Rectangle
};

/// One parameter of a task. The panel, the command line, the help and the report are all made from this.
struct Parameter {
  std::string name;  ///< The flag without its dashes.
  std::string title;
  std::string help;
  ParameterType type = ParameterType::number;
  Value default_value{};  ///< With none, the parameter is optional.
  std::string unit{};
  double minimum = 0, maximum = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices{};
  bool advanced = false;
  std::string group{};  ///< Of the parameters in one group, at most one may be set.
  Value suggestion{};   ///< What the panel starts with, where that is not the default.
  int input = 0;        ///< For labels: which of the input images they belong to.

  bool optional() const { return std::holds_alternative<std::monostate>(default_value); }
};

/// Values by parameter name.
class Arguments {
 public:
  Arguments() = default;
  Arguments(std::initializer_list<std::pair<const std::string, Value>> values) : values_(values) {}

  void set(const std::string& name, Value value) { values_[name] = std::move(value); }
  bool has(const std::string& name) const;
  const std::map<std::string, Value>& values() const { return values_; }

  template <class T>
  const T& get(const std::string& name) const {
    return std::get<T>(values_.at(name));
  }
  template <class T>
  std::optional<T> find(const std::string& name) const {
    return has(name) ? std::optional(get<T>(name)) : std::nullopt;
  }

 private:
  std::map<std::string, Value> values_;
};

/// `given` with the defaults filled in. Throws UsageError for a value that its declaration does not allow.
Arguments complete(const std::vector<Parameter>& parameters, const Arguments& given);

/// Reads a value as the command line spells it; for seeds, one seed. Layers are files, which `core` cannot read.
Value parse_value(const Parameter& parameter, const std::string& spelling);

/// Numbers as `parse_value` reads them, to this many digits.
std::string list_text(const std::vector<double>& numbers, int digits = 15);

/// "2 to 16", "at least 0" or "faces, full": what a parameter allows, or nothing if any value will do.
std::string allowed_text(const Parameter& parameter);

}  // namespace tessera
