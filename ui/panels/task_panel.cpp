#include "ui/panels/task_panel.hpp"

#include <QStandardItemModel>

#include "core/base/error.hpp"
#include "ui/panels/records.hpp"

namespace tessera::ui {
namespace {

QString as_sentence(const QString& words) {
  return words.isEmpty() ? words : words.first(1).toUpper() + words.sliced(1) + (words.endsWith('.') ? "" : ".");
}

Layer preview_layer(Image image, LayerId source) {
  if (!is_integer(image.type()))
    return {
        .name = "Preview", .image = std::move(image), .display = {.opacity = 0.5, .window = {0, 1}}, .source = source};
  return {.name = "Preview",
          .kind = LayerKind::labels,
          .image = std::move(image),
          .display = {.opacity = 0.45},
          .source = source};
}

}  // namespace

TaskPanel::TaskPanel(const Catalogue& catalogue, Model& model, Toolbox& tools)
    : catalogue_(catalogue),
      model_(model),
      tasks_(new QComboBox),
      devices_(new QButtonGroup(this)),
      progress_(new QProgressBar),
      help_(make_paragraph()),
      status_(make_paragraph({}, "")),
      warnings_(make_paragraph({}, "warning")),
      plot_(new Plot),
      timing_(new TimingCard),
      save_curve_(make_button("Export the curve...", "Save the values of the chart as CSV.",
                              [this] { curve_wanted(curves_.back()); })) {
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
    tasks_->addItem(qt(one.title));
    layout->addWidget(forms_.emplace_back(new ParameterForm(one, model, tools)));
    forms_.back()->edited.listen(this, [this, form = forms_.back()] {
      if (form == &this->form()) preview();
    });
  }
  for (QWidget* widget :
       std::array<QWidget*, 7>{make_controls(), progress_, status_, warnings_, timing_, plot_, save_curve_})
    layout->addWidget(widget);
  layout->addStretch();

  connect(tasks_, &QComboBox::currentIndexChanged, this, &TaskPanel::switch_task);
  connect(tasks_, &QComboBox::activated, this, [this] { task_chosen_ = true; });
  model.changed.listen(this, [this] { refresh(); });
  listen_to_jobs();
  switch_task();
  find_gpu();
}

QWidget* TaskPanel::make_controls() {
  const auto device = [this](Where where, const char* title, const char* help) {
    QPushButton* button = make_button(title, help, [this] { device_chosen_ = true; });
    button->setCheckable(true);
    button->setFixedWidth(52);
    devices_->addButton(button, where);
    return button;
  };
  run_ = make_button("Run", "Run the task and add its results as layers (Ctrl+R).", [this] { run(); });
  run_->setProperty("role", "primary");
  cancel_ = make_button("Cancel", "Stop the task.", [this] { jobs_.cancel(); });
  for (QPushButton* button : {run_, cancel_}) button->setMinimumWidth(104);
  return make_row({device(on_cpu, "CPU", "Run on all threads of the processor."),
                   device(on_gpu, "GPU", "Run on the graphics card."),
                   device(on_both, "Both", "Run on the graphics card, then on the processor, and compare."), nullptr,
                   run_, cancel_});
}

void TaskPanel::listen_to_jobs() {
  jobs_.progressed.listen(this, [this](const Progress& progress) {
    if (!running_) return;
    progress_->setValue(qRound(1000 * progress.fraction));
    if (has_result_) return;
    show_text(status_, qt(progress.stage));
    if (progress.metric) plot_->add(*progress.metric);
  });
  jobs_.failed.listen(this, [this](const QString& cause) {
    model_.set_preview({});
    show_words({}, {as_sentence(cause).toStdString()});
  });
  jobs_.cancelled.listen(this, [this] {
    if (running_ && !has_result_) show_words("Cancelled. Nothing was changed.", {});
  });
  jobs_.busy_changed.listen(this, [this] {
    if (jobs_.busy()) return;
    if (std::exchange(running_, false)) {
      model_.set_preview({});
      timing_->stop_waiting();
    }
    refresh();
    if (preview_wanted_) preview();
  });
}

void TaskPanel::find_gpu() {
  jobs_.start([this](Context&) {
    const GpuStatus gpu = catalogue_.gpu();
    // Not as the job's result, which Cancel would drop.
    jobs_.deliver({}, [this, gpu] {
      gpu_ = gpu;
      if (gpu.available) return;
      devices_->button(on_gpu)->setEnabled(false);
      devices_->button(on_gpu)->setToolTip(tooltip("There is no GPU to use: " + qt(gpu.reason) + "."));
      devices_->button(on_both)->setToolTip(tooltip("With no GPU: run on all threads, then on one, and compare."));
      if (devices_->checkedId() == on_gpu) devices_->button(on_cpu)->setChecked(true);
    });
    return Jobs::Delivery();
  });
}

void TaskPanel::choose(const std::string& task_name) {
  const auto found = std::ranges::find(catalogue_.tasks, task_name, &Task::name);
  if (found != catalogue_.tasks.end() && !running_)
    tasks_->setCurrentIndex(static_cast<int>(found - catalogue_.tasks.begin()));
}

void TaskPanel::switch_task() {
  for (ParameterForm* one : forms_) one->setVisible(one == &form());
  if (gpu_) jobs_.cancel();
  clear_outcome();
  refresh();
}

void TaskPanel::clear_outcome() {
  preview_wanted_ = false;
  model_.set_preview({});
  plot_->hide();
  save_curve_->hide();
  timing_->hide();
  show_words({}, {});
}

