#pragma once

#include "core/methods/bcfcm/contrasts.hpp"
#include "core/methods/brain/brain.hpp"
#include "core/methods/calculate/calculate.hpp"
#include "core/methods/classify/voting.hpp"
#include "core/methods/compare/compare.hpp"
#include "core/methods/composite/composite.hpp"
#include "core/methods/filter/filter.hpp"
#include "core/methods/grow/grow.hpp"
#include "core/methods/motion/motion.hpp"
#include "core/methods/multires/multires.hpp"
#include "core/methods/objects/objects.hpp"
#include "core/methods/registration/backend.hpp"
#include "core/methods/soundspeed/backend.hpp"
#include "core/methods/strokes/strokes.hpp"
#include "core/methods/tidy/tidy.hpp"
#include "core/methods/track/track.hpp"
#include "core/methods/visits/visits.hpp"
#include "core/methods/watershed/watershed.hpp"

/// A GPU back end, or null in a build without CUDA.
#ifdef TESSERA_CUDA
#define TESSERA_GPU_BACKEND(name) ::tessera::gpu::name
#else
#define TESSERA_GPU_BACKEND(name) nullptr
#endif

namespace tessera::gpu {

std::unique_ptr<bcfcm::Backend> bcfcm_backend(Context& context);
bcfcm::Result bcfcm_joiner(const std::vector<bcfcm::Result>& alone, const bcfcm::Params& params, Context& context);
brain::Engines brain_engines();
calculate::Engines calculate_engines();
std::vector<float> compare_ruler(const compare::Namesakes& pair, Context& context);
composite::Composite compositor(const Image& series, const composite::Plan& plan, Context& context);
filter::Filtered filterer(const Image& image, const filter::Params& params, Context& context);
std::vector<classify::Vote> forest_voter(const classify::Ballot& ballot, Context& context);
std::unique_ptr<registration::Backend> registration_backend(Context& context);
std::unique_ptr<grow::Backend> grow_backend(Context& context);
std::unique_ptr<multires::Backend> multires_backend(Context& context);
objects::Measures objects_measurer(const Image& image, const objects::Objects& given, const objects::Plan& plan,
                                   Context& context);
std::unique_ptr<soundspeed::Backend> soundspeed_backend(Context& context);
strokes::Result strokes_segmenter(const Image& image, const strokes::Drawing& drawing, const strokes::Params& params,
                                  Context& context);
tidy::Steps tidy_steps();
motion::Corrected motion_corrector(const Image& series, const motion::Params& params, Context& context);
track::Followed tracker(const track::Problem& problem, Context& context);
visits::Engines visits_engines();
std::unique_ptr<watershed::Backend> watershed_backend(Context& context);

}  // namespace tessera::gpu
