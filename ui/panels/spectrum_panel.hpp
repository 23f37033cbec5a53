#pragma once

#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// Whether the image on show has enough bands for a spectrum.
bool has_spectrum(const Model& model);

/// A plot of its bands under the pointer and at the last click, by wavelength if those are known.
QWidget* make_spectrum_panel(Model& model);

}  // namespace tessera::ui
