#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmrt/seq/drtrcs.h>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/provenance.hpp"
#include "core/labels/contours.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/dicom.hpp"

namespace tessera::io {
namespace {

struct Structure {
  SegmentName name;
  std::vector<Contour> contours{};
  std::string frame_of_reference{};
};

struct StructureSet {
  Metadata about;
  std::vector<Structure> structures{};
};

Metadata describe_structure_set(Tags top) {
  Metadata about;
  describe_subject(top, about);
  about.identity = identity_in(top);
  about.identity.frame_of_reference = top[DCM_StructureSetROISequence].text(DCM_ReferencedFrameOfReferenceUID);
  if (about.description.empty()) about.description = top.utf8(DCM_StructureSetLabel);
  const Tags study = top[DCM_ReferencedFrameOfReferenceSequence][DCM_RTReferencedStudySequence];
  about.segmented_series = study[DCM_RTReferencedSeriesSequence].text(DCM_SeriesInstanceUID);
  return about;
}

/// Points and open lines enclose nothing, and are left out.
std::vector<Contour> closed_contours(DRTContourSequence& sequence) {
  std::vector<Contour> contours;
  for (bool more = sequence.gotoFirstItem().good(); more; more = sequence.gotoNextItem().good()) {
    const DRTContourSequence::Item& item = sequence.getCurrentItem();
    OFString type;
    OFVector<Float64> numbers;
    item.getContourGeometricType(type);
    if (type != "CLOSED_PLANAR" && type != "CLOSEDPLANAR_XOR") continue;
    const auto is_place = [](double number) { return std::abs(number) < 1e6; };
    if (item.getContourData(numbers).bad() || numbers.size() % 3 != 0 ||
        !std::all_of(numbers.begin(), numbers.end(), is_place))
      throw Error("a contour's coordinates are damaged");
    Contour contour;
    for (std::size_t i = 0; i < numbers.size(); i += 3) contour.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
    if (contour.size() >= 3) contours.push_back(std::move(contour));
  }
  return contours;
}

std::optional<std::uint32_t> colour_of_structure(const DRTROIContourSequence::Item& item) {
  std::uint32_t colour = 0;
  for (int i = 0; i < 3; ++i) {
    Sint32 part = 0;
    if (item.getROIDisplayColor(part, i).bad()) return {};
    colour = colour << 8 | static_cast<std::uint32_t>(std::clamp<Sint32>(part, 0, 255));
  }
  return colour;
}

void add_contours(DcmDataset& dataset, std::map<int, Structure>& by_number) {
  DRTROIContourSequence sequence;
  // Its verdict is passed over, since files in daily use lack attributes that nothing here needs.
  sequence.read(dataset, "1-n", "1");
  for (bool more = sequence.gotoFirstItem().good(); more; more = sequence.gotoNextItem().good()) {
    DRTROIContourSequence::Item& item = sequence.getCurrentItem();
    Sint32 number = 0;
    item.getReferencedROINumber(number);
    Structure& structure = by_number[number];
    structure.name.colour = colour_of_structure(item);
    std::ranges::move(closed_contours(item.getContourSequence()), std::back_inserter(structure.contours));
  }
}

StructureSet read_structure_set(const Path& path) {
  Dataset file(path);
  if (!file.failure().empty()) throw Error("the DICOM file is damaged or cut short (" + file.failure() + ")");
  const Tags top = file.tags();
  std::map<int, Structure> by_number;
  for (const Tags roi : top.items(DCM_StructureSetROISequence)) {
    Structure& structure = by_number[roi.integer(DCM_ROINumber)];
    structure.name.name = roi.utf8(DCM_ROIName);
    structure.name.making = making_in(roi.text(DCM_ROIGenerationAlgorithm), roi.utf8(DCM_ROIGenerationDescription));
    structure.frame_of_reference = roi.text(DCM_ReferencedFrameOfReferenceUID);
  }
  for (const Tags seen : top.items(DCM_RTROIObservationsSequence)) {
    if (const auto structure = by_number.find(seen.integer(DCM_ReferencedROINumber)); structure != by_number.end())
      structure->second.name.coding =
          coding_in(seen[DCM_SegmentedPropertyCategoryCodeSequence], seen[DCM_RTROIIdentificationCodeSequence]);
  }
  add_contours(file.raw(), by_number);
  StructureSet set{describe_structure_set(top)};
  // Some files count from 0, which is no label.
  Label spare = by_number.empty() ? 1 : std::max(0, by_number.rbegin()->first) + 1U;
  for (auto& [number, structure] : by_number) {
    structure.name.label = number > 0 ? number : spare++;
    if (structure.name.name.empty()) structure.name.name = text("Structure {}", number);
    set.structures.push_back(std::move(structure));
  }
  if (std::ranges::all_of(set.structures, [](const Structure& one) { return one.contours.empty(); }))
    throw Error("this structure set has no closed contours");
  return set;
}

/// How far apart the slices were that the contours were drawn on, unless they are too sparse to tell. `step` is
/// that of the grid that they are for.
std::optional<double> drawn_thickness(const StructureSet& set, double step, double most) {
  const double jitter = std::min(step / 10, 0.25);
  double gap = HUGE_VAL;
  for (const Structure& structure : set.structures) gap = std::min(gap, gap_between(structure.contours, jitter));
  return gap <= 1.01 * most ? std::optional(gap) : std::nullopt;
}

/// The slices of an uneven series were interpolated, so each takes the contours of the nearest image.
std::vector<Vec3> nearest_images(const Image& series) {
  const Affine to_index = series.geometry().to_world.inverse();
  std::vector<Vec3> positions;
  for (int slice = 0; slice < series.size().z; ++slice) {
    const auto distance = [&](const SourceImage& image) { return std::abs(to_index(image.position).z - slice); };
    positions.push_back(std::ranges::min_element(series.metadata().provenance->sources, {}, distance)->position);
  }
  return positions;
}

RunsByLabel shapes_on(const StructureSet& set, const Image& grid, std::vector<std::string>& warnings,
                      Context& context) {
  const Metadata& about = grid.metadata();
  const bool own_series = about.provenance && about.series_uid == set.about.segmented_series;
  const bool uneven = own_series && about.as_stored;
  const double step = grid.geometry().voxel_volume() / grid.geometry().pixel_area();
  const double thickness =
      own_series && !uneven ? step : drawn_thickness(set, step, std::max(step, 5.0)).value_or(step);
  const std::vector<Vec3> stand_ins = uneven ? nearest_images(grid) : std::vector<Vec3>();
  RunsByLabel shapes;
  std::string empty;
  for (double done = 0; const Structure& structure : set.structures) {
    context.report("Filling contours", done++ / static_cast<double>(set.structures.size()));
    try {
      Runs runs = runs_inside(structure.contours, structure.name.label, grid, thickness, stand_ins);
      if (runs.empty()) empty += (empty.empty() ? "" : ", ") + structure.name.name;
      if (!runs.empty()) shapes[structure.name.label] = std::move(runs);
    } catch (const Error& error) {
      warnings.push_back(text("{} is left out: {}.", structure.name.name, error.what()));
    }
  }
  if (!empty.empty()) warnings.push_back("These structures enclose no voxel of the image: " + empty + ".");
  return shapes;
}

/// Each structure names its own frame of reference.
void require_drawn_on(const StructureSet& set, const Image& grid) {
  Identity identity = set.about.identity;
  for (const Structure& structure : set.structures) {
    identity.frame_of_reference = structure.frame_of_reference;
    if (!structure.contours.empty()) require_belongs_on(identity, grid.metadata().identity);
  }
}

/// All in one image, in which a smaller shape lies on a larger.
Image smallest_on_top(const RunsByLabel& shapes, Image labels) {
  std::multimap<std::int64_t, const Runs*, std::greater<>> by_size;
  for (const auto& [label, runs] : shapes) by_size.emplace(voxels_in(runs), &runs);
  for (const auto& [size, runs] : by_size) paint_runs(labels, *runs);
  return labels;
}

Image structures_on(const StructureSet& set, const Image& grid, Context& context) {
  if (grid.geometry().space != Space::patient || !grid.geometry().oriented)
    throw Error("contours can be drawn only on an image that has a place in the patient");
  Metadata about = set.about;
  require_drawn_on(set, grid);
  const RunsByLabel shapes = shapes_on(set, grid, about.warnings, context);
  if (shapes.empty()) throw Error("none of its structures lies in the image");
  for (const Structure& structure : set.structures) {
    if (shapes.contains(structure.name.label)) about.segments.push_back(structure.name);
  }
  const SampleType type = label_type(shapes.rbegin()->first);
  require_memory(sample_size(type) * grid.size().count(), "the structures are too large to open here");
  Image labels = smallest_on_top(shapes, Image::zeros(type, grid.size(), grid.geometry()));
  labels.metadata() = std::move(about);
  keep_covered(labels, shapes);
  if (labels.metadata().covered)
    labels.metadata().warnings.push_back(
        text("{}; where one image must hold them all, the smallest is shown.", overlap_warning));
  return labels;
}

std::optional<Image> series_in(const Path& folder, const std::string& series, Context& context) try {
  if (series.empty()) return {};
  std::vector<std::string> skipped;
  const std::vector<ImageEntry> all = find_dicom(files_in_folder(folder, true), skipped, context);
  const auto found = std::ranges::find(all, series, &ImageEntry::series_uid);
  if (found == all.end()) return {};
  const Image image = found->read(context);
  return image.geometry().is_sound(image.size()) ? std::optional(image) : std::nullopt;
} catch (const Error&) {
  return {};
}

Image structures_alone(const StructureSet& set, Context& context) {
  std::vector<Contour> all;
  for (const Structure& structure : set.structures)
    all.insert(all.end(), structure.contours.begin(), structure.contours.end());
  Image labels = structures_on(set, grid_around(all, 1, drawn_thickness(set, 1, 10).value_or(1)), context);
  labels.metadata().warnings.emplace_back(
      "The series that these contours belong to is not beside them, so they were filled on a grid of their own, with "
      "pixels of 1 mm.");
  return labels;
}

}  // namespace

ImageEntry find_structure_set(const Path& path) {
  Dataset file(path);
  const Metadata about = describe_structure_set(file.tags());
  ImageEntry found{about.description.empty() ? "Structures" : about.description, about.series_uid, {}};
  found.about = about;
  found.file = path;
  found.size = text("{} structures", file.tags().items(DCM_StructureSetROISequence).size());
  found.read_on = [path](const Image& like, Context& context) {
    return about_file(path, [&] { return structures_on(read_structure_set(path), like, context); });
  };
  found.read = [path](Context& context) {
    return about_file(path, [&] {
      const StructureSet set = read_structure_set(path);
      const auto series = series_in(std::filesystem::absolute(path).parent_path(), set.about.segmented_series, context);
      const bool is_its = series && belongs_on(set.about.identity, series->metadata().identity);
      return is_its ? structures_on(set, *series, context) : structures_alone(set, context);
    });
  };
  return found;
}

}  // namespace tessera::io
