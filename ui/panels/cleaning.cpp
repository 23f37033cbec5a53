#include "ui/panels/cleaning.hpp"

#include "core/base/error.hpp"
#include "core/document/fingerprints.hpp"
#include "core/document/history.hpp"
#include "io/jobs/runner.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/panels/parameter_form.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/past_runs.hpp"

namespace tessera::ui {
namespace {

bool takes_layer(const Arguments& arguments, const Layer& layer) {
  return std::ranges::any_of(arguments.values(), [&](const auto& argument) {
    const auto given = data_in(argument.second);
    return !given.empty() && given[0].image().buffer() == layer.image.buffer();
  });
}

/// Locks go among the arguments, so that a recipe keeps them too.
void add_locks(Arguments& arguments, const Layer& layer) {
  std::vector<double> locked;
  for (const auto& [label, style] : layer.styles()) {
    if (style.locked) locked.push_back(label);
  }
  if (!locked.empty()) arguments.set("locked", locked);
}

}  // namespace

Cleaning::Cleaning(const Catalogue& catalogue, Model& model, Editing& editing, Toolbox& tools, QWidget* window)
    : catalogue_(catalogue), model_(model), editing_(editing), tools_(tools), window_(window) {
  for (const Task& task : catalogue.tasks) {
    for (const MenuCommand& command : task.commands) {
      auto* action = new QAction(qt(command.title) + (command.asked.empty() ? "" : "..."), window);
      action->setToolTip(tooltip(qt(command.help)));
      connect(action, &QAction::triggered, this, [this, &task, &command] { ask(task, command); });
      actions_ << action;
      if (command.for_volumes)
        model.follow(Change::current, action,
                     [action, &model] { action->setVisible(!model.source() || model.source()->image.size().z > 1); });
    }
  }
  const auto enable = [this] {
    for (QAction* action : actions_) action->setEnabled(model_.source() && !busy());
  };
  model.follow(Change::current, this, enable);
  jobs_.busy_changed.listen(this, enable);
  model.report_failures(jobs_, "Nothing was changed: ");
}

Task Cleaning::questions_of(const Task& task, const MenuCommand& command) const {
  Task questions = task;
  std::erase_if(questions.parameters,
                [&](const Parameter& one) { return std::ranges::count(command.asked, one.name) == 0; });
  for (Parameter& parameter : questions.parameters) {
    parameter.follows_scale = true;
    if (last_numbers_.contains(parameter.name)) parameter.suggestion = last_numbers_.at(parameter.name);
    parameter.default_value = parameter.suggestion;
  }
  return questions;
}

void Cleaning::ask(const Task& task, const MenuCommand& command) {
  if (command.asked.empty()) return start(task, command, command.fixed);
  const auto questions = std::make_shared<const Task>(questions_of(task, command));
  auto* form = new ParameterForm(*questions, model_, tools_, ParameterForm::Inputs::none);
  model_.tell(Change::current);
  model_.tell_now();
  QString scope = command.into_one ? "" : " This works on the selected labels, or else on all.";
  if (std::ranges::count(questions->parameters, ParameterType::intensities, &Parameter::type) > 0)
    scope +=
        " The values are those of " + qt(model_.values()->name) + "; choose another layer in the list to use that.";
  ask_with(window_, qt(command.title), {make_paragraph(model_.worded(qt(command.help)) + scope), form},
           [this, &task, &command, questions, form] {
             Arguments arguments = command.fixed;
             const Request answers = form->request();
             for (const auto& [name, value] : answers.arguments.values()) {
               arguments.set(name, value);
               if (const auto* number = std::get_if<double>(&value)) last_numbers_[name] = *number;
             }
             start(task, command, arguments);
           });
}

std::optional<std::set<Label>> Cleaning::prepare(const MenuCommand& command, const Arguments& arguments) {
  std::optional<std::set<Label>> labels;
  editing_.edit("Edit by hand", [&](HandEdits& edits) {
    // Labels that are to be added or subtracted are not the ones to change.
    if (model_.labels() && !takes_layer(arguments, *model_.labels())) editing_.adopt_shown(edits);
    labels = command.into_one ? std::set{editing_.label_to_paint(edits)} : editing_.labels_to_edit();
  });
  return labels;
}

void Cleaning::start(const Task& task, const MenuCommand& command, Arguments arguments) {
  // Preparing makes the labels the current layer.
  const Measured chosen = measured_on(*model_.values());
  const auto labels = prepare(command, arguments);
  if (!labels) return;
  const Layer& layer = *model_.assigned();
  if (!labels->empty()) arguments.set("label", std::vector<double>(labels->begin(), labels->end()));
  add_locks(arguments, layer);
  if (const Parameter* values = task.values_parameter())
    arguments.set(values->name, NamedData(chosen.name, chosen.image));
  model_.set_preview({});
  model_.said(Severity::hint, qt(command.title) + "...");

  Request request{{{layer.name, labels_of(layer)}}, arguments};
  jobs_.start(
      [this, &task, &command, request, id = layer.id, open = model_.document.layers()](Context& context) mutable {
        context.resources.gpu = catalogue_.gpu();
        // While layers are held, the edit would have to copy them.
        const Cleaned cleaned = clean(task, std::exchange(request, {}), id, std::exchange(open, {}), context);
        return [this, &command, cleaned] { take(command, cleaned); };
      });
}

Cleaning::Cleaned Cleaning::clean(const Task& task, const Request& request, LayerId id, const std::vector<Layer>& open,
                                  Context& context) const {
  const Layer& layer = *std::ranges::find(open, id, &Layer::id);
  io::Runner runner(catalogue_.tasks, {.names_input = false});
  const Outcome outcome = runner.run(job_for(task, request), context).outcome;
  const std::string& product = task.outputs[0].name;
  const auto& labels = outcome.result.get<Labels>(product);
  Cleaned cleaned{id, layer.as<Labelling>()->statistics, changes_between(layer.image, labels.image), labels.styles,
                  past_run_of(open, layer.source, task, request, outcome)};
  cleaned.run.record = clean_up_record_of(task, request, layer, open);
  if (!cleaned.run.record) return cleaned;
  cleaned.basis.data = {.port = {}, .name = layer.name, .run = cleaned.run.record->id, .product = product};
  if (is_unedited(layer)) cleaned.basis.unedited = fingerprint_of_labels(labels);
  return cleaned;
}

void Cleaning::take(const MenuCommand& command, const Cleaned& cleaned) {
  const Layer* now = model_.document.find(cleaned.layer);
  if (!now || now->source != model_.source_id() || now->as<Labelling>()->statistics != cleaned.seen ||
      model_.document.in_gesture())
    return model_.said(Severity::warning,
                       qt(command.title) + " was left out, since the labels were changed meanwhile.");
  model_.said(Severity::hint, qt(command.title + ": " + cleaned.run.summary + "."));
  editing_.edit(command.title.c_str(), [&](HandEdits& edits) {
    edits.take(cleaned.changes, cleaned.styles);
    if (cleaned.run.record) edits.rest_on(cleaned.basis, true);
  });
  model_.runs.push_back(cleaned.run);
  model_.runs.back().task = command.title;
  model_.tell(Change::runs);
  model_.warn_of(cleaned.run.warnings);
}

}  // namespace tessera::ui
