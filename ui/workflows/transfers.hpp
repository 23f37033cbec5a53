#pragma once

#include <QAction>

#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The commands that bring a layer of another image onto the one on show: as it lies, or through a transform.
QList<QAction*> transfer_actions(Model& model, Jobs& jobs, QWidget* window);

}  // namespace tessera::ui
