#include "ui/panels/editors.hpp"

#include <QComboBox>

#include <QLineEdit>
#include "core/base/error.hpp"
#include "core/document/checking.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/task/over_frames.hpp"
#include "ui/panels/object_editors.hpp"
#include "ui/panels/seed_list.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/range_slider.hpp"

namespace tessera::ui {
namespace {

/// Tasks declare lengths in mm and sizes in mL, which a map or a photograph does not have.
std::string unit_on(const Image& image, const std::string& declared) {
  if (declared == "mm") return voxel_sides(image).unit;
  if (declared != "mL") return declared;
  const auto measure = voxel_measure(image);
  return measure ? measure->unit : "px";
}

double number_in(const Value& value, double otherwise) {
  if (const int* whole = std::get_if<int>(&value)) return *whole;
  return std::holds_alternative<double>(value) ? std::get<double>(value) : otherwise;
}

/// Until the user ticks or changes it, a length is that of one voxel of the image on show.
void start_at_one_voxel(NumberBox& box, Model& model) {
  box.set_blank(true);
  model.follow(Change::current, &box, [&box, &model, given = box.value()]() mutable {
    if (!model.source() || !box.is_blank() || box.value() != given) return;
    set_quietly(&box, QString::number(voxel_sides(model.source()->image).lengths.x, 'g', 2).toDouble());
    given = box.value();
  });
}

Editor number_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  const bool whole = parameter.type == ParameterType::integer;
  // The window counts frames from 1.
  const int first = parameter.counts_frames ? 1 : 0;
  auto* box = new NumberBox(std::max(parameter.minimum, -2e9) + first, std::min(parameter.maximum, 2e9), {},
                            [edited](double) { edited(); });
  if (whole) {
    box->setDecimals(0);
    box->setStepType(QAbstractSpinBox::DefaultStepType);
  }
  if (!parameter.unit.empty()) {
    model.follow(Change::current, box, [box, &model, &parameter] {
      box->setSuffix(" " + model.worded(qt(model.source() && parameter.follows_scale
                                               ? unit_on(model.source()->image, parameter.unit)
                                               : parameter.unit)));
    });
  }
  const double least = std::isfinite(parameter.minimum) ? parameter.minimum : 0;
  set_quietly(box, number_in(parameter.suggestion, number_in(parameter.default_value, least)));
  if (parameter.optional() && parameter.follows_scale && parameter.unit == "mm" && box->value() == 0)
    start_at_one_voxel(*box, model);
  return {box, [=] { return whole ? Value(static_cast<int>(box->value()) - first) : Value(box->value()); },
          [=](const Value& value) {
            set_quietly(box, QString::number(first + number_in(value, box->value() - first), 'g', 4).toDouble());
          }};
}

Editor list_editor(const Parameter& parameter, const std::function<void()>& edited) {
  auto* line = new QLineEdit;
  line->setPlaceholderText(
      parameter.optional() ? "automatic" : qt(list_text(std::get<std::vector<double>>(parameter.default_value))));
  QObject::connect(line, &QLineEdit::textEdited, line, edited);
  return {line,
          [line, &parameter] {
            return line->text().isEmpty() ? Value() : parse_value(parameter, line->text().toStdString());
          },
          [line](const Value& value) { line->setText(qt(list_text(std::get<std::vector<double>>(value), 4))); },
          [line] { line->clear(); }};
}

/// The numbers are kept with the image, where the parameter's tool changes them one by one.
Editor tightness_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  auto* line = new QLineEdit;
  const auto kept = [&model] { return model.source() ? model.source()->marks().tightness : std::vector{0.0}; };
  QObject::connect(line, &QLineEdit::editingFinished, line, [=, &model, &parameter] {
    try {
      const Arguments typed{{parameter.name, parse_value(parameter, line->text().toStdString())}};
      const auto numbers = complete({parameter}, typed).get<std::vector<double>>(parameter.name);
      if (model.source() && numbers != kept())
        model.document.set("Tightness", model.source_id(), &Opened::tightness, numbers);
    } catch (const Error& error) {
      line->setText(qt(list_text(kept())));
      model.said(Severity::warning, error.what());
    }
  });
  model.follow(Change::marks | Change::current, line, [=, &model, source = 0, seen = std::vector<double>()]() mutable {
    const bool is_same_image = std::exchange(source, model.source_id()) == model.source_id();
    if (std::exchange(seen, kept()) == kept()) return;
    line->setText(qt(list_text(seen)));
    if (is_same_image) edited();
  });
  return {line, [kept] { return Value(kept()); }};
}

