#include "ui/workflows/dicom_exports.hpp"

#include "core/document/frames.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/lesion_visits.hpp"
#include "io/formats/dicom/derived.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

bool has_voxels(const Layer& layer) { return !labels_in_any_frame(layer).empty(); }

/// Regions cover everything and candidates are no findings yet, so they are no structures to go with others.
std::vector<ShownLabels> ticked_labels(const Model& model, const Layer& also) {
  std::vector<ShownLabels> ticked;
  for (const Layer* layer : model.family()) {
    if (can_hold_lesions(*layer) && (layer->display.visible || layer->id == also.id) && has_voxels(*layer))
      ticked.push_back({*layer});
  }
  return ticked;
}

auto findings_writer(io::DicomForm form, const std::vector<ShownLabels>& layers, const Model& model) {
  const bool measured = form == io::DicomForm::report;
  auto readings = measured ? readings_of(model.family()) : std::vector<Reading>();
  for (Reading& reading : readings) {
    // The calipers are as the user sees them, but the volume would be that of other labels.
    auto& lesion = reading.measurement.lesion;
    if (lesion && lesions_have_changed(model.document, model.source_id())) lesion->volume_ml = NAN;
  }
  const std::string name = layers.size() == 1 ? layers[0].layer.name : model.source()->name;
  const auto has_frames = [](const ShownLabels& shown) { return shown.layer.label_frames() != nullptr; };
  // The other forms take the frame on show.
  const bool all_frames = form == io::DicomForm::segmentation && std::ranges::any_of(layers, has_frames);
  const Image source = all_frames ? model.source()->image : model.source()->shown_frame();
  return [=](const io::Destination& to, Context& context) {
    io::Findings findings{{}, {}, readings};
    for (const ShownLabels& shown : layers) {
      findings.layers.push_back(all_frames && has_frames(shown) ? labels_in_all_frames(shown.layer) : shown.labels());
      findings.measured.push_back(shown.layer.statistics().of.image);
    }
    io::write_findings(form, findings, name, source, to, context.stop);
  };
}

void add_series_exports(std::vector<DicomExport>& exports, const Model& model, const Layer& layer) {
  const Image source = model.source()->shown_frame();
  if (layer.display.overlay == Overlay::beside || !same_grid(layer.image, source)) return;
  const auto as_it_is = [=](const io::Destination& to, Context& context) {
    io::write_derived_series(layer.shown_frame(), layer.name, source, to.path(), context.stop);
  };
  exports.push_back({qt(layer.name), "DICOM series, in a new folder (*.dicom)", as_it_is});
  if (!model.navigation.turn()) return;
  const auto turned = [=, turn = *model.navigation.turn()](const io::Destination& to, Context& context) {
    Image image = layer.shown_frame();
    image.metadata().provenance = source.metadata().provenance;
    image = reformatted(image, turn, Interpolation::linear);
    io::write_derived_series(image, layer.name + ", reformatted", image, to.path(), context.stop);
  };
  exports.push_back({qt(layer.name), "DICOM series along the turned planes (*.dicom)", turned});
}

}  // namespace

ShownLabels ShownLabels::of(const Document& document, const Layer& layer) {
  const Layer* assigned = layer.is<RegionTree>() ? document.assigned(layer.source) : nullptr;
  return {layer, assigned ? std::optional(*assigned) : std::nullopt};
}

Labels ShownLabels::labels() const { return by_hand ? with_hand_merges(layer, *by_hand) : labels_of(layer); }

std::vector<DicomExport> dicom_exports(const Model& model, const Layer& layer) {
  using enum io::DicomForm;
  if (!model.source()->image.metadata().provenance) return {};
  std::vector<DicomExport> exports;
  std::vector<ShownLabels> own;
  if (layer.is<Intensities>()) add_series_exports(exports, model, layer);
  if (layer.is_labels()) {
    own = {ShownLabels::of(model.document, layer)};
    exports.push_back({qt(layer.name), "DICOM segmentation (*.dcm)", findings_writer(segmentation, own, model)});
    exports.push_back(
        {qt(layer.name), "DICOM structure set, RTSTRUCT (*.dcm)", findings_writer(structure_set, own, model)});
  }
  const std::vector<ShownLabels> ticked = ticked_labels(model, layer);
  if (ticked.size() > 1) {
    exports.push_back({"All ticked labels", "DICOM segmentation of all ticked layers (*.dcm)",
                       findings_writer(segmentation, ticked, model)});
    exports.push_back({"All ticked labels", "DICOM structure set of all ticked layers (*.dcm)",
                       findings_writer(structure_set, ticked, model)});
  }
  const std::vector<ShownLabels>& reported = layer.is<RegionTree>() ? own : ticked;
  if (!reported.empty() || !model.source()->marks().measurements.empty())
    exports.push_back({"Volumes and measurements", dicom_report_form, findings_writer(report, reported, model)});
  return exports;
}

}  // namespace tessera::ui
