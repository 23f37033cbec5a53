#include "io/jobs/recipe/recipe.hpp"

#include <iomanip>
#include <set>
#include <sstream>
#include <utility>

#include "core/base/text.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {
namespace {

constexpr const char* recipe_mark = "tessera-recipe";

struct RecipeLine {
  Argv words;
  std::string comment;
};

RecipeLine split_line(std::string line) {
  if (line.ends_with('\r')) line.pop_back();
  RecipeLine split;
  std::istringstream rest(line);
  while ((rest >> std::ws).good() && rest.peek() != '#') {
    if (!(rest >> std::quoted(split.words.emplace_back()))) throw UsageError("a quotation is not closed");
  }
  std::getline(rest.ignore() >> std::ws, split.comment);
  return split;
}

void check_version(const Argv& words) {
  if (words.size() != 2 || words[0] != recipe_mark)
    throw UsageError(text("a recipe starts with the line '{} {}'", recipe_mark, recipe_version));
  if (words[1] != std::to_string(recipe_version))
    throw UsageError(text("it is a recipe of version {}, and this Tessera reads version {}", words[1], recipe_version));
}

/// Names become folders, columns and Python's keywords, so they are plain.
void claim_name(const std::string& name, std::set<std::string>& taken) {
  const bool plain = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                     name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  if (!plain) throw UsageError(text("'{}' cannot be a name: use small letters, digits and _", name));
  if (!taken.insert(name).second) throw UsageError(text("the name {} is taken", name));
}

Recipe::Input input_in(const RecipeLine& line, int number) {
  if (line.words.size() < 2) throw UsageError("an input needs a name");
  Recipe::Input input{.name = line.words[1], .help = line.comment, .line = number};
  auto word = line.words.begin() + 2;
  if (word != line.words.end() && !word->starts_with("--")) input.file = *word++;
  while (word != line.words.end()) {
    const std::string& flag = *word++;
    const OpenOption* option = flag.starts_with("--") ? open_option(flag.substr(2)) : nullptr;
    const bool is_bare = option && option->is_switch() && (word == line.words.end() || word->starts_with("--"));
    if (word == line.words.end() && !is_bare) throw UsageError(text("{} needs a value", flag));
    const std::string value = is_bare ? "yes" : *word++;
    if (flag == "--sample") {
      input.sample = value;
    } else {
      input.flags.insert(input.flags.end(), {flag, value});
    }
  }
  return input;
}

void add_statement(Recipe& recipe, const RecipeLine& line, int number, std::set<std::string>& names) {
  const Argv& words = line.words;
  if (words.size() > 2 && words[1] == "=") {
    claim_name(words[0], names);
    recipe.steps.push_back({words[0], words[2], {words.begin() + 3, words.end()}, number});
  } else if (words[0] == "input") {
    recipe.inputs.push_back(input_in(line, number));
    claim_name(recipe.inputs.back().name, names);
  } else if (words[0] == "convert") {
    recipe.steps.push_back({{}, words[0], {words.begin() + 1, words.end()}, number});
  } else {
    throw UsageError("a line must be 'input NAME', 'NAME = TASK ...' or 'convert OUTPUT FILE'");
  }
}

std::string line_of(const Argv& words, std::string comment = {}) {
  std::ostringstream line;
  for (const char* gap = ""; const std::string& word : words) {
    if (word.find_first_of("\r\n") != std::string::npos) throw Error("a recipe cannot hold a name with a line break");
    line << std::exchange(gap, " ");
    const bool bare = !word.empty() && word.find_first_of(" \t\v\f\"#") == std::string::npos;
    if (bare) {
      line << word;
    } else {
      line << std::quoted(word);
    }
  }
  std::ranges::replace_if(comment, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (!comment.empty()) line << (words.empty() ? "# " : "  # ") << comment;
  return line.str() + '\n';
}

}  // namespace

void about_line(const Recipe& recipe, int line, const std::function<void()>& work) {
  const std::string place = text("{}, line {}", recipe.name, line);
  try {
    work();
  } catch (const UsageError& error) {
    throw UsageError(place + ": " + error.what());
  } catch (const Error& error) {
    if (error.lacks_memory()) throw FileTooLarge(place, error.what());
    throw FileError(place, error.what());
  }
}

Recipe parse_recipe(const std::string& words, const std::string& name) {
  Recipe recipe{.name = name};
  // The results folder has one of this name for the samples.
  std::set<std::string> names{"samples"};
  bool marked = false;
  std::istringstream lines{std::string(without_byte_order_mark(words))};
  int number = 0;
  for (std::string written; std::getline(lines, written);) {
    about_line(recipe, ++number, [&] {
      const RecipeLine line = split_line(written);
      if (line.words.empty()) {
        if (recipe.about.empty()) recipe.about = line.comment;
      } else if (!std::exchange(marked, true)) {
        check_version(line.words);
      } else {
        add_statement(recipe, line, number, names);
      }
    });
  }
  if (recipe.steps.empty()) throw UsageError(name + ": the recipe has no steps");
  return recipe;
}

Recipe read_recipe(const Path& path) {
  const auto shipped = std::ranges::find(shipped_recipes(), path.string(), &Recipe::name);
  if (shipped != shipped_recipes().end() && !std::filesystem::is_regular_file(path)) return *shipped;
  Recipe recipe = parse_recipe(open_text(path).content, path);
  recipe.folder = path.parent_path();
  return recipe;
}

std::string recipe_text(const Recipe& recipe) {
  std::string all = line_of({recipe_mark, std::to_string(recipe_version)}) + line_of({}, recipe.about) + '\n';
  for (const Recipe::Input& input : recipe.inputs) {
    Argv words{"input", input.name};
    if (!input.file.empty()) words.push_back(input.file);
    words.insert(words.end(), input.flags.begin(), input.flags.end());
    if (!input.sample.empty()) words.insert(words.end(), {"--sample", input.sample});
    all += line_of(words, input.help);
  }
  all += '\n';
  for (const Recipe::Step& step : recipe.steps) {
    Argv words = step.name.empty() ? Argv{step.command} : Argv{step.name, "=", step.command};
    words.insert(words.end(), step.words.begin(), step.words.end());
    all += line_of(words);
  }
  return all;
}

}  // namespace tessera::io
