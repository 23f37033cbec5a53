#include "io/networks/networks.hpp"

#include <atomic>
#include <iostream>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/network/recent.hpp"
#include "io/networks/hub.hpp"
#include "io/networks/library.hpp"
#include "io/networks/session.hpp"
#include "io/networks/weights.hpp"

namespace tessera::io {
namespace {

std::atomic<bool> fetches_unasked = true;

Path checked_weights(const network::Pretrained& weights, Context& context) {
  const std::optional<Path> file = find_weights(weights);
  if (!file && !fetches_unasked)
    throw Error(text("this needs the model {}, which Help > Models fetches", weights_text(weights)));
  if (!file && !is_hub_offline()) std::cerr << fetching_text(weights) + '\n';
  if (!file) return fetch_weights(weights, context);
  try {
    require_published(*file, weights);
  } catch (const Error& error) {
    throw FileError(*file, text("{}. Fetch it again with: tessera-cli models get {}", error.what(), weights.name));
  }
  return *file;
}

class OnnxRuntime : public network::Runtime {
 public:
  std::shared_ptr<const network::Session> open(const network::Design& design, Device device,
                                               Context& context) override {
    return kept_or_opened(design.name, device, context, [&](SessionPlace place) {
      const network::Tensors weights = read_weights(checked_weights(design.weights, context));
      if (!place.gpu) require_memory(design.host_bytes, "do without the network, which takes that for any image");
      context.report("Opening " + design.name, 0);
      // On a GPU, whole matrix products on its tensor cores are quicker than fused attention in 32 bits.
      network::Builder builder(weights, !place.gpu);
      design.build(builder);
      return open_session(std::move(builder).finish(), place, context);
    });
  }

  std::shared_ptr<const network::Session> open(const std::string& file, Device device, Context& context) override {
    const auto changed =
        about_file(file, [&] { return std::filesystem::last_write_time(file).time_since_epoch().count(); });
    return kept_or_opened(text("{} {}", file, changed), device, context, [&](SessionPlace place) {
      context.report("Opening the network", 0);
      // A failure on a GPU must stay one, so that the CPU takes over.
      return place.gpu ? open_session(file, place) : about_file(file, [&] { return open_session(file, place); });
    });
  }

  std::string gpu_objection() override { return load_cuda_provider(); }

 private:
  template <class Open>
  std::shared_ptr<const network::Session> kept_or_opened(const std::string& name, Device device, const Context& context,
                                                         const Open& open_anew) {
    const bool on_gpu = device == Device::gpu;
    if (on_gpu && !gpu_objection().empty()) throw GpuFailure(gpu_objection());
    const SessionPlace place{on_gpu ? std::optional(context.resources.gpu->ordinal()) : std::nullopt, threads_in_use()};
    const std::string key = text("{} {} {}", name, on_gpu, place.gpu.value_or(place.threads));
    return kept_.get(key, [&] { return open_anew(place); });
  }

  /// SAM's four on two devices, and a few more.
  network::Recent<std::shared_ptr<const network::Session>> kept_{12};
};

}  // namespace

network::Runtime& networks() {
  // Its sessions are never taken down: CUDA may have gone before them when the program ends.
  static auto& only = *new OnnxRuntime;
  return only;
}

void stop_fetching_unasked() { fetches_unasked = false; }

}  // namespace tessera::io
