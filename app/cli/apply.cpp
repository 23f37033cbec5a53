#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/image/chain.hpp"
#include "core/image/summary.hpp"
#include "io/export/save.hpp"
#include "io/raster/reproject.hpp"
#include "io/transform/transform.hpp"

namespace tessera::cli {

namespace {

/// The labels that an image holds, unless it seems to be a picture.
std::optional<Labels> labels_in(const Image& image) try {
  if (image.channels() > 1 || image.frames() > 1) return {};
  Labels labels = std::get<Labels>(converted(image, Kind::labels));
  if (labels.styles.empty() && looks_like_intensities(labels.image)) return {};
  return labels;
} catch (const Error&) {
  return {};
}

Image grid_for(const ApplyCommand& command, const std::vector<Transform>& transforms, Context& context) {
  if (!command.like.empty()) return io::open_image(command.like, context, command.opening_like).image.frame(0);
  if (command.backward || transforms[0].displacement.empty())
    throw UsageError("--like must name the image whose grid the output is to have");
  return transforms[0].displacement;
}

/// A transform that is used the wrong way round still gives a picture, so the grids are all that can tell.
void check_direction(const ApplyCommand& command, const std::vector<Transform>& transforms, const Image& input,
                     const Image& like) {
  const Image& field = transforms[0].displacement;
  const Image &at_fixed = command.backward ? input : like, &at_moving = command.backward ? like : input;
  if (field.empty() || same_grid(field, at_fixed) || !same_grid(field, at_moving)) return;
  warn(
      {text("The {} lies on the transform's fixed grid and the {} does not. If it is the fixed image's, {} --backward.",
            command.backward ? "reference" : "input", command.backward ? "input" : "reference",
            command.backward ? "leave out" : "add")});
}

}  // namespace

void apply(const ApplyCommand& command, Context& context) {
  const bool points = io::has_ending(command.input, ".csv");
  if (!points) io::check_ending(command.output);
  std::vector<io::Path> read{command.input, command.like};
  std::vector<Transform> transforms;
  for (const std::string& path : command.transforms) {
    transforms.push_back(io::read_transform(path, context));
    std::ranges::copy(io::files_behind({path, transforms.back()}), std::back_inserter(read));
  }
  io::protect_inputs(command.output, read);
  const bool flat = std::ranges::any_of(transforms, &Transform::flat);
  if (points) {
    if (!io::has_ending(command.output, ".csv")) throw UsageError("points are written as .csv");
    // An image is read where the chain leads, so a point that goes along with it takes the chain the other way.
    const std::size_t count =
        io::move_points(command.input, command.output, Chain(transforms, !command.backward), flat ? 2 : 3);
    return print(text("{} points moved\n", count));
  }

  const NamedImage input = io::open_image(command.input, context, command.opening);
  warn(input.image.metadata().warnings);
  const Image like = grid_for(command, transforms, context);
  io::protect_inputs(command.output, io::files_behind(input));
  io::protect_inputs(command.output, io::files_behind({command.like, like}));
  check_direction(command, transforms, input.image, like);

  auto labels =
      command.interpolation.empty() || command.interpolation == "nearest" ? labels_in(input.image) : std::nullopt;
  const Interpolation how = labels || command.interpolation == "nearest" ? Interpolation::nearest
                            : command.interpolation == "cubic"           ? Interpolation::cubic
                                                                         : Interpolation::linear;
  const Image source = io::in_system_of(like, labels ? labels->image : input.image, how);
  const Image moved = pull_across(transforms, command.backward, source, like, how);
  if (const Summary all = summarise(moved); all.valid_voxels == 0 || (all.min == 0 && all.max == 0))
    warn({"Nothing of the input lands on the reference."});
  if (labels) labels->image = moved;
  io::save({input.name, labels ? Data(*labels) : Data(moved)}, {like, like}, command.output, context.stop);
  print(labels ? "Carried as labels, by the nearest voxel\n" : "Resampled as an image\n");
}

}  // namespace tessera::cli
