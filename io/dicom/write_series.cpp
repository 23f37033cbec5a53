#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/image/summary.hpp"
#include "io/atomic_file.hpp"
#include "io/dicom/derived.hpp"
#include "io/dicom/writer.hpp"

namespace tessera::io {
namespace {

/// CT or MR if the image is of its source's kind, and otherwise a secondary capture.
DcmDataset start_slice(const Derivation& from, const Image& image) {
  const std::string modality = from.original().text(DCM_Modality);
  const bool alike = from.placed() && (image.metadata().modality.empty() || image.metadata().modality == modality);
  const bool ct = alike && modality == "CT",
             mr = alike && modality == "MR" && from.original().has(DCM_ScanningSequence);
  DcmDataset dataset = from.start(ct   ? UID_CTImageStorage
                                  : mr ? UID_MRImageStorage
                                       : UID_SecondaryCaptureImageStorage,
                                  ct || mr ? modality : "OT");
  const Item top(dataset);
  top.set(DCM_ImageType, ct ? R"(DERIVED\SECONDARY\AXIAL)" : R"(DERIVED\SECONDARY\OTHER)");
  if (ct) from.copy(dataset, {DCM_PatientPosition, DCM_KVP, DCM_AcquisitionNumber}, true);
  if (mr) {
    from.copy(dataset,
              {DCM_PatientPosition, DCM_ScanningSequence, DCM_SequenceVariant, DCM_ScanOptions, DCM_MRAcquisitionType,
               DCM_EchoTime, DCM_EchoTrainLength},
              true);
    from.copy(dataset,
              {DCM_RepetitionTime, DCM_InversionTime, DCM_TriggerTime, DCM_MagneticFieldStrength, DCM_FlipAngle},
              false);
  }
  if (!ct && !mr) top.set(DCM_ConversionType, "WSD").set(DCM_RescaleType, "US");
  return dataset;
}

}  // namespace

void write_derived_series(const Layer& layer, const Image& source, const Path& path, const std::stop_token& stop) {
  const Path folder = path.has_filename() ? path : path.parent_path();
  write_atomically(folder, [&](const Path& temporary) {
    const Derivation from(source, layer.name);
    const Image image = layer.shown_frame();
    if (!same_grid(image, source) || image.channels() > 1)
      throw Error("a derived series must have one channel, and lie on the grid of its reference");
    if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder))
      throw Error("the folder must be new or empty");
    std::filesystem::create_directory(temporary);
    // Whole numbers that fit are kept exactly; anything else is spread over 16 bits.
    const Summary all = summarise(image);
    const bool exact = is_integer(image.type()) && all.max - all.min <= 65535;
    const double slope = exact ? 1 : std::max({all.max, -all.min, 1e-30}) / 32767,
                 intercept = exact && (all.min < -32768 || all.max > 32767) ? all.min + 32768 : 0;
    const Extent size = image.size();
    std::vector<float> values(size.stride(2));
    std::vector<Uint16> words(values.size());
    for (int z = 0; z < size.z; ++z) {
      if (stop.stop_requested()) throw Cancelled();
      DcmDataset dataset = start_slice(from, image);
      const Item top(dataset);
      const Vec3 position = source.geometry().to_world({0, 0, 1.0 * z});
      from.place(top, top);
      if (from.placed()) top.set(DCM_ImagePositionPatient, {position.x, position.y, position.z});
      top.set(DCM_InstanceNumber, std::to_string(z + 1)).set(DCM_DerivationDescription, as_long_string(layer.name));
      top.set(DCM_BitsAllocated, "16")
          .set(DCM_BitsStored, "16")
          .set(DCM_HighBit, "15")
          .set(DCM_PixelRepresentation, "1")
          .set(DCM_RescaleSlope, {slope})
          .set(DCM_RescaleIntercept, {intercept});
      if (!from.image_at(z).instance_uid.empty()) top.cite(DCM_SourceImageSequence, from.image_at(z));
      image.view().read(z * size.stride(2), size.stride(2), values.data());
      std::ranges::transform(values, words.begin(), [&](float value) {
        return has_value(value) ? std::lround((value - intercept) / slope) : 0;
      });
      dataset.putAndInsertUint16Array(DCM_PixelData, words.data(), words.size());
      save_dicom(dataset, temporary / text("{:05}.dcm", z + 1));
    }
  });
}

}  // namespace tessera::io
