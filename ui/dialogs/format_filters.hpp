// The table of formats as the filters of file dialogs.
#pragma once

#include <QStringList>

#include "io/formats/format_table.hpp"

namespace tessera::ui {

/// All files, and then each format that is read.
QStringList opening_filters();

/// One for each writer of a family that takes labels, or else images.
QStringList saving_filters(io::Family family, bool labels);

/// "*.nii *.nii.gz ..." for all formats of a family.
QString patterns_of(io::Family family);

}  // namespace tessera::ui
