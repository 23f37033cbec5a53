#pragma once

#include <QTimer>

#include "core/document/lesion_visits.hpp"
#include "core/view/view_state.hpp"
#include "ui/jobs.hpp"
#include "ui/preferences.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

enum class Severity : std::uint8_t { hint, warning, error };

/// Which of the marks that tasks take are of use at the moment.
struct MarksInUse {
  bool seeds = false, area = false;
  bool operator==(const MarksInUse&) const = default;
};

/// The view state as the parts of the window share it, with the signals by which they follow it.
class Model : public QObject, public ViewState {
 public:
  Model();

  /// Calls `listener` after any of these changes, for as long as `owner` lives. Changes in one turn of the event loop
  /// are told once. A change of the layers counts as one of the current layer too.
  void follow(Change changes, QObject* owner, std::function<void()> listener);
  void tell(Change change);
  /// Tells what is pending without waiting for the event loop.
  void tell_now();

  /// Anything that is drawn has changed.
  Signal<> redraw;
  /// The pointer is over this world position, or has left the views.
  Signal<std::optional<Vec3>> pointed;
  Signal<Severity, QString> said;

  /// Says each as a warning, after `prefix`.
  void warn_of(const std::vector<std::string>& warnings, const std::string& prefix = {}) const;

  /// From now on, says why any of these jobs fails, after `prefix`.
  void report_failures(Jobs& jobs, const QString& prefix = {});

  /// The marks that the chosen task would use if it were run.
  MarksInUse task_marks() const { return task_marks_; }
  void set_task_marks(MarksInUse marks);

  /// The layer that the chosen task would run on. Null only with nothing open.
  const Layer* task_input() const;
  void set_task_input(LayerId id);

  const Preferences& preferences() const { return preferences_; }
  void set_preferences(const Preferences& preferences);

  /// The opened image that has last taken another's place as the next case, for which tools and tasks stay as they are.
  LayerId successor = 0;
  bool follows_on(const Layer& layer) const { return layer.opened_id() == successor; }
  /// The next case is on show, so what was said of the last no longer holds.
  Signal<> moved_on;

  /// For each opened image that a task has resampled: the layer that it was made from, which a second run takes too.
  std::map<LayerId, LayerId> resampled_from;

  /// The second visit of the pair that the user last went to a lesion of. A middle visit is in two pairs.
  LayerId later_visit = 0;
  /// The lesions of the image on show.
  std::optional<FollowUp> follow_up() const { return follow_up_of(document, source_id(), later_visit); }

  /// Words that speak of voxels, as they suit the image on show.
  QString worded(QString words) const;

 private:
  void on_change(Change change) override { tell(change); }
  void on_redraw() override { redraw(); }

  MarksInUse task_marks_;
  LayerId task_input_ = 0;
  Preferences preferences_ = Preferences::read();
  Signal<Change> changed_;
  Change untold_ = Change::none;
  QTimer telling_;
};

}  // namespace tessera::ui
