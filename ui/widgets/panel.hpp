#pragma once

#include <QDockWidget>
#include <QToolButton>

namespace tessera::ui {

/// A part of the window that can be docked, floated, folded to its title, and closed. It scrolls if it lacks room.
class Panel : public QDockWidget {
 public:
  Panel(const QString& title, QWidget* contents);

  bool folded() const { return fold_->isChecked(); }
  void set_folded(bool folded) { fold_->setChecked(folded); }
  /// Brings it back from wherever it is.
  void reveal();

 private:
  void show_fold();

  QToolButton* fold_;
  QWidget* body_;
  QSize unfolded_size_;
};

}  // namespace tessera::ui
