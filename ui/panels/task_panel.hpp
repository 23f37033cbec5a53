#pragma once

#include <QButtonGroup>
#include <QComboBox>
#include <QProgressBar>
#include <set>

#include "core/task/catalogue.hpp"
#include "ui/jobs.hpp"
#include "ui/panels/parameter_form.hpp"
#include "ui/panels/timing_card.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::ui {

/// Chooses, sets up, runs and times a task. All that it knows of a method is its declaration.
class TaskPanel : public QWidget {
 public:
  TaskPanel(const Catalogue& catalogue, Model& model, Toolbox& tools);

  Signal<Curve> curve_wanted;

  void choose(const std::string& task_name);
  void run();
  bool busy() const { return jobs_.busy(); }

 private:
  enum Where : std::uint8_t { on_cpu, on_gpu, on_both };

  QWidget* make_controls();
  void listen_to_jobs();
  void find_gpu();
  void switch_task();
  void refresh();
  std::optional<Request> checked_request();
  void preview();
  void show_first_result(const Outcome& outcome, const Task& task, LayerId source, DeviceChoice devices);
  void show_curves(const TaskResult& result);
  void show_words(const QString& summary, const std::vector<std::string>& warnings);
  void clear_outcome();

  const Task& task() const { return catalogue_.tasks[tasks_->currentIndex()]; }
  ParameterForm& form() const { return *forms_[tasks_->currentIndex()]; }

  const Catalogue& catalogue_;
  Model& model_;
  std::optional<GpuStatus> gpu_;
  std::set<std::string> tasks_run_;
  LayerId source_ = 0;
  bool task_chosen_ = false;  ///< By the user, whose choice a new image does not overrule.
  bool running_ = false, has_result_ = false, device_chosen_ = false, preview_wanted_ = false;

  QComboBox* tasks_;
  std::vector<ParameterForm*> forms_;
  QButtonGroup* devices_;
  QPushButton *run_ = nullptr, *cancel_ = nullptr;
  QProgressBar* progress_;
  QLabel *help_, *status_, *warnings_;
  Plot* plot_;
  TimingCard* timing_;
  QPushButton* save_curve_;
  std::vector<Curve> curves_;
  Jobs jobs_;
};

}  // namespace tessera::ui
