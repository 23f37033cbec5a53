#include "ui/panels/object_editors.hpp"

#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollArea>

#include "core/document/checking.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/attribute_table.hpp"
#include "io/formats/open.hpp"
#include "io/jobs/load/network_inputs.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

bool is_vector_layer(const Layer& layer) { return layer.attributes() && layer.origin.task.empty(); }

QWidget* weight_rows(const Image& image, const std::function<void()>& edited) {
  auto* rows = new QWidget;
  auto* form = flush_layout<QFormLayout>(rows);
  form->setVerticalSpacing(2);
  for (const std::string& band : band_keys(image)) {
    auto* box = new NumberBox(0, 1e9, "How much this band counts; 0 leaves it out.", [edited](double) { edited(); });
    box->setObjectName("weight of " + qt(band));
    set_quietly(box, 1);
    form->addRow(make_label(qt(band)), box);
  }
  return rows;
}

QStringList fields_on_show(const Model& model) {
  QStringList fields;
  for (const Layer* layer : model.family()) {
    if (is_vector_layer(*layer)) fields << qt_list(layer->attributes()->titles());
  }
  fields.removeDuplicates();
  return fields;
}

QPushButton* open_text_button(const Parameter& parameter, Model& model,
                              const std::function<void(const NamedData&)>& opened) {
  QPushButton* button = make_button("Open...", "Read it from a file.");
  button->setObjectName("open " + qt(parameter.name));
  const auto read = [opened, &model,
                     open = parameter.is_network ? io::open_network : io::open_text](const QStringList& paths) {
    try {
      opened({paths[0].toStdString(), open(path_of(paths[0]))});
    } catch (const Error& error) {
      model.said(Severity::error, error.what());
    }
  };
  QStringList filters{"All files (*)"};
  if (parameter.is_network) filters.prepend("ONNX networks (*.onnx)");
  QObject::connect(button, &QPushButton::clicked, button, [=, title = qt(parameter.title)] {
    ask_for_files(button->window(), title, QFileDialog::ExistingFile, filters, read);
  });
  return button;
}

Editor typed_text_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  auto* page = new QPlainTextEdit;
  page->setObjectName("text of " + qt(parameter.name));
  page->setPlaceholderText("water: ndwi > 0.1");
  page->setFixedHeight(76);
  const auto show = [=](const NamedData& file) {
    page->setPlainText(qt(std::get<Text>(file.data).content));
    edited();
  };
  auto* all = new QWidget;
  auto* layout = flush_layout<QVBoxLayout>(all);
  layout->addWidget(page);
  layout->addWidget(make_row(
      {open_text_button(parameter, model, show), nullptr, make_button("Apply", "See what they give.", edited)}));
  const auto value = [page, name = parameter.name]() -> Value {
    if (page->toPlainText().trimmed().isEmpty()) return {};
    return NamedData(name, Text{page->toPlainText().toStdString()});
  };
  return {.widget = all, .value = value, .wide = true};
}

}  // namespace

Editor weights_editor(Model& model, const std::function<void()>& edited) {
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  const auto fill = [=, &model] {
    const Image image = model.task_input() ? model.task_input()->image : Image();
    area->setWidget(weight_rows(image, edited));
    area->setFixedHeight(std::min(area->widget()->sizeHint().height(), 190) + 2);
  };
  fill();
  const auto boxes = [area] { return area->widget()->findChildren<QDoubleSpinBox*>(); };
  model.follow(Change::current, area, [=, &model] {
    if (model.task_input() && model.task_input()->image.channels() != boxes().size()) fill();
  });
  const auto value = [boxes] {
    std::vector<double> weights;
    for (const QDoubleSpinBox* box : boxes()) weights.push_back(box->value());
    return Value(weights);
  };
  const auto show = [boxes](const Value& chosen) {
    const auto& weights = std::get<std::vector<double>>(chosen);
    for (qsizetype band = 0; band < std::min<qsizetype>(boxes().size(), std::ssize(weights)); ++band)
      set_quietly(boxes()[band], weights[band]);
  };
  return {area, value, show, fill, true};
}

Editor words_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  auto* box = new QComboBox;
  box->setEditable(true);
  box->setInsertPolicy(QComboBox::NoInsert);
  box->setCompleter(nullptr);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  QObject::connect(box, &QComboBox::activated, box, edited);
  QObject::connect(box->lineEdit(), &QLineEdit::returnPressed, box, edited);
  model.follow(Change::current, box, [box, &model, &parameter] {
    const QString typed = box->currentText();
    box->clear();
    const Layer* input = model.task_input();
    box->addItems(qt_list(parameter.examples && input ? parameter.examples(input->image) : parameter.choices));
    if (parameter.choices.empty()) box->addItems(fields_on_show(model));
    box->setCurrentIndex(-1);
    box->setEditText(typed);
  });
  return {box, [box] {
            return box->currentText().trimmed().isEmpty() ? Value() : Value(box->currentText().trimmed().toStdString());
          }};
}

Editor text_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  if (parameter.typed) return typed_text_editor(parameter, model, edited);
  const auto held = std::make_shared<Value>();
  QLabel* name = make_label("None");
  name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  const auto take = [=](const Value& value) {
    *held = value;
    name->setText(data_in(value).empty() ? "None" : QFileInfo(qt(data_in(value)[0].name)).fileName());
    edited();
  };
  QWidget* row =
      make_row({name, open_text_button(parameter, model, take), make_button("Clear", "Use none.", [=] { take({}); })});
  qobject_cast<QBoxLayout*>(row->layout())->setStretch(0, 1);
  return {row, [held] { return *held; }};
}

Editor objects_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited) {
  const auto offered = [&model](const Layer& layer) {
    return layer.source == model.source_id() && layer.is_labels() && !layer.is<Strokes>() && !layer.is<Samples>() &&
           !holds_sample(layer);
  };
  Editor editor =
      layer_editor(model, {parameter.name, {parameter.kind}}, "Segment first", offered, edited, &Layer::is<RegionTree>);
  editor.reset = {};
  return editor;
}

}  // namespace tessera::ui
