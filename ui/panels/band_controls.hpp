#pragma once

#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// For the current layer's red, green and blue: the band, and the values between which it is stretched.
QWidget* make_band_controls(Model& model);

}  // namespace tessera::ui
