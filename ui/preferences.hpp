// What the user has chosen once and for all. It is kept in the settings.
#pragma once

#include <QMap>
#include <QString>

#include "core/image/interval.hpp"

namespace tessera::ui {

struct Preferences {
  QString device;     ///< "CPU", "GPU" or "Both"; if empty, the task panel chooses.
  QString ct_window;  ///< The name of a preset; if empty, a CT opens in its file's window or in that for soft tissue.
  int font_size = 0;  ///< In points; 0 is the desktop's.
  bool pet_in_suv = true;
  bool anonymous = false;  ///< The patient's identity is kept off the screen and out of reports.

  static Preferences read();
  void write() const;
};

/// Windows for CT by their names.
QMap<QString, Interval> window_presets();
void set_window_presets(const QMap<QString, Interval>& presets);

}  // namespace tessera::ui
