#include "core/task/source.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/task/parameter.hpp"

namespace tessera {
namespace {

using FilePath = std::filesystem::path;

template <class... Types>
bool is_member_of(const OpenOption& option) {
  return (std::holds_alternative<Types OpenOptions::*>(option.member) || ...);
}

/// Reads one option's text into a member of any type.
struct OptionReader {
  const std::string& flag;
  const std::string& spelling;

  template <class Number>
  Number number(const std::string& wanted, Number least) const {
    Number value{};
    const char* end = spelling.data() + spelling.size();
    const auto parsed = std::from_chars(spelling.data() + (spelling.starts_with('+') ? 1 : 0), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || value < least)
      throw UsageError(text("{} must be {}, not '{}'", flag, wanted, spelling));
    return value;
  }

  void operator()(bool& value) const { value = is_yes(flag, spelling); }
  void operator()(std::string& value) const { value = spelling; }
  void operator()(FilePath& value) const { value = spelling; }
  void operator()(std::vector<FilePath>& values) const { values.emplace_back(spelling); }
  void operator()(int& value) const { value = number("a whole number from 1", 1); }
  void operator()(std::optional<int>& value) const { value = number("a whole number from 0", 0); }
  void operator()(std::optional<double>& value) const {
    value = number("a number with a decimal point and no comma", -std::numeric_limits<double>::infinity());
  }
  void operator()(std::vector<double>& values) const {
    const Parameter list{.name = flag, .title = {}, .help = {}, .type = ParameterType::numbers};
    std::ranges::copy(std::get<std::vector<double>>(parse_value(list, spelling)), std::back_inserter(values));
  }
  void operator()(std::vector<std::string>& values) const {
    for (const auto part : std::views::split(spelling, ',')) {
      const std::string_view entry(part.begin(), part.end());
      const std::size_t first = entry.find_first_not_of(" \t");
      if (first != std::string_view::npos)
        values.emplace_back(entry.substr(first, entry.find_last_not_of(" \t") + 1 - first));
    }
  }
};

struct OptionSpeller {
  using Spellings = std::vector<std::string>;

