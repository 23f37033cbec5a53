// A recipe whose inputs are known and whose every line has been checked.
#pragma once

#include "io/export/results_folder.hpp"
#include "io/recipes/recipe.hpp"

namespace tessera::io {

/// A file for each input by its name, flags for it by NAME-FLAG, as in `scan-series`, and flags for a step by
/// STEP.FLAG.
using RecipeInputs = std::map<std::string, std::string>;

/// The input that such a key is about, and the flag with its dashes, if any. A dash in a name stands for _.
std::optional<std::pair<const Recipe::Input*, std::string>> input_for(const Recipe& recipe, const std::string& key);

/// Whether a key is about one of the recipe's inputs or steps.
bool takes_key(const Recipe& recipe, const std::string& key);

struct FinishedStep {
  std::string name;
  const Task* task = nullptr;
  Request request;
  Outcome outcome;
  InputFlags flags;
  std::string root;  ///< The recipe's input on whose grid its results lie.
};

struct RecipeOutcome {
  std::vector<FinishedStep> steps;  ///< Those that are tasks.
  std::string summary;
  Words warnings;
  Words files;  ///< All that were written, from the results folder.
};

class RecipePlan {
 public:
  /// Reads no image. Throws UsageError, naming the line, for a task, flag, name or kind of data that does not fit, and
  /// Error for a file that is not there. Words in `given` may stand for `held` data. The tasks must outlive it.
  RecipePlan(Recipe recipe, std::span<const Task> tasks, const RecipeInputs& given, Held held = {});

  /// Its inputs, and its own file.
  std::vector<Path> files() const;

  /// Runs all steps, between which data stays on the card, and then writes all results. Until they are whole, those of
  /// an earlier run stay as they are. `options.device` is overruled by a step's own.
  RecipeOutcome run(ResultsFolder& folder, const RunOptions& options, Context& context) const;
  RecipeOutcome run(const Path& folder, const RunOptions& options, Context& context) const;

 private:
  struct Source {
    std::string file;
    OpenOptions options;
  };

  /// What a word may stand for: an input, whose kind is not known before it is read, or an earlier step's output.
  struct Named {
    std::optional<Kind> kind;
    std::string root;
  };

  struct Planned {
    Recipe::Step step;
    const Task* task = nullptr;
    std::variant<TaskCommand, ApplyCommand, ConvertCommand> command{};
    bool on_cpu = false;
    std::string root{};
  };

  void bind_inputs(const RecipeInputs& given);
  Named named(const std::string& word) const;
  /// Checks that a word names data of one of the kinds, and turns an input's name into its file and flags.
  Named resolve(std::string& word, OpenOptions& options, const std::vector<Kind>& kinds) const;
  Planned plan_task(Recipe::Step step) const;
  Planned plan_apply(const Recipe::Step& step) const;
  Planned plan_convert(const Recipe::Step& step) const;

  Recipe recipe_;
  std::span<const Task> tasks_;
  Held held_;
  std::map<std::string, Source> sources_;
  std::vector<Planned> steps_;

  friend class RecipeRun;
};

}  // namespace tessera::io
