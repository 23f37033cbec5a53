#pragma once

#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

void ask_for_preferences(Model& model, QWidget* window);

}  // namespace tessera::ui
