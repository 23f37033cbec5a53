#pragma once

#include "core/document/workspace.hpp"
#include "core/task/context.hpp"
#include "io/path.hpp"

namespace tessera::io {

// The .tessera file, which docs/saved-work.md describes.

constexpr int workspace_version = 1;

void write_workspace(const Workspace& workspace, const Path& path, const std::stop_token& stop = {});

/// The layers come ready to be shown.
Workspace read_workspace(const Path& path, Context& context);

}  // namespace tessera::io
