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

  /// Those of the chosen layer's run, or else those under review, or any of the image on show; or null.
  const Layer* candidates() const;
  /// The one under review, or 0.
  Label current() const;
  /// Brings the views to a candidate, close enough to judge it.
  void show(Label label);

 private:
  /// Shows these candidates and their second visit, and those of no other run.
  void begin(const Layer& layer);
  /// Goes back to a candidate whose verdict has been undone.
  void follow_undo();
  void step(int by);
  /// Goes on to the next that is open.
  void judge(Verdict verdict);

  Model& model_;
  Pick current_;
  std::vector<Label> judged_;  ///< In this review, in order.
};

}  // namespace tessera::ui
