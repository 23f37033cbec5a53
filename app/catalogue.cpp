#include "app/catalogue.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/error.hpp"
#include "core/methods/accuracy/task.hpp"
#include "core/methods/bcfcm/task.hpp"
#include "core/methods/beamform/task.hpp"
#include "core/methods/brain/task.hpp"
#include "core/methods/calculate/task.hpp"
#include "core/methods/change/task.hpp"
#include "core/methods/classify/task.hpp"
#include "core/methods/compare/task.hpp"
#include "core/methods/composite/seasons.hpp"
#include "core/methods/composite/task.hpp"
#include "core/methods/filter/task.hpp"
#include "core/methods/grow/task.hpp"
#include "core/methods/instances/task.hpp"
#include "core/methods/motion/task.hpp"
#include "core/methods/multires/task.hpp"
#include "core/methods/objects/task.hpp"
#include "core/methods/predict/task.hpp"
#include "core/methods/prompt/task.hpp"
#include "core/methods/recist/task.hpp"
#include "core/methods/registration/task.hpp"
#include "core/methods/soundspeed/task.hpp"
#include "core/methods/strokes/task.hpp"
#include "core/methods/tidy/task.hpp"
#include "core/methods/track/task.hpp"
#include "core/methods/watershed/task.hpp"
#include "core/samples/echoes.hpp"
#include "core/task/part.hpp"
#include "cuda/backends.hpp"
#include "cuda/gpu.hpp"
#include "io/networks/networks.hpp"

namespace tessera {

namespace {

std::vector<Task> tasks() {
  const Task tissues = bcfcm::task(TESSERA_GPU_BACKEND(bcfcm_backend), TESSERA_GPU_BACKEND(bcfcm_joiner));
  const objects::Engines for_objects{TESSERA_GPU_BACKEND(multires_backend), TESSERA_GPU_BACKEND(objects_measurer),
                                     &io::networks()};
  const auto by_seasons = [](Task task) {
    return composite::by_seasons(on_any_part(std::move(task)), TESSERA_GPU_BACKEND(compositor));
  };
  return {on_any_part(on_one_band(tissues, bcfcm::has_contrasts)),
          on_any_part(on_one_band(grow::task(TESSERA_GPU_BACKEND(grow_backend)))),
          on_any_part(watershed::task(TESSERA_GPU_BACKEND(watershed_backend))),
          by_seasons(multires::task(TESSERA_GPU_BACKEND(multires_backend))),
          with_box_as_mask(registration::task(TESSERA_GPU_BACKEND(registration_backend))),
          soundspeed::task(TESSERA_GPU_BACKEND(soundspeed_backend)),
          on_any_part(on_one_band(brain::task(TESSERA_GPU_BACKEND(brain_engines)))),
          on_any_part(strokes::task(TESSERA_GPU_BACKEND(strokes_segmenter))),
          compare::task(TESSERA_GPU_BACKEND(compare_ruler)),
          tidy::task(TESSERA_GPU_BACKEND(tidy_steps)),
          on_any_part(calculate::task(TESSERA_GPU_BACKEND(calculate_engines))),
          by_seasons(objects::task(for_objects)),
          by_seasons(classify::task({for_objects, TESSERA_GPU_BACKEND(forest_voter)})),
          change::task({TESSERA_GPU_BACKEND(registration_backend), for_objects, TESSERA_GPU_BACKEND(visits_engines),
                        TESSERA_GPU_BACKEND(calculate_engines), TESSERA_GPU_BACKEND(filterer)}),
          on_any_part(filter::task(TESSERA_GPU_BACKEND(filterer))),
          track::task(TESSERA_GPU_BACKEND(tracker)),
          motion::task(TESSERA_GPU_BACKEND(motion_corrector)),
          recist::task(TESSERA_GPU_BACKEND(visits_engines)),
          on_any_part(composite::task(TESSERA_GPU_BACKEND(compositor))),
          on_any_part(instances::task({TESSERA_GPU_BACKEND(filterer), TESSERA_GPU_BACKEND(watershed_backend)})),
          accuracy::sampling_task(),
          accuracy::task(),
          on_any_part(prompt::task(io::networks(), TESSERA_GPU_BACKEND(strokes_segmenter))),
          on_any_part(predict::task(io::networks())),
          beamform::task(TESSERA_GPU_BACKEND(soundspeed_backend))};
}

std::vector<Sample> samples() {
  return {{"brain", "Brain MRI", "A simulated T1 head with a bias field", "brain", [] { return head_phantom(); }},
          {"torso", "Torso CT", "A simulated CT with seeds in bone, vessels and lungs", "grow",
           [] { return torso_phantom(); }},
          {"landscape", "Landscape", "Simulated farmland from the air, in four bands", "multires",
           [] { return landscape_phantom(); }},
          {"pair", "Brain pair", "A simulated T1 brain and a deformed T2 follow-up", "register",
           [] { return pair_phantom(); }},
          {"echoes", "Ultrasound", "Simulated channel data from a medium of 1480 m/s", "soundspeed",
           [] { return echo_phantom(); }}};
}

std::shared_ptr<Gpu> ready_gpu() {
  static std::once_flag reserved;
  std::call_once(reserved, gpu::reserve_pinned_memory);
  return gpu::usual();
}

}  // namespace

const Catalogue& catalogue() {
  static const Catalogue all{tasks(), samples(), ready_gpu};
  return all;
}

const Task& task_named(const std::string& name) {
  const auto found = std::ranges::find(catalogue().tasks, name, &Task::name);
  if (found == catalogue().tasks.end()) throw UsageError("there is no task called " + name);
  return *found;
}

}  // namespace tessera
