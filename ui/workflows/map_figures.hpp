#pragma once

#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// Asks which layer of the map on show to print, and how; then for a PDF or PNG file, unless `path` is one.
void ask_for_map_figure(Model& model, Files& files, QWidget* window, const QString& path = {});

}  // namespace tessera::ui
