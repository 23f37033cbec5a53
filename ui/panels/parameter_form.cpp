#include "ui/panels/parameter_form.hpp"

#include <QLineEdit>
#include <QToolButton>
#include <set>

#include "core/base/error.hpp"
#include "core/document/checking.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/class_map.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QFormLayout* new_form(QWidget* parent) {
  auto* form = flush_layout<QFormLayout>(parent);
  form->setRowWrapPolicy(QFormLayout::WrapLongRows);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

QToolButton* fold_for(QWidget* folded) {
  auto* fold = new QToolButton;
  fold->setObjectName("Advanced");
  fold->setText("Advanced");
  fold->setToolTip("Parameters that seldom need changing.");
  fold->setProperty("role", "fold");
  fold->setCheckable(true);
  fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  fold->setIconSize({10, 10});
  const auto unfold = [=](bool open) {
    fold->setIcon(icon(open ? "down" : "right"));
    folded->setVisible(open);
  };
  QObject::connect(fold, &QToolButton::toggled, fold, unfold);
  unfold(false);
  return fold;
}

/// The image on show and the visit that it is paired with, or else the last other one of its kind: in order of date, or
/// else of opening. The second is 0 if there is no other.
std::array<LayerId, 2> dates_on_show(const Model& model) {
  const Layer* shown = model.source();
  const Layer* other = nullptr;
  if (const auto paired = model.follow_up(); paired && paired->sheet.has_two_visits) return paired->visits;
  const auto is_alike = [&](const Layer& layer) { return (layer.image.size().z > 1) == (shown->image.size().z > 1); };
  for (const Layer& layer : model.document.layers()) {
    if (layer.source == 0 && &layer != shown && (is_alike(layer) || !other || !is_alike(*other))) other = &layer;
  }
  if (!other) return {model.source_id(), 0};
  const std::string& own_date = shown->image.metadata().date;
  const std::string& other_date = other->image.metadata().date;
  const bool dated = !own_date.empty() && !other_date.empty() && own_date != other_date;
  const bool is_earlier = dated ? own_date < other_date : shown->id < other->id;
  return is_earlier ? std::array{shown->id, other->id} : std::array{other->id, shown->id};
}

bool is_filled_map(const Layer& layer) {
  return holds_classes(layer) && !labels_present(layer.statistics().sums).empty();
}

/// The chosen map of classes and the newest other one, the older first. None unless a map is chosen, or there is only
/// one image. What `task` has made does not count.
std::optional<std::array<LayerId, 2>> maps_on_show(const Model& model, const std::string& task) {
  const auto counts = [&](const Layer& layer) {
    return is_filled_map(layer) && layer.origin.task != task && layer.image.size().z == 1;
  };
  const bool is_chosen = counts(*model.current());
  std::vector<LayerId> maps;
  for (const Layer& layer : model.document.layers()) {
    if (counts(layer) && &layer != model.current()) maps.push_back(layer.id);
  }
  if (is_chosen) maps.push_back(model.current()->id);
  if (maps.size() < 2 || (!is_chosen && dates_on_show(model)[1] != 0)) return {};
  const auto [older, newer] = std::minmax(maps[maps.size() - 2], maps.back());
  return std::array{older, newer};
}

/// Either date may be the one on show.
Editor date_editor(Model& model, const Task& task, const Input& input, bool first,
                   const std::function<void()>& edited) {
  const auto offered = [&model, &input, first](const Layer& layer) {
    if (input.classes && layer.image.size().z == 1 && holds_classes(layer)) return true;
    if (!layer.is<Intensities>() || layer.is_set_beside()) return false;
    if (!first) return dates_on_show(model)[1] != 0;
    return layer.source == 0 || same_grid(layer.image, model.document.find(layer.source)->image);
  };
  const auto usual = [&model, &task, &input, first](const Layer& layer) {
    const auto maps = input.classes ? maps_on_show(model, task.name) : std::nullopt;
    return layer.id == (maps ? *maps : dates_on_show(model)).at(first ? 0 : 1);
  };
  return layer_editor(model, input, {}, offered, edited, usual);
}

