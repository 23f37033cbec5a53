// The DICOM objects that can be made of the work on a series, for a file or a server.
#pragma once

#include "core/task/context.hpp"
#include "io/file/destination.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// A layer of labels as it is shown: regions have the labels by hand that cover them. It is a copy, for a job.
struct ShownLabels {
  Layer layer;
  std::optional<Layer> by_hand{};

  static ShownLabels of(const Document& document, const Layer& layer);
  Labels labels() const;
};

constexpr const char* dicom_report_form = "DICOM report, TID 1500 (*.dcm)";

struct DicomExport {
  QString subject;  ///< Such as the layer's name.
  QString form;     ///< As a file dialog's filter.
  /// For a job. A series takes the path of a folder.
  std::function<void(const io::Destination&, Context&)> write;

  bool is_series() const { return form.contains("*.dicom"); }
};

/// Of a layer of the image on show, and of all the work on that. None unless the image is from DICOM.
std::vector<DicomExport> dicom_exports(const Model& model, const Layer& layer);

}  // namespace tessera::ui
