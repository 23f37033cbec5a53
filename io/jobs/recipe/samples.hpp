#pragma once

#include "io/jobs/recipe/plan.hpp"

namespace tessera::io {

/// Writes the built-in sample that each of a recipe's inputs names into `results`/samples, as the kind of file that a
/// user would have. Those that are there already stay. Throws UsageError if an input names none.
RecipeInputs write_samples(const Recipe& recipe, const Path& results, Context& context);

}  // namespace tessera::io