/// Of the maps that one run has made, only the one that covers most can show what another of them has missed.
const Layer* fullest_map_beside(const Model& model, const Layer& chosen) {
  const auto covered = [](const Layer* layer) {
    std::int64_t pixels = 0;
    for (const Label label : labels_present(layer->statistics().sums))
      pixels += layer->statistics().sums.of(label).voxels;
    return pixels;
  };
  const Layer* fullest = &chosen;
  if (chosen.origin.report == 0 || !is_filled_map(chosen)) return fullest;
  for (const Layer* other : model.family()) {
    if (other->origin.report == chosen.origin.report && is_filled_map(*other) && covered(other) > covered(fullest))
      fullest = other;
  }
  return fullest;
}

/// The chosen map, or else the one that the chosen points check, or the newest; or an opened image that is one.
Editor map_editor(Model& model, const Input& input, const std::function<void()>& edited) {
  const auto offered = [&model](const Layer& layer) {
    return layer.opened_id() == model.source_id() &&
           (holds_classes(layer) || (layer.is<Opened>() && is_class_map(layer.image)));
  };
  const auto usual = [&model](const Layer& layer) {
    const Layer* chosen = holds_sample(*model.current()) ? map_sampled_by(model.document, *model.current())
                                                         : fullest_map_beside(model, *model.current());
    return chosen && is_filled_map(*chosen) ? &layer == chosen : is_filled_map(layer);
  };
  return layer_editor(model, input, {}, offered, edited, usual);
}

LayerId layer_chosen_in(const Editor& editor) { return qobject_cast<QComboBox*>(editor.widget)->currentData().toInt(); }

/// Offers only the labels of the image that `visit` has chosen, so that none is measured on the wrong one.
Editor visit_labels_editor(Model& model, const Parameter& parameter, const Editor& visit,
                           const std::function<void()>& edited) {
  const auto offered = [&model, visit](const Layer& layer) {
    const Layer* scan = model.document.find(layer_chosen_in(visit));
    return scan && layer.source == scan->opened_id() && can_hold_lesions(layer);
  };
  const auto usual = [&model](const Layer& layer) { return &layer == lesion_labels_of(model.document, layer.source); };
  Editor editor = layer_editor(model, {parameter.name, {parameter.kind}}, {}, offered, edited, usual);
  qobject_cast<QComboBox*>(editor.widget)->setPlaceholderText("No labels yet");
  editor.reset = nullptr;
  QObject::connect(qobject_cast<QComboBox*>(visit.widget), &QComboBox::activated, editor.widget,
                   [&model] { model.tell(Change::current); });
  return editor;
}

/// Whether the image on show was resampled from this layer by this task.
bool is_original(const Layer& layer, const Task& task, const Model& model) {
  const auto found = model.resampled_from.find(model.source_id());
  return found != model.resampled_from.end() && found->second == layer.id && model.source()->origin.task == task.name;
}

void add_advice(QFormLayout& form, const Parameter& parameter, Model& model) {
  QLabel* advice = make_paragraph();
  advice->setObjectName("advice on " + qt(parameter.name));
  form.addRow(advice);
  model.follow(Change::current, advice, [&model, &form, &parameter, advice] {
    advice->setText(model.source() ? qt(parameter.advice(model.source()->image)) : "");
    form.setRowVisible(advice, !advice->text().isEmpty());
  });
}

void set_blank(QWidget* editor, bool blank) {
  for (QWidget* part : editor->findChildren<QWidget*>() + QWidgetList{editor}) {
    if (auto* box = dynamic_cast<NumberBox*>(part)) box->set_blank(blank);
  }
}

bool applies_to(const Parameter& parameter, const Image& image) {
  return image.size().z > 1 ? !parameter.only_2d : !parameter.only_stacks || image.frames() > 1;
}

}  // namespace

