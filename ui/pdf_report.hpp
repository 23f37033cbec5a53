#pragma once

#include <QIODevice>
#include <QImage>
#include "ui/model.hpp"

namespace tessera::ui {

/// The image on show with its labels' volumes, its measurements and its latest runs, as HTML.
QString report_page(const Model& model);

/// One A4 page, with the picture where the HTML leaves room for it.
void print_report(const QString& page, const QImage& views, QIODevice& to);

}  // namespace tessera::ui
