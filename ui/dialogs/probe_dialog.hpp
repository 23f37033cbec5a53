#pragma once

#include <QWidget>

#include "core/task/source.hpp"
#include "io/formats/ultrasound/arrays.hpp"

namespace tessera::ui {

/// Asks how the channel data in some arrays was taken, with a picture that follows the answers. They can be kept as a
/// named probe, and the form starts with the one that was used last.
/// The arrays must hold channel data.
void ask_for_probe(QWidget* window, const io::Path& file, const io::Arrays& arrays,
                   const std::function<void(const OpenOptions&)>& chosen);

}  // namespace tessera::ui
