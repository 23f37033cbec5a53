#include "core/labels/lesions.hpp"

#include <algorithm>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/axial_diameters.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/run_components.hpp"

namespace tessera {
namespace {

constexpr std::int64_t most_lesions = 2000;

std::uint64_t shape_of(const Runs& runs) {
  std::uint64_t hash = 0;
  for (const LabelRun& run : runs) hash = scramble(scramble(hash ^ run.first) ^ run.count);
  return hash;
}

/// A UUID of version 8 under DICOM's root for those, from the scan's series and place and from the lesion's shape.
std::string uid_for(const Image& scan, std::uint64_t shape) {
  std::uint64_t hash = 0;
  for (const char letter : scan.metadata().series_uid) hash = scramble(hash ^ static_cast<std::uint8_t>(letter));
  for (int axis = 0; axis < 3; ++axis) hash = scramble(hash ^ std::llround(scan.geometry().to_world.origin[axis]));
  const std::uint64_t high = (scramble(hash ^ shape) & ~0xF000ULL) | 0x8000;
  const std::uint64_t low = scramble(scramble(hash) + shape) >> 2 | 1ULL << 63;
  return text("2.25.{}", static_cast<__uint128_t>(high) << 64 | low);
}

bool names_lymph_node(const std::string& name) {
  static const std::regex words("lymph|(^|[^a-z])nodes?($|[^a-z])");
  return std::regex_search(in_lower_case(name), words);
}

}  // namespace

Lesions Lesions::in(const Labels& labels, const Image& scan) {
  if (labels.image.geometry().space != Space::patient)
    throw Error("lesions are measured in mm, and these labels have no size in mm");
  Lesions lesions{labels.image, {}};
  for (const auto& [label, runs] : whole_shapes(labels.image)) {
    for (Runs& part : components_of(runs, labels.image.size())) lesions.all.push_back({std::move(part), {}});
  }
  if (std::ssize(lesions.all) > most_lesions)
    throw Error(text("the labels have {} separate parts, which can hardly be lesions; remove the small islands first",
                     count_text(std::ssize(lesions.all))));
  const double voxel_ml = labels.image.size().z > 1 ? labels.image.geometry().voxel_volume() / 1000 : NAN;
  parallel_each(std::ssize(lesions.all), 1, [&](std::int64_t i) {
    auto& [runs, calipers] = lesions.all[i];
    const std::string name = labels.style(runs[0].label).name;
    calipers = axial_diameters(runs, labels.image);
    calipers.lesion = {.uid = uid_for(scan, shape_of(runs)),
                       .label = name,
                       .is_node = names_lymph_node(name),
                       .volume_ml = static_cast<double>(voxels_in(runs)) * voxel_ml,
                       .shape = shape_of(runs)};
  });
  std::ranges::stable_sort(lesions.all, std::greater(), [](const Lesion& one) {
    return std::pair(std::llround(1000 * long_axis(one.calipers)), voxels_in(one.runs));
  });
  for (int number = 1; Lesion& lesion : lesions.all) {
    lesion.calipers.lesion.value().number = number++;
    lesion.calipers.name = lesion.calipers.lesion.value().identifier();
  }
  return lesions;
}

bool is_speck(const Lesion& lesion) { return long_axis(lesion.calipers) < 3; }

std::size_t Lesions::drop_specks() { return std::erase_if(all, is_speck); }

std::string specks_remark(std::size_t count) {
  return text("{} speck{} under 3 mm in the labels {} left out.", count, count == 1 ? "" : "s",
              count == 1 ? "was" : "were");
}

Table lesion_table(const LesionSheet& sheet, const std::array<std::string, 2>& scans,
                   const std::vector<std::string>& warnings) {
  Table table = sheet.table();
  const std::size_t rows = table.rows();
  table.columns.push_back({sheet.has_two_visits ? "first_scan" : "scan", {}, std::vector(rows, scans[0])});
  if (!sheet.has_two_visits) return table;
  table.columns.push_back({"second_scan", {}, std::vector(rows, scans[1])});
  table.columns.push_back({"warnings", {}, std::vector<std::string>(rows)});
  table.columns.back().words.back() = joined(warnings, " ");
  return table;
}

Visit Lesions::visit() const {
  Visit visit;
  for (const Lesion& lesion : all) visit.calipers.push_back(lesion.calipers);
  return visit;
}

Labels Lesions::numbered() const {
  Labels labels{Image::zeros(SampleType::uint16, grid.size(), grid.geometry()), {}, "Lesion"};
  for (Lesion lesion : all) {
    const auto number = static_cast<Label>(lesion.calipers.lesion.value().number);
    for (LabelRun& run : lesion.runs) run.label = number;
    paint_runs(labels.image, lesion.runs);
    labels.styles[number] = style_of({}, number, labels.noun);
  }
  return labels;
}

}  // namespace tessera
