#pragma once

#include <QFrame>
#include <QLabel>

#include "ui/model.hpp"

namespace tessera::ui {

/// Errors and warnings, above the views, until they are dismissed or the next file job starts. It never blocks.
class Banner : public QFrame {
 public:
  explicit Banner(Model& model);

 private:
  QLabel* words_;
};

}  // namespace tessera::ui
