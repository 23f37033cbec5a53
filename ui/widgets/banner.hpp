#pragma once

#include <QFrame>
#include <QLabel>

#include "ui/model.hpp"

namespace tessera::ui {

/// Errors and warnings, until they are dismissed or the next file job starts. It never blocks, and it lies over the
/// top of the views so that those stay where they are.
class Banner : public QFrame {
 public:
  Banner(Model& model, QWidget* over);

  /// While this widget within that is on show, it covers only the top of this.
  void lie_over(QWidget* widget);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void place();

  QLabel* words_;
  QWidget* anchor_ = nullptr;
};

}  // namespace tessera::ui
