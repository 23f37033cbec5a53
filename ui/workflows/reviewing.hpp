#pragma once

#include <QAction>

#include "core/document/candidates.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Steps through a task's candidates with both visits side by side, and takes the user's verdicts.
class Reviewing : public QObject {
 public:
  explicit Reviewing(Model& model);

  QAction *next, *previous, *accept, *reject;
  QList<QAction*> actions() const { return {next, previous, accept, reject}; }

  /// Those of the image on show, or null.
  const Layer* candidates() const { return candidates_of(model_.document, model_.source_id()); }
  /// The one under review, or 0.
  Label current() const;
  /// Brings the views to a candidate, close enough to judge it.
  void show(Label label);

 private:
  void step(int by);
  /// Goes on to the next that is open.
  void judge(Verdict verdict);

  Model& model_;
  Pick current_;
};

}  // namespace tessera::ui
