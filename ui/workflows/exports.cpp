#include "ui/workflows/exports.hpp"
#include <QBuffer>
#include <QFileDialog>
#include "core/document/hand_edits.hpp"
#include "io/atomic_file.hpp"
#include "io/export/save.hpp"
#include "io/export/statistics.hpp"
#include "ui/pdf_report.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QString table_filter = "Table of labels (*.csv)", measurements_filter = "Measurements (*.csv)",
              views_filter = "The views as they are (*.png)";

const Layer& source_of(const Document& document, const Layer& layer) {
  return *document.find(layer.source != 0 ? layer.source : layer.id);
}

/// Regions are exported as they are shown, with the labels by hand that cover them.
std::optional<Layer> merges_into(const Document& document, const Layer& layer) {
  const Layer* assigned = layer.is<RegionTree>() ? document.assigned(layer.source) : nullptr;
  return assigned ? std::optional(*assigned) : std::nullopt;
}

/// The formats that suit a layer, the most likely first.
QStringList export_filters(const Layer& layer, const Layer& source) {
  const bool flat = layer.image.size().z == 1, dicom = source.image.metadata().provenance != nullptr;
  QStringList filters{"NIfTI (*.nii.gz)", "NIfTI, not compressed (*.nii)",
                      layer.is_labels() ? "3D Slicer segmentation (*.seg.nrrd)" : "NRRD (*.nrrd)", "MetaImage (*.mha)"},
      for_maps;
  if (flat && layer.is_labels()) for_maps << "GeoPackage (*.gpkg)" << "GeoJSON (*.geojson)" << "Shapefile (*.shp)";
  if (flat) for_maps << "GeoTIFF (*.tif)";
  filters = source.image.metadata().raster ? for_maps + filters : filters + for_maps;
  if (dicom) filters << (layer.is_labels() ? "DICOM segmentation (*.dcm)" : "DICOM series, in a new folder (*.dicom)");
  if (layer.is<Deformation>())
    filters << "Its linear part, for ITK and 3D Slicer (*.tfm)" << "Its linear part, for ANTs (*.mat)";
  if (layer.is_labels() && !flat) filters << "Surfaces (*.stl)";
  if (layer.is_labels()) filters << table_filter;
  if (!source.marks().measurements.empty()) filters << measurements_filter;
  return filters << "Picture of the layer (*.png)" << views_filter << "Report (*.pdf)";
}

}  // namespace

void Exports::ask(const Layer* layer, First first) {
  if (!layer) return;
  QStringList filters = export_filters(*layer, *model_.source());
  if (first != First::layer)
    filters.move(
        std::max<qsizetype>(0, filters.indexOf(first == First::label_table ? table_filter : measurements_filter)), 0);
  const QString name = first == First::measurements ? "measurements" : qt(layer->name);
  files_.ask_to_save("Export " + qt(layer->name), name, filters,
                     [this, id = layer->id](const QString& path, const QString& filter) {
                       if (const Layer* still = model_.document.find(id)) write(*still, path, filter);
                     });
}

void Exports::ask(const NamedData& table) {
  files_.ask_to_save(
      "Export the table", qt(table.name), {"Table (*.csv)"}, [=, this](const QString& path, const QString&) {
        files_.write(path, [=](const io::Path& file, Context&) { io::write_table(std::get<Table>(table.data), file); });
      });
}

void Exports::write(const Layer& layer, const QString& path, const QString& filter) {
  const auto ends_in = [&](const char* ending) { return io::has_ending(path_of(path), ending); };
  if (ends_in(".pdf") || (ends_in(".png") && filter == views_filter)) return write_views(path, ends_in(".pdf"));
  if (ends_in(".png")) return write_picture(layer, path);
  if (!ends_in(".csv") || (layer.is_labels() && filter != measurements_filter)) return write_data(layer, path);
  files_.write(path, [source = source_of(model_.document, layer)](const io::Path& file, Context&) {
    io::write_measurements(source.marks().measurements, source.image, file);
  });
}

void Exports::write_views(const QString& path, bool as_report) {
  files_.write(path, [views = views_->grab().toImage(), page = as_report ? report_page(model_) : ""](
                         const io::Path& file, Context&) {
    QBuffer bytes;
    bytes.open(QBuffer::WriteOnly);
    if (page.isEmpty()) {
      views.save(&bytes, "PNG");
    } else {
      print_report(page, views, bytes);
    }
    io::write_file(file, {std::string_view(bytes.data().constData(), bytes.size())});
  });
}

void Exports::write_picture(const Layer& layer, const QString& path) {
  std::vector<Layer> layers{layer};
  if (const auto by_hand = merges_into(model_.document, layer)) layers.push_back(*by_hand);
  for (Layer& one : layers) one.display.visible = true;
  if (layer.display.means) {
    // It is not drawn, but lends its colours.
    layers.insert(layers.begin(), source_of(model_.document, layer));
    layers[0].display.visible = false;
  }
  files_.write(path, [layers](const io::Path& file, Context&) {
    std::vector<const Layer*> drawn;
    for (const Layer& one : layers) drawn.push_back(&one);
    io::save_picture(drawn, file);
  });
}

void Exports::write_data(const Layer& layer, const QString& path) {
  const Image source = source_of(model_.document, layer).shown_frame();
  const io::Setting setting{layer.is_labels() ? layer.statistics().of.image : source, source};
  files_.write(path, [=, by_hand = merges_into(model_.document, layer)](const io::Path& file, Context& context) {
    Data data = io::holds_one_frame(file) ? layer.shown_frame() : layer.image;
    if (layer.is<Deformation>()) data = data_of(layer);
    if (layer.is_labels()) data = by_hand ? with_hand_merges(layer, *by_hand) : labels_of(layer);
    io::save({layer.name, data}, setting, file, context.stop);
  });
}

}  // namespace tessera::ui
