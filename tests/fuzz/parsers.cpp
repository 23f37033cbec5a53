#include "tests/fuzz/parsers.hpp"

#include <fstream>

#include "app/catalogue.hpp"
#include "core/cpu/memory.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/chain.hpp"
#include "core/image/summary.hpp"
#include "core/labels/layering.hpp"
#include "core/methods/classify/rules.hpp"
#include "core/methods/predict/layout.hpp"
#include "core/samples/landscape.hpp"
#include "core/task/run_task.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/open.hpp"
#include "io/formats/save.hpp"
#include "io/formats/transform/itk_files.hpp"
#include "io/formats/transform/transform.hpp"
#include "io/formats/volumes/label_names.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "io/jobs/recipe/plan.hpp"

namespace tessera::test {
namespace {

using Seeds = std::vector<std::string>;

constexpr Extent tiny_scene{12, 8, 1};

const Image& tiny_landscape() {
  static const Image scene = landscape_phantom(tiny_scene).image;
  return scene;
}

/// A label for each column.
Labels tiny_columns() {
  Image columns(SampleType::uint8, tiny_scene, tiny_landscape().geometry());
  for (int i = 0; std::uint8_t& label : columns.writable<std::uint8_t>()) label = 1 + i++ % tiny_scene.x;
  return {columns, {{1, {"first"}}}};
}

TaskResult on_tiny_landscape(const std::string& task, const Arguments& arguments) {
  Context context;
  return run_task(task_named(task), {{{"scene", tiny_landscape()}}, arguments}, {DeviceChoice::cpu, 1}, context).result;
}

/// A checksum would turn nearly every changed input away, and the readers take these files plain too.
std::string unpacked(const io::Path& path) {
  std::string bytes(1 << 20, 0);
  bytes.resize(io::GzipReader(path).read(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

Seeds saved_work(const io::Path& folder) {
  const Image& scene = tiny_landscape();
  Seeds seeds{unpacked(TESSERA_FIXTURES "/version-1.tessera"), unpacked(TESSERA_FIXTURES "/version-3.tessera")};
  for (const char* task : {"watershed", "objects", "calculate"}) {
    const Arguments arguments =
        task == std::string("calculate") ? Arguments{{"expression", std::string("ndvi")}} : Arguments();
    Workspace work{.layers = {{.name = "scene", .image = scene, .id = 1}}, .viewing = {}, .runs = {}};
    Layer& made = work.layers.emplace_back(
        result_layers(task_named(task), on_tiny_landscape(task, arguments), Measured{scene})[0]);
    made.id = 2;
    made.source = 1;
    io::write_workspace(work, folder / "seed.tessera");
    seeds.push_back(unpacked(folder / "seed.tessera"));
  }
  return seeds;
}

void use_saved_work(const io::Path& path) {
  Context context;
  for (const Layer& layer : io::read_workspace(path, context).layers) {
    summarise(layer_voxels(layer));
    if (!layer.is_labels()) continue;
    layer_sums(layer);
    whole_shapes(labels_of(layer).image);
  }
}

Seeds models(const io::Path& /*folder*/) {
  const Arguments training{{"objects", NamedData("columns", tiny_columns())},
                           {"train", NamedData("samples", tiny_columns())},
                           {"rules", NamedData("rules", Text{"dark: brightness < 3"})},
                           {"trees", 10}};
  return {on_tiny_landscape("classify", training).get<Text>("model").content};
}

void use_model(const io::Path& path) {
  on_tiny_landscape("classify", {{"model", NamedData("model", io::open_text(path))}});
}

Seeds recipes(const io::Path& /*folder*/) {
  Seeds seeds{io::open_text(TESSERA_FIXTURES "/version-1.recipe").content};
  std::ranges::transform(io::shipped_recipes(), std::back_inserter(seeds), io::recipe_text);
  return seeds;
}

void use_recipe(const io::Path& path) {
  const io::Recipe recipe = io::read_recipe(path);
  const std::string written = io::recipe_text(recipe);
  if (io::parse_recipe(written, "again").steps.size() != recipe.steps.size()) throw std::logic_error("steps were lost");
  io::RecipeInputs given;
  for (const io::Recipe::Input& input : recipe.inputs) given[input.name] = path;
  const io::RecipePlan plan(recipe, catalogue().tasks, given);
}

void use_rules(const io::Path& path) {
  static const auto table = on_tiny_landscape("objects", {{"objects", NamedData("columns", tiny_columns())}})
                                .get<Labels>("objects")
                                .image.metadata()
                                .attributes;
  LabelStyles legend;
  const std::vector<classify::Rule> rules = classify::read_rules(io::open_text(path).content, legend);
  classify::apply_rules(rules, *table, legend, Context());
}

void use_expression(const io::Path& path) {
  on_tiny_landscape("calculate", {{"expression", io::open_text(path).content}});
}

/// As a side file, and as the names in a network's metadata.
void use_network_description(const io::Path& path) {
  const std::string words = io::open_text(path).content;
  const bool is_names = words.find("\"0\"") != std::string::npos;
  const predict::Convention convention =
      is_names ? predict::convention_of({{}, {}, {{"class_names", words}}}, {}) : predict::convention_of({}, {words});
  predict::layout_for(Image::deferred(SampleType::uint8, {9, 8, 7}, Geometry::patient({1, 1, 1})), {{-1, -1, -1}},
                      convention);
}

Seeds transforms(const io::Path& /*folder*/) {
  const io::StoredTransform turn{"Euler3DTransform_double_3_3", {0.1, 0.2, 0.3, 1, 2, 3}, {4, 5, 6, 1}};
  const io::StoredTransform field{"DisplacementFieldTransform_float_2_2", {1, 2, 3, 4}, {2, 1, 0, 0, 1, 1, 1, 0, 0, 1}};
  const io::StoredTransform affine{"AffineTransform_double_2_2", {1, 0, 0, 2, 3, 4}, {5, 6}};
  return {io::as_itk_text({turn}), io::as_itk_matrices(affine),
          "Transform: CompositeTransform_double_2_2\n" + io::as_itk_text({affine}) + io::as_itk_text({field})};
}

void use_transform(const io::Path& path) {
  const Transform transform = io::read_itk_transform(path);
  for (const bool backward : {false, true}) Chain({transform}, backward)({1, 2, 3});
}

Seeds nifti_files(const io::Path& folder) {
  const Image volume = Image::zeros(SampleType::int16, {3, 2, 2}, Geometry::patient({1, 2, 3}, {4, 5, 6}));
  Seeds seeds;
  for (const Image& image : {volume, volume.slices_as_frames(), tiny_landscape()}) {
    io::save({"", image}, {}, folder / "seed.nii");
    seeds.push_back(unpacked(folder / "seed.nii"));
  }
  return seeds;
}

void use_image(const io::Path& path) {
  Context context;
  summarise(io::open_image(path, context));
}

Seeds numpy_files(const io::Path& /*folder*/) {
  const std::string description = "{'descr': '<i2', 'fortran_order': False, 'shape': (4, 40), }";
  return {std::string("\x93NUMPY\1") + '\0' + static_cast<char>(description.size()) + '\0' + description +
          std::string(320, 'a')};
}

void use_channels(const io::Path& path) {
  Context context;
  io::open_data(path, context, {.pitch = 0.3, .sampling_rate = 20, .frequency = 5, .angles = {0}, .start_time = 0});
}

auto just(const Seeds& seeds) {
  return [=](const io::Path& /*folder*/) { return seeds; };
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{
      {"work", {{"a.tessera"}, saved_work, use_saved_work}},
      {"model", {{"model"}, models, use_model}},
      {"recipe", {{"a.recipe"}, recipes, use_recipe}},
      {"rules",
       {{"rules.txt"},
        just({"water: ndwi > 0.1 # wet\r\n7 \"tall wood\": pixels >= 3 and not mean_red < 2\nrest: else\n"}),
        use_rules}},
      {"expression",
       {{"a.txt"},
        just({"where(a.1 > -5e1 or b2 != 3, log10(abs(ndvi)) ^ 2, nodata)", "min('red', 2) * (nir - 1) / 2"}),
        use_expression}},
      {"network",
       {{"a.json"},
        just({R"({"classes": ["bg", "a"], "spacing": [1, 2, 3], "orientation": "RAS", "window": 8, "range": [0, 1]})",
              R"({"0": "a", "1": "b"})"}),
        use_network_description}},
      {"transform", {{"a.tfm", "a.mat"}, transforms, use_transform}},
      {"names",
       {{"a.csv", "a.label", "a.txt"},
        just({"id;name;side;colour\n1;\"a \"\"b\"\"\";Left;#102030\n", "sep=,\nlabel,name\n2,b\n",
              "1 9 9 9 1 1 1 \"a b\"\n", "# c\n2 a 1 2 3 0\n"}),
        [](const io::Path& path) { io::read_label_names(path, tiny_columns().image); }}},
      {"numpy", {{"a.npy"}, numpy_files, use_channels}},
      {"nifti", {{"a.nii"}, nifti_files, use_image}}};
  return all;
}

bool accepts(const Parser& parser, std::string_view bytes, const io::Path& folder) {
  static const auto memory = std::make_shared<HostMemory>();
  memory->meter.set_limit(200'000'000);
  const HostMemoryScope scope(memory);
  bool accepted = false;
  for (const std::string& name : parser.names) {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    try {
      parser.use(folder / name);
      accepted = true;
    } catch (const Error&) {
      continue;
    }
  }
  return accepted;
}

}  // namespace tessera::test