ParameterForm::ParameterForm(const Task& task, Model& model, Toolbox& tools, Inputs inputs) : task_(task) {
  setObjectName(qt(task.name));
  auto* folded = new QWidget(this);
  QFormLayout* main = new_form(this);
  QFormLayout* advanced = new_form(folded);
  if (inputs == Inputs::asked) add_inputs(*main, model);
  for (const Parameter& parameter : task.parameters) {
    // A layer knows its own key frames.
    if (parameter.counts_frames && parameter.type == ParameterType::numbers) continue;
    // Boxes come with the points, from the same tool.
    if (parameter.type == ParameterType::boxes) continue;
    // Places to measure at are clicked, with the measuring tools.
    if (!parameter.tuple.empty()) continue;
    add_row(parameter.advanced ? *advanced : *main, parameter, model, tools);
  }
  if (advanced->rowCount() > 0) main->addRow(fold_for(folded));
  main->addRow(folded);
  model.follow(Change::current, this, [this, &model, source = 0]() mutable {
    if (std::exchange(source, model.source_id()) != model.source_id()) forget_image();
  });
  // Dates that were chosen by hand are those of the last case, once another image is opened.
  model.follow(Change::layers, this, [this, &model, newest = 0]() mutable {
    const LayerId before = newest;
    for (const Layer& layer : model.document.layers()) newest = std::max(newest, layer.opened_id());
    if (newest == before || !task_.inputs[0].dated) return;
    forget_chosen_inputs();
    model.tell(Change::current);
  });
}

void ParameterForm::forget_image() {
  show_chosen({});
  for (const Row& row : rows_) {
    if (row.used && row.parameter->counts_frames) row.used->setChecked(false);
    if (!row.editor.reset) continue;
    row.editor.reset();
    if (row.used) row.used->setChecked(false);
  }
}

void ParameterForm::add_inputs(QFormLayout& form, Model& model) {
  for (const Input& input : task_.inputs) {
    // Results lie on the first input's grid, so that is one of the images on show; the others come from elsewhere.
    const bool first = inputs_.empty();
    const bool labels = input.kinds.at(0) == Kind::labels;
    const auto offered = [this, &model, first, labels](const Layer& layer) {
      if (first && is_original(layer, task_, model)) return true;
      const bool on_show = layer.opened_id() == model.source_id();
      if (labels) return layer.is_labels() && !layer.is<Strokes>() && (on_show || !first);
      if (!layer.is<Intensities>() || layer.is_set_beside()) return false;
      return first ? on_show && same_grid(layer.image, model.source()->image) : !on_show;
    };
    // The newest labels, and as a partner the image that was opened last.
    std::function<bool(const Layer&)> latest;
    if (first == labels) latest = [labels](const Layer& layer) { return labels || layer.source == 0; };
    if (first && std::ranges::any_of(task_.outputs, &Output::own_grid))
      latest = [this, &model](const Layer& layer) { return is_original(layer, task_, model); };
    const auto on_edit = [this] { edited(); };
    inputs_.push_back(input.dated     ? date_editor(model, task_, input, first, on_edit)
                      : input.classes ? map_editor(model, input, on_edit)
                                      : layer_editor(model, input, {}, offered, on_edit, latest));
    QWidget* box = inputs_.back().widget;
    const QString name = qt(input.name);
    box->setObjectName(name);
    box->setToolTip(labels ? "A layer of labels." : first ? "The image to work on." : "Another opened image.");
    form.addRow(name.first(1).toUpper() + name.sliced(1), box);
  }
}

LayerId ParameterForm::first_input() const { return layer_chosen_in(inputs_[0]); }

void ParameterForm::forget_chosen_inputs() {
  for (const Editor& input : inputs_) input.widget->setProperty("chosen", false);
}

std::vector<LayerId> ParameterForm::labels_of_inputs() const {
  std::vector<LayerId> layers;
  for (const Row& row : rows_) {
    if (task_.follows_lesions && row.parameter->takes_data()) layers.push_back(layer_chosen_in(row.editor));
  }
  return layers;
}

Editor ParameterForm::editor_for(const Parameter& parameter, Model& model, Toolbox& tools,
                                 const std::function<void()>& on_edit) {
  if (!task_.follows_lesions || !parameter.takes_data())
    return make_editor(parameter, task_.inputs[0], model, tools, on_edit);
  return visit_labels_editor(model, parameter, inputs_.at(parameter.input), on_edit);
}

