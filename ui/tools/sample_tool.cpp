#include <ranges>

#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "core/document/sample_edits.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class SampleTool : public Tool {
 public:
  SampleTool(Model& model, Editing& editing)
      : Tool(
            model,
            {"Samples", "sample",
             "Click or drag across objects to give them the class for good; with Ctrl, to take it away. White outlines "
             "are where the map is doubtful.",
             Qt::PointingHandCursor}),
        editing_(editing) {}

  std::optional<Feed> feed() const override {
    const auto clicked = [this] { return model().document.samples(model().source_id()); };
    const auto value = [clicked] {
      const Layer* layer = clicked();
      const bool any = layer && !labels_present(layer->statistics().sums).empty();
      return any ? Value(NamedData(layer->name, labels_of(*layer))) : Value();
    };
    const auto offered = [this](const Layer& layer) {
      return layer.source == model().source_id() && layer.origin.task.empty() && !holds_sample(layer) &&
             (layer.is_plain_labels() || layer.is<HandLabels>());
    };
    const auto preferred = [this, clicked](const Layer& layer) {
      return was_trained_on(layer) || (layer.attributes() && !clicked());
    };
    return Feed{"As clicked", "Click", clicked, value, offered, preferred};
  }

  QWidget* make_options() override {
    classes_ = make_choice({}, "The class that a click gives. Rename and colour it in the table of labels.");
    classes_->setObjectName("current class");
    classes_->setFixedWidth(160);
    classes_->setFocusPolicy(Qt::TabFocus);
    classes_->setPlaceholderText("No classes yet");
    model().follow(Change::labels | Change::current, classes_, [this] { list_classes(); });
    return make_row({classes_,
                     make_button("New class...", "Add a class, and give it a name.", [this] { ask_for_class({}); }),
                     make_label("Ctrl: take away.", "note")});
  }

  void press(const Pointer& pointer) override {
    if (classes_->currentIndex() < 0) return ask_for_class(pointer.voxel);
    editing_.feeding(description().name);
    gesture_.emplace(model().document, "Sample");
    if (classes_->currentData().toUInt() == 0) {
      class_called(model().document, model().source_id(), classes_->currentText().toStdString());
      list_classes();
    }
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    if (gesture_)
      mark(pointer.voxel, pointer.modifiers.testFlag(Qt::ControlModifier) ? 0 : classes_->currentData().toUInt());
  }

  void release() override { gesture_.reset(); }
  bool takes_double_clicks() const override { return true; }

  void hover(const Pointer* pointer) override {
    const Layer* regions = pointer ? regions_to_sample(model().document, model().source_id()) : nullptr;
    const Label label = regions ? label_at(*regions, pointer->world) : 0;
    model().hover(label != 0 ? std::optional(Pick{regions->id, label}) : std::nullopt);
  }

 private:
  /// Whether the last run that took samples took these. Clicks then correct its map, and do not replace them.
  bool was_trained_on(const Layer& layer) const {
    for (const PastRun& run : model().runs | std::views::reverse) {
      if (run.source != layer.source || !run.record) continue;
      const auto taken = std::ranges::find(run.record->inputs, "train", &InputRef::port);
      if (taken != run.record->inputs.end()) return taken->name == layer.name;
    }
    return false;
  }

  /// Those that have been clicked, and then the map's others, which have no number yet.
  void list_classes() {
    const Layer* layer = model().document.samples(model().source_id());
    std::vector<std::pair<Label, LabelStyle>> classes;
    if (layer) classes.assign(layer->styles().begin(), layer->styles().end());
    for (const auto& [number, style] : classes_on_map(model().document, model().source_id())) {
      const auto is_same = [&](const auto& own) { return in_lower_case(own.second.name) == in_lower_case(style.name); };
      if (std::ranges::none_of(classes, is_same)) classes.emplace_back(0, style);
    }
    if (std::exchange(listed_, classes) == classes) return;
    const QString name = classes_->currentText();
    const QVariant chosen = classes_->currentData();
    classes_->clear();
    for (const auto& [number, style] : classes) classes_->addItem(swatch(QColor(style.colour)), qt(style.name), number);
    classes_->setCurrentIndex(
        std::max(0, chosen.toUInt() == 0 ? classes_->findText(name) : classes_->findData(chosen)));
  }

  /// The click that led to the question counts once it is answered.
  void ask_for_class(std::optional<Voxel> clicked) {
    ask_for_text(classes_->window(), "Name of the new class", {}, [this, clicked](const QString& name) {
      if (name.isEmpty() || !model().source()) return;
      editing_.feeding(description().name);
      const Document::Gesture gesture(model().document, "New class");
      const Label number = class_called(model().document, model().source_id(), name.toStdString());
      list_classes();
      classes_->setCurrentIndex(classes_->findData(number));
      model().make_current(model().document.samples(model().source_id())->id);
      if (clicked) mark(*clicked, number);
    });
  }

  void mark(Voxel at, Label number) {
    const Layer* samples = model().document.samples(model().source_id());
    if (!samples || !samples->image.size().contains(at) || samples->image.value(at) == number) return;
    model().set_visible(samples->id, true);
    mark_sample(model().document, model().source_id(), at, number);
  }

  Editing& editing_;
  QComboBox* classes_ = nullptr;
  std::vector<std::pair<Label, LabelStyle>> listed_;
  std::optional<Document::Gesture> gesture_;
};

}  // namespace

std::unique_ptr<Tool> sample_tool(Model& model, Editing& editing) {
  return std::make_unique<SampleTool>(model, editing);
}

}  // namespace tessera::ui
