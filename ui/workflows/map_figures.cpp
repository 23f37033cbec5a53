#include "ui/workflows/map_figures.hpp"

#include <QBuffer>
#include <QFormLayout>

#include "core/document/checking.hpp"
#include "core/labels/attribute_table.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/views/map_figure.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/figures.hpp"

namespace tessera::ui {
namespace {

bool can_be_printed(const Layer& layer) {
  if (!layer.is_labels()) return layer.is<Intensities>() && !layer.is_set_beside();
  return !layer.is<Strokes>() && !layer.is<Samples>() && !(layer.attributes() && layer.attributes()->only_fields) &&
         !labels_present(layer.statistics().sums).empty();
}

/// The chosen result, or else the newest map of classes, or whatever is on top.
const Layer& usual_subject(const Model& model) {
  const Layer& current = *model.current();
  if (current.source != 0 && can_be_printed(current)) return current;
  const Layer* classes =
      topmost(model.family(), [](const Layer& layer) { return holds_classes(layer) && can_be_printed(layer); });
  const Layer* shown =
      topmost(model.family(), [](const Layer& layer) { return layer.display.visible && can_be_printed(layer); });
  return classes ? *classes : shown ? *shown : *model.source();
}

/// The choices of the dialog.
class MapForm : public QWidget {
 public:
  explicit MapForm(const Model& model)
      : model_(model),
        title_(make_line("title", "None", "It stands above the map.")),
        subject_(make_choice({}, "What the map and its legend show.", [this](int) { suit_to_subject(); })),
        extent_(make_choice({"All of it", "The part in view"}, "How much of the map to show.")),
        over_image_(make_check("Over the image", "Show the image under the labels, as the window does.")) {
    for (const Layer* layer : model.family()) {
      if (can_be_printed(*layer)) subject_->addItem(qt(layer->name), layer->id);
    }
    subject_->setCurrentIndex(subject_->findData(usual_subject(model).id));
    subject_->setObjectName("subject");
    extent_->setObjectName("extent");
    auto* form = flush_layout<QFormLayout>(this);
    form->addRow("Title", title_);
    form->addRow("Layer", subject_);
    form->addRow("Extent", extent_);
    form->addRow(QString(), over_image_);
    suit_to_subject();
  }

  /// Nothing if its layer has gone meanwhile.
  std::optional<MapFigure::Contents> contents() const {
    if (!subject() || subject()->opened_id() != model_.source_id()) return {};
    Layer top = *subject();
    // The first gives the extent, and mean colours, even where it is not drawn.
    std::vector<Layer> layers{*model_.source()};
    layers[0].display.visible = false;
    for (const Layer* image : model_.family()) {
      if (over_image_->isChecked() && image->is<Intensities>() && (image->display.visible || image->source == 0) &&
          !image->is_set_beside()) {
        layers.push_back(*image);
        layers.back().display.visible = true;
      }
    }
    top.display.visible = true;
    if (!over_image_->isChecked()) {
      top.display.opacity = 1;
      top.display.overlay = Overlay::blend;
    }
    layers.push_back(top);
    return MapFigure::Contents{title_->text(), layers,
                               extent_->currentIndex() == 1 ? model_.navigation.area_in_view() : std::nullopt,
                               model_.runs, font().family()};
  }

 private:
  const Layer* subject() const { return model_.document.find(subject_->currentData().toInt()); }

  void suit_to_subject() {
    const Layer* layer = subject();
    if (!layer) return;
    const QString image = qt(model_.document.find(layer->opened_id())->name);
    if (!title_->isModified()) title_->setText(layer->source == 0 ? image : qt(layer->name) + ", " + image);
    title_->selectAll();
    over_image_->setEnabled(layer->is_labels());
    // Classes that cover all are read best in their own colours, and anything else in its surroundings.
    std::int64_t covered = 0;
    for (const Label label : holds_classes(*layer) ? labels_present(layer->statistics().sums) : std::vector<Label>())
      covered += layer->style(label).visible ? layer->statistics().sums.of(label).voxels : 0;
    over_image_->setChecked(layer->is_labels() && 2 * covered < layer->image.size().count());
  }

  const Model& model_;
  QLineEdit* title_;
  QComboBox *subject_, *extent_;
  QCheckBox* over_image_;
};

void write_map_figure(Files& files, const QString& path, const MapFigure::Contents& contents) {
  files.write(path, [contents](const io::Destination& file, Context&) {
    if (!io::has_any_extension(file.path(), {".pdf", ".png"}))
      throw io::FileError(file.path(), "a map's name must end in .pdf or .png");
    const MapFigure figure(contents);
    if (io::has_extension(file.path(), ".png")) return write_figure(figure.picture(), file);
    QBuffer bytes;
    bytes.open(QBuffer::WriteOnly);
    figure.print(bytes);
    io::write_file(file, {std::string_view(bytes.data().constData(), bytes.size())});
  });
}

}  // namespace

void ask_for_map_figure(Model& model, Files& files, QWidget* window, const QString& path) {
  auto* form = new MapForm(model);
  ask_with(window, "Map for print",
           {form, make_paragraph("An A4 page with a legend and areas, a scale bar, a north arrow and a grid.")},
           [form, path, &model, &files] {
             const auto contents = form->contents();
             if (!contents) return;
             if (!path.isEmpty()) return write_map_figure(files, path, *contents);
             files.ask_to_save("Save the map", qt(model.source()->name) + " map", {"PDF (*.pdf)", "PNG (*.png)"},
                               [&files, contents](const QString& chosen, const QString&) {
                                 write_map_figure(files, chosen, *contents);
                               });
           });
}

}  // namespace tessera::ui