void TaskPanel::refresh() {
  const Layer* source = model_.source();
  if (std::exchange(source_, model_.source_id()) != source_ && !running_) {
    clear_outcome();
    for (const Task& one : catalogue_.tasks) {
      if (source && !task_chosen_ && one.made_for && one.made_for(source->image)) choose(one.name);
    }
  }
  QString own_objection;
  for (int i = 0; i < tasks_->count(); ++i) {
    const Task& one = catalogue_.tasks[i];
    const QString objection = source && one.objection ? qt(one.objection(source->image)) : "";
    QStandardItem& item = *qobject_cast<QStandardItemModel*>(tasks_->model())->item(i);
    item.setEnabled(objection.isEmpty());
    item.setToolTip(tooltip(objection.isEmpty() ? qt(one.help) : "Not for this image: " + objection + "."));
    if (i == tasks_->currentIndex()) own_objection = objection;
  }
  show_text(help_, own_objection.isEmpty() ? qt(task().help) : "Not for this image: " + own_objection + ".");
  form().setEnabled(own_objection.isEmpty());
  tasks_->setEnabled(!running_);
  run_->setEnabled(source && own_objection.isEmpty());
  run_->setVisible(!running_);
  cancel_->setVisible(running_);
  progress_->setVisible(running_);
  if (device_chosen_ || running_) return;
  const Where fastest = gpu_ && gpu_->available ? on_gpu : on_cpu;
  devices_->button(tasks_run_.contains(task().name) ? fastest : on_both)->setChecked(true);
}

std::optional<Request> TaskPanel::checked_request() {
  try {
    return form().request();
  } catch (const std::exception& error) {
    show_words({}, {as_sentence(user_message(error)).toStdString()});
    return {};
  }
}

void TaskPanel::run() {
  if (running_ || !run_->isEnabled()) return;
  const auto request = checked_request();
  if (!request) return;
  if (gpu_) jobs_.cancel();
  running_ = true;
  has_result_ = preview_wanted_ = false;
  plot_->start(task().metric);
  save_curve_->hide();
  progress_->setValue(0);
  timing_->hide();
  show_words("Starting", {});
  refresh();
  jobs_.start(
      [this, &task = task(), request = *request, source = source_, where = devices_->checkedId()](Context& context) {
        RunOptions options{.gpu = catalogue_.gpu()};
        const DeviceChoice both = options.gpu.available ? DeviceChoice::both : DeviceChoice::threads;
        options.device = where == on_cpu ? DeviceChoice::cpu : where == on_gpu ? DeviceChoice::gpu : both;
        context.on_preview = [&](const Image& labels) {
          jobs_.deliver(context, [=, this] { model_.set_preview(preview_layer(labels, source)); });
        };
        const Outcome outcome = run_task(task, request, options, context, [&](const Outcome& first) {
          context.on_preview = {};
          jobs_.deliver(context, [=, this, &task] {
            model_.runs.push_back(record_of(model_, task, request, first.arguments, first.result.summary));
            model_.runs.back().timing = timing_words(first.runs);
            show_first_result(first, task, source, options.device);
          });
        });
        return [this, gpu = options.gpu, timed = Outcome{{}, {}, outcome.runs, outcome.agreement}] {
          timing_->show_runs(timed, gpu);
          model_.runs.back().timing = timing_words(timed.runs);
          model_.changed();
        };
      });
}

void TaskPanel::show_first_result(const Outcome& outcome, const Task& task, LayerId source, DeviceChoice devices) {
  has_result_ = true;
  tasks_run_.insert(task.name);
  model_.set_preview({});
  if (!model_.document.find(source)) return show_words({}, {"The image was closed while the task ran."});
  const LayerId first = model_.document.add_results(source, task.title, outcome.result.layers);
  if (source == model_.source_id()) model_.make_current(first);
  form().show_chosen(outcome.result.chosen);
  show_words(qt(outcome.result.summary), outcome.result.warnings);
  show_curves(outcome.result);
  const char* waiting = devices == DeviceChoice::both ? "CPU" : devices == DeviceChoice::threads ? "CPU  1 thread" : "";
  timing_->show_runs(outcome, gpu_.value_or(GpuStatus()), waiting);
}

void TaskPanel::preview() {
  if (!task().live || !run_->isEnabled()) return;
  // One preview at a time, and then the latest wish: a drag never queues up work.
  preview_wanted_ = jobs_.busy();
  if (preview_wanted_) return;
  const auto request = checked_request();
  if (!request) return;
  jobs_.start([this, &task = task(), request = *request, source = source_](Context& context) {
    TaskResult result = run_task(task, request, {.gpu = catalogue_.gpu()}, context).result;
    result.layers[0].source = source;
    return [this, result] {
      model_.set_preview(result.layers[0]);
      show_curves(result);
      form().show_chosen(result.chosen);
      show_words("Preview: " + qt(result.summary) + ". Run keeps it.", result.warnings);
    };
  });
}

void TaskPanel::show_curves(const TaskResult& result) {
  for (const Curve& curve : result.curves) {
    if (curve.x.values.size() > 1) plot_->show_curve(curve);
  }
  curves_ = result.curves;
  save_curve_->setVisible(!curves_.empty() && !plot_->isHidden());
}

void TaskPanel::show_words(const QString& summary, const std::vector<std::string>& warnings) {
  QStringList lines;
  for (const std::string& warning : warnings) lines << qt(warning);
  show_text(status_, summary);
  show_text(warnings_, lines.join('\n'));
}

}  // namespace tessera::ui
