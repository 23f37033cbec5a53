// The calls that read, run or write. Each lets go of the interpreter meanwhile.
#include "app/catalogue.hpp"
#include "app/python/job.hpp"
#include "app/python/waiting.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/info.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/transform/transform.hpp"
#include "io/formats/ultrasound/bare_recording.hpp"
#include "io/jobs/recipe/run.hpp"
#include "io/jobs/recipe/samples.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/report.hpp"
#include "io/networks/hub.hpp"

namespace tessera::python {
namespace {

/// The values of the options that choose an image, each with its option's name.
using Choices = std::vector<std::pair<std::string, nb::bytes>>;

OpenOptions options_of(const Choices& choices) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : choices) flags.insert(flags.end(), {"--" + name, word_of(value)});
  return parse_open_options(flags);
}

/// It is never taken down, since its cache may hold arrays on a GPU.
io::Runner& runner() {
  static auto& own = *new io::Runner(catalogue().tasks);
  return own;
}

struct Step : io::FinishedJob {
  std::string name;
  std::optional<int> home;  ///< That of its products.
  io::Path folder{};        ///< Where it was written, if it was.
  Image under{};            ///< The image that its first input was made from, if that is known.
};

nb::list products_of(const Step& step) {
  const Task& task = *step.task;
  const NamedData& first = step.request.inputs.at(0);
  const Parameter* values = task.values_parameter();
  Image source = kind_of(first.data) == Kind::image && !task.works_on_labels() ? first.image() : Image();
  if (task.works_on_labels() && !step.under.empty() && same_grid(step.under, first.image())) source = step.under;
  if (values && step.request.arguments.has(values->name)) source = io::measured_for(task, step.request);
  nb::list products;
  for (const Product& product : step.outcome.result.products) {
    products.append(nb::make_tuple(product.output,
                                   Item{.named = {product.name(), product.data}, .source = source, .home = step.home}));
  }
  return products;
}

std::map<std::string, nb::bytes> streamed_files_of(const Step& step) {
  std::map<std::string, nb::bytes> files;
  for (const auto& [output, file] : step.streamed) files.emplace(output, (step.folder / file).c_str());
  return files;
}

Step run(const PendingJob& pending, const Placing& placing, const std::optional<nb::bytes>& output,
         const nb::object& progress) {
  const Placed placed(placing, pending.lent);
  Job job = pending.builder.finish();
  job.options = placed.options;
  job.purpose.final_cut = true;
  Step step{{}, job.task->name, pending.lent.home, output ? std::filesystem::absolute(word_of(*output)) : ""};
  step.under = pending.under;
  const auto work = [&](Context& context) {
    placed.prepare(context);
    std::optional<io::ResultsFolder> folder;
    if (!step.folder.empty()) folder.emplace(step.folder);
    static_cast<io::FinishedJob&>(step) =
        folder ? runner().run_into(job, *folder, context) : runner().run(job, context);
  };
  try {
    wait_for(work, progress);
  } catch (const Error& error) {
    if (!error.lacks_memory() || !(job.task->streaming || job.task->windowed) || output) throw;
    throw OutOfMemory(text("{}. With a folder as output=, a large scene is streamed", error.what()));
  }
  return step;
}

nb::tuple run_recipe(const nb::bytes& file, const nb::bytes& output, const std::map<std::string, nb::bytes>& inputs,
                     const std::map<std::string, Item>& items, bool samples, const Placing& placing,
                     const nb::object& progress) {
  const io::Recipe recipe = io::read_recipe(word_of(file));
  io::RecipeInputs given;
  for (const auto& [name, value] : inputs) given[name] = word_of(value);
  Lent lent;
  std::map<std::string, NamedData> in_memory;
  for (const auto& [name, item] : items) in_memory.emplace(name, lent.take(item));
  const Placed placed(placing, lent);
  const io::Path results = word_of(output);
  io::RecipeOutcome done;
  const auto work = [&](Context& context) {
    if (samples) given.merge(io::write_samples(recipe, results, context));
    placed.prepare(context);
    const io::RecipePlan plan(recipe, catalogue().tasks, given, in_memory);
    io::ResultsFolder folder(results);
    done = io::run_recipe(plan, folder, placed.options, context);
  };
  wait_for(work, progress);
  std::vector<Step> steps;
  for (const io::FinishedStep& step : done.steps)
    steps.push_back({step, step.name, lent.home, std::filesystem::absolute(results) / step.name});
  return nb::make_tuple(steps, decoded_all(done.warnings));
}

Item open_file(const nb::bytes& file, const Choices& choices, const std::optional<Item>& like,
               const nb::object& progress) {
  const OpenOptions options = options_of(choices);
  Item item{{{}, Image()}, like ? like->named.image() : Image()};
  const auto work = [&, path = io::Path(word_of(file))](Context& context) {
    const bool is_registration = exists(path / "linear.tfm") || exists(path / "transforms.tfm");
    if (io::is_itk_transform(path) || is_registration) {
      refuse_flags(options, "the file is read as a transform");
      item.named.data = io::read_transform(path, context);
    } else if (like) {
      item.named = io::open_labels(path, item.source, context, options);
    } else {
      const io::ImageEntry found = io::find_one(path, context, options);
      item.named = io::read_found(found, path, options, context);
      if (found.belongs_to) item.source = *found.belongs_to;
    }
    item.named.name = path;
  };
  wait_for(work, progress);
  return item;
}