  Spellings operator()(const std::string& value) const { return value.empty() ? Spellings() : Spellings{value}; }
  Spellings operator()(const FilePath& value) const { return (*this)(value.string()); }
  Spellings operator()(bool value) const { return value ? Spellings{"yes"} : Spellings(); }
  Spellings operator()(int value) const { return value == 0 ? Spellings() : Spellings{text("{}", value)}; }
  Spellings operator()(const std::vector<double>& values) const {
    std::vector<std::string> parts;
    for (const double value : values) parts.push_back(text("{}", value));
    return (*this)(joined(parts, ","));
  }
  template <class Number>
  Spellings operator()(const std::optional<Number>& value) const {
    return value ? Spellings{text("{}", *value)} : Spellings();
  }
  template <class Element>
  Spellings operator()(const std::vector<Element>& values) const {
    return {values.begin(), values.end()};
  }
};

OpenOption of_recordings(OpenOption option) {
  option.of_recordings = true;
  return option;
}

}  // namespace

const std::vector<OpenOption>& open_options() {
  static const std::vector<OpenOption> all{
      {"series", &OpenOptions::series, "UID", "Which series, in a folder with several", {}, true},
      {"image", &OpenOptions::image, "N", "Which image, counted from 1 as `info` lists them", {}, true},
      {"frame", &OpenOptions::frame, "N", "Only this frame of a 4D image or cine, counted from 0"},
      {"time-axis", &OpenOptions::time_axis, "", "The third axis is time, as in a 2D cine that was saved as a volume"},
      {"stack", &OpenOptions::stack, "FILE",
       "Another raster whose bands follow the input's, or another contrast of a scan"},
      {"bands", &OpenOptions::bands, "B[,B...]",
       "Which bands of a raster, by name or by number from 1; 10-50 is a range"},
      {"nodata", &OpenOptions::no_data, "X", "Voxels with this value have no data"},
      {"clear", &OpenOptions::clear, "TEXT",
       "There is data only where this holds, as in 'cloud == 0', frame by frame. It sees all of the file's bands, and "
       "takes the place of the cloud mask by SCL or QA_PIXEL"},
      {"names", &OpenOptions::names, "FILE",
       "For labels: a table of their names (.csv, .tsv, .xlsx, .label, .ctbl or .txt)"},
      {"units", &OpenOptions::units, "suv", "PET from DICOM in standardised uptake values by body weight", {"suv"}},
      {"layer", &OpenOptions::layer, "NAME", "Which layer of saved work or of a vector file", {}, true},
      of_recordings({"variable", &OpenOptions::variable, "NAME", "Which array holds the samples", {}, true}),
      of_recordings({"pitch", &OpenOptions::pitch, "MM", "From the middle of one element to that of the next"}),
      of_recordings({"probe-radius", &OpenOptions::probe_radius, "MM", "Of a convex probe"}),
      of_recordings({"sampling-rate", &OpenOptions::sampling_rate, "MHZ", "Of the samples as they are stored"}),
      of_recordings({"frequency", &OpenOptions::frequency, "MHZ",
                     "For IQ, the one that it was mixed down by. For RF, the pulse's, which is measured unless given"}),
      of_recordings({"angles", &OpenOptions::angles, "DEG[,DEG...]",
                     "Of the plane waves, or FIRST:LAST:STEP; positive if the first element fires first"}),
      of_recordings(
          {"start-time", &OpenOptions::start_time, "US", "How long after time zero the first sample was taken"}),
      of_recordings({"time-zero",
                     &OpenOptions::time_zero,
                     "centre|first-element",
                     "When a steered wave's clock starts: as the probe's centre fires, or the earliest element",
                     {"centre", "first-element"}}),
      of_recordings({"assumed-speed", &OpenOptions::assumed_speed, "M/S",
                     "The one that the firing delays were made for, and that depths are shown at; unless given or in "
                     "the file, 1540"})};
  return all;
}

OpenOptions recording_options(const OpenOptions& options) {
  OpenOptions some{.flag_prefix = options.flag_prefix};
  for (const OpenOption& option : open_options()) {
    if (option.of_recordings) option.copy(options, some);
  }
  return some;
}

const OpenOption* open_option(std::string_view name) {
  const auto found = std::ranges::find(open_options(), name, &OpenOption::name);
  return found == open_options().end() ? nullptr : &*found;
}

bool OpenOption::is_switch() const { return is_member_of<bool>(*this); }

bool OpenOption::is_list() const {
  return is_member_of<std::vector<std::string>, std::vector<double>, std::vector<FilePath>>(*this);
}

bool OpenOption::is_number() const { return is_member_of<int, std::optional<int>, std::optional<double>>(*this); }

bool OpenOption::names_file() const { return is_member_of<FilePath, std::vector<FilePath>>(*this); }

void OpenOption::add(OpenOptions& options, const std::string& spelling) const {
  const std::string flag = "--" + options.flag_prefix + name;
  if (!choices.empty() && std::ranges::count(choices, spelling) == 0)
    throw UsageError(text("{} must be {}, not '{}'", flag, listed(choices), spelling));
  std::visit([&](auto field) { OptionReader{flag, spelling}(options.*field); }, member);
}

std::vector<std::string> OpenOption::spellings(const OpenOptions& options) const {
  return std::visit([&](auto field) { return OptionSpeller()(options.*field); }, member);
}

void OpenOption::copy(const OpenOptions& from, OpenOptions& to) const {
  std::visit([&](auto field) { to.*field = from.*field; }, member);
}

OpenOptions overridden(OpenOptions options, const OpenOptions& others) {
  for (const OpenOption& option : open_options()) {
    if (!option.spellings(others).empty()) option.copy(others, options);
  }
  return options;
}

std::vector<std::string> flags_for(const OpenOptions& options) {
  std::vector<std::string> flags;
  for (const OpenOption& option : open_options()) {
    for (const std::string& value : option.spellings(options)) flags.insert(flags.end(), {"--" + option.name, value});
  }
  return flags;
}

OpenOptions parse_open_options(std::span<const std::string> flags) {
  OpenOptions options;
  for (std::size_t i = 0; i < flags.size(); i += 2) {
    const OpenOption* option = flags[i].starts_with("--") ? open_option(flags[i].substr(2)) : nullptr;
    if (!option) throw UsageError(text("{} is no flag that chooses an image", flags[i]));
    if (i + 1 == flags.size()) throw UsageError(text("{} needs a value", flags[i]));
    option->add(options, flags[i + 1]);
  }
  return options;
}

void refuse_flags(const OpenOptions& options, const std::string& reason) {
  if (const std::vector<std::string> flags = flags_for(options); !flags.empty())
    throw UsageError(text("--{}{} has no effect: {}", options.flag_prefix, flags[0].substr(2), reason));
}

}  // namespace tessera
