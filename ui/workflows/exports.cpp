#include "ui/workflows/exports.hpp"
#include <QBuffer>
#include <QFileDialog>
#include <QFormLayout>

#include "core/document/checking.hpp"
#include "core/labels/attribute_table.hpp"
#include "io/file/destination.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/pictures/layer_picture.hpp"
#include "io/formats/raster/class_maps.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/statistics.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/format_filters.hpp"
#include "ui/pdf_report.hpp"
#include "ui/views/view_grid.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/dicom_exports.hpp"
#include "ui/workflows/figures.hpp"
#include "ui/workflows/map_figures.hpp"

namespace tessera::ui {
namespace {

const QString measurements_filter = "Measurements (*.csv)", views_filter = "The views as a figure (*.png)",
              map_filter = "Finished map, as polygons of classes (*.gpkg)",
              turned_filter = "NIfTI along the turned planes (*.nii.gz)", pdf_filter = "Report (*.pdf)";
const QStringList print_filters{"Map for print (*.pdf)", "Map for print, as a picture (*.png)"};

const Layer& source_of(const Document& document, const Layer& layer) { return *document.find(layer.opened_id()); }

/// The formats that suit a layer, the most likely first.
QStringList export_filters(const Model& model, const Layer& layer) {
  const Layer& source = *model.source();
  const bool flat = layer.image.size().z == 1;
  const auto of = [&](io::Family family) { return saving_filters(family, layer.is_labels()); };
  QStringList filters = of(io::Family::volume);
  QStringList for_maps = flat ? of(io::Family::polygons) + of(io::Family::raster) : QStringList();
  if (layer.label_frames()) filters.removeIf([](const QString& filter) { return filter.contains("*.seg.nrrd"); });
  if (model.shows_map()) filters.clear();
  if (model.shows_map() && layer.is_labels() && !(layer.attributes() && layer.attributes()->only_fields))
    for_maps.insert(layer.is<RegionTree>() || layer.attributes() ? for_maps.size() : 0, map_filter);
  filters = source.image.metadata().raster ? for_maps + filters : filters + for_maps;
  if (model.navigation.turn() && !layer.is<Deformation>() && !layer.link()) filters << turned_filter;
  for (const DicomExport& one : dicom_exports(model, layer)) filters << one.form;
  if (layer.is<Deformation>())
    filters << "Its linear part, for ITK and 3D Slicer (*.tfm)" << "Its linear part, for ANTs (*.mat)";
  if (!flat) filters << of(io::Family::surface);
  filters << of(io::Family::table);
  if (!source.marks().measurements.empty()) filters << measurements_filter;
  filters << of(io::Family::picture) << views_filter << pdf_filter;
  return model.shows_map() ? filters << print_filters : filters;
}

}  // namespace

void Exports::ask(const Layer* layer, First first) {
  if (!layer) return;
  QStringList filters = export_filters(model_, *layer);
  const std::array firsts{QString(),           saving_filters(io::Family::table, true).at(0),
                          measurements_filter, turned_filter,
                          pdf_filter,          QString(dicom_report_form)};
  filters.move(std::max<qsizetype>(0, filters.indexOf(firsts.at(static_cast<int>(first)))), 0);
  const std::string& image = source_of(model_.document, *layer).name;
  const std::string own = first == First::measurements ? "measurements" : layer->name;
  const QString name = qt(own.starts_with(image) ? own : image + " " + own);
  files_.ask_to_save("Export " + qt(layer->name), name, filters,
                     [this, id = layer->id](const QString& path, const QString& filter) {
                       if (const Layer* still = model_.document.find(id)) write(*still, path, filter);
                     });
}

void Exports::ask(const NamedData& named) {
  const bool table = kind_of(named.data) == Kind::table;
  const auto write = [=](const io::Destination& file, Context&) {
    table ? io::write_table(std::get<Table>(named.data), file) : io::save(named, {}, file);
  };
  files_.ask_to_save(table ? "Export the table" : "Save the " + qt(named.name),
                     qt(table && model_.source() ? model_.source()->name + " " + named.name : named.name),
                     {table ? "Table (*.csv)" : "Model (*.json)"},
                     [=, this](const QString& path, const QString&) { files_.write(path, write); });
}

void Exports::write_map(const Layer& layer, const QString& path) {
  const bool on_ground = layer.image.geometry().ground != nullptr;
  auto* area = new NumberBox(0, 1e9, "Smaller patches join their largest neighbour.");
  area->setObjectName("smallest patch");
  area->setSuffix(on_ground ? " ha" : " pixels");
  auto* tolerance = new NumberBox(0, 1e9, "Outlines may move about this far, to have fewer points.");
  tolerance->setObjectName("simplify");
  tolerance->setSuffix(on_ground ? " m" : " pixels");
  QCheckBox* smooth = make_check("Smooth the steps of the pixels", "Neighbours still meet with no gap.");
  auto* choices = new QWidget;
  auto* form = new QFormLayout(choices);
  form->addRow("Smallest patch", area);
  form->addRow("Simplify by", tolerance);
  form->addRow(smooth);
  ask_with(views_->window(), "Finished map", {choices}, [=, this, shown = ShownLabels::of(model_.document, layer)] {
    const io::Setting setting{.generalisation = {true, tolerance->value(), smooth->isChecked()}};
    files_.write(path, [=, least_area = area->value()](const io::Destination& file, Context& context) {
      Labels classes = shown.labels();
      if (least_area > 0) classes.image = io::without_small_patches(classes.image, least_area);
      io::save({shown.layer.name, classes}, setting, file, context.stop);
    });
  });
}

void Exports::write(const Layer& layer, const QString& path, const QString& filter) {
  const auto ends_in = [&](const char* ending) { return io::has_extension(path_of(path), ending); };
  if (print_filters.contains(filter) && (ends_in(".pdf") || ends_in(".png")))
    return ask_for_map_figure(model_, files_, views_->window(), path);
  if (ends_in(".pdf") || (ends_in(".png") && filter == views_filter)) return write_views(path, ends_in(".pdf"));
  if (ends_in(".png")) return write_picture(layer, path);
  const io::Writer* writer = io::find_writer(path_of(path));
  if (filter == map_filter && writer && writer->family == io::Family::polygons) return write_map(layer, path);
  if (write_dicom(layer, path, filter)) return;
  if (!ends_in(".csv") || (layer.is_labels() && filter != measurements_filter))
    return write_data(
        layer, path,
        filter == turned_filter && writer && !writer->labels_only ? model_.navigation.turn() : std::nullopt);
  const auto readings = readings_of(model_.document.family(layer.opened_id()));
  files_.write(path, [readings](const io::Destination& file, Context&) { io::write_readings(readings, file); });
}

bool Exports::write_dicom(const Layer& layer, const QString& path, const QString& filter) {
  if (layer.opened_id() != model_.source_id()) return false;
  const std::vector<DicomExport> offered = dicom_exports(model_, layer);
  const auto chosen = std::ranges::find(offered, filter, &DicomExport::form);
  if (chosen == offered.end() || !io::has_extension(path_of(path), chosen->is_series() ? ".dicom" : ".dcm"))
    return false;
  files_.write(path, chosen->write);
  return true;
}

void Exports::write_views(const QString& path, bool as_report) {
  const QString page = as_report ? report_page(model_) : "";
  files_.write(path, [page, figure = usual_figure(model_, *views_)](const io::Destination& file, Context& context) {
    const QImage views = figure.draw(usual_figure_width, context);
    if (page.isEmpty()) return write_figure(views, file);
    QBuffer bytes;
    bytes.open(QBuffer::WriteOnly);
    print_report(page, views, bytes);
    io::write_file(file, {std::string_view(bytes.data().constData(), bytes.size())});
  });
}

void Exports::write_picture(const Layer& layer, const QString& path) {
  std::vector<Layer> layers{layer};
  if (const auto by_hand = ShownLabels::of(model_.document, layer).by_hand) layers.push_back(*by_hand);
  for (Layer& one : layers) one.display.visible = true;
  if (layer.display.means) {
    // It is not drawn, but lends its colours.
    layers.insert(layers.begin(), source_of(model_.document, layer));
    layers[0].display.visible = false;
  }
  files_.write(path, [layers](const io::Destination& file, Context&) {
    std::vector<const Layer*> drawn;
    for (const Layer& one : layers) drawn.push_back(&one);
    io::save_picture(drawn, file);
  });
}

void Exports::write_data(const Layer& layer, const QString& path, const std::optional<ObliqueAxes>& turn) {
  const io::Writer* writer = io::find_writer(path_of(path));
  const bool all_frames = layer.label_frames() && writer && !writer->one_frame;
  const Layer& opened = source_of(model_.document, layer);
  const Image source = all_frames ? opened.image : opened.shown_frame();
  const Image values = all_frames ? values_under(layer) : layer.is_labels() ? layer.statistics().of.image : source;
  const io::Setting setting{.measured = values, .source = source, .first_frame_number = 1};
  if (layer.label_frames() && !all_frames)
    model_.said(Severity::warning, "This format holds one frame: the one on show.");
  if (const auto sheared = turn ? std::nullopt : io::shear_warning(layer.image, path_of(path)))
    model_.said(Severity::warning, qt(*sheared));
  const bool keeps_voxels = writer && (writer->family == io::Family::volume || writer->family == io::Family::raster);
  const bool keeps_points = writer && writer->family == io::Family::polygons && holds_sample(layer);
  const bool is_whole =
      (holds_sample(layer) ? keeps_points : keeps_voxels) && !turn && !layer.is<RegionTree>() && !layer.is<Opened>();
  files_.write(
      path,
      [=, shown = ShownLabels::of(model_.document, layer)](const io::Destination& file, Context& context) {
        Data data = writer && writer->one_frame ? layer.shown_frame() : layer.image;
        if (layer.is<Deformation>()) data = data_of(layer);
        if (layer.is_labels()) data = all_frames ? labels_in_all_frames(layer) : shown.labels();
        const Interpolation interpolation = layer.is_labels() ? Interpolation::nearest : Interpolation::linear;
        for (Image* image : turn ? images_in(data) : std::vector<Image*>())
          *image = reformatted(*image, *turn, interpolation);
        io::save({layer.name, data}, setting, file, context.stop);
      },
      is_whole ? std::optional(layer) : std::nullopt);
}

}  // namespace tessera::ui
