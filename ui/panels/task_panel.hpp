#pragma once

#include <QButtonGroup>
#include <QProgressBar>
#include <QScrollArea>
#include <set>

#include "ui/panels/parameter_form.hpp"
#include "ui/panels/result_panel.hpp"
#include "ui/panels/task_chooser.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/running.hpp"
#include "ui/workflows/tracking.hpp"

namespace tessera::ui {

/// Chooses and sets up a task, and shows how its run goes. All that it knows of a method is its declaration.
class TaskPanel : public QWidget {
 public:
  TaskPanel(const Catalogue& catalogue, Model& model, Toolbox& tools);

  /// A table or a text is to be exported.
  Signal<NamedData> table_wanted;
  /// What a tool's marks give, once `accept_preview` has asked for it.
  Signal<Labels> accepted;

  const std::vector<const Task*>& tasks() const { return chooser_->tasks(); }
  void choose(const std::string& task_name);
  /// The same for the user, whose choice then stays from image to image.
  void prefer(const std::string& task_name);
  void run();
  /// The same on the usual inputs, whatever the user has chosen.
  void run_on_usual_inputs();
  /// Chooses a task that the tool of this name feeds, unless the chosen one is such.
  void follow(const std::string& tool);
  /// Has a task preview what its tool has made, for `accepted`.
  void accept_preview();
  bool busy() const { return running_.busy() || tracking_.busy(); }

 private:
  QWidget* make_controls();
  void follow_runs();
  void show_gpu();
  void switch_task();
  void switch_image();
  /// Shows the report that belongs to the layers on show, if that is another than before.
  void follow_report();
  void refresh();
  bool offers_all_frames() const;
  bool offers_all_dates() const;
  void offer_frames();
  bool can_accept(const Task& one) const;
  QString objection_to(const Task& one) const;
  std::optional<Running::Order> checked_order();
  /// Returns whether one was started.
  bool preview();
  /// If so, it offers to fetch them, and then carries on. A preview offers that only once.
  bool lacks_models(const Running::Order& order, bool to_run);
  void show_report(const std::shared_ptr<const RunReport>& report, const QString& waiting = {});
  /// That of the panel which holds this, or null.
  QScrollArea* scroll_area() const;
  void bring_result_into_sight();
  void clear_outcome();
  bool idle() const { return running_.state() == Running::State::idle; }
  const Task& task() const { return chooser_->task(); }
  ParameterForm& form() const { return *forms_.at(&task()); }

  Model& model_;
  const Toolbox& tools_;
  std::set<std::string> tasks_run_, models_offered_;
  LayerId source_ = 0;
  std::uint64_t followed_report_ = 0;
  bool accepting_ = false;  ///< The preview that is under way is to be accepted.
  // What the user has chosen, which the panel then no longer chooses for them.
  bool task_chosen_ = false;
  std::optional<DeviceChoice> chosen_devices_;

  TaskChooser* chooser_;
  std::map<const Task*, ParameterForm*> forms_;
  QButtonGroup* devices_;
  QPushButton *run_ = nullptr, *cancel_ = nullptr;
  QProgressBar* progress_;
  QCheckBox *all_frames_, *all_dates_;
  QLabel* help_;
  ResultPanel* result_;
  Running running_;
  Tracking tracking_;
};

}  // namespace tessera::ui
