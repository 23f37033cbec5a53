// What *Copy as Python* writes for every task. The Python package's tests run the scripts.
#include "app/catalogue.hpp"
#include "core/document/history.hpp"
#include "core/document/new_layers.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/recipe/from_history.hpp"
#include "io/jobs/text/flags.hpp"
#include "tests/app/task_commands.hpp"

namespace tessera::test {
namespace {

/// The window has no vector files open: it draws their features on the image, and they are saved with the work.
std::vector<Layer> layers_for_points(const Request& request, Context& context) {
  const auto reference = request.arguments.find<NamedData>("reference");
  if (!reference || !reference->name.ends_with(".gpkg")) return {};
  Layer scene = opened_layer(request.inputs[0], context);
  scene.id = 1;
  Layer points = label_layer("points", Labels{reference->image()}, {scene.image});
  points.id = 2;
  points.source = scene.id;
  return {scene, points};
}

/// The work of someone who has opened a command's files and run it.
Workspace work_after(const Task& task, const std::vector<std::string>& words) {
  Context context = usual_context();
  const Request request = io::load_request(io::parse_job(task, words), {}, context);
  std::vector<Layer> layers = layers_for_points(request, context);
  RunRecord record = run_record_of(task, request, {});
  for (InputRef& taken : record.inputs) {
    const auto is_its_file = [&](const io::Path& word) { return word.filename() == io::Path(taken.name).filename(); };
    const auto file = std::ranges::find_if(words, is_its_file);
    REQUIRE(file != words.end());
    if (file->ends_with(".gpkg"))
      taken = {.port = taken.port, .name = "points", .fingerprint = reference_to(layers.at(1)).fingerprint};
    else
      taken.file = FileSource{*file};
  }
  std::vector<Layer> products(1);
  mark_products(products, record);
  layers.push_back(products[0]);
  PastRun run;
  run.record = record;
  return {layers, {}, {run}};
}

}  // namespace

TEST_CASE("every task is copied as Python") {
  const TemporaryFolder own;
  const char* wanted = std::getenv("TESSERA_SCRIPTS");  // NOLINT(concurrency-mt-unsafe)
  for (int number = 1; const auto& [name, line] : task_commands) {
    const io::Path folder = (wanted ? io::Path(wanted) : own.path()) / (name + "-" + std::to_string(number++));
    std::filesystem::create_directory(folder);
    const std::vector<std::string> words = command_with_inputs(line, folder);
    const io::History history = io::history_of(work_after(task_named(name), words), catalogue().tasks, {});
    const io::Path work = folder / "work.tessera";
    if (!history.layers.empty()) io::write_workspace({history.layers, {}, {}, history.layers[0].id}, work);
    const std::string script = io::python_of(history, catalogue().tasks, work);
    CHECK_THAT(script, ContainsSubstring(name + " = tessera." + name + "("));
    write_text(folder / "script.py", script);
    write_text(folder / "command.txt", name + " " + line);
  }
}

}  // namespace tessera::test
