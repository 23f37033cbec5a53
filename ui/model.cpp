#include "ui/model.hpp"

namespace tessera::ui {

Model::Model() {
  telling_.setSingleShot(true);
  connect(&telling_, &QTimer::timeout, this, &Model::tell_now);
}

void Model::follow(Change changes, QObject* owner, std::function<void()> listener) {
  changed_.listen(owner, [changes, listener = std::move(listener)](Change change) {
    if (overlap(changes, change)) listener();
  });
}

void Model::tell(Change change) {
  untold_ = untold_ | change;
  telling_.start();
}

void Model::tell_now() { changed_(std::exchange(untold_, Change::none)); }

void Model::warn_of(const std::vector<std::string>& warnings, const std::string& prefix) const {
  for (const std::string& warning : warnings) said(Severity::warning, QString::fromStdString(prefix + warning));
}

void Model::report_failures(Jobs& jobs, const QString& prefix) {
  jobs.failed.listen(this, [this, prefix](const QString& cause) { said(Severity::error, prefix + cause); });
}

const Layer* Model::task_input() const {
  const Layer* layer = document.find(task_input_);
  return layer && layer->is<Intensities>() && layer->opened_id() == source_id() ? layer : source();
}

void Model::set_task_input(LayerId id) {
  if (std::exchange(task_input_, id) != id) tell(Change::current);
}

void Model::set_preferences(const Preferences& preferences) {
  preferences_ = preferences;
  preferences_.write();
  tell(Change::preferences);
  redraw();
}

QString Model::worded(QString words) const {
  const bool is_flat = source() && source()->image.size().z == 1;
  return is_flat ? words.replace("voxel", "pixel").replace("Voxel", "Pixel") : words;
}

void Model::set_task_marks(MarksInUse marks) {
  if (std::exchange(task_marks_, marks) != marks) redraw();
}

}  // namespace tessera::ui
