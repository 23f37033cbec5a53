#pragma once

#include <QWidget>

#include "io/jobs/recipe/plan.hpp"

namespace tessera::ui {

struct RecipeOrder {
  io::RecipeInputs inputs;
  io::Path folder;
  bool samples = false;  ///< In place of the inputs.
};

/// Asks for a file for each input, and a folder for the results. `shown` is the file of the image on show, if any;
/// the first input starts with that unless it has a file of its own.
void ask_for_recipe_inputs(QWidget* window, const io::Recipe& recipe, const std::optional<FileSource>& shown,
                           const std::function<void(const RecipeOrder&)>& chosen);

}  // namespace tessera::ui
