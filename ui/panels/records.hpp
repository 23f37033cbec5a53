#pragma once

#include <QWidget>
#include "ui/model.hpp"

namespace tessera::ui {

/// The measurements on the image on show. Choosing one goes to its planes, slice and frame.
QWidget* make_measurement_list(Model& model, const std::function<void()>& export_them);

/// Past runs, the latest first.
QWidget* make_history_list(Model& model, const std::function<void()>& copy_as_python,
                           const std::function<void()>& save_as_recipe);

}  // namespace tessera::ui
