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

void Model::set_task_marks(MarksInUse marks) {
  if (std::exchange(task_marks_, marks) != marks) redraw();
}

}  // namespace tessera::ui
