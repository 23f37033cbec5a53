#pragma once

#include <QWidget>
#include <string>

#include "core/catalogue.hpp"

namespace tessera::ui {

/// What the 3D view draws with, or nothing if there is no usable OpenGL.
std::string opengl_renderer();

void show_about(QWidget* window, const Catalogue& catalogue);

}  // namespace tessera::ui
