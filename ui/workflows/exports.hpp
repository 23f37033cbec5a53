#pragma once

#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// The one dialog for all that can be written: a layer, its table, the measurements, the views and a report.
class Exports {
 public:
  enum class First : std::uint8_t { layer, label_table, measurements };

  Exports(Model& model, Files& files, QWidget* views) : model_(model), files_(files), views_(views) {}

  /// `first` is the format that the dialog starts on.
  void ask(const Layer* layer, First first = First::layer);
  void ask(const NamedData& table);

 private:
  void write(const Layer& layer, const QString& path, const QString& filter);
  void write_views(const QString& path, bool as_report);
  void write_picture(const Layer& layer, const QString& path);
  void write_data(const Layer& layer, const QString& path);

  Model& model_;
  Files& files_;
  QWidget* views_;
};

}  // namespace tessera::ui
