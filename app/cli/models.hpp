#pragma once

#include <CLI/CLI.hpp>

#include "core/task/context.hpp"

namespace tessera::cli {

/// Adds `models` with `list`, `get` and `remove`. The context must outlive the parsing.
void add_models(CLI::App& app, Context& context);

}  // namespace tessera::cli