Editor area_editor(const Parameter& parameter, const Input& input, Model& model, Toolbox& tools,
                   const std::function<void()>& edited) {
  QPushButton* draw = make_button("Draw", "Drag a rectangle on the image.", [&tools] { tools.choose("Area"); });
  QPushButton* in_view = make_button("In view", "Take the part of the image that is on the screen.", [&model] {
    model.document.set("Area", model.source_id(), &Opened::area, model.navigation.area_in_view());
  });
  QWidget* row = make_row({draw, in_view});
  model.follow(Change::marks | Change::current, row,
               [=, &model, source = 0, seen = std::optional<Rectangle>()]() mutable {
                 const auto area = model.source() ? model.source()->marks().area : std::nullopt;
                 // A rectangle that comes with another image was not drawn just now.
                 const bool drawn = source == model.source_id() && seen != area;
                 source = model.source_id();
                 seen = area;
                 if (drawn) edited();
               });
  const auto value = [&]() -> Value {
    const Layer* source = model.source();
    if (!source || !source->marks().area) return {};
    const Rectangle drawn = *source->marks().area;
    return parameter.from_drawing ? parameter.from_drawing(drawn, source->image, kind_of(input_from(*source, input)))
                                  : drawn;
  };
  return {row, value, [](const Value&) {}, [] {}};
}

Editor choice_editor(const Parameter& parameter, const std::function<void()>& edited) {
  auto* box = new QComboBox;
  box->addItems(qt_list(parameter.choices));
  box->setCurrentText(qt(std::get<std::string>(parameter.default_value)));
  QObject::connect(box, &QComboBox::currentIndexChanged, box, edited);
  return {box, [box] { return Value(box->currentText().toStdString()); }};
}

/// Its limits are those of the task's input, or for a task on labels those of the layer that is chosen in the list.
Editor range_editor(const Input& input, Model& model, const std::function<void()>& edited) {
  auto* slider = new RangeSlider;
  auto* low = new NumberBox(-1e15, 1e15, "The lowest intensity.");
  auto* high = new NumberBox(-1e15, 1e15, "The highest intensity.");
  slider->setObjectName("range slider");
  low->setObjectName("low");
  high->setObjectName("high");
  const auto show = [=](Interval range) {
    slider->set_range(range);
    set_quietly(low, range.low);
    set_quietly(high, range.high);
  };
  const auto change = [=](Interval range) {
    show(range);
    edited();
  };
  slider->moved.listen(slider, change);
  QObject::connect(low, &NumberBox::valueChanged, low,
                   [=](double value) { change({value, std::max(value, high->value())}); });
  QObject::connect(high, &NumberBox::valueChanged, high,
                   [=](double value) { change({std::min(value, low->value()), value}); });
  model.follow(Change::current, slider, [=, &model, on_labels = input.kinds.at(0) == Kind::labels, seen = 0]() mutable {
    const Layer* layer = on_labels ? model.values() : model.task_input();
    if (!layer || seen == layer->id) return;
    const Interval limits = percentiles(layer->image, 0, 1);
    slider->set_limits(limits);
    const bool stays = std::exchange(seen, layer->id) != 0 && layer->id == model.successor;
    if (!stays) show({rounded_within((limits.low + limits.high) / 2, limits), limits.high});
  });
  auto* all = new QWidget;
  auto* layout = flush_layout<QVBoxLayout>(all);
  layout->setSpacing(2);
  layout->addWidget(make_row({low, high}));
  layout->addWidget(slider);
  return {all, [=] { return Value(Interval{low->value(), high->value()}); }};
}

Editor data_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  const bool any_image = parameter.kind == Kind::image && !parameter.is_mask;
  const auto offered = [&model, any_image, kind = parameter.kind](const Layer& layer) {
    if (kind == Kind::transform) return layer.is<Deformation>() && layer.source == model.source_id();
    return layer.id != model.source_id() && !layer.is<Strokes>() && !layer.is_set_beside() &&
           (layer.is_labels() || layer.source == 0 || (any_image && layer.is<Intensities>()));
  };
  if (parameter.drawn_in.empty())
    return layer_editor(model, {parameter.name, {parameter.kind}, parameter.all_frames}, "None", offered, edited);
  const auto is_own = [&model, offered](const Layer& layer) {
    return offered(layer) && layer.is_labels() && layer.source == model.source_id();
  };
  const auto is_usual = [&model](const Layer& layer) { return &layer == model.labels(); };
  Editor tracked = layer_editor(model, {parameter.name, {parameter.kind}}, "None", is_own, edited, is_usual);
  // It follows the labels on show by itself.
  tracked.reset = nullptr;
  return tracked;
}

