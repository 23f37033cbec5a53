// Prompts from a file.
#pragma once

#include "core/labels/label_style.hpp"
#include "core/task/data.hpp"
#include "core/task/prompt.hpp"

namespace tessera::prompt {

struct Listed {
  std::vector<Prompt> prompts;
  LabelStyles styles;
};

/// From a table with a row for each, or from features or labels: a point is a click, and anything larger gives its box
/// in the slice `across` an axis where it is largest. docs/prompts.md has the columns. Throws an Error that names the
/// file and the row.
Listed prompts_in(const NamedData& file, const Image& image, int across);

}  // namespace tessera::prompt
