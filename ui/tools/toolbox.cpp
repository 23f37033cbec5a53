#include "ui/tools/toolbox.hpp"

#include <QActionGroup>

#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/viewing_tools.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Toolbox::Toolbox(Model& model, Editing& editing) : model_(model) {
  for (const auto make : {crosshair_tool, contrast_tool, seed_tool}) tools_.push_back(make(model));
  tools_.push_back(select_tool(model, editing));
  for (const bool erases : {false, true}) tools_.push_back(brush_tool(model, editing, erases));
  tools_.push_back(area_tool(model));
  using enum Measurement::Kind;
  for (const auto kind : {ruler, angle, ellipse, diameters, arrow, note}) tools_.push_back(measure_tool(model, kind));
  for (const auto make : {strokes_tool, lasso_tool, scissors_tool, sample_tool}) tools_.push_back(make(model, editing));
}

void Toolbox::add_to(QToolBar& bar) {
  auto* group = new QActionGroup(this);
  for (std::size_t i = 0; i < tools_.size(); ++i) {
    const Tool::Description& tool = tools_[i]->description();
    QAction* button = buttons_.emplace_back(group->addAction(icon(tool.icon), tool.name));
    button->setCheckable(true);
    const QString key = tool.key.isEmpty() ? QString::number((i + 1) % 10) : tool.key;
    button->setShortcut(key);
    button->setToolTip(tooltip(QString("%1 (%2)\n%3").arg(tool.name, key, tool.help)));
    connect(button, &QAction::triggered, this, [this, i] { activate(i); });
    bar.addAction(button);
    bar.widgetForAction(button)->setProperty("toolButtonStyle", Qt::ToolButtonIconOnly);
  }
  bar.addSeparator();
  // The active tool is named after the buttons, so that none of them moves.
  name_ = make_label();
  name_->setContentsMargins(4, 0, 10, 0);
  bar.addWidget(name_);
  for (const auto& tool : tools_) {
    QWidget* options = tool->make_options();
    options_.push_back(options ? bar.addWidget(options) : nullptr);
  }
  activate(0);
  group->setEnabled(false);
  model_.follow(Change::current, this, [this, group] { group->setEnabled(model_.source() != nullptr); });
}

const Tool& Toolbox::named(const std::string& name) const {
  const auto found = std::ranges::find(tools_, qt(name), [](const auto& tool) { return tool->description().name; });
  return *tools_.at(found - tools_.begin());
}

void Toolbox::choose(const QString& name) {
  for (std::size_t i = 0; i < tools_.size(); ++i) {
    if (tools_[i]->description().name == name) activate(i);
  }
}

void Toolbox::activate(std::size_t index) {
  active().release();
  active().hover(nullptr);
  active_ = index;
  buttons_[index]->setChecked(true);
  name_->setText(active().description().name);
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (options_[i]) options_[i]->setVisible(i == index);
  }
  if (model_.source()) model_.said(Severity::hint, active().description().help);
  model_.redraw();
}

}  // namespace tessera::ui
