// The manual, which is compiled into the program.
#pragma once

#include <QWidget>
#include <vector>

namespace tessera::ui {

struct ManualSection {
  QString page;  ///< Such as "docs/window.md".
  QString page_title, heading, words;
};

/// Every page, cut at its headings.
const std::vector<ManualSection>& manual_sections();

/// Shows a page in a window of its own, from a heading on if one is given.
void show_manual(QWidget* window, const QString& page, const QString& heading = {});

}  // namespace tessera::ui
