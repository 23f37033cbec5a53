#pragma once

#include <QAction>

#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The commands that bring a layer of another image onto the one on show.
struct TransferActions {
  QList<QAction*> viewing;       ///< To look at it over this image, or beside it.
  QList<QAction*> registration;  ///< To take it through a transform, and to add one.
};

TransferActions transfer_actions(Model& model, Jobs& jobs, QWidget* window);

}  // namespace tessera::ui
