#include "io/jobs/recipe/samples.hpp"

#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/lesions.hpp"
#include "core/samples/strokes.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/save.hpp"

namespace tessera::io {
namespace {

constexpr double head_spacing_mm = 1.5, torso_spacing_mm = 2;
constexpr Extent landscape_size{1200, 900, 1};

/// The landscape's true cover, in the columns from one share of its width to another.
Labels cover_between(double left, double right) {
  const Labels cover = landscape_cover(landscape_size);
  const auto column = [](double share) { return static_cast<int>(share * landscape_size.x); };
  const Box strip{{column(left), 0, 0}, {column(right) - column(left), landscape_size.y, 1}};
  return {cropped(cover.image, strip), cover.styles};
}

Labels torso_strokes() {
  constexpr Label liver = 4;
  Labels strokes = strokes_for(torso_phantom(torso_spacing_mm).truth, {liver});
  strokes.styles[liver] = {"Liver", 0xDD8265};
  return strokes;
}

struct SampleFile {
  std::string name, ending;
  std::function<Data()> make;
};

const std::vector<SampleFile>& sample_files() {
  static const std::vector<SampleFile> all{
      {"head", ".nii.gz", [] { return head_phantom(head_spacing_mm).image; }},
      {"later-head", ".nii.gz", [] { return later_head(head_spacing_mm); }},
      {"flair", ".nii.gz", [] { return lesion_phantom(head_spacing_mm).visits.image; }},
      {"later-flair", ".nii.gz", [] { return lesion_phantom(head_spacing_mm).visits.partner; }},
      {"landscape", ".tif", [] { return landscape_phantom(landscape_size).image; }},
      {"landscape-west", ".tif", [] { return cover_between(0, 0.7); }},
      {"landscape-east", ".tif", [] { return cover_between(0.7, 1); }},
      {"torso", "", [] { return torso_phantom(torso_spacing_mm).image; }},
      {"torso-strokes", ".nrrd", torso_strokes}};
  return all;
}

}  // namespace

RecipeInputs write_samples(const Recipe& recipe, const Path& results, Context& context) {
  RecipeInputs given;
  for (const Recipe::Input& input : recipe.inputs) {
    const auto sample = std::ranges::find(sample_files(), input.sample, &SampleFile::name);
    if (sample == sample_files().end())
      throw UsageError(text("{} names no built-in sample for its input {}", recipe.name, input.name));
    const Path path = results / "samples" / (sample->name + sample->ending);
    given[input.name] = path;
    if (std::filesystem::exists(path)) continue;
    context.report("Drawing the samples", 0);
    about_file(path, [&] { std::filesystem::create_directories(path.parent_path()); });
    const NamedData made(sample->name, sample->make());
    if (sample->ending.empty()) {
      write_phantom_series(made.image(), path / "", context.stop);
    } else {
      save(made, {}, path, context.stop);
    }
  }
  return given;
}

}  // namespace tessera::io
