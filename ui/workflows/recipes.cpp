#include "ui/workflows/recipes.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDateTime>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/reruns.hpp"
#include "core/task/command_line.hpp"
#include "io/formats/save.hpp"
#include "io/jobs/recipe/from_history.hpp"
#include "io/jobs/recipe/run.hpp"
#include "io/jobs/recipe/samples.hpp"
#include "io/jobs/results/outcome.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/dialogs/question.hpp"
#include "ui/dialogs/recipe_dialog.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QStringList recipe_filters{"Recipes (*.recipe)"};

/// One of a recipe's inputs, and the results of the steps that lie on it.
struct Family {
  std::string root;
  Image grid;  ///< That its steps ran on.
  Layer opened;
  std::vector<std::pair<std::string, std::vector<Layer>>> steps;
};

/// A step's layers go by its name, so that two steps of one task do not replace each other.
std::vector<Layer> layers_of(const io::FinishedStep& step, const Family& family, std::uint64_t report,
                             Context& context) {
  Measured on = measured_on(family.opened);
  std::vector<Layer> layers = result_layers(*step.task, step.outcome.result, on, context.stop);
  for (Layer& layer : layers) {
    layer.name = step.name + ": " + layer.name;
    layer.origin.task += ":" + step.name;
    layer.origin.report = report;
  }
  return layers;
}

Family family_for(const io::FinishedStep& step, Context& context) {
  const NamedData& input = step.request.inputs[0];
  const Data shown = step.task->works_on_labels() ? Data(io::measured_for(*step.task, step.request)) : input.data;
  Layer opened = opened_layer({io::Path(input.name).filename(), shown}, context);
  if (!step.task->works_on_labels() && io::Path(input.name).is_absolute())
    opened.origin.file = FileSource{input.name, step.options.at("")};
  return {step.root, input.image(), opened, {}};
}

/// A step that resamples begins a family of its own. `reports` gets one for each step that is shown.
std::vector<Family> families_of(const io::RecipeOutcome& done, std::vector<std::shared_ptr<const RunReport>>& reports,
                                Context& context) {
  std::vector<Family> families;
  for (const io::FinishedStep& step : done.steps) {
    if (step.in_strips) continue;
    auto family = std::ranges::find_if(families, [&](const Family& one) {
      return one.root == step.root && same_grid(one.grid, step.request.inputs[0].image());
    });
    if (family == families.end()) family = families.insert(family, family_for(step, context));
    if (step.name.starts_with('_')) continue;
    reports.push_back(std::make_shared<const RunReport>(report_of(*step.task, step.outcome)));
    const std::vector<Layer> layers = layers_of(step, *family, reports.back()->id, context);
    if (!layers.empty() && layers[0].is<Opened>()) {
      families.push_back({step.root, layers[0].image, layers[0], {}});
    } else {
      family->steps.emplace_back(step.name, layers);
    }
  }
  return families;
}

/// The image of that file and flags if it is open, and otherwise a new one.
LayerId source_for(const Layer& opened, Model& model, Files& files) {
  for (const Layer& layer : model.document.layers()) {
    const bool same_file = layer.source == 0 && layer.origin.file && layer.origin.file == opened.origin.file;
    if (same_file && same_grid(layer.image, opened.image)) return layer.id;
  }
  add_opened(model, files, opened);
  return model.source_id();
}

std::uint64_t fingerprint_of_order(const io::Recipe& recipe, const io::RecipeInputs& inputs) {
  std::vector<std::string> words{io::recipe_text(recipe)};
  for (const auto& [name, file] : inputs) words.insert(words.end(), {name, file});
  return fingerprint_of_inputs(words);
}

void show_families(std::vector<Family> families, std::uint64_t inputs, Model& model, Files& files) {
  for (Family& family : families) {
    const LayerId source = source_for(family.opened, model, files);
    for (auto& [name, layers] : family.steps) {
      for (Layer& layer : layers) {
        if (!layer.is_labels()) continue;
        // They were measured before their image had an id.
        Statistics statistics = layer.statistics();
        statistics.of.layer = source;
        layer.as<Labelling>()->statistics = std::make_shared<const Statistics>(std::move(statistics));
      }
      mark_inputs(layers, inputs);
      if (!layers.empty()) model.make_current(model.document.add_results(source, name, layers, model.runs));
    }
  }
}

