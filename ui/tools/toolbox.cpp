#include "ui/tools/toolbox.hpp"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QToolButton>

#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/viewing_tools.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

bool takes_labels(const Layer& source) { return !source.marks().recording; }
bool is_recording(const Layer& source) { return !takes_labels(source); }
bool has_depth(const Layer& source) { return source.image.size().z > 1; }
bool has_objects(const Layer& source) { return takes_labels(source) && !has_depth(source); }
bool is_off_the_map(const Layer& source) { return source.image.geometry().space != Space::map; }

}  // namespace

Toolbox::Toolbox(const Catalogue& catalogue, Model& model, Editing& editing)
    : model_(model), choice_(new QActionGroup(this)) {
  add("Look", crosshair_tool(model), "1");
  add("Look", contrast_tool(model), "2");
  add("Label", select_tool(model, editing), "4", takes_labels);
  add("Label", brush_tool(model, editing, false), "5", takes_labels);
  add("Label", brush_tool(model, editing, true), "6", takes_labels);
  add("Label", lasso_tool(model, editing), "L", takes_labels);
  add("Label", scissors_tool(model, editing), "X", has_depth);
  add("Label", prompt_tool(catalogue, model, editing), "P", takes_labels);
  add("Label", threshold_tool(model, editing), "I", takes_labels);
  add("Guide a task", seed_tool(model), "3", takes_labels);
  add("Guide a task", strokes_tool(model, editing), "D", takes_labels);
  add("Guide a task", sample_tool(model, editing), "C", has_objects);
  add("Guide a task", area_tool(model), "7");
  using enum Measurement::Kind;
  add("Measure", measure_tool(model, ruler), "8");
  add("Measure", measure_tool(model, angle), "9");
  add("Measure", measure_tool(model, ellipse), "0");
  add("Measure", measure_tool(model, diameters), "B", is_off_the_map);
  add("Measure", measure_tool(model, target), "O", is_recording);
  add("Measure", measure_tool(model, arrow), "W");
  add("Measure", measure_tool(model, note), "T");
  model_.follow(Change::current, this, [this] { show_suitable(); });
}

void Toolbox::add(const QString& group, std::unique_ptr<Tool> tool, const QString& key, Test suits) {
  const Tool::Description& about = tool->description();
  QAction* action = choice_->addAction(icon(about.icon), about.name);
  action->setCheckable(true);
  action->setShortcut(key);
  action->setToolTip(tooltip(QString("%1 (%2)\n%3").arg(about.name, key, about.help)));
  connect(action, &QAction::triggered, this, [this, index = entries_.size()] {
    activate(index);
    taken();
  });
  entries_.push_back({std::move(tool), group, suits, action});
}

void Toolbox::add_to(QToolBar& bar) {
  QString group = entries_[0].group;
  for (Entry& entry : entries_) {
    if (std::exchange(group, entry.group) != entry.group) bar.addSeparator();
    auto* button = new QToolButton;
    button->setObjectName(entry.action->text() + " tool");
    button->setProperty("role", "tool");
    button->setDefaultAction(entry.action);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize({18, 18});
    button->setFocusPolicy(Qt::TabFocus);
    entry.button = bar.addWidget(button);
  }
}

QWidget* Toolbox::make_options(QWidget* last) {
  QWidget* row = make_row({});
  auto& layout = dynamic_cast<QBoxLayout&>(*row->layout());
  for (Entry& entry : entries_) {
    entry.options = entry.tool->make_options();
    if (entry.options) layout.addWidget(entry.options);
  }
  help_ = new OneLine("tool help", "note");
  layout.addWidget(help_, 1);
  QWidget* holder = make_row({last});
  layout.addWidget(holder);
  model_.redraw.listen(row, [=, this] {
    const QWidget* options = entries_[active_].options;
    holder->setHidden(options && row->isVisible() &&
                      options->sizeHint().width() + last->sizeHint().width() + 20 > row->width());
  });
  activate(0);
  return row;
}

void Toolbox::fill_menu(QMenu& menu) const {
  QString group;
  for (const Entry& entry : entries_) {
    if (std::exchange(group, entry.group) != entry.group) menu.addSection(group);
    menu.addAction(entry.action);
  }
}

const Tool& Toolbox::named(const std::string& name) const {
  const auto found =
      std::ranges::find(entries_, qt(name), [](const Entry& entry) { return entry.tool->description().name; });
  return *entries_.at(found - entries_.begin()).tool;
}

void Toolbox::choose(const QString& name) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].tool->description().name == name) activate(i);
  }
}

bool Toolbox::busy() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.tool->busy(); });
}

void Toolbox::activate(std::size_t index) {
  active().release();
  active().hover(nullptr);
  if (index != active_) active().set_active(false);
  active_ = index;
  entries_[index].action->setChecked(true);
  // All go before one comes, or the row would be too wide for a moment.
  for (const Entry& entry : entries_) {
    if (entry.options) entry.options->hide();
  }
  if (entries_[index].options) entries_[index].options->show();
  active().set_active(true);
  show_suitable();
  model_.redraw();
}

void Toolbox::show_suitable() {
  const Layer* source = model_.source();
  choice_->setEnabled(source != nullptr);
  for (const Entry& entry : entries_) {
    const bool suits = !source || !entry.suits || entry.suits(*source);
    if (entry.button) entry.button->setVisible(suits || entry.tool.get() == &active());
  }
  if (help_) help_->setText(model_.worded(active().help()));
}

}  // namespace tessera::ui
