// Networks as sessions of ONNX Runtime.
#pragma once

#include <optional>

#include "core/network/runtime.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Where a session runs.
struct SessionPlace {
  std::optional<int> gpu;
  int threads = 1;
};

/// These throw GpuFailure if it cannot be opened on a GPU, and otherwise Error. On a GPU the graph has been run once,
/// since the first time takes a hundred times as long.
std::shared_ptr<const network::Session> open_session(const network::Graph& graph, SessionPlace place, Context& context);
std::shared_ptr<const network::Session> open_session(const Path& onnx_file, SessionPlace place);

}  // namespace tessera::io
