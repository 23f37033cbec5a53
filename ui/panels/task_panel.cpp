#include "ui/panels/task_panel.hpp"

#include <QScrollArea>
#include <QTimer>

#include "core/base/error.hpp"
#include "core/document/reports.hpp"
#include "ui/dialogs/models_dialog.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/workflows/frame_requests.hpp"

namespace tessera::ui {
namespace {

QString as_sentence(const QString& words) {
  return words.isEmpty() ? words : words.first(1).toUpper() + words.sliced(1) + (words.endsWith('.') ? "" : ".");
}

bool is_fed_by(const Task& task, const std::string& tool) {
  return std::ranges::count(task.parameters, tool, &Parameter::tool) > 0;
}

/// The later ones in the catalogue are the more particular, and one that takes the image's own recording comes before
/// all.
const Task* task_made_for(const Layer& source, const std::vector<const Task*>& tasks) {
  const Task* suited = nullptr;
  for (const Task* task : tasks) {
    if (!task->made_for) continue;
    const Data input = input_from(source, task->inputs[0]);
    if (!task->made_for(input) || (task->objection && !task->objection(input).empty())) continue;
    if (kind_of(input) == Kind::recording) return task;
    suited = std::max(suited, task, std::less());
  }
  return suited;
}

std::vector<const Task*> tasks_with_forms(const Catalogue& catalogue) {
  std::vector<const Task*> tasks;
  for (const Task& task : catalogue.tasks) {
    if (task.commands.empty()) tasks.push_back(&task);
  }
  return tasks;
}

int id_of(DeviceChoice devices) { return static_cast<int>(devices); }

/// What the timing panel calls the run that follows the first.
QString second_run(DeviceChoice devices) {
  if (devices == DeviceChoice::both) return "CPU";
  return devices == DeviceChoice::threads ? "CPU  1 thread" : "";
}

}  // namespace

TaskPanel::TaskPanel(const Catalogue& catalogue, Model& model, Toolbox& tools)
    : model_(model),
      tools_(tools),
      chooser_(new TaskChooser(model, tasks_with_forms(catalogue))),
      devices_(new QButtonGroup(this)),
      progress_(new QProgressBar),
      all_frames_(make_check("All frames", "Run the task on every frame, and not only on the one that is shown.")),
      all_dates_(make_check("All dates",
                            "Work on the seasons of the whole series, and not only on the date that is shown.",
                            [this](bool) { preview(); })),
      help_(make_paragraph()),
      result_(new ResultPanel(model)),
      running_(catalogue, model),
      tracking_(catalogue, model) {
  progress_->setTextVisible(false);
  progress_->setMaximum(1000);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(8);
  layout->addWidget(chooser_);
  layout->addWidget(help_);
  for (const Task* one : tasks()) {
    auto* made = new ParameterForm(*one, model, tools);
    forms_[one] = made;
    layout->addWidget(made);
    if (!one->live) made->entered.listen(this, [this] { run(); });
    made->edited.listen(this, [this, made] {
      if (made != &form()) return;
      model_.set_task_marks(made->marks_in_use());
      model_.set_task_input(made->first_input());
      offer_frames();
      preview();
    });
  }
  layout->addWidget(all_frames_);
  layout->addWidget(all_dates_);
  all_dates_->setChecked(true);
  layout->addWidget(make_controls());
  layout->addWidget(progress_);
  layout->addWidget(result_);
  layout->addStretch();

  result_->export_wanted.listen(this, [this](const NamedData& item) { table_wanted(item); });
  chooser_->changed.listen(this, [this] { switch_task(); });
  connect(chooser_, &QComboBox::activated, this, [this] { task_chosen_ = true; });
  model.follow(Change::current, this, [this] { switch_image(); });
  model.follow(Change::preferences, this, [this] { refresh(); });
  follow_runs();
  switch_task();
}

QWidget* TaskPanel::make_controls() {
  const auto device = [this](DeviceChoice choice, const char* title, const char* help) {
    QPushButton* button = make_button(title, help, [this, choice] { chosen_devices_ = choice; });
    button->setCheckable(true);
    button->setProperty("role", "narrow");
    devices_->addButton(button, id_of(choice));
    return button;
  };
  run_ = make_button("Run", "Run the task and add its results as layers (Ctrl+R).", [this] { run(); });
  run_->setProperty("role", "primary");
  cancel_ = make_button("Cancel", "Stop the task.", [this] { running_.cancel(); });
  for (QPushButton* button : {run_, cancel_}) button->setMinimumWidth(80);
  return make_row({device(DeviceChoice::cpu, "CPU", "Run on all threads of the processor."),
                   device(DeviceChoice::gpu, "GPU", "Run on the GPU."),
                   device(DeviceChoice::both, "Both", "Run on the GPU, then on the CPU, and compare."), nullptr, run_,
                   cancel_});
}

void TaskPanel::follow_runs() {
  running_.gpu_found.listen(this, [this] { show_gpu(); });
  running_.state_changed.listen(this, [this] {
    if (idle()) result_->stop_waiting();
    follow_report();
    refresh();
  });
  running_.progressed.listen(this, [this](const Progress& progress) {
    progress_->setValue(qRound(1000 * progress.fraction));
    if (running_.state() != Running::State::computing) return;
    result_->show_words(qt(progress.stage), {});
    if (progress.metric && !task().metric.empty()) result_->plot().add(*progress.metric);
  });
  running_.previewed.listen(this, [this](const TaskResult& result) {
    const bool accept = !running_.preview_waits() && std::exchange(accepting_, false);
    const QString next = can_accept(task()) ? "Return accepts it." : "Run keeps it.";
    show_report(std::make_shared<const RunReport>(report_of(task(), {result, {}, {}, {}})));
    result_->show_words(
        accept ? "Accepted: " + qt(result.summary) + "." : "Preview: " + qt(result.summary) + ". " + next,
        result.warnings);
    if (accept) accepted(result.get<Labels>(task().outputs[0].name));
  });
  running_.computed.listen(this, [this](const std::shared_ptr<const RunReport>& report, DeviceChoice devices) {
    tasks_run_.insert(task().name);
    followed_report_ = report->id;
    show_report(report, second_run(devices));
    QTimer::singleShot(20, this, &TaskPanel::bring_result_into_sight);
  });
  running_.timed.listen(this, [this](const RunReport& report) {
    result_->show_timing(report, running_.gpu().value());
    show_gpu();
  });
  tracking_.reported.listen(this, [this](const std::shared_ptr<const RunReport>& report) {
    if (idle() && report->id == followed_report_) show_report(report);
  });
  running_.failed.listen(this, [this](const QString& cause) {
    accepting_ = accepting_ && running_.preview_waits();
    result_->show_words({}, {as_sentence(cause).toStdString()});
  });
  running_.cancelled.listen(this, [this] { result_->show_words("Cancelled. Nothing was changed.", {}); });
}

void TaskPanel::show_gpu() {
  if (const GpuStatus& gpu = running_.gpu().value(); !gpu.available) {
    QAbstractButton& button = *devices_->button(id_of(DeviceChoice::gpu));
    button.setEnabled(false);
    button.setToolTip(tooltip("There is no GPU to use: " + qt(gpu.reason) + "."));
    devices_->button(id_of(DeviceChoice::both))
        ->setToolTip(tooltip("With no GPU: run on all threads, then on one, and compare."));
    if (chosen_devices_ == DeviceChoice::gpu) chosen_devices_ = DeviceChoice::cpu;
  }
  refresh();
}

void TaskPanel::choose(const std::string& task_name) {
  const auto found = std::ranges::find(tasks(), task_name, &Task::name);
  if (found != tasks().end() && idle()) chooser_->choose(**found);
}

void TaskPanel::prefer(const std::string& task_name) {
  choose(task_name);
  task_chosen_ = true;
}

void TaskPanel::follow(const std::string& tool) {
  if (is_fed_by(task(), tool)) return;
  // One that can show at once what the tool does comes first.
  const Task* best =
      std::ranges::max(tasks(), {}, [&](const Task* one) { return std::pair(is_fed_by(*one, tool), one->live); });
  if (is_fed_by(*best, tool)) choose(best->name);
}

bool TaskPanel::can_accept(const Task& one) const {
  const auto is_accepted = [&](const Parameter& parameter) {
    return !parameter.tool.empty() && tools_.named(parameter.tool).feed().value().accepted;
  };
  return one.live && std::ranges::any_of(one.parameters, is_accepted);
}

void TaskPanel::accept_preview() {
  const auto found = std::ranges::find_if(tasks(), [&](const Task* one) { return can_accept(*one); });
  if (!can_accept(task()) && found != tasks().end()) choose((*found)->name);
  // The last preview is a start from which this one has nothing left to do.
  accepting_ = idle() && can_accept(task()) && preview();
}

void TaskPanel::switch_task() {
  for (const auto& [one, its_form] : forms_) its_form->setVisible(one == &task());
  clear_outcome();
  follow_report();
  refresh();
  if (QScrollArea* area = scroll_area()) area->ensureVisible(0, 0);
}

void TaskPanel::switch_image() {
  const bool another = std::exchange(source_, model_.source_id()) != model_.source_id();
  if (another && idle()) {
    clear_outcome();
    const Layer* source = model_.source();
    if (source && !model_.follows_on(*source) && (!task_chosen_ || !TaskChooser::suits(task(), *source))) {
      const auto last = report_for(*model_.current(), {}, model_.runs, model_.document);
      const Task* suited = task_made_for(*source, tasks());
      if (last || suited) choose(last ? last->task : suited->name);
    }
  }
  follow_report();
  refresh();
}

void TaskPanel::follow_report() {
  const auto report =
      model_.current() ? report_for(*model_.current(), task().name, model_.runs, model_.document) : nullptr;
  const std::uint64_t id = report ? report->id : 0;
  if (!idle() || std::exchange(followed_report_, id) == id) return;
  result_->plot().hide();
  show_report(report);
}

void TaskPanel::show_report(const std::shared_ptr<const RunReport>& report, const QString& waiting) {
  form().show_chosen(report && report->task == task().name ? report->chosen : Arguments());
  result_->show_report(report, running_.gpu().value_or(GpuStatus{.available = true, .name = {}, .reason = {}}),
                       waiting);
}

QScrollArea* TaskPanel::scroll_area() const {
  return qobject_cast<QScrollArea*>(parentWidget() ? parentWidget()->parentWidget() : nullptr);
}

void TaskPanel::bring_result_into_sight() {
  QScrollArea* area = scroll_area();
  if (!area) return;
  const int top = run_->parentWidget()->y() - 6;
  area->ensureVisible(0, std::min(result_->geometry().bottom(), top + area->viewport()->height()), 0, 0);
}

void TaskPanel::clear_outcome() {
  followed_report_ = 0;
  accepting_ = false;
  running_.cancel();
  result_->plot().hide();
  result_->show_report({}, {});
}

QString TaskPanel::objection_to(const Task& one) const {
  const Layer* source = model_.source();
  if (source && source->is_overview())
    return "this is an overview. Zoom in and use File > Open the part in view; tessera-cli segments and classifies the "
           "whole scene";
  return source && one.objection ? qt(one.objection(input_from(*source, one.inputs[0]))) : "";
}

bool TaskPanel::offers_all_frames() const {
  const Layer* input = model_.document.find(form().first_input());
  return input && frames_of(*input) > 1 && !task().inputs[0].all_frames && !task().follows_lesions &&
         !model_.source()->marks().recording && !offers_all_dates();
}

bool TaskPanel::offers_all_dates() const {
  const Layer* input = model_.document.find(form().first_input());
  return input && task().takes_seasons_of(input->image);
}

void TaskPanel::offer_frames() {
  all_frames_->setVisible(offers_all_frames());
  all_dates_->setVisible(offers_all_dates());
}

void TaskPanel::refresh() {
  const Layer* source = model_.source();
  chooser_->list_for(source, [this](const Task& one) { return objection_to(one); });
  const QString own_objection = objection_to(task());
  show_text(help_,
            model_.worded(own_objection.isEmpty() ? qt(task().help) : "Not for this image: " + own_objection + "."));
  model_.set_task_input(form().first_input());
  form().setEnabled(own_objection.isEmpty());
  offer_frames();
  model_.set_task_marks(form().marks_in_use());
  // Qt would pass the focus of what is hidden or greyed on to a number box, which swallows the tools' keys.
  const bool busy = !idle();
  if (busy ? run_->hasFocus() || chooser_->hasFocus() : cancel_->hasFocus()) setFocus();
  chooser_->setEnabled(idle());
  run_->setEnabled(source && own_objection.isEmpty());
  run_->setVisible(idle());
  cancel_->setVisible(!idle());
  progress_->setVisible(!idle());
  if (!idle()) return;
  // With a GPU, a task's first run shows the comparison. Any other takes only the time that it must.
  const DeviceChoice with_gpu = tasks_run_.contains(task().name) ? DeviceChoice::gpu : DeviceChoice::both;
  const bool has_gpu = running_.gpu() && running_.gpu()->available;
  DeviceChoice usual = has_gpu ? with_gpu : DeviceChoice::cpu;
  for (QAbstractButton* button : devices_->buttons()) {
    if (button->text() == model_.preferences().device && button->isEnabled())
      usual = static_cast<DeviceChoice>(devices_->id(button));
  }
  devices_->button(id_of(chosen_devices_.value_or(usual)))->setChecked(true);
}

std::optional<Running::Order> TaskPanel::checked_order() try {
  Request request = form().request();
  const Layer& input = *model_.document.find(form().first_input());
  if (offers_all_dates() && all_dates_->isChecked()) request.inputs[0].data = input.image;
  if (task().inputs[0].all_frames) request.purpose.frame = input.display.frame;
  request.purpose.first_frame_number = 1;
  const LayerId labels = take_key_frames(task(), request, model_, input.display.frame);
  Running::Order order{&task(), std::move(request), input.is_labels() ? input.statistics().of : measured_on(input),
                       input.opened_id(), labels};
  for (const LayerId id : form().labels_of_inputs()) {
    const Layer* lesions = model_.document.find(id);
    if (!lesions)
      throw Error("outline the lesions at both visits first; for one where all are gone, add an empty label (N)");
    order.lesions.push_back(*lesions);
  }
  if (order.lesions.size() == 2 && order.lesions[0].source == order.lesions[1].source)
    throw Error("choose two different visits");
  // The pairing is kept with the later visit, since a first one may have several.
  if (!order.lesions.empty()) order.source = order.lesions.back().source;
  return order;
} catch (const std::exception& error) {
  result_->show_words({}, {as_sentence(user_message(error)).toStdString()});
  return {};
}

void TaskPanel::run() {
  if (!idle() || !run_->isEnabled()) return;
  auto order = checked_order();
  if (!order || lacks_models(*order, true)) return;
  if (offers_all_frames() && all_frames_->isChecked()) take_all_frames(order->request, model_.document);
  result_->show_report({}, {});
  result_->plot().start(task().metric);
  accepting_ = false;
  progress_->setValue(0);
  result_->show_words("Starting", {});
  running_.run(*order, static_cast<DeviceChoice>(devices_->checkedId()));
  // The results lie on the first input, which of two dates need not be the one on show.
  if (order->source != model_.source_id()) model_.make_current(order->source);
}

void TaskPanel::run_on_usual_inputs() {
  form().forget_chosen_inputs();
  model_.tell(Change::current);
  model_.tell_now();
  run();
}

bool TaskPanel::preview() {
  if (!task().live || !run_->isEnabled()) return false;
  const auto order = checked_order();
  if (!order || lacks_models(*order, false)) return false;
  running_.preview(*order);
  return true;
}

bool TaskPanel::lacks_models(const Running::Order& order, bool to_run) try {
  const std::vector<std::string> names = missing_models(*order.task, order.request);
  if (names.empty()) return false;
  result_->show_words({}, {"This needs a model that is not on this computer. Run asks to fetch it."});
  const bool is_first_time = models_offered_.insert(names[0]).second;
  const auto carry_on = [this, to_run] {
    result_->show_words({}, {});
    to_run ? run() : void(preview());
  };
  if (to_run || is_first_time) ask_for_models(window(), names, carry_on);
  return true;
} catch (const UsageError&) {
  // The run itself says what is wrong with its arguments.
  return false;
}

}  // namespace tessera::ui
