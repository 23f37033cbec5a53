#include "ui/panels/task_chooser.hpp"

#include <QStandardItemModel>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

QString topic_title(Topic topic) {
  return std::array{"Segment", "Measure and classify", "Align and compare", "Filter and calculate", "Ultrasound"}.at(
      static_cast<int>(topic));
}

TaskChooser::TaskChooser(const Model& model, std::vector<const Task*> tasks)
    : model_(model), tasks_(std::move(tasks)), chosen_(tasks_.at(0)) {
  setObjectName("task");
  setToolTip("The method to run. The search (Ctrl+K) also finds those for other kinds of image.");
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMaxVisibleItems(30);
  std::ranges::stable_sort(tasks_, {}, &Task::topic);
  fill();
  connect(this, &QComboBox::currentIndexChanged, this, [this] {
    chosen_ = tasks_.at(currentData().toInt());
    changed();
  });
}

bool TaskChooser::suits(const Task& task, const Layer& source) {
  return task.listed_for ? task.listed_for(data_of(source)) : !source.marks().recording;
}

void TaskChooser::choose(const Task& task) {
  if (std::exchange(chosen_, &task) == &task) return;
  fill();
  changed();
}

void TaskChooser::list_for(const Layer* source, const std::function<QString(const Task&)>& objection) {
  std::map<const Task*, QString> listed;
  for (const Task* task : tasks_) {
    if (!source || suits(*task, *source)) listed[task] = objection(*task);
  }
  const QString wording = model_.worded("voxel");
  const bool is_reworded = std::exchange(wording_, wording) != wording;
  if (std::exchange(listed_, listed) != listed || is_reworded) fill();
}

void TaskChooser::fill() {
  const QSignalBlocker quiet(this);
  auto& items = *qobject_cast<QStandardItemModel*>(QComboBox::model());
  clear();
  std::optional<Topic> topic;
  for (int index = 0; index < std::ssize(tasks_); ++index) {
    const Task* task = tasks_[index];
    if (!listed_.contains(task) && task != chosen_) continue;
    if (std::exchange(topic, task->topic) != task->topic) {
      addItem(topic_title(task->topic).toUpper());
      QStandardItem& heading = *items.item(count() - 1);
      heading.setFlags(Qt::NoItemFlags);
      heading.setFont(QFont(font().family(), font().pointSize() - 1, QFont::Bold));
    }
    addItem(qt(task->title), index);
    const QString objection = listed_.contains(task) ? listed_.at(task) : "";
    items.item(count() - 1)->setEnabled(objection.isEmpty());
    items.item(count() - 1)
        ->setToolTip(
            tooltip(model_.worded(objection.isEmpty() ? qt(task->help) : "Not for this image: " + objection + ".")));
    if (task == chosen_) setCurrentIndex(count() - 1);
  }
}

}  // namespace tessera::ui
