#pragma once

#include "core/compute/host_loops.hpp"
#include "core/task/context.hpp"

namespace tessera::compute {

/// The host's loops for a method, which also reports its progress.
class CpuLoops : public HostLoops {
 public:
  explicit CpuLoops(Context& context) : HostLoops(context.stop), context_(context) {}
  Context& context() const { return context_; }

 private:
  Context& context_;
};

}  // namespace tessera::compute
