// What runs networks, as the methods see it. io/networks has the one that does.
#pragma once

#include <set>

#include "core/network/builder.hpp"
#include "core/network/pretrained.hpp"
#include "core/task/task.hpp"

namespace tessera::network {

/// What a network says of itself.
struct Signature {
  std::vector<Port> inputs, outputs;
  std::map<std::string, std::string> metadata{};
};

/// A network that is ready on one device. Any number of threads may run it.
class Session {
 public:
  virtual ~Session() = default;
  virtual const Signature& signature() const = 0;
  /// Gives all outputs as floats. Those in `resident` stay where they were made, and serve only as inputs of sessions
  /// on the same device. Throws Cancelled when stopped, GpuFailure if a GPU fails, and otherwise Error.
  virtual Tensors run(const Tensors& inputs, const std::set<std::string>& resident, Context& context) const = 0;
};

/// How a network is put together from published weights.
struct Design {
  std::string name;  ///< Tells it from all others, also from itself at another size.
  Pretrained weights;
  std::function<void(Builder&)> build;
  std::int64_t host_bytes = 0;  ///< About what opening and running it on the CPU takes.
};

/// It keeps the last sessions that it has opened, so that asking again costs nothing. Any thread may call it.
class Runtime {
 public:
  virtual ~Runtime() = default;
  /// Fetches the weights if need be. On the CPU a session has as many threads as a parallel loop here would.
  virtual std::shared_ptr<const Session> open(const Design& design, Device device, Context& context) = 0;
  /// The same for an ONNX file.
  virtual std::shared_ptr<const Session> open(const std::string& file, Device device, Context& context) = 0;
  /// Why networks cannot run on a GPU, with the remedy; or nothing.
  virtual std::string gpu_objection() = 0;
};

}  // namespace tessera::network
