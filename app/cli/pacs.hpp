#pragma once

#include <CLI/CLI.hpp>

#include "core/task/context.hpp"

namespace tessera::cli {

/// The command `pacs` with those under it. The context must outlive the parsing.
void add_pacs(CLI::App& app, Context& context);

}  // namespace tessera::cli
