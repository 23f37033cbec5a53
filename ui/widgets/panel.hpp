#pragma once

#include <QDockWidget>
#include <QMainWindow>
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
  /// Gives the room of its column to the views, if all that is left there is folded.
  void narrow_if_folded();

 private:
  void show_fold();
  /// The window in which it is docked and on show, if it is.
  QMainWindow* area() const;
  bool is_last_in_column();

  QToolButton* fold_;
  QWidget* body_;
  QSize unfolded_size_;
};

}  // namespace tessera::ui
