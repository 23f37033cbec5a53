// A recipe whose inputs are known, and whose every line has been checked and made a job.
#pragma once

#include "io/jobs/recipe/recipe.hpp"

namespace tessera::io {

/// A file for each input by its name, flags for it by NAME-FLAG, as in `scan-series`, and flags for a step by
/// STEP.FLAG.
using RecipeInputs = std::map<std::string, std::string>;

/// What such a key is about, if it is about an input.
struct InputKey {
  const Recipe::Input* input = nullptr;
  std::string option{};  ///< Empty for the input's file.
};

/// A dash in the key stands for _ in a name.
InputKey input_for(const Recipe& recipe, const std::string& key);

/// Whether a key is about one of the recipe's inputs or steps.
bool takes_key(const Recipe& recipe, const std::string& key);

struct PlannedStep {
  std::string name;  ///< A conversion has none.
  int line = 0;
  Job job;           ///< Where a source is a StepOutput, its name is that of an earlier step or STEP.OUTPUT.
  std::string root;  ///< The recipe's input on whose grid its results lie.

  bool is_task() const { return !job.task->is_conversion(); }
  /// Whether its results get a folder.
  bool is_saved() const { return is_task() && !name.starts_with('_'); }
};

class RecipePlan {
 public:
  /// Reads no image. Throws UsageError, naming the line, for a task, flag, name or kind of data that does not fit, and
  /// Error for a file that is not there. `in_memory` has inputs that are no files. The tasks must outlive it.
  RecipePlan(Recipe recipe, std::span<const Task> tasks, const RecipeInputs& given,
             const std::map<std::string, NamedData>& in_memory = {});

  const Recipe& recipe() const { return recipe_; }
  std::span<const Task> tasks() const { return tasks_; }
  const std::map<std::string, Source>& inputs() const { return inputs_; }
  const std::vector<PlannedStep>& steps() const { return steps_; }
  /// The step that the name of a StepOutput is from, or null.
  const PlannedStep* maker_of(const std::string& name) const;

  /// Its inputs, and its own file.
  std::vector<Path> files() const;

 private:
  /// What a word stands for: an input, whose kind is not known before it is read, or an earlier step's output.
  struct Named {
    std::optional<Kind> kind;
    std::string root;
  };

  void bind_inputs(const RecipeInputs& given, const std::map<std::string, NamedData>& in_memory);
  Named named(const std::string& word) const;
  /// Checks that a source names data of one of the kinds, and puts an input in the place of its name.
  Named resolve(Source& source, const std::vector<Kind>& kinds) const;
  PlannedStep plan(const Recipe::Step& step, const RecipeInputs& given) const;
  /// Has the step that a source names make that output, whatever files it writes.
  void pass_on(const Source& source);
  void check_export(const Job& job, std::optional<Kind> kind) const;

  Recipe recipe_;
  std::span<const Task> tasks_;
  std::map<std::string, Source> inputs_;
  std::vector<PlannedStep> steps_;
};

/// The job of a step, with every source a StepOutput. Files that options name are relative to `folder`.
Job job_of(const Recipe::Step& step, std::span<const Task> tasks, const Path& folder = {},
           const RecipeInputs& given = {});

}  // namespace tessera::io
