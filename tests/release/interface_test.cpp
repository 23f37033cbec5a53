// The names that users' scripts rely on, gathered from the program itself and held against interface.json.
#include <regex>
#include <set>

#include "core/base/text.hpp"
#include "tests/app/task_commands.hpp"

namespace tessera::test {
namespace {

/// By command: its flags, files, report keys as `results.KEY`, and columns as `FILE N: TITLE`.
using Interface = std::map<std::string, std::set<std::string>>;

std::set<std::string> matches_in(const std::string& help, const std::regex& pattern) {
  return {std::sregex_token_iterator(help.begin(), help.end(), pattern, 1), {}};
}

/// Adds the flags of a command, and of all commands below it.
void add_flags(const std::vector<std::string>& command, Interface& interface) {
  std::vector<std::string> asking = command;
  asking.emplace_back("--help");
  const std::string help = cli(asking).out;
  std::string name;
  for (const std::string& word : command) name += (name.empty() ? "" : " ") + word;
  interface[name].merge(matches_in(help, std::regex(R"(\n  (?:-\w,| ) *(--[a-z-]+))")));
  const std::size_t list = help.find("SUBCOMMANDS:");
  if (list == std::string::npos) return;
  for (const std::string& inner : matches_in(help.substr(list), std::regex(R"(\n  ([a-z]+))"))) {
    asking.back() = inner;
    add_flags(asking, interface);
  }
}

void add_keys(const Json& object, const std::string& prefix, std::set<std::string>& names) {
  for (const auto& entry : object.items()) names.insert(prefix + entry.key());
}

/// Columns keep their places too, so that a script may count them.
void add_columns(const io::Path& table, std::set<std::string>& names) {
  const std::string content = read_text(table);
  std::istringstream header(content.substr(0, content.find_first_of("\r\n")));
  int place = 0;
  for (std::string title; std::getline(header, title, ',');)
    names.insert(text("{} {}: {}", table.filename().string(), ++place, title));
}

void add_results(const std::string& task, const std::string& line, std::set<std::string>& names) {
  const TemporaryFolder folder;
  std::vector<std::string> words = command_with_inputs(line, folder.path());
  words.insert(words.begin(), task);
  const Json report = report_of(words, folder / "results");
  add_keys(report, "", names);
  add_keys(report["parameters"], "parameters.", names);
  add_keys(report["results"], "results.", names);
  add_keys(report["runs"][0], "runs.", names);
  // Only a GPU gives this one.
  names.erase("runs.input_was_resident");
  for (const io::Path& file : std::filesystem::directory_iterator(folder / "results")) {
    names.insert(file.filename());
    if (file.extension() == ".csv") add_columns(file, names);
  }
}

Interface present_interface() {
  Interface interface;
  add_flags({}, interface);
  for (const Task& task : catalogue().tasks) REQUIRE(task_commands.contains(task.name));
  for (const auto& [task, line] : task_commands) add_results(task, line, interface[task]);
  const TemporaryFolder folder;
  for (const char* file : {"scan.nii", "scene.tif"}) {
    write_task_input(folder / file);
    add_keys(Json::parse(cli({"info", folder / file, "--json"}).out)["images"][0], "", interface["info"]);
  }
  return interface;
}

/// Those of `all` that `other` lacks.
std::vector<std::string> only_in(const Interface& all, Interface other) {
  std::vector<std::string> lacking;
  for (const auto& [command, names] : all) {
    for (const std::string& name : names) {
      if (!other[command].contains(name)) lacking.push_back(text("{}: {}", command, name));
    }
  }
  return lacking;
}

/// A line for each command.
std::string interface_text(const Interface& interface) {
  std::string lines;
  for (const auto& [command, names] : interface)
    lines += text("{}\n{}: {}", lines.empty() ? "{" : ",", Json(command).dump(), Json(names).dump());
  return lines + "\n}\n";
}

}  // namespace

TEST_CASE("every command keeps its flags, files, report keys and columns") {
  const io::Path file = io::Path(TESSERA_FIXTURES) / "../release/interface.json";
  Interface recorded = read_json(file);
  const Interface present = present_interface();
  CHECK_THAT(joined(only_in(recorded, present)), Catch::Matchers::Equals(""));
  if (std::getenv("TESSERA_RECORD_INTERFACE")) {  // NOLINT(concurrency-mt-unsafe)
    for (auto [command, names] : present) recorded[command].merge(names);
    write_text(file, interface_text(recorded));
  }
  INFO("These names are new. Run the test once with TESSERA_RECORD_INTERFACE=1 to promise them.");
  CHECK_THAT(joined(only_in(present, recorded)), Catch::Matchers::Equals(""));
}

}  // namespace tessera::test
