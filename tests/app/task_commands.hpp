// A small command for every task of the catalogue, for the promises that must hold for all of them.
#pragma once

#include <sstream>

#include "core/samples/landscape.hpp"
#include "core/samples/lesions.hpp"
#include "core/samples/seasons.hpp"
#include "core/samples/series.hpp"
#include "core/samples/strokes.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/channel_files.hpp"
#include "tests/support/onnx_file.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {

/// Between them they ask for every optional output. Words with a dot name files that `command_with_inputs` makes.
inline const std::multimap<std::string, std::string> task_commands{
    {"brain", "head.nii"},
    {"brain", "head.nii --atlas scan.nii --atlas-labels tissues.nii"},
    {"bcfcm", "scan.nii --memberships"},
    {"grow", "scan.nii --seed 20,22,20"},
    {"watershed", "scan.nii"},
    {"watershed", "scene.tif"},
    {"strokes", "scan.nii --strokes strokes.nii"},
    {"tidy", "tissues.nii --fill-holes"},
    {"compare", "tissues.nii tissues.nii"},
    {"multires", "scene.tif --scale 20,40 --coarser 1"},
    {"calculate", "scene.tif --expression ndvi"},
    {"calculate", "scan.nii --with later.nii --expression a-b"},
    {"filter", "scan.nii --fill --median 4"},
    {"filter", "scene.tif --gaussian 2 --spacing 3"},
    {"objects", "scene.tif"},
    {"classify", "scene.tif --train cover.tif"},
    {"change", "scene.tif later.tif"},
    {"change", "scene.tif later.tif --index ndvi"},
    {"change", "cover.tif later-cover.tif"},
    {"composite", "dates.tif --months 6"},
    {"objects", "dates.tif --objects cover.tif"},
    {"classify", "dates.tif --train cover.tif --reference checked.gpkg"},
    {"instances", "canopy.tif"},
    {"instances", "scene.tif"},
    {"sample", "cover.tif --per-class 5"},
    {"accuracy", "cover.tif --reference checked.gpkg"},
    {"change", "flair.nii later-flair.nii --aligned"},
    {"recist", "flair.nii later-flair.nii --labels spots.nii --second-labels spots.nii --aligned"},
    {"register", "scan.nii later.nii --model shift"},
    {"register", "scan.nii later.nii --model shift --inverse --labels tissues.nii"},
    {"track", "cine.nii --labels ventricle.nii --start-frame 0"},
    {"prompt", "slab.nii --box 14,34,16,40,1"},
    {"predict", "scene.tif --model net.onnx"},
    {"motion", "series.nii"},
    {"soundspeed", "echoes.uff --speeds 1460:1500:20"},
    {"beamform", "echoes.uff --speed 1480 --iq --target 0,15 --inside 0,15,2 --outside 4,15,2 --line -3,15,3,15"}};

inline void write_task_input(const io::Path& path) {
  constexpr Extent scene{160, 120, 1};
  const std::map<std::string, std::function<Data()>> makers{
      {"head.nii", [] { return head_phantom(4).image; }},
      {"scan.nii", [] { return pair_phantom(4).image; }},
      {"slab.nii", [] { return cropped(pair_phantom(4).image, {{0, 0, 20}, {40, 44, 2}}); }},
      {"later.nii", [] { return pair_phantom(4).partner; }},
      {"tissues.nii", [] { return Labels{pair_phantom(4).truth, {{1, {"Fluid"}}}}; }},
      {"strokes.nii", [] { return strokes_for(pair_phantom(4).truth, {3}); }},
      {"flair.nii", [] { return lesion_phantom(4).visits.image; }},
      {"later-flair.nii", [] { return lesion_phantom(4).visits.partner; }},
      {"spots.nii", [] { return Labels{lesion_phantom(4).visits.truth}; }},
      {"cine.nii", [] { return heart_phantom(8, {2, 2, 20}).image; }},
      {"ventricle.nii", [] { return Labels{heart_phantom(8, {2, 2, 20}).truth.frame(0)}; }},
      {"series.nii", [] { return moving_head(4, 6).series; }},
      {"scene.tif", [=] { return landscape_phantom(scene).image; }},
      {"later.tif", [=] { return later_landscape(scene).image; }},
      {"dates.tif", [=] { return cloudy_landscape(scene, 4).image; }},
      {"canopy.tif", [] { return canopy_phantom({60, 50, 1}).image; }},
      {"later-cover.tif", [=] { return Labels{later_landscape(scene).truth, landscape_cover(scene).styles}; }},
      {"checked.gpkg", [=] { return checked_sample(landscape_cover(scene), landscape_cover(scene), 12); }},
      {"cover.tif", [=] { return landscape_cover(scene); }}};
  if (path.filename() == "net.onnx") return TinyNetwork::of_levels({1, 3, 64, 64}, {0, 0.2F, 0.5F}, 3).write(path);
  if (path.filename() != "echoes.uff") return io::save({"", makers.at(path.filename())()}, {}, path);
  const Recording frame = examinations().at("linear, plane").record({1480}, 1);
  write_uff(as_cine({frame, frame}), path);
}

/// The words after the task's name, with their files written into a folder.
inline std::vector<std::string> command_with_inputs(const std::string& line, const io::Path& folder) {
  std::istringstream stream(line);
  std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  for (std::string& word : words) {
    if (word.find('.') == std::string::npos) continue;
    word = folder / word;
    write_task_input(word);
  }
  return words;
}

}  // namespace tessera::test
