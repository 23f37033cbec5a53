#pragma once

#include "ui/jobs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// What some jobs are doing or why they failed, with a bar and a button to stop them while they run.
class ProgressRow : public QWidget {
 public:
  explicit ProgressRow(Jobs& jobs);

  void say(const QString& words) { show_words(words, "note"); }

 private:
  void show_words(const QString& words, const char* role);

  QLabel* words_;
};

}  // namespace tessera::ui
