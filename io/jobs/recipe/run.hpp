#pragma once

#include "io/jobs/recipe/plan.hpp"
#include "io/jobs/runner.hpp"

namespace tessera::io {

struct FinishedStep : FinishedJob {
  std::string name;
  std::string root;  ///< The recipe's input on whose grid its results lie.
};

struct RecipeOutcome {
  std::vector<FinishedStep> steps;  ///< Those that are tasks.
  std::string summary;
  std::vector<std::string> warnings;
  std::vector<std::string> files;  ///< All that were written, from the results folder.
};

/// Checks that the steps fit into memory, runs them, with the data staying on the GPU between them, and then writes all
/// results. Until they are whole, those of an earlier run stay as they are. A step that is streamed leaves files, which
/// later ones read. `options.device` is overruled by a step's own.
RecipeOutcome run_recipe(const RecipePlan& plan, ResultsFolder& folder, const RunOptions& options, Context& context,
                         Runner::Settings settings = Runner::Settings());

}  // namespace tessera::io
