#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/task/data.hpp"
#include "core/task/prompt.hpp"

namespace tessera {

/// A voxel that the user has marked.
struct Seed {
  Voxel at;
  std::optional<int> label;       ///< Without one, the task chooses.
  std::optional<Interval> range;  ///< The intensities that it may grow through, if not the task's.

  bool operator==(const Seed&) const = default;
};

constexpr int max_seed_label = 65535;

/// How many steps the border of an object from strokes can be drawn in, or let out.
constexpr double most_tightness = 12;

/// Throws an Error that names the seed, counted from 1, if it lies outside the image or on a voxel with no value.
void check_seeds(const std::vector<Seed>& seeds, const Image& image);

/// A parameter's value. `std::monostate` means that an optional one is not set.
using Value = std::variant<std::monostate, bool, int, double, std::string, Interval, std::vector<Seed>, NamedData,
                           std::vector<double>, Rectangle, std::vector<NamedData>, std::vector<Prompt>>;

/// The data in a value, whether it holds one, several or none.
std::span<const NamedData> data_in(const Value& value);
std::span<NamedData> data_in(Value& value);

enum class ParameterType : std::uint8_t {
  flag,         ///< bool
  integer,      ///< int
  number,       ///< double
  choice,       ///< std::string, one of `choices`
  intensities,  ///< Interval of the input's values
  seeds,        ///< std::vector<Seed>
  data,         ///< NamedData: an input that is optional, or secondary
  numbers,      ///< std::vector<double>, spelt A,B,C or FIRST:LAST:STEP
  rectangle,    ///< Rectangle
  several,      ///< std::vector<NamedData>: data whose flag may be repeated
  string,       ///< std::string: any text. `choices` are suggestions.
  points,       ///< std::vector<Prompt>
  boxes,        ///< std::vector<Prompt>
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
  std::string group{};       ///< Of the parameters in one group, at most one may be set.
  Value suggestion{};        ///< What the panel starts with, where that is not the default.
  Kind kind = Kind::labels;  ///< For data: what the task gets.
  bool is_mask = false;
  std::string tool{};      ///< For labels: the window's tool that makes them, such as "Strokes" or "Samples".
  int input = 0;           ///< For data: which of the inputs it belongs to.
  bool elsewhere = false;  ///< For labels: they belong to none of them, as those of an atlas do.
  /// For a rectangle that is not always in pixels: its value for one that was drawn on the pixels of `picture`.
  std::function<Rectangle(const Rectangle& drawn, const Image& picture, Kind input)> from_drawing{};

  bool takes_regions = false;  ///< For labels: regions come as they are, with their hierarchy.
  bool typed = false;          ///< For a text: the window lets the user write it.
  bool for_each_band = false;  ///< For numbers: the window shows a table of the input's bands.
  bool selects = false;        ///< It says what of the inputs is read, so another value gives another result to keep.
  std::vector<std::string> needs{};  ///< Unless one of these is given, it has no effect and must keep its default.

  bool follows_scale = false;  ///< Its mm or mL are metres on a map, and pixels where there is no scale.
  /// For a string: the suggestions that suit an input, in place of `choices`.
  std::function<std::vector<std::string>(const Image&)> examples{};
  std::map<std::string, std::string> synonyms{};  ///< Other words that are read as one of the `choices`.
  bool all_frames = false;     ///< For data: it comes with all its frames, like the input that it belongs to.
  bool counts_frames = false;  ///< It is the number of a frame, or of several, from 0.
  /// For labels that are tracked: the parameter that says which frame they were drawn in.
  std::string drawn_in{};
  bool only_2d = false;      ///< It means nothing for a volume.
  bool only_stacks = false;  ///< It means nothing for an image of one slice and one frame.
  bool takes_table = false;  ///< For labels: a table may be given in their place.
  bool is_network = false;   ///< For a text: it is given as an ONNX file, and the task gets that file's description.
  /// What the window says under it for an input, if anything.
  std::function<std::string(const Image&)> advice{};
  /// For numbers that come in groups, a flag for each: how one is spelt, such as "X,Z". A last number in brackets
  /// equals the one before it if it is left out.
  std::string tuple{};

  /// What the task can be given as data. Anything else is converted to the first.
  std::vector<Kind> kinds() const;
  bool takes_prompts() const { return type == ParameterType::points || type == ParameterType::boxes; }
  /// How many numbers each of its tuples has.
  int tuple_size() const;
  /// Whether its flag may be given several times.
  bool repeats() const {
    return type == ParameterType::seeds || type == ParameterType::several || takes_prompts() || !tuple.empty();
  }
  bool takes_data() const { return type == ParameterType::data || type == ParameterType::several; }
  bool takes_text() const { return type == ParameterType::choice || type == ParameterType::string; }
  bool optional() const { return std::holds_alternative<std::monostate>(default_value); }
};

/// An optional input that marks where a task is to work. The task gets it as `mask_on` makes it.
Parameter mask_parameter(std::string title, std::string help, bool advanced);

/// `roi`: the rectangle or box that a task is limited to.
Parameter box_parameter();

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

/// Reads the value of a switch. Throws UsageError, with its name, for any but the usual words for yes and no.
bool is_yes(const std::string& name, const std::string& spelling);
/// Reads a value as the command line spells it; for seeds and prompts, one of them. Throws UsageError for any other
/// text.
Value parse_value(const Parameter& parameter, const std::string& spelling);

/// The same for a value that is given as numbers.
Value value_of(const Parameter& parameter, const std::vector<double>& numbers);

/// Numbers as `parse_value` reads them, to this many digits.
std::string list_text(const std::vector<double>& numbers, int digits = 15);

/// "2 to 16", "at least 0" or "faces, full": what a parameter allows, or nothing if any value will do.
std::string allowed_text(const Parameter& parameter);

}  // namespace tessera
