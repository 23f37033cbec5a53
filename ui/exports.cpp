#include "ui/exports.hpp"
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

/// The formats that suit a layer, the most likely first.
QStringList export_filters(const Layer& layer, const Layer& source) {
  const bool flat = layer.image.size().z == 1, dicom = source.image.metadata().provenance != nullptr;
  QStringList filters{"NIfTI (*.nii.gz)", "NIfTI, not compressed (*.nii)"}, for_maps;
  if (flat && layer.is_labels()) for_maps << "GeoPackage (*.gpkg)" << "GeoJSON (*.geojson)" << "Shapefile (*.shp)";
  if (flat) for_maps << "GeoTIFF (*.tif)";
  filters = source.image.metadata().raster ? for_maps + filters : filters + for_maps;
  if (dicom) filters << (layer.is_labels() ? "DICOM segmentation (*.dcm)" : "DICOM series, in a new folder (*.dicom)");
  if (layer.is_labels() && !flat) filters << "Surfaces (*.stl)";
  if (layer.is_labels()) filters << table_filter;
  if (!source.measurements.empty()) filters << measurements_filter;
  return filters << "Picture of the layer (*.png)" << views_filter << "Report (*.pdf)";
}

}  // namespace

void Exports::ask(const Layer* layer, First first) {
  if (!layer) return;
  QStringList filters = export_filters(*layer, *model_.source());
  if (first != First::layer)
    filters.move(
        std::max<qsizetype>(0, filters.indexOf(first == First::label_table ? table_filter : measurements_filter)), 0);
  const auto filter = std::make_shared<QString>(filters[0]);
  QFileDialog& dialog =
      files_.ask_to_save("Export " + qt(layer->name), first == First::measurements ? "measurements" : qt(layer->name),
                         filters, [=, this, id = layer->id](const QString& path) {
                           if (const Layer* still = model_.document.find(id)) write(*still, path, *filter);
                         });
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                   [filter](const QString& chosen) { *filter = chosen; });
}

void Exports::ask(const Curve& curve) {
  files_.ask_to_save("Export the curve", qt(curve.key), {"Table (*.csv)"}, [=, this](const QString& path) {
    files_.write(path, [=](const io::Path& file, Context&) { io::write_curve(curve, file); });
  });
}

void Exports::write(const Layer& layer, const QString& path, const QString& filter) {
  const Layer& source = layer.source != 0 ? *model_.document.find(layer.source) : layer;
  const auto ends_in = [&](const char* ending) { return io::has_ending(path_of(path), ending); };
  if (ends_in(".pdf") || (ends_in(".png") && filter == views_filter)) {
    return files_.write(path, [views = views_->grab().toImage(), page = ends_in(".pdf") ? report_page(model_) : ""](
                                  const io::Path& file, Context&) {
      QBuffer bytes;
      bytes.open(QBuffer::WriteOnly);
      page.isEmpty() ? void(views.save(&bytes, "PNG")) : print_report(page, views, bytes);
      io::write_file(file, {std::string_view(bytes.data().constData(), bytes.size())});
    });
  }
  if (ends_in(".csv") && (filter == measurements_filter || !layer.is_labels())) {
    return files_.write(path, [source](const io::Path& file, Context&) { io::write_measurements(source, file); });
  }
  const Layer* assigned = layer.kind == LayerKind::regions ? model_.document.assigned(source.id) : nullptr;
  files_.write(path, [layer, by_hand = assigned ? std::optional(*assigned) : std::nullopt,
                      intensities = source.shown_frame()](const io::Path& file, Context& context) {
    io::save_layer(by_hand ? with_hand_merges(layer, *by_hand) : layer, intensities, file, context.stop);
  });
}

}  // namespace tessera::ui
