#include "core/task/command_line.hpp"

#include "core/base/text.hpp"

namespace tessera {
namespace {

using Words = std::vector<std::string>;

std::string joined(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + for_shell(word);
  return line;
}

/// Adds the flags that follow a file's name, with `prefix` after their dashes.
void add_choosing_flags(Words& flags, const Words& file, const std::string& prefix) {
  for (std::size_t i = 1; i + 1 < file.size(); i += 2)
    flags.insert(flags.end(), {"--" + prefix + file[i].substr(2), file[i + 1]});
}

/// One word for each time that the flag is given.
struct Spelling {
  Words operator()(const std::string& choice) const { return {choice}; }
  Words operator()(int number) const { return {text("{}", number)}; }
  Words operator()(double number) const { return {text("{}", number)}; }
  Words operator()(const std::vector<double>& numbers) const { return {list_text(numbers)}; }
  Words operator()(Interval range) const { return {text("{},{}", range.low, range.high)}; }
  Words operator()(const Rectangle& area) const {
    return {(*this)(area.x)[0] + "," + (*this)(area.y)[0] + (area.z ? "," + (*this)(*area.z)[0] : "")};
  }
  Words operator()(const auto& /*other*/) const { return {}; }

  Words operator()(const std::vector<Seed>& seeds) const {
    Words words;
    for (const auto& [at, label, range] : seeds) {
      words.push_back(text("{},{},{}{}{}", at.x, at.y, at.z, label || range ? text(",{}", label.value_or(1)) : "",
                           range ? "," + (*this)(*range)[0] : ""));
    }
    return words;
  }
};

}  // namespace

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
  Words words{"tessera-cli", task.name};
  Words flags{"-o", task.name + "-results"};
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Words file = find_file(request.inputs[i]);
    words.push_back(file[0]);
    add_choosing_flags(flags, file, i == 0 ? "" : task.inputs[i].name + "-");
  }
  words.insert(words.end(), flags.begin(), flags.end());
  return joined(words) + " " + flags_text(request.arguments, find_file);
}

std::string flags_text(const Arguments& arguments, const FileFinder& find_file) {
  return joined(flag_words(arguments, find_file));
}

std::vector<std::string> flag_words(const Arguments& arguments, const FileFinder& find_file) {
  Words flags;
  for (const auto& [name, value] : arguments.values()) {
    if (const bool* on = std::get_if<bool>(&value); on && *on) flags.push_back("--" + name);
    for (const NamedData& input : data_in(value)) {
      const Words file = find_file ? find_file(input) : Words{input.name};
      flags.insert(flags.end(), {"--" + name, file[0]});
      add_choosing_flags(flags, file, name + "-");
    }
    for (const std::string& word : std::visit(Spelling(), value)) flags.insert(flags.end(), {"--" + name, word});
  }
  return flags;
}

}  // namespace tessera
