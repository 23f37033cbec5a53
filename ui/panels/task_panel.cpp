#include "ui/panels/task_panel.hpp"

#include <QListView>
#include <QStandardItemModel>

#include "core/base/error.hpp"

namespace tessera::ui {
namespace {

QString as_sentence(const QString& words) {
  return words.isEmpty() ? words : words.first(1).toUpper() + words.sliced(1) + (words.endsWith('.') ? "" : ".");
}

bool is_fed_by(const Task& task, const std::string& tool) {
  return std::ranges::count(task.parameters, tool, &Parameter::tool) > 0;
}

/// The later ones are the more particular, and one that takes the image's own recording comes before all.
const Task* task_made_for(const Layer& source, const std::vector<const Task*>& tasks) {
  const Task* suited = nullptr;
  for (const Task* task : tasks) {
    if (!task->made_for) continue;
    const Data input = input_from(source, task->inputs[0]);
    if (!task->made_for(input) || (task->objection && !task->objection(input).empty())) continue;
    if (kind_of(input) == Kind::recording) return task;
    suited = task;
  }
  return suited;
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
      tasks_(new QComboBox),
      devices_(new QButtonGroup(this)),
      progress_(new QProgressBar),
      help_(make_paragraph()),
      status_(make_paragraph({}, "")),
      warnings_(make_paragraph({}, "warning")),
      plot_(new Plot),
      curves_(new ResultCurves(*plot_)),
      table_view_(new TableView),
      timing_(new TimingPanel),
      save_table_(make_button("Export the table...", "Save these values as CSV.",
                              [this] { table_wanted(table_ ? *table_ : *curves_->shown()); })),
      save_text_(make_button("Save the model...", "Save it, to apply it to other images.",
                             [this] { table_wanted(text_.value()); })),
      running_(catalogue, model) {
  tasks_->setObjectName("task");
  tasks_->setToolTip("The method to run.");
  tasks_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  status_->setObjectName("status");
  warnings_->setObjectName("warnings");
  progress_->setTextVisible(false);
  progress_->setMaximum(1000);

  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(8);
  for (QWidget* widget : std::array<QWidget*, 3>{make_label("TASK", "heading"), tasks_, help_})
    layout->addWidget(widget);
  for (const Task& one : catalogue.tasks) {
    if (!one.commands.empty()) continue;
    offered_.push_back(&one);
    tasks_->addItem(qt(one.title));
    forms_.push_back(new ParameterForm(one, model, tools));
    layout->addWidget(forms_.back());
    forms_.back()->edited.listen(this, [this, form = forms_.back()] {
      if (form != &this->form()) return;
      model_.set_task_marks(form->marks_in_use());
      preview();
    });
  }
  for (QWidget* widget : std::array<QWidget*, 10>{make_controls(), progress_, status_, warnings_, table_view_, curves_,
                                                  plot_, save_table_, save_text_, timing_})
    layout->addWidget(widget);
  layout->addStretch();

  connect(tasks_, &QComboBox::currentIndexChanged, this, &TaskPanel::switch_task);
  connect(tasks_, &QComboBox::activated, this, [this] { task_chosen_ = true; });
  model.follow(Change::current, this, [this] { switch_image(); });
  follow_runs();
  switch_task();
}

QWidget* TaskPanel::make_controls() {
  const auto device = [this](DeviceChoice choice, const char* title, const char* help) {
    QPushButton* button = make_button(title, help, [this, choice] { chosen_devices_ = choice; });
    button->setCheckable(true);
    button->setFixedWidth(52);
    devices_->addButton(button, id_of(choice));
    return button;
  };
  run_ = make_button("Run", "Run the task and add its results as layers (Ctrl+R).", [this] { run(); });
  run_->setProperty("role", "primary");
  cancel_ = make_button("Cancel", "Stop the task.", [this] { running_.cancel(); });
  for (QPushButton* button : {run_, cancel_}) button->setMinimumWidth(104);
  return make_row({device(DeviceChoice::cpu, "CPU", "Run on all threads of the processor."),
                   device(DeviceChoice::gpu, "GPU", "Run on the GPU."),
                   device(DeviceChoice::both, "Both", "Run on the GPU, then on the CPU, and compare."), nullptr, run_,
                   cancel_});
}

void TaskPanel::follow_runs() {
  running_.gpu_found.listen(this, [this] { show_gpu(); });
  running_.state_changed.listen(this, [this] {
    if (idle()) timing_->stop_waiting();
    follow_report();
    refresh();
  });
  running_.progressed.listen(this, [this](const Progress& progress) {
    progress_->setValue(qRound(1000 * progress.fraction));
    if (running_.state() != Running::State::computing) return;
    show_text(status_, qt(progress.stage));
    if (progress.metric) plot_->add(*progress.metric);
  });
  running_.previewed.listen(this, [this](const TaskResult& result) {
    const bool accept = !running_.preview_waits() && std::exchange(accepting_, false);
    const QString next = can_accept(task()) ? "Return accepts it." : "Run keeps it.";
    show_result(result,
                accept ? "Accepted: " + qt(result.summary) + "." : "Preview: " + qt(result.summary) + ". " + next);
    if (accept) accepted(result.get<Labels>(task().outputs[0].name));
  });
  running_.computed.listen(this, [this](const Outcome& outcome, DeviceChoice devices, LayerId source) {
    tasks_run_.insert(task().name);
    followed_run_ = model_.runs.back().record.value().id;
    reports_.add(followed_run_, task(), source, outcome);
    show_result(outcome.result, qt(outcome.result.summary));
    timing_->show_runs(outcome, running_.gpu().value(), second_run(devices));
  });
  running_.timed.listen(this, [this](const Outcome& outcome) {
    reports_.retime(outcome);
    timing_->show_runs(outcome, running_.gpu().value());
    show_gpu();
  });
  running_.failed.listen(this, [this](const QString& cause) {
    accepting_ = accepting_ && running_.preview_waits();
    show_words({}, {as_sentence(cause).toStdString()});
  });
  running_.cancelled.listen(this, [this] { show_words("Cancelled. Nothing was changed.", {}); });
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
  const auto found = std::ranges::find(offered_, task_name, &Task::name);
  if (found != offered_.end() && idle()) tasks_->setCurrentIndex(static_cast<int>(found - offered_.begin()));
}

void TaskPanel::follow(const std::string& tool) {
  if (is_fed_by(task(), tool)) return;
  // One that can show at once what the tool does comes first.
  const Task* best =
      std::ranges::max(offered_, {}, [&](const Task* one) { return std::pair(is_fed_by(*one, tool), one->live); });
  if (is_fed_by(*best, tool)) choose(best->name);
}

bool TaskPanel::can_accept(const Task& one) const {
  const auto is_accepted = [&](const Parameter& parameter) {
    return !parameter.tool.empty() && tools_.named(parameter.tool).feed().value().accepted;
  };
  return one.live && std::ranges::any_of(one.parameters, is_accepted);
}

void TaskPanel::accept_preview() {
  const auto found = std::ranges::find_if(offered_, [&](const Task* one) { return can_accept(*one); });
  if (!can_accept(task()) && found != offered_.end()) choose((*found)->name);
  // The last preview is a start from which this one has nothing left to do.
  accepting_ = idle() && can_accept(task()) && preview();
}

void TaskPanel::switch_task() {
  for (ParameterForm* one : forms_) one->setVisible(one == &form());
  clear_outcome();
  follow_report();
  refresh();
}

void TaskPanel::switch_image() {
  const bool another = std::exchange(source_, model_.source_id()) != model_.source_id();
  if (another && idle()) {
    clear_outcome();
    const Task* suited = model_.source() && !task_chosen_ ? task_made_for(*model_.source(), offered_) : nullptr;
    if (const RunReport* last = report_on_show(nullptr); last && !task_chosen_) suited = last->task;
    if (suited) choose(suited->name);
  }
  reports_.prune(model_.document);
  follow_report();
  refresh();
}

const RunReport* TaskPanel::report_on_show(const Task* of) const {
  return model_.current() ? reports_.for_layer(*model_.current(), of, model_.document) : nullptr;
}

void TaskPanel::follow_report() {
  const RunReport* report = report_on_show(&task());
  const std::uint64_t run = report ? report->run : 0;
  if (!idle() || std::exchange(followed_run_, run) == run) return;
  plot_->hide();
  hide_products();
  show_result(report ? report->outcome.result : TaskResult(), report ? qt(report->outcome.result.summary) : "");
  if (report) timing_->show_runs(report->outcome, running_.gpu().value());
}

void TaskPanel::clear_outcome() {
  followed_run_ = 0;
  accepting_ = false;
  running_.cancel();
  plot_->hide();
  hide_products();
  show_words({}, {});
}

void TaskPanel::hide_products() {
  curves_->show_curves({});
  for (QWidget* widget : std::array<QWidget*, 4>{table_view_, save_table_, save_text_, timing_}) widget->hide();
}

QString TaskPanel::objection_to(const Task& one) const {
  const Layer* source = model_.source();
  if (source && source->is_overview())
    return "this is an overview. Zoom in and use File > Open the part in view; tessera-cli segments and classifies the "
           "whole scene";
  if (one.for_patients && model_.shows_map()) return "it is not for maps";
  return source && one.objection ? qt(one.objection(input_from(*source, one.inputs[0]))) : "";
}

void TaskPanel::refresh() {
  const Layer* source = model_.source();
  QString own_objection;
  for (int i = 0; i < tasks_->count(); ++i) {
    const Task& one = *offered_[i];
    const QString objection = objection_to(one);
    qobject_cast<QListView*>(tasks_->view())->setRowHidden(i, one.for_patients && model_.shows_map());
    QStandardItem& item = *qobject_cast<QStandardItemModel*>(tasks_->model())->item(i);
    item.setEnabled(objection.isEmpty());
    item.setToolTip(tooltip(objection.isEmpty() ? qt(one.help) : "Not for this image: " + objection + "."));
    if (i == tasks_->currentIndex()) own_objection = objection;
  }
  show_text(help_, own_objection.isEmpty() ? qt(task().help) : "Not for this image: " + own_objection + ".");
  form().setEnabled(own_objection.isEmpty());
  model_.set_task_marks(form().marks_in_use());
  // Qt would pass the focus of what is hidden or greyed on to a number box, which swallows the tools' keys.
  const bool busy = !idle();
  if (busy ? run_->hasFocus() || tasks_->hasFocus() : cancel_->hasFocus()) setFocus();
  tasks_->setEnabled(idle());
  run_->setEnabled(source && own_objection.isEmpty());
  run_->setVisible(idle());
  cancel_->setVisible(!idle());
  progress_->setVisible(!idle());
  if (!idle()) return;
  // With a GPU, a task's first run shows the comparison. Any other takes only the time that it must.
  const DeviceChoice with_gpu = tasks_run_.contains(task().name) ? DeviceChoice::gpu : DeviceChoice::both;
  const DeviceChoice usual = running_.gpu() && running_.gpu()->available ? with_gpu : DeviceChoice::cpu;
  devices_->button(id_of(chosen_devices_.value_or(usual)))->setChecked(true);
}

std::optional<Running::Order> TaskPanel::checked_order() try {
  Request request = form().request();
  const Layer& input = *model_.document.find(form().first_input());
  if (task().inputs[0].all_frames) request.purpose.frame = input.display.frame;
  return Running::Order{&task(), std::move(request), input.is_labels() ? input.statistics().of : measured_on(input),
                        input.opened_id()};
} catch (const std::exception& error) {
  show_words({}, {as_sentence(user_message(error)).toStdString()});
  return {};
}

void TaskPanel::run() {
  if (!idle() || !run_->isEnabled()) return;
  const auto order = checked_order();
  if (!order) return;
  plot_->start(task().metric);
  accepting_ = false;
  hide_products();
  progress_->setValue(0);
  show_words("Starting", {});
  running_.run(*order, static_cast<DeviceChoice>(devices_->checkedId()));
  // The results lie on the first input, which of two dates need not be the one on show.
  if (order->source != model_.source_id()) model_.make_current(order->source);
}

bool TaskPanel::preview() {
  if (!task().live || !run_->isEnabled()) return false;
  const auto order = checked_order();
  if (order) running_.preview(*order);
  return order.has_value();
}

void TaskPanel::show_result(const TaskResult& result, const QString& summary) {
  form().show_chosen(result.chosen);
  show_words(summary, result.warnings);
  table_.reset();
  text_.reset();
  std::vector<ResultCurves::Curve> curves;
  for (const Product& product : result.products) {
    if (kind_of(product.data) == Kind::text) text_.emplace(product.name(), product.data);
    const auto* table = std::get_if<Table>(&product.data);
    if (!table) continue;
    if (const Output& output = task().output(product.output); output.role != Role::curve) {
      table_view_->show_table(*table);
      table_.emplace(product.name(), product.data);
    } else if (table->rows() > 1) {
      curves.push_back({qt(output.title), {product.name(), product.data}});
    }
  }
  curves_->show_curves(std::move(curves));
  save_table_->setText(table_ ? "Export the table..." : "Export the curve...");
  save_table_->setObjectName(save_table_->text());
  save_table_->setVisible(table_ || curves_->shown() != nullptr);
  save_text_->setVisible(text_.has_value());
}

void TaskPanel::show_words(const QString& summary, const std::vector<std::string>& warnings) {
  show_text(status_, summary);
  show_text(warnings_, qt_list(warnings).join('\n'));
}

}  // namespace tessera::ui
