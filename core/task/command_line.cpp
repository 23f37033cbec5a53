#include "core/task/command_line.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {
namespace {

using Argv = std::vector<std::string>;

std::string shell_line(Argv words) {
  std::ranges::transform(words, words.begin(), for_shell);
  return joined(words, " ");
}

/// Adds the flags that choose the image in a file, with `prefix` after their dashes.
void add_choosing_flags(Argv& flags, const FileSource& file, const std::string& prefix) {
  const Argv own = flags_for(file.options);
  for (std::size_t i = 0; i < own.size(); i += 2) {
    flags.push_back("--" + prefix + own[i].substr(2));
    if (!open_option(own[i].substr(2))->is_switch()) flags.push_back(own[i + 1]);
  }
}

/// As a range or to 15 digits if that loses nothing.
std::string exact_list(const std::vector<double>& numbers) {
  std::string brief = list_text(numbers);
  const Parameter list{.name = {}, .title = {}, .help = {}, .type = ParameterType::numbers};
  if (numbers.empty() || std::get<std::vector<double>>(parse_value(list, brief)) == numbers) return brief;
  std::string all;
  for (const double number : numbers) all += text("{}{}", all.empty() ? "" : ",", number);
  return all;
}

/// One word for each time that the flag is given.
struct Spelling {
  Argv operator()(const std::string& choice) const { return {choice}; }
  Argv operator()(int number) const { return {text("{}", number)}; }
  Argv operator()(double number) const { return {text("{}", number)}; }
  Argv operator()(const std::vector<double>& numbers) const { return {exact_list(numbers)}; }
  Argv operator()(Interval range) const { return {text("{},{}", range.low, range.high)}; }
  Argv operator()(const Rectangle& area) const {
    return {(*this)(area.x)[0] + "," + (*this)(area.y)[0] + (area.z ? "," + (*this)(*area.z)[0] : "")};
  }
  Argv operator()(const auto& /*other*/) const { return {}; }

  Argv operator()(const std::vector<Seed>& seeds) const {
    Argv words;
    for (const auto& [at, label, range] : seeds) {
      words.push_back(text("{},{},{}{}{}", at.x, at.y, at.z, label || range ? text(",{}", label.value_or(1)) : "",
                           range ? "," + (*this)(*range)[0] : ""));
    }
    return words;
  }

  Argv operator()(const std::vector<Prompt>& prompts) const {
    Argv words;
    for (const Prompt& prompt : prompts) {
      Argv numbers;
      for (const double number : numbers_of(prompt)) numbers.push_back(text("{}", number));
      words.push_back(joined(numbers, ","));
    }
    return words;
  }
};

}  // namespace

std::vector<std::string> spellings_of(const Value& value) { return std::visit(Spelling(), value); }

std::int64_t parse_memory_size(const std::string& flag, const std::string& spelling) {
  const std::map<std::string, double> units{{"", 1e6},  {"m", 1e6},  {"mb", 1e6},     {"mib", 1 << 20},
                                            {"g", 1e9}, {"gb", 1e9}, {"gib", 1 << 30}};
  double amount = 0;
  std::string unit = in_lower_case(std::from_chars(spelling.data(), spelling.data() + spelling.size(), amount).ptr);
  std::erase(unit, ' ');
  const double bytes = units.contains(unit) ? amount * units.at(unit) : 0;
  if (!(bytes >= 1e6 && bytes <= 1e15))
    throw UsageError(
        text("{} must be 1MB or more, written as 500MB or 1.5GB with a decimal point and no comma, not '{}'", flag,
             spelling));
  return static_cast<std::int64_t>(bytes);
}

std::string for_shell(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("+-./,:_").find(letter) != std::string_view::npos;
      }))
    return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

std::string command_line(const Task& task, const Request& request, const FileFinder& find_file) {
  Argv words{"tessera-cli", task.name};
  Argv flags{"-o", task.name + "-results"};
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const FileSource file = find_file(request.inputs[i]);
    words.push_back(file.path);
    add_choosing_flags(flags, file, i == 0 ? "" : task.inputs[i].name + "-");
  }
  words.insert(words.end(), flags.begin(), flags.end());
  return shell_line(words) + " " + flags_text(request.arguments, find_file);
}

std::string flags_text(const Arguments& arguments, const FileFinder& find_file) {
  return shell_line(flag_words(arguments, find_file));
}

std::vector<std::string> flag_words(const Arguments& arguments, const FileFinder& find_file) {
  Argv flags;
  for (const auto& [name, value] : arguments.values()) {
    if (const bool* on = std::get_if<bool>(&value); on && *on) flags.push_back("--" + name);
    for (const NamedData& input : data_in(value)) {
      const FileSource file = find_file ? find_file(input) : FileSource{input.name};
      flags.insert(flags.end(), {"--" + name, file.path});
      add_choosing_flags(flags, file, name + "-");
    }
    for (const std::string& word : spellings_of(value)) flags.insert(flags.end(), {"--" + name, word});
  }
  return flags;
}

}  // namespace tessera
