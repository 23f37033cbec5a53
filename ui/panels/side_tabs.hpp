#pragma once

#include <QAction>

#include "ui/workflows/checking.hpp"
#include "ui/workflows/exports.hpp"
#include "ui/workflows/measuring.hpp"
#include "ui/workflows/recipes.hpp"
#include "ui/workflows/reviewing.hpp"

namespace tessera::ui {

/// The tabs under the layers, each of which shows only while there is something for it. `label_actions` are offered in
/// the table of labels.
QWidget* make_side_tabs(Model& model, Exports& exports, Recipes& recipes, Reviewing& reviewing, Measuring& measuring,
                        Checking& checking, const QList<QAction*>& label_actions);

}  // namespace tessera::ui