PastRun recipe_record(const io::Recipe& recipe, const RecipeOrder& order, const io::RecipeOutcome& done,
                      const Model& model) {
  std::string command = text("tessera-cli recipe {} -o {}", for_shell(recipe.name), for_shell(order.folder));
  for (const auto& [name, file] : order.inputs) command += " " + for_shell(name + "=" + file);
  double total_ms = 0;
  for (const io::FinishedStep& step : done.steps) total_ms += step.outcome.runs[0].timing.total_ms;
  return {.task = "Recipe " + io::Path(recipe.name).stem().string(),
          .image = model.source() ? model.source()->name : "",
          .when = QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm").toStdString(),
          .summary = done.summary,
          .timing = duration_text(total_ms),
          .parameters = {},
          .command = command + (order.samples ? " --samples" : ""),
          .warnings = done.warnings,
          .source = model.source_id()};
}

}  // namespace

void Recipes::fill_menu(QMenu& menu) {
  menu.setToolTipsVisible(true);
  for (const io::Recipe& recipe : io::shipped_recipes()) {
    QString title = qt(recipe.name).replace('-', ' ');
    title[0] = title[0].toUpper();
    menu.addAction(title + "...", [this, &recipe] { open(recipe.name); })->setToolTip(tooltip(qt(recipe.about)));
  }
  menu.addSeparator();
  menu.addAction("From a &file...", [this] {
    ask_for_files(window_, "Run a recipe", QFileDialog::ExistingFile, recipe_filters + QStringList("All files (*)"),
                  [this](const QStringList& paths) { open(path_of(paths.at(0))); });
  });
}

void Recipes::open(const io::Path& path) {
  const auto run = [this](const io::Recipe& recipe, const RecipeOrder& order) {
    files_.jobs().start([=, this](Context& context) {
      const io::RecipeInputs inputs = order.samples ? io::write_samples(recipe, order.folder, context) : order.inputs;
      context.resources.gpu = catalogue_.gpu();
      const io::RecipePlan plan(recipe, catalogue_.tasks, inputs);
      io::ResultsFolder folder(order.folder);
      const io::RecipeOutcome done = io::run_recipe(plan, folder, {}, context);
      std::vector<std::shared_ptr<const RunReport>> reports;
      const std::vector<Family> families = families_of(done, reports, context);
      return [=, this] {
        show_families(families, fingerprint_of_order(recipe, inputs), model_, files_);
        model_.runs.push_back(recipe_record(recipe, order, done, model_));
        model_.runs.back().reports = reports;
        model_.tell(Change::runs);
        model_.said(Severity::hint, qt("The recipe's results are in " + order.folder.string()));
        model_.warn_of(done.warnings);
      };
    });
  };
  files_.jobs().start([=, this](Context&) {
    return [=, this, recipe = io::read_recipe(path)] {
      const Origin shown = model_.source() ? model_.source()->origin : Origin();
      ask_for_recipe_inputs(window_, recipe, shown.file, [=](const RecipeOrder& order) { run(recipe, order); });
    };
  });
}

void Recipes::ask_to_save() {
  files_.ask_to_save(
      "Save the history as a recipe", "history.recipe", recipe_filters, [this](const QString& path, const QString&) {
        files_.write(path, [this, work = model_.workspace()](const io::Destination& file, Context& context) {
          const io::History history = io::history_of(work, catalogue_.tasks, file.path().stem());
          io::write_history(history, file, context.stop);
          files_.jobs().deliver(context, [this, warnings = history.warnings] { model_.warn_of(warnings); });
        });
      });
}

void Recipes::copy_as_python() {
  files_.jobs().start([this, work = model_.workspace()](Context&) {
    return [this, history = io::history_of(work, catalogue_.tasks, {})] {
      const auto copy = [this, history] {
        QApplication::clipboard()->setText(qt(io::python_of(history, catalogue_.tasks, path_of(saving_.path()))));
        model_.said(Severity::hint, "Copied.");
        model_.warn_of(history.warnings);
      };
      if (history.layers.empty() || (!saving_.path().isEmpty() && !saving_.has_unsaved_work())) return copy();
      ask(window_, "The script reads what you drew from the saved work.",
          {{"Save and copy", [this, copy] { saving_.save(copy); }}, {"Cancel"}});
    };
  });
}

}  // namespace tessera::ui
