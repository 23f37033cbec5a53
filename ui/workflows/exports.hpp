#pragma once

#include "io/formats/raster/raster.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

class ViewGrid;

/// The one dialog for all that can be written: a layer, its table, the measurements, the views and a report.
class Exports {
 public:
  enum class First : std::uint8_t { layer, label_table, measurements, turned, report, dicom_report };

  Exports(Model& model, Files& files, ViewGrid* views) : model_(model), files_(files), views_(views) {}

  /// `first` is the format that the dialog starts on.
  void ask(const Layer* layer, First first = First::layer);
  /// For a table or a text.
  void ask(const NamedData& named);

 private:
  void write(const Layer& layer, const QString& path, const QString& filter);
  void write_views(const QString& path, bool as_report);
  /// Asks how the map is to be generalised first.
  void write_map(const Layer& layer, const QString& path);
  void write_picture(const Layer& layer, const QString& path);
  /// Returns false if the name and the filter are not those of one of the layer's DICOM objects.
  bool write_dicom(const Layer& layer, const QString& path, const QString& filter);
  void write_data(const Layer& layer, const QString& path, const std::optional<ObliqueAxes>& turn);

  Model& model_;
  Files& files_;
  ViewGrid* views_;
};

}  // namespace tessera::ui