/// `values` is one row of floats, and `shape` starts with the axis that runs fastest.
Item recording_from(const Item& values, std::vector<int> shape, const Choices& choices) {
  const OpenOptions options = options_of(choices);
  std::erase(shape, 1);
  const io::Arrays arrays{{values.named.name, shape, values.named.image()}};
  const nb::gil_scoped_release unlocked;
  return {{values.named.name, io::recording_of(arrays, options, values.named.name)}};
}

std::string describe_file(const nb::bytes& file, const Choices& choices) {
  const OpenOptions options = options_of(choices);
  io::Description description;
  const auto work = [&, path = io::Path(word_of(file))](Context& context) {
    description = io::describe_file(path, options, context);
    if (!description.failures.empty()) throw Error(description.failures[0]);
  };
  wait_for(work, nb::none());
  return description.json;
}

/// Returns the warnings.
nb::list convert(const PendingJob& pending, const nb::bytes& path) {
  Job job = pending.builder.finish();
  job.output = word_of(path);
  // A name is written into DICOM, where a path has no place.
  if (Source& input = job.sources.at("input").at(0); input.data()) input.name = io::Path(input.name).stem();
  io::FinishedJob done;
  wait_for([&](Context& context) { done = runner().write(job, job.output, context); }, nb::none());
  return decoded_all(io::warnings_of(done));
}

nb::tuple carry(const PendingJob& pending) {
  const Job job = pending.builder.finish();
  io::FinishedJob done;
  wait_for([&](Context& context) { done = runner().run(job, context); }, nb::none());
  const Item moved{
      .named = {"moved", done.outcome.result.products.at(0).data}, .source = done.reference, .home = pending.lent.home};
  return nb::make_tuple(moved, decoded_all(io::warnings_of(done)));
}

nb::bytes fetch_model(const std::string& name, const std::optional<nb::bytes>& folder, const nb::object& progress) {
  const network::Pretrained& weights = network::pretrained_named(name);
  io::Path file;
  const auto work = [&, from = io::Path(folder ? word_of(*folder) : "")](Context& context) {
    file = from.empty() ? io::fetch_weights(weights, context) : io::import_weights(weights, from);
  };
  wait_for(work, progress);
  return nb::bytes(file.c_str());
}

bool holds_polygons(const nb::bytes& path) {
  const io::Writer* writer = io::find_writer(word_of(path));
  return writer && writer->family == io::Family::polygons;
}

/// The voxels of a step that was streamed are only in its folder.
void require_in_memory(const Step& step) {
  if (step.in_strips) throw Error("it was streamed, so its results are only in " + step.folder.string());
}

void save_step(const Step& step, const nb::bytes& path) {
  require_in_memory(step);
  const auto work = [&, place = io::Path(word_of(path))](Context& context) {
    io::ResultsFolder folder(place);
    io::save_outcome(step, folder, context.stop);
  };
  wait_for(work, nb::none());
}

void write_bytes(const nb::bytes& path, const nb::bytes& contents) {
  const io::Path file = word_of(path);
  const std::string_view bytes(contents.c_str(), contents.size());
  const nb::gil_scoped_release unlocked;
  io::write_file(file, {bytes});
}

void write_preview(const Step& step, const nb::bytes& path) {
  require_in_memory(step);
  const io::Path file = word_of(path);
  const nb::gil_scoped_release unlocked;
  io::write_png(io::preview_of(*step.task, step.request, step.outcome.result), file);
}

}  // namespace

void bind_calls(nb::module_& module) {
  nb::class_<Step>(module, "Step")
      .def_ro("name", &Step::name)
      .def_prop_ro("task", [](const Step& step) { return step.task->name; })
      .def_prop_ro("summary", [](const Step& step) { return decoded(step.outcome.result.summary); })
      .def_prop_ro("warnings", [](const Step& step) { return decoded_all(io::warnings_of(step)); })
      .def_ro("in_strips", &Step::in_strips)
      .def("products", products_of)
      .def("streamed", streamed_files_of)
      .def("report", [](const Step& step) { return io::report_of(step, step.files); })
      .def("save", save_step)
      .def("write_picture", write_preview);
  const nb::arg any;
  const auto or_none = nb::arg().none();
  module.def("run", run, any, any, or_none, or_none);
  module.def("recipe", run_recipe, any, any, any, any, any, any, or_none);
  module.def("open", open_file, any, any, or_none, or_none);
  module.def("recording", recording_from);
  module.def("info", describe_file);
  module.def("convert", convert);
  module.def("carry", carry);
  module.def("fetch_model", fetch_model, any, or_none, or_none);
  module.def("holds_polygons", holds_polygons);
  module.def("write_file", write_bytes);
}

}  // namespace tessera::python