/// The points that a map is checked at: the chosen sample, or else the newest, or any features from a file.
Editor points_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  const auto offered = [&model](const Layer& layer) {
    return layer.source == model.source_id() &&
           (holds_sample(layer) || (layer.is_labels() && layer.origin.task.empty() && !layer.is<Strokes>()));
  };
  const auto usual = [&model](const Layer& layer) {
    const Layer* sample = holds_sample(*model.current()) ? model.current() : topmost(model.family(), holds_sample);
    return sample ? &layer == sample : layer.attributes() != nullptr;
  };
  Editor editor = layer_editor(model, {parameter.name, {parameter.kind}}, "None", offered, edited, usual);
  editor.reset = nullptr;
  return editor;
}

/// What the parameter's tool has made on the image, unless another layer is chosen.
Editor tool_editor(const Parameter& parameter, Model& model, Toolbox& tools, const std::function<void()>& edited) {
  const Tool::Description& tool = tools.named(parameter.tool).description();
  const Feed feed = tools.named(parameter.tool).feed().value();
  const Editor other = layer_editor(model, {parameter.name, {parameter.kind}}, feed.as_made, feed.offered, edited,
                                    parameter.advanced ? nullptr : feed.preferred);
  other.widget->setObjectName("source of " + (parameter.advanced ? qt(parameter.name) : tool.name.toLower()));
  const QString help = QString("Choose the %1 tool.").arg(tool.name);
  QWidget* row = make_row({other.widget, make_button(feed.button, help, [&tools, &tool] { tools.choose(tool.name); })});
  qobject_cast<QBoxLayout*>(row->layout())->setStretch(0, 1);
  model.follow(Change::history | Change::current, row, [=, &model, source = 0, seen = Labelling()]() mutable {
    const Labelling now = feed.layer() ? *feed.layer()->as<Labelling>() : Labelling();
    const bool changed =
        source == model.source_id() && (seen.statistics != now.statistics || seen.styles != now.styles);
    source = model.source_id();
    seen = now;
    if (changed && row->isVisible() && !parameter.advanced) edited();
  });
  const auto value = [other, feed] {
    const Value chosen = other.value();
    return data_in(chosen).empty() ? feed.value() : chosen;
  };
  // A choice that has a preference follows the image by itself.
  return {row, value, {}, feed.preferred && !parameter.advanced ? nullptr : other.reset};
}

/// Says what the parameter's tool has marked. That also knows the slice and the frame.
Editor prompts_editor(const Parameter& parameter, Model& model, Toolbox& tools) {
  const Tool::Description& tool = tools.named(parameter.tool).description();
  const Feed feed = tools.named(parameter.tool).feed().value();
  QLabel* marked = make_label();
  const QString help = QString("Choose the %1 tool.").arg(tool.name);
  QWidget* row =
      make_row({marked, nullptr, make_button(feed.button, help, [&tools, &tool] { tools.choose(tool.name); })});
  model.redraw.listen(row, [=] {
    if (!row->isVisible()) return;
    const Arguments given = feed.arguments();
    qsizetype count = 0;
    for (const auto& entry : given.values()) {
      if (const auto* prompts = std::get_if<std::vector<Prompt>>(&entry.second)) count += std::ssize(*prompts);
    }
    marked->setText(count == 0 ? "None yet" : QString::number(count));
  });
  marked->setText("None yet");
  return {.widget = row, .value = [] { return Value(); }, .further = feed.arguments};
}

