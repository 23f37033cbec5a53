#include "core/base/text.hpp"
#include "core/image/chain.hpp"
#include "core/image/summary.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/layer_files.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/transform/transform.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/load/load.hpp"

namespace tessera::io {

namespace {

/// The labels that an image holds, unless it seems to be a picture.
std::optional<Labels> labels_in(const Data& data) try {
  if (kind_of(data) == Kind::labels || kind_of(data) == Kind::regions)
    return std::get<Labels>(converted(data, Kind::labels));
  const Image& image = grid_of(data);
  if (image.channels() > 1) return {};
  Labels labels = std::get<Labels>(converted(image, Kind::labels));
  if (labels.styles.empty() && looks_like_intensities(labels.image.frames_as_slices())) return {};
  return labels;
} catch (const Error&) {
  return {};
}

/// Notes the files behind one that a flag has given, and its warnings.
void note_given(const NamedData& given, FinishedJob& done) {
  std::ranges::copy(files_behind(given), std::back_inserter(done.read));
  std::ranges::copy(warnings_about(given), std::back_inserter(done.outcome.result.warnings));
}

std::vector<Transform> transforms_of(const Job& job, FinishedJob& done, Context& context) {
  if (!job.find("transform")) throw UsageError("--transform is required");
  std::vector<Transform> transforms;
  for (const Source& source : job.sources.at("transform")) {
    const Data data = load_argument(job.task->parameters.at(0), source, {}, context);
    if (kind_of(data) != Kind::transform)
      throw Error(text("{} is {}, not a transform", source.name, kind_words(kind_of(data))));
    transforms.push_back(std::get<Transform>(data));
    note_given({source.name, data}, done);
  }
  return transforms;
}

bool goes_backward(const Job& job) { return job.arguments.find<bool>("backward").value_or(false); }

Image grid_for(const Job& job, const std::vector<Transform>& transforms, const Image& input, Context& context) {
  if (const Source* like = job.find("like")) return load_whole(*like, context).image().frame(0);
  // The frames of a series are aligned on their own grid.
  if (transforms[0].frames() > 1 && transforms[0].displacement.empty()) return input.frame(0);
  if (goes_backward(job) || transforms[0].displacement.empty())
    throw UsageError("--like must name the image whose grid the output is to have");
  return transforms[0].displacement.frame(0);
}

/// A transform that is used the wrong way round still gives a picture, so the grids are all that can tell.
void check_direction(bool backward, const std::vector<Transform>& transforms, const Image& input, const Image& like,
                     std::vector<std::string>& warnings) {
  const Image& field = transforms[0].displacement;
  const Image& at_fixed = backward ? input : like;
  const Image& at_moving = backward ? like : input;
  if (field.empty() || same_grid(field, at_fixed) || !same_grid(field, at_moving)) return;
  warnings.push_back(
      text("The {} lies on the transform's fixed grid and the {} does not. If it is the fixed image's, {} --backward.",
           backward ? "reference" : "input", backward ? "input" : "reference", backward ? "leave out" : "add"));
}

FinishedJob apply_to_points(const Job& job, const Destination& to, Context& context) {
  if (!has_extension(job.output, ".csv")) throw UsageError("points are written as .csv");
  refuse_flags(job.input().options, "the input is a table of points");
  if (job.arguments.has("interpolation")) throw UsageError("--interpolation has no effect: points are moved exactly");
  FinishedJob done = start_of(job);
  if (const Source* like = job.find("like")) {
    refuse_flags(like->options, "points lie on no grid");
    done.outcome.result.warnings.emplace_back("--like is not needed for points, which lie on no grid.");
  }
  const std::vector<Transform> transforms = transforms_of(job, done, context);
  const int axes = std::ranges::any_of(transforms, &Transform::flat) ? 2 : 3;
  // An image is read where the chain leads, so a point that goes along with it takes the chain the other way.
  const std::size_t count =
      move_points(*job.input().file(), to.sparing(done.read), Chain(transforms, !goes_backward(job)), axes);
  done.outcome.result.summary = text("{} point{} moved", count, count == 1 ? "" : "s");
  return done;
}

}  // namespace

FinishedJob carry(const Job& job, Context& context) {
  FinishedJob done = start_of(job);
  TaskResult& result = done.outcome.result;
  const bool backward = goes_backward(job);
  const std::vector<Transform> transforms = transforms_of(job, done, context);
  const NamedData input = load_whole(job.input(), context);
  std::ranges::copy(input.image().metadata().warnings, std::back_inserter(result.warnings));
  const Image like = grid_for(job, transforms, input.image(), context);
  std::ranges::copy(files_behind({job.input().name, input.data}), std::back_inserter(done.read));
  if (const Source* given = job.find("like")) note_given({given->name, like}, done);
  check_direction(backward, transforms, input.image(), like, result.warnings);

  const std::string interpolation = job.arguments.find<std::string>("interpolation").value_or("");
  const bool may_be_labels = interpolation.empty() || interpolation == "nearest";
  auto labels = may_be_labels ? labels_in(input.data) : std::nullopt;
  const Interpolation how = labels || interpolation == "nearest" ? Interpolation::nearest
                            : interpolation == "cubic"           ? Interpolation::cubic
                                                                 : Interpolation::linear;
  const Image voxels = labels ? labels->image : std::get<Image>(converted(input.data, Kind::image));
  const auto pulled = [&](const Image& image) {
    return pull_across(transforms, backward, in_system_of(like, image, how), like, how);
  };
  Image moved = labels ? pulled_whole(voxels, pulled) : pulled(voxels);
  if (!voxels.metadata().gradients.empty())
    result.warnings.emplace_back("The diffusion directions would have to be turned with the image, and are left out.");
  moved.metadata().identity = like.metadata().identity;
  if (const Summary all = summarise(moved); all.valid_voxels == 0 || (all.min == 0 && all.max == 0))
    result.warnings.emplace_back("Nothing of the input lands on the reference.");
  if (labels) labels->image = moved;
  result.products = {{"result", labels ? Data(*labels) : Data(moved)}};
  result.summary = labels ? "Carried as labels, by the nearest voxel" : "Resampled as an image";
  done.reference = like;
  return done;
}

FinishedJob apply(const Job& job, const Destination& to, Context& context) {
  if (job.input().file() && is_table_name(*job.input().file())) return apply_to_points(job, to, context);
  writer_for(job.output);
  FinishedJob done = carry(job, context);
  TaskResult& result = done.outcome.result;
  const Data& moved = result.at("result");
  const std::string name = Path(job.input().name).stem().stem();
  const auto write = [&](const Data& data, const Destination& file) {
    save({name, data}, {done.reference, done.reference}, file, context.stop);
  };
  if (const std::string layers = write_whole(moved, to.sparing(done.read), write); !layers.empty())
    result.summary += ". " + layers;
  if (const auto sheared = shear_warning(grid_of(moved), job.output)) result.warnings.push_back(*sheared);
  return done;
}

}  // namespace tessera::io
