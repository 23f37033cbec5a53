#pragma once

#include "core/catalogue.hpp"
#include "ui/jobs.hpp"
#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// The commands of the tasks that change labels. Each is worked out on a thread of its own, and then made in the labels
/// by hand as one step of the history. It is a step of the history's recipe too, unless those labels began by hand.
class Cleaning : public QObject {
 public:
  Cleaning(const Catalogue& catalogue, Model& model, Editing& editing, Toolbox& tools, QWidget* window);

  const QList<QAction*>& actions() const { return actions_; }
  bool busy() const { return jobs_.busy(); }

 private:
  /// A clean-up that has been worked out.
  struct Cleaned {
    LayerId layer = 0;
    std::shared_ptr<const Statistics> seen;  ///< Any edit of the layer replaces these.
    Runs changes;
    LabelStyles styles;
    PastRun run;
    HandLabels::Basis basis{};
  };

  void ask(const Task& task, const MenuCommand& command);
  /// A task with only the parameters that a command asks for, in the units of the image on show.
  Task questions_of(const Task& task, const MenuCommand& command) const;
  /// Makes the labels on show editable if need be. Returns those to work on, as `Editing::labels_to_edit` does.
  std::optional<std::set<Label>> prepare(const MenuCommand& command, const Arguments& arguments);
  void start(const Task& task, const MenuCommand& command, Arguments arguments);
  /// For the job's thread. `open` are the document's layers, and `id` that of the labels by hand.
  Cleaned clean(const Task& task, const Request& request, LayerId id, const std::vector<Layer>& open,
                Context& context) const;
  void take(const MenuCommand& command, const Cleaned& cleaned);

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
