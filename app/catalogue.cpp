#include "app/catalogue.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/error.hpp"
#include "core/bcfcm/task.hpp"
#include "core/fluid/task.hpp"
#include "core/grow/task.hpp"
#include "core/multires/task.hpp"
#include "core/samples/echoes.hpp"
#include "core/soundspeed/task.hpp"
#include "core/task/part.hpp"
#include "core/watershed/task.hpp"
#include "cuda/backends.hpp"
#include "cuda/gpu.hpp"

namespace tessera {

const Catalogue& catalogue() {
  static const Catalogue all{.tasks = {on_any_part(on_one_band(bcfcm::task(TESSERA_GPU_BACKEND(bcfcm_backend)))),
                                       on_any_part(on_one_band(grow::task(TESSERA_GPU_BACKEND(grow_backend)))),
                                       on_any_part(watershed::task(TESSERA_GPU_BACKEND(watershed_backend))),
                                       on_any_part(multires::task(TESSERA_GPU_BACKEND(multires_backend))),
                                       fluid::task(TESSERA_GPU_BACKEND(fluid_backend)),
                                       soundspeed::task(TESSERA_GPU_BACKEND(soundspeed_backend))},
                             .samples = {{"brain", "Brain MRI", "A simulated T1 brain with a bias field", "bcfcm",
                                          [] { return brain_phantom(); }},
                                         {"torso", "Torso CT", "A simulated CT with seeds in bone, vessels and lungs",
                                          "grow", [] { return torso_phantom(); }},
                                         {"landscape", "Landscape", "Simulated farmland from the air, in four bands",
                                          "multires", [] { return landscape_phantom(); }},
                                         {"pair", "Brain pair", "A simulated T1 brain and a deformed T2 follow-up",
                                          "register", [] { return pair_phantom(); }},
                                         {"echoes", "Ultrasound", "Simulated channel data from a medium of 1480 m/s",
                                          "soundspeed", [] { return echo_phantom(); }}},
                             .gpu = [] {
                               static std::once_flag reserved;
                               std::call_once(reserved, gpu::reserve_pinned_memory);
                               return gpu::status();
                             }};
  return all;
}

const Task& task_named(const std::string& name) {
  const auto found = std::ranges::find(catalogue().tasks, name, &Task::name);
  if (found == catalogue().tasks.end()) throw UsageError("there is no task called " + name);
  return *found;
}

}  // namespace tessera
