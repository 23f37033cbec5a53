#include "core/methods/recist/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/details.hpp"
#include "core/methods/recist/pairing.hpp"
#include "core/methods/visits/quality_control.hpp"

namespace tessera::recist {
namespace {

std::vector<Parameter> parameters() {
  return {{.name = "labels",
           .title = "First lesions",
           .help = "The lesions at the first visit. Each connected part of a label is one.",
           .type = ParameterType::data},
          {.name = "second-labels",
           .title = "Second lesions",
           .help = "The lesions at the second visit, on its own scan. Their numbers need not match the first's.",
           .type = ParameterType::data,
           .input = 1},
          {.name = "aligned",
           .title = "Already aligned",
           .help = "Pair the lesions as the scans lie, with no registration.",
           .type = ParameterType::flag,
           .default_value = false,
           .advanced = true}};
}

Lesions lesions_at(const Request& request, int visit, const std::string& parameter) {
  const NamedData& scan = request.inputs[visit];
  const auto given = request.arguments.find<NamedData>(parameter);
  if (!given)
    throw Error(text("{} has no lesions to measure: outline them, or give their labels (--{})", scan.name, parameter));
  Lesions lesions = Lesions::in(std::get<Labels>(given->data), scan.image());
  for (const Lesion& lesion : lesions.all) {
    if (!voxel_at(scan.image(), (lesion.calipers.points[0] + lesion.calipers.points[1]) * 0.5))
      throw Error(text("a lesion of {} lies outside {}; are these its labels?", given->name, scan.name));
  }
  return lesions;
}

std::vector<Metric> figures_of(const LesionSheet& sheet) {
  const double change = change_in_percent(sheet.sum_of_diameters(0), sheet.sum_of_diameters(1));
  return {{"followed", std::int64_t{std::ranges::count_if(sheet.courses, &LesionCourse::is_followed)}},
          {"new", sheet.count(Fate::appeared)},
          {"gone", sheet.count(Fate::gone)},
          {"first_sum_mm", sheet.sum_of_diameters(0)},
          {"second_sum_mm", sheet.sum_of_diameters(1)},
          std::isnan(change) ? Metric{"change_percent", {}} : Metric{"change_percent", change}};
}

TaskResult run(const Request& request, visits::Engines (*engines)(), Context& context) {
  const Image& first_scan = request.inputs[0].image();
  const Image& second_scan = request.inputs[1].image();
  Lesions first = lesions_at(request, 0, "labels");
  std::size_t specks = first.drop_specks();
  Lesions second = lesions_at(request, 1, "second-labels");
  const visits::Alignment alignment = request.arguments.get<bool>("aligned")
                                          ? visits::Alignment()
                                          : visits::align(first_scan, second_scan, context, engines());
  context.report("Pairing the lesions", 0.9);
  auto fates = pair_lesions(first, second, alignment.transform, first_scan, second_scan);
  specks += drop_stray_specks(second, fates);

  TaskResult out;
  out.visits = {first.visit(), {second.visit().calipers, fates}};
  const LesionSheet sheet = LesionSheet::of(out.visits[0], &out.visits[1]);
  Labels numbered = first.numbered();
  numbered.image = on_grid_of(first_scan, numbered.image);
  out.summary = sheet.summary() + ", as outlined";
  std::string doubt = visits::qc_of_tags(first_scan, second_scan);
  if (doubt.empty()) doubt = visits::qc_of_alignment(alignment);
  out.figures = figures_of(sheet);
  out.figures.insert(out.figures.end(), {{"reliable", doubt.empty()}, {"reason", doubt}});
  if (!doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", doubt));
  if (const auto near = sheet.count(Fate::nearby); near > 0)
    out.warnings.push_back(text("Check the pairs that lie near each other but do not overlap: {} of them.", near));
  if (specks > 0) out.warnings.push_back(specks_remark(specks));
  const Table table = lesion_table(sheet, {request.inputs[0].name, request.inputs[1].name}, out.warnings);
  out.products = {{"lesions", numbered}, {"table", table}};
  return out;
}

}  // namespace

Task task(visits::Engines (*gpu_engines)()) {
  return {
      .name = "recist",
      .title = "Follow lesions (RECIST)",
      .help =
          "Measures the lesions of two visits as RECIST 1.1 does, pairs them by registration, and gives the sum of "
          "diameters and its change. It gives no verdict.",
      .inputs = {{.name = "first", .dated = true}, {.name = "second", .dated = true}},
      .parameters = parameters(),
      .outputs = {{.name = "lesions", .title = "Lesions", .kind = Kind::labels, .noun = "Lesion"},
                  {.name = "table", .title = "Lesions", .kind = Kind::table, .file = "lesions"}},
      .objection =
          [](const Data& input) {
            return has_axial_slices(grid_of(input)) ? "" : "it needs 3D scans whose voxels have a size in mm";
          },
      .run = on_either_device(run, visits::cpu_engines, gpu_engines),
      .one_thread_ms = visits::alignment_ms,
      .topic = Topic::compare,
      .listed_for = [](const Data& input) { return kind_of(input) == Kind::image && has_axial_slices(grid_of(input)); },
      .follows_lesions = true,
      .footprint = {2, 2}};
}

}  // namespace tessera::recist
