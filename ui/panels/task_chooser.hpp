#pragma once

#include <QComboBox>

#include "core/document/layer.hpp"
#include "core/task/task.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

QString topic_title(Topic topic);

/// The tasks that suit the image on show, under their topics.
class TaskChooser : public QComboBox {
 public:
  /// There must be some.
  TaskChooser(const Model& model, std::vector<const Task*> tasks);

  /// Another is chosen, by anybody.
  Signal<> changed;

  const std::vector<const Task*>& tasks() const { return tasks_; }
  const Task& task() const { return *chosen_; }
  /// It is listed for as long as it is chosen, whether or not it suits.
  void choose(const Task& task);
  /// Lists those for this opened image, which may be null. One with an `objection` is greyed, and its tooltip gives
  /// that.
  void list_for(const Layer* source, const std::function<QString(const Task&)>& objection);
  static bool suits(const Task& task, const Layer& source);

 private:
  void fill();

  const Model& model_;
  QString wording_;
  std::vector<const Task*> tasks_;
  const Task* chosen_;
  /// Those that suit, each with its objection.
  std::map<const Task*, QString> listed_;
};

}  // namespace tessera::ui
