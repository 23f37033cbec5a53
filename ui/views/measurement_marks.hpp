#pragma once

#include <QPainter>

#include "ui/views/sight.hpp"

namespace tessera::ui {

/// Draws the measurements that lie in a view. Each caption goes where it covers neither what is measured nor another.
void draw_measurements(QPainter& painter, const Sight& sight);

}  // namespace tessera::ui
