#pragma once

#include "io/file/destination.hpp"
#include "ui/views/figure.hpp"
#include "ui/views/view_grid.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// How wide a figure is unless the user says, in pixels.
constexpr int usual_figure_width = 2400;

/// All views that are on show, without the crosshair.
Figure usual_figure(const Model& model, const ViewGrid& views);

void write_figure(const QImage& figure, const io::Destination& to);

/// Draws it as a job, and puts it on the clipboard.
void copy_figure(Model& model, Files& files, const Figure& figure, int width);

/// Asks which views, how large, and whether as a picture, on the clipboard or as a film, and makes that.
void ask_for_figure(Model& model, Files& files, ViewGrid& views);

}  // namespace tessera::ui
