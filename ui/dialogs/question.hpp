#pragma once

#include <QWidget>
#include <functional>
#include <vector>

namespace tessera::ui {

struct Answer {
  QString title;
  std::function<void()> action = [] {};
};

/// A question with a button for each answer. The first is the answer to Enter, and the last to Escape.
void ask(QWidget* window, const QString& question, const std::vector<Answer>& answers);

}  // namespace tessera::ui
