// What was done in the window, as a recipe or as Python.
#pragma once

#include "core/document/workspace.hpp"
#include "io/file/destination.hpp"
#include "io/jobs/recipe/recipe.hpp"

namespace tessera::io {

/// A recipe, and what it needs that was in no file.
struct History {
  Recipe recipe;
  std::vector<Layer> layers;                 ///< To be saved as work, with the images that they belong to.
  std::map<LayerId, int> namesakes;          ///< For those that share a name in the whole work: which each is, from 1.
  std::map<std::string, std::string> texts;  ///< By the name of their input.
  std::vector<std::string> warnings;         ///< About what was done and is not in it.
};

/// The runs whose results are still in the work, and those that they built on. Inputs that were in no file are given
/// files whose names start with `stem`. Throws Error if there are no such runs, or what one took has changed since.
History history_of(const Workspace& work, std::span<const Task> tasks, const std::string& stem);

/// Writes the recipe, with the files that it needs as its companions.
void write_history(const History& history, const Destination& to, const std::stop_token& stop = {});

/// A script that does the same. It reads the layers that were in no file from saved work at `work_file`.
std::string python_of(const History& history, std::span<const Task> tasks, const std::string& work_file);

}  // namespace tessera::io
