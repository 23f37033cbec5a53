#pragma once

#include "core/document/workspace.hpp"
#include "core/task/context.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

// The .tessera file, which docs/saved-work.md describes.

/// The newest format. Work is written in the oldest one that holds it.
constexpr int workspace_version = 8;

void write_workspace(const Workspace& workspace, const Destination& to, const std::stop_token& stop = {});

/// The same with the large arrays in files of their own, in a folder beside it. Those that this process has written
/// there before, and that have not changed, are not written again.
void write_backup(const Workspace& workspace, const Path& path, const std::stop_token& stop = {});
void remove_backup(const Path& path);

/// The names of the opened images in either, from its header alone. None if that cannot be read.
std::vector<std::string> images_in_workspace(const Path& path);

/// Reads either. The layers come ready to be shown.
Workspace read_workspace(const Path& path, Context& context);

}  // namespace tessera::io