void ParameterForm::add_row(QFormLayout& form, const Parameter& parameter, Model& model, Toolbox& tools) {
  const std::size_t index = rows_.size();
  const auto on_edit = [this, index, drawn = parameter.type == ParameterType::rectangle] {
    use(index, !drawn || std::holds_alternative<Rectangle>(rows_[index].editor.value()));
  };
  Row& row = rows_.emplace_back(&parameter, editor_for(parameter, model, tools, on_edit));
  const std::string allowed =
      parameter.type == ParameterType::choice || parameter.for_each_band || parameter.counts_frames
          ? ""
          : allowed_text(parameter);
  const QString help = qt(parameter.help + (allowed.empty() ? "" : "\nAllowed: " + allowed + " " + parameter.unit));
  QWidget* title = nullptr;
  if (!parameter.group.empty() || (parameter.optional() && row.editor.show)) {
    row.used = make_check(qt(parameter.title), {}, [this, index](bool on) { use(index, on); });
    title = row.used;
    row.used->setChecked(!std::holds_alternative<std::monostate>(parameter.suggestion));
    set_blank(row.editor.widget, !row.used->isChecked());
    connect(row.used, &QCheckBox::toggled, this, [editor = row.editor.widget](bool on) { set_blank(editor, !on); });
    if (!row.editor.wide) title->setMinimumHeight(row.editor.widget->sizeHint().height());
  } else {
    title = make_label(qt(parameter.title));
  }
  if (auto* box = qobject_cast<QComboBox*>(row.editor.widget); box && box->lineEdit())
    connect(box->lineEdit(), &QLineEdit::returnPressed, this, [this] { entered(); });
  row.editor.widget->setObjectName(qt(parameter.name));
  row.editor.widget->setAccessibleName(qt(parameter.title));
  for (QWidget* widget : {title, row.editor.widget}) widget->setToolTip(tooltip(help));
  if (parameter.only_2d || parameter.only_stacks) {
    model.follow(Change::current, this, [&model, &form, &parameter, widget = row.editor.widget] {
      form.setRowVisible(widget, !model.source() || applies_to(parameter, model.source()->image));
    });
  }
  if (row.editor.wide) form.addRow(title);
  row.editor.wide ? form.addRow(row.editor.widget) : form.addRow(title, row.editor.widget);
  if (parameter.advice) add_advice(form, parameter, model);
}

void ParameterForm::use(std::size_t row, bool used) {
  const std::string& group = rows_[row].parameter->group;
  for (const Row& other : rows_) {
    if (used && !group.empty() && other.parameter->group == group) other.used->setChecked(false);
  }
  if (rows_[row].used) rows_[row].used->setChecked(used);
  edited();
}

Request ParameterForm::request() const {
  Request request;
  for (const Editor& input : inputs_) {
    const Value value = input.value();
    if (!std::holds_alternative<NamedData>(value))
      throw Error(task_.works_on_labels() ? "there are no labels yet: make some, or add them from a file"
                                          : "open the " + task_.inputs[request.inputs.size()].name + " image first");
    request.inputs.push_back(std::get<NamedData>(value));
  }
  std::set<const Buffer*> fed;
  for (const Row& row : rows_) {
    if (!request.inputs.empty() && !applies_to(*row.parameter, request.inputs[0].image())) continue;
    if (row.used && !row.used->isChecked()) continue;
    const Value value = row.editor.value();
    // What a tool has made goes to the first parameter that takes it.
    const bool is_fed = !row.parameter->tool.empty() && !data_in(value).empty();
    if (is_fed && !fed.insert(data_in(value)[0].image().buffer().get()).second) continue;
    request.arguments.set(row.parameter->name, value);
  }
  for (const Row& row : rows_) {
    const Arguments further = row.editor.further ? row.editor.further() : Arguments();
    for (const auto& [name, value] : further.values()) request.arguments.set(name, value);
  }
  return request;
}

MarksInUse ParameterForm::marks_in_use() const {
  const auto uses = [this](ParameterType type) {
    return std::ranges::any_of(
        rows_, [&](const Row& row) { return row.parameter->type == type && (!row.used || row.used->isChecked()); });
  };
  return {uses(ParameterType::seeds), uses(ParameterType::rectangle)};
}

void ParameterForm::show_chosen(const Arguments& chosen) {
  for (const Row& row : rows_) {
    const bool was_chosen = row.editor.show && chosen.has(row.parameter->name);
    if (was_chosen) row.editor.show(chosen.values().at(row.parameter->name));
    if (row.used) set_blank(row.editor.widget, !was_chosen && !row.used->isChecked());
  }
}

}  // namespace tessera::ui
