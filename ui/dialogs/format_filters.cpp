#include "ui/dialogs/format_filters.hpp"

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

QStringList opening_filters() {
  QStringList filters{"All files (*)"};
  for (const io::Format& format : io::formats()) {
    if (format.find) filters << QString("%1 (%2)").arg(qt(format.name), qt_list(format.patterns).join(' '));
  }
  return filters;
}

QStringList saving_filters(io::Family family, bool labels) {
  QStringList filters;
  for (const io::Writer* writer : io::writers()) {
    const bool suits = labels || (!writer->labels_only && !writer->segments);
    if (writer->family == family && suits)
      filters << QString("%1 (*%2)").arg(qt(writer->title), qt(writer->extensions[0]));
  }
  return filters;
}

QString patterns_of(io::Family family) {
  QStringList patterns;
  for (const io::Format& format : io::formats()) {
    if (format.family == family) patterns << qt_list(format.patterns);
  }
  return patterns.join(' ');
}

}  // namespace tessera::ui
