// A scene that is too large for memory, in small: blocks of it side by side, on which a task can learn and choose.
#pragma once

#include "io/commands/requests.hpp"

namespace tessera::cli {

/// The task's request on such a collage of about this many pixels at most. Its blocks are those that hold samples, or
/// without any, scattered ones. `arguments` have their labels still unread. Only those with samples are passed on.
Request rehearsal_of(const Task& task, const io::TaskCommand& command, const Arguments& arguments,
                     const io::LargeScene& scene, std::int64_t pixels, std::vector<std::string>& warnings,
                     Context& context);

}  // namespace tessera::cli
