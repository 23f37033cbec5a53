// A recipe as it is written. docs/recipes.md describes the text.
#pragma once

#include "io/jobs/text/flags.hpp"

namespace tessera::io {

constexpr int recipe_version = 1;

struct Recipe {
  struct Input {
    std::string name;
    std::string file{};    ///< Used unless another is given. It may be empty.
    Argv flags{};          ///< Those that choose the image in it, each with one value.
    std::string sample{};  ///< The built-in sample that can stand in for it.
    std::string help{};
    int line = 0;
  };

  struct Step {
    std::string name;     ///< A conversion has none.
    std::string command;  ///< A task, "apply" or "convert".
    Argv words;           ///< As on the command line, with inputs and earlier outputs in place of files.
    int line = 0;
  };

  std::string name{};   ///< Its file, or what a shipped one is called.
  Path folder{};        ///< Where the inputs' own files are looked for.
  std::string about{};  ///< Its first comment.
  std::vector<Input> inputs{};
  std::vector<Step> steps{};
};

/// Checks the grammar alone. Throws UsageError, naming the line, for what is no recipe of a known version.
Recipe parse_recipe(const std::string& words, const std::string& name);

/// The recipe in a file, or if there is no such file the shipped one of that name.
Recipe read_recipe(const Path& path);

const std::vector<Recipe>& shipped_recipes();

/// What `parse_recipe` reads back. Throws Error if a word holds a line break.
std::string recipe_text(const Recipe& recipe);

/// Runs `work`, and names a line of the recipe in any failure but a cancellation.
void about_line(const Recipe& recipe, int line, const std::function<void()>& work);

}  // namespace tessera::io
