#include "ui/about.hpp"

#include <QDialog>
#include <QLabel>

#include "core/base/error.hpp"
#include "io/diagnosis.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/theme.hpp"
#include "ui/views/renderer_3d.hpp"

namespace tessera::ui {

std::string opengl_renderer() try { return Renderer3D().renderer(); } catch (const Error&) {
  return {};
}

void show_about(QWidget* window, const Catalogue& catalogue) {
  const auto shown = [](const std::string& words) { return QString::fromStdString(words).toHtmlEscaped(); };
  QString table = "<table cellpadding=5>";
  for (const auto& [topic, found, advice] :
       io::diagnose(catalogue.gpu()->status(), io::opengl_finding(opengl_renderer()))) {
    table += "<tr><td><b>" + shown(topic) + "</b></td><td>" + shown(found);
    if (!advice.empty()) table += "<br><font color=" + colours::faint.name() + ">" + shown(advice) + "</font>";
    table += "</td></tr>";
  }
  auto* label = new QLabel(table + "</table>");
  label->setObjectName("findings");
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  ask_with(window, "About Tessera", {label}, {});
}

}  // namespace tessera::ui
