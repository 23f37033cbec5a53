#pragma once

#include "core/samples/catalogue.hpp"
#include "ui/jobs.hpp"
#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// The commands of the tasks that change labels. Each is worked out on a thread of its own, and then made in the labels
/// by hand as one step of the history.
class Cleaning : public QObject {
 public:
  Cleaning(const Catalogue& catalogue, Model& model, Editing& editing, Toolbox& tools, QWidget* window);

  const QList<QAction*>& actions() const { return actions_; }
  bool busy() const { return jobs_.busy(); }

 private:
  void ask(const Task& task, const MenuCommand& command);
  /// A task with only the parameters that a command asks for, in the units of the image on show.
  Task questions_of(const Task& task, const MenuCommand& command) const;
  /// Makes the labels on show editable if need be. Returns those to work on, as `Editing::labels_to_edit` does.
  std::optional<std::set<Label>> prepare(const MenuCommand& command, const Arguments& arguments);
  void start(const Task& task, const MenuCommand& command, Arguments arguments);

  const Catalogue& catalogue_;
  Model& model_;
  Editing& editing_;
  Toolbox& tools_;
  QWidget* window_;
  QList<QAction*> actions_;
  std::map<std::string, double> last_numbers_;
  Jobs jobs_;
};

}  // namespace tessera::ui
