#include "core/methods/brain/task.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/modality.hpp"
#include "core/image/resample.hpp"
#include "core/methods/brain/quality_control.hpp"

namespace tessera::brain {

namespace {

/// In the order of the enumeration.
constexpr std::array contrast_names{"t1", "t2", "other"};

const LabelStyles& tissue_styles() {
  static const LabelStyles styles{
      {1, {"Fluid", 0x3F8FE0}}, {2, {"Grey matter", 0x4FB477}}, {3, {"White matter", 0xF5E6A8}}};
  return styles;
}

std::vector<Parameter> parameters() {
  return {
      mask_parameter("Mask",
                     "The brain, if you have marked it or corrected the mask of an earlier run. Otherwise it is found.",
                     false),
      {.name = "atlas",
       .title = "Atlas",
       .help =
           "For the volumes of regions: a labelled scan of a head or a brain. Several are combined by label fusion.",
       .type = ParameterType::several,
       .kind = Kind::image},
      {.name = "atlas-labels",
       .title = "Atlas labels",
       .help = "The labels of each atlas, in the same order. A table of their names may lie beside them.",
       .type = ParameterType::several,
       .elsewhere = true},
      {.name = "contrast",
       .title = "Contrast",
       .help = "Whether white matter is the brightest tissue (t1) or the darkest (t2).",
       .type = ParameterType::choice,
       .default_value = "auto",
       .choices = {"auto", "t1", "t2"},
       .advanced = true}};
}

std::vector<Output> outputs() {
  using enum Output::Count;
  return {{.name = "labels", .title = "Tissues", .kind = Kind::labels, .table = "statistics"},
          {.name = "mask", .title = "Brain mask", .kind = Kind::labels, .role = Role::border},
          {.name = "corrected", .title = "Bias corrected"},
          {.name = "bias", .title = "Bias field", .role = Role::detail},
          {.name = "volumes", .title = "Volumes", .kind = Kind::table},
          {.name = "regions",
           .title = "Atlas regions",
           .kind = Kind::labels,
           .role = Role::detail,
           .count = optional,
           .expected = one_with("atlas"),
           .own_row = true},
          {.name = "region_volumes",
           .title = "Regional volumes",
           .kind = Kind::table,
           .count = optional,
           .expected = one_with("atlas"),
           .file = "regions"}};
}

/// Also gathers the names and colours of their labels, of which the first atlas's hold.
std::vector<Atlas> atlases_in(const Arguments& arguments, LabelStyles& styles) {
  const auto images = data_in(arguments.values().at("atlas"));
  const auto labels = data_in(arguments.values().at("atlas-labels"));
  if (images.size() != labels.size())
    throw UsageError(text("each atlas needs its labels: there are {} and {}", images.size(), labels.size()));
  std::vector<Atlas> atlases;
  for (std::size_t i = 0; i < images.size(); ++i) {
    atlases.push_back({images[i].name, images[i].image().frame(0), labels[i].image().frame(0)});
    for (const auto& [label, style] : std::get<Labels>(labels[i].data).styles) {
      const std::string& known = styles.emplace(label, style).first->second.name;
      if (known != style.name)
        throw Error(text("the atlases cannot vote, since label {} is '{}' in one and '{}' in another", label, known,
                         style.name));
    }
  }
  return atlases;
}

double sum_of(const TissueFractions& amounts) { return std::reduce(amounts.begin(), amounts.end()); }

Table tissue_table(const TissueFractions& amounts) {
  Column names{"tissue", {}};
  Column volumes{"volume (mL)", {amounts.begin(), amounts.end()}};
  Column shares{"share (%)", {}};
  for (const auto& entry : tissue_styles()) names.words.push_back(entry.second.name);
  names.words.emplace_back("Whole brain");
  volumes.values.push_back(sum_of(amounts));
  for (const double volume : volumes.values) shares.values.push_back(100 * volume / sum_of(amounts));
  return {{names, volumes, shares}};
}

Table region_table(const Labels& regions, const std::vector<TissueFractions>& by_label) {
  Table table{
      {{"label", {}}, {"name", {}}, {"volume (mL)", {}}, {"fluid (mL)", {}}, {"grey (mL)", {}}, {"white (mL)", {}}}};
  for (Label label = 1; label < by_label.size(); ++label) {
    const double volume = sum_of(by_label[label]);
    if (volume == 0) continue;
    // Noise can leave a little less than nothing of a tissue.
    TissueFractions amounts = by_label[label];
    for (double& amount : amounts) amount = std::max(amount, 0.0);
    table.columns[0].values.push_back(label);
    table.columns[1].words.push_back(regions.style(label).name);
    table.columns[2].values.push_back(volume);
    for (int tissue = 0; tissue < tissue_count; ++tissue)
      table.columns[3 + tissue].values.push_back(amounts[tissue] * volume / sum_of(amounts));
  }
  return table;
}

TaskResult describe(const Result& result, bool mask_given) {
  TaskResult out;
  out.products = {{"labels", Labels{result.labels, tissue_styles()}},
                  {"mask", Labels{result.mask, {{1, {"Brain", 0xFF6B5E}}}}},
                  {"corrected", result.corrected},
                  {"bias", result.bias},
                  {"volumes", tissue_table(result.tissue_ml)}};
  const auto [fluid, grey, white] = result.tissue_ml;
  out.figures = {{"brain_ml", fluid + grey + white},
                 {"csf_ml", fluid},
                 {"grey_ml", grey},
                 {"white_ml", white},
                 {"contrast", contrast_names.at(static_cast<int>(result.contrast))},
                 {"stripped", result.qc.stripped},
                 {"field_span", result.field_span},
                 {"reliable", result.doubt.empty()},
                 {"reason", result.doubt}};
  const char* source = mask_given ? " in the given mask" : result.qc.stripped ? ", stripped already" : "";
  out.summary = text("Brain {:.0f} mL{}: grey matter {:.0f}, white matter {:.0f}, fluid {:.0f}", fluid + grey + white,
                     source, grey, white, fluid);
  if (!result.doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", result.doubt));
  if (result.contrast == Contrast::t2)
    out.warnings.emplace_back(
        "In T2 the mask takes in the fluid around the brain, and grey and white matter are close. Do not compare these "
        "volumes with those from a T1.");
  return out;
}

TaskResult run(const Request& request, Engines (*engines)(), Context& context) {
  const Image& scan = request.inputs[0].image();
  LabelStyles styles;
  Params params{.atlases = atlases_in(request.arguments, styles)};
  if (const auto mask = request.arguments.find<NamedData>("mask")) params.mask = on_grid_of(scan, mask->image());
  if (const auto& contrast = request.arguments.get<std::string>("contrast"); contrast != "auto")
    params.contrast = contrast == "t1" ? Contrast::t1 : Contrast::t2;

  Result result = analyse(scan, params, context, engines());
  result.corrected.metadata().unit = scan.metadata().value_unit();
  TaskResult out = describe(result, !params.mask.empty());
  if (result.regions.empty()) return out;
  const Labels regions{result.regions, styles, "Region"};
  out.products.push_back({"regions", regions});
  out.products.push_back({"region_volumes", region_table(regions, result.region_ml)});
  out.summary += text("; {} regions", out.get<Table>("region_volumes").rows());
  return out;
}

double one_thread_ms(const Request& request) {
  const double atlases = static_cast<double>(data_in(request.arguments.values().at("atlas")).size());
  return (1000 + for_each_voxel_ns(100)(request)) * (1 + 6 * atlases);
}

}  // namespace

Task task(Engines (*gpu_engines)()) {
  return {
      .name = "brain",
      .title = "Brain volumes",
      .help =
          "Skull stripping, bias field correction, and the volumes of CSF, grey and white matter in an MRI of a head, "
          "with partial volume estimation.",
      .inputs = {{"input"}},
      .parameters = parameters(),
      .outputs = outputs(),
      .objection = [](const Data& input) { return objection_to(grid_of(input)); },
      .made_for = [](const Data& input) { return looks_like_head_mri(grid_of(input)); },
      .run = on_either_device(run, cpu_engines, gpu_engines),
      .one_thread_ms = one_thread_ms,
      .topic = Topic::measure,
      .listed_for =
          [](const Data& input) { return grid_of(input).size().z > 1 && likely_modality(grid_of(input)) == "MR"; },
      .footprint = {10, 10}};
}

}  // namespace tessera::brain
