#include "ui/panels/editors.hpp"

#include <QComboBox>

#include <QLineEdit>
#include "core/image/crop.hpp"
#include "core/image/summary.hpp"
#include "ui/panels/seed_list.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/range_slider.hpp"

namespace tessera::ui {
namespace {

double number_in(const Value& value, double otherwise) {
  if (const int* whole = std::get_if<int>(&value)) return *whole;
  return std::holds_alternative<double>(value) ? std::get<double>(value) : otherwise;
}

Editor number_editor(const Parameter& parameter, const std::function<void()>& edited) {
  const bool whole = parameter.type == ParameterType::integer;
  auto* box = new NumberBox(parameter.minimum, std::min(parameter.maximum, 2e9), {}, [edited](double) { edited(); });
  if (whole) {
    box->setDecimals(0);
    box->setStepType(QAbstractSpinBox::DefaultStepType);
  }
  if (!parameter.unit.empty()) box->setSuffix(" " + qt(parameter.unit));
  set_quietly(box, number_in(parameter.suggestion, number_in(parameter.default_value, parameter.minimum)));
  return {box, [=] { return whole ? Value(static_cast<int>(box->value())) : Value(box->value()); },
          [box](const Value& value) {
            set_quietly(box, QString::number(number_in(value, box->value()), 'g', 4).toDouble());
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
          [line](const Value& value) { line->setText(qt(list_text(std::get<std::vector<double>>(value), 4))); }};
}

Editor area_editor(Model& model, Toolbox& tools, const std::function<void()>& edited) {
  QPushButton* draw = make_button("Draw", "Drag a rectangle on the image.", [&tools] { tools.choose("Area"); });
  QPushButton* in_view = make_button("In view", "Take the part of the image that is on the screen.", [&model] {
    model.document.set("Area", model.source_id(), &Layer::area, model.area_in_view());
  });
  QWidget* row = make_row({draw, in_view});
  model.changed.listen(row, [=, &model, seen = std::optional<Rectangle>()]() mutable {
    const auto area = model.source() ? model.source()->area : std::nullopt;
    if (std::exchange(seen, area) != area) edited();
  });
  const auto value = [&model]() -> Value {
    if (!model.source() || !model.source()->area) return {};
    const Layer& source = *model.source();
    if (!source.image.metadata().recording) return *source.area;
    // Channel data has no pixels of its own, so its regions are in mm.
    const auto corners = corners_of(*source.area, source.image);
    return Rectangle{{corners[0].x, corners[2].x}, {corners[0].y, corners[2].y}};
  };
  return {row, value, [](const Value&) {}};
}

Editor choice_editor(const Parameter& parameter, const std::function<void()>& edited) {
  auto* box = new QComboBox;
  for (const std::string& choice : parameter.choices) box->addItem(qt(choice));
  box->setCurrentText(qt(std::get<std::string>(parameter.default_value)));
  QObject::connect(box, &QComboBox::currentIndexChanged, box, edited);
  return {box, [box] { return Value(box->currentText().toStdString()); }};
}

Editor range_editor(Model& model, const std::function<void()>& edited) {
  auto* slider = new RangeSlider;
  auto *low = new NumberBox(-1e15, 1e15, "The lowest intensity.", [](double) {}),
       *high = new NumberBox(-1e15, 1e15, "The highest intensity.", [](double) {});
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
  model.changed.listen(slider, [=, &model, source = 0]() mutable {
    if (!model.source() || std::exchange(source, model.source_id()) == model.source_id()) return;
    const Interval limits = percentiles(model.source()->image, 0, 1);
    slider->set_limits(limits);
    show({rounded_within((limits.low + limits.high) / 2, limits), limits.high});
  });
  auto* all = new QWidget;
  auto* layout = new QVBoxLayout(all);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(make_row({low, high}));
  layout->addWidget(slider);
  return {all, [=] { return Value(Interval{low->value(), high->value()}); }};
}

}  // namespace

Editor layer_editor(Model& model, const QString& none, const std::function<bool(const Layer&)>& offered,
                    const std::function<void()>& edited, bool all_frames) {
  auto* box = new QComboBox;
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  QObject::connect(box, &QComboBox::activated, box, edited);
  model.changed.listen(box, [=, &model] {
    const QVariant chosen = box->currentData();
    box->clear();
    if (!none.isEmpty()) box->addItem(none, 0);
    for (const Layer& layer : model.document.layers()) {
      if (!offered(layer)) continue;
      const bool elsewhere = layer.source != 0 && layer.source != model.source_id();
      box->addItem(qt(elsewhere ? layer.name + " of " + model.document.find(layer.source)->name : layer.name),
                   layer.id);
    }
    box->setCurrentIndex(std::max(0, box->findData(chosen)));
  });
  return {box, [box, &model, all_frames]() -> Value {
            const Layer* layer = model.document.find(box->currentData().toInt());
            if (!layer) return {};
            if (all_frames && !layer->image.metadata().recording) return NamedImage{layer->name, layer->image};
            return NamedImage{layer->name, layer->is_labels() ? layer_voxels(*layer) : layer->shown_frame()};
          }};
}

Editor make_editor(const Parameter& parameter, Model& model, Toolbox& tools, const std::function<void()>& edited) {
  switch (parameter.type) {
    case ParameterType::flag: {
      QCheckBox* box = make_check({}, {}, [edited](bool) { edited(); });
      box->setChecked(std::get<bool>(parameter.default_value));
      return {box, [box] { return Value(box->isChecked()); }};
    }
    case ParameterType::choice:
      return choice_editor(parameter, edited);
    case ParameterType::numbers:
      return list_editor(parameter, edited);
    case ParameterType::rectangle:
      return area_editor(model, tools, edited);
    case ParameterType::intensities:
      return range_editor(model, edited);
    case ParameterType::seeds:
      return {.widget = new SeedList(model, tools, edited),
              .value = [&model] { return Value(model.source()->seeds); },
              .wide = true};
    case ParameterType::label_layer:
      return layer_editor(
          model, "None",
          [&model](const Layer& layer) {
            return layer.id != model.source_id() && (layer.is_labels() || layer.source == 0);
          },
          edited);
    default:
      return number_editor(parameter, edited);
  }
}

}  // namespace tessera::ui