/// A column of choices, of which the next appears once the last is made.
Editor several_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  constexpr int most = 8;
  const auto choices = std::make_shared<std::vector<Editor>>();
  auto* column = new QWidget;
  const auto unfold = [column] {
    bool wanted = true;
    for (QComboBox* box : column->findChildren<QComboBox*>()) {
      box->setVisible(wanted || box->currentIndex() > 0);
      wanted = box->currentIndex() > 0;
    }
  };
  const auto on_choice = [=] {
    unfold();
    edited();
  };
  auto* layout = flush_layout<QVBoxLayout>(column);
  layout->setSpacing(2);
  for (int number = 1; number <= most; ++number) {
    QWidget* box = choices->emplace_back(data_editor(parameter, model, on_choice)).widget;
    box->setObjectName(QString("%1 %2").arg(qt(parameter.name)).arg(number));
    layout->addWidget(box);
  }
  model.follow(Change::current, column, unfold);
  const auto value = [choices] {
    std::vector<NamedData> chosen;
    for (const Editor& choice : *choices) std::ranges::copy(data_in(choice.value()), std::back_inserter(chosen));
    return chosen.empty() ? Value() : Value(chosen);
  };
  const auto reset = [=] {
    for (const Editor& choice : *choices) choice.reset();
    unfold();
  };
  return {column, value, {}, reset};
}

}  // namespace

Data input_from(const Layer& layer, const Input& input) {
  if (layer.label_frames() && !input.all_frames) return labels_of(layer);
  Data data = data_of(layer);
  if (kind_of(data) == Kind::recording && std::ranges::count(input.kinds, Kind::recording) == 0) data = layer.image;
  return input.all_frames ? data : frame_of(data, layer.display.frame);
}

Editor layer_editor(Model& model, const Input& input, const QString& none,
                    const std::function<bool(const Layer&)>& offered, const std::function<void()>& edited,
                    const std::function<bool(const Layer&)>& preferred) {
  auto* box = new QComboBox;
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(7);
  QObject::connect(box, &QComboBox::activated, box, [box] { box->setProperty("chosen", true); });
  QObject::connect(box, &QComboBox::activated, box, edited);
  model.follow(Change::current, box, [=, &model] {
    const QVariant chosen = box->currentData();
    box->clear();
    if (!none.isEmpty()) box->addItem(none, 0);
    int usual = 0;
    for (const Layer& layer : model.document.layers()) {
      if (!offered(layer)) continue;
      if (preferred && preferred(layer)) usual = box->count();
      const bool elsewhere = layer.source != 0 && layer.source != model.source_id();
      box->addItem(qt(elsewhere ? layer.name + " of " + model.document.find(layer.source)->name : layer.name),
                   layer.id);
    }
    const bool follows = preferred && (!box->property("chosen").toBool() || box->findData(chosen) < 0);
    box->setCurrentIndex(follows ? usual : std::max(0, box->findData(chosen)));
  });
  return {box,
          [box, &model, input]() -> Value {
            const Layer* layer = model.document.find(box->currentData().toInt());
            if (!layer) return {};
            return NamedData(layer->name, input_from(*layer, input));
          },
          {},
          [box] { box->setCurrentIndex(0); }};
}

Editor make_editor(const Parameter& parameter, const Input& first_input, Model& model, Toolbox& tools,
                   const std::function<void()>& edited) {
  switch (parameter.type) {
    case ParameterType::flag: {
      QCheckBox* box = make_check({}, {}, [edited](bool) { edited(); });
      box->setChecked(std::get<bool>(parameter.default_value));
      return {box, [box] { return Value(box->isChecked()); }};
    }
    case ParameterType::choice:
      return choice_editor(parameter, edited);
    case ParameterType::numbers:
      if (!parameter.tool.empty()) return tightness_editor(parameter, model, edited);
      return parameter.for_each_band ? weights_editor(model, edited) : list_editor(parameter, edited);
    case ParameterType::string:
      return words_editor(parameter, model, edited);
    case ParameterType::rectangle:
      return area_editor(parameter, first_input, model, tools, edited);
    case ParameterType::intensities:
      return range_editor(first_input, model, edited);
    case ParameterType::seeds:
      return {.widget = new SeedList(model, tools, edited),
              .value = [&model] { return Value(model.source()->marks().seeds); },
              .wide = true};
    case ParameterType::points:
      return prompts_editor(parameter, model, tools);
    case ParameterType::data:
      if (parameter.kind == Kind::text) return text_editor(parameter, model, edited);
      if (!parameter.tool.empty()) return tool_editor(parameter, model, tools, edited);
      if (parameter.takes_regions) return objects_editor(parameter, model, edited);
      if (first_input.classes && !first_input.dated) return points_editor(parameter, model, edited);
      return data_editor(parameter, model, edited);
    case ParameterType::several:
      return several_editor(parameter, model, edited);
    default:
      return number_editor(parameter, model, edited);
  }
}

}  // namespace tessera::ui
