// Saying where the image on show has no data. Its layers stay, and undo brings the data back.
#pragma once

#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// By a value.
void ask_for_no_data(Model& model, Files& files, QWidget* window);

/// By a condition on the bands, date by date. The image's file is read again, since that has all its bands.
void ask_to_mask_clouds(Model& model, Files& files, QWidget* window);

}  // namespace tessera::ui
