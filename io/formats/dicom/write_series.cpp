#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/image/summary.hpp"
#include "io/file/destination.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/writer.hpp"

namespace tessera::io {
namespace {

/// CT or MR if the image is of its source's kind, and otherwise a secondary capture.
DcmDataset start_slice(const Derivation& from, const Image& image) {
  const std::string modality = from.original().text(DCM_Modality);
  const bool alike = from.placed() && (image.metadata().modality.empty() || image.metadata().modality == modality);
  const bool ct = alike && modality == "CT";
  const bool mr = alike && modality == "MR" && from.original().has(DCM_ScanningSequence);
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
  if (image.metadata().inverted) top.set(DCM_PhotometricInterpretation, "MONOCHROME1");
  // What has once been lossy must say so for good.
  from.copy(dataset, {DCM_LossyImageCompression, DCM_LossyImageCompressionRatio, DCM_LossyImageCompressionMethod},
            false);
  return dataset;
}

/// The stored value for no data.
constexpr int padding = -32768;

struct Storage {
  double slope = 1, intercept = 0;
  bool padded = false;
};

/// Whole numbers that fit are kept exactly; anything else is spread over 16 bits.
Storage storage_for(const Image& image) {
  const Summary all = summarise(image);
  const bool padded = all.valid_voxels < image.size().count();
  const int lowest = padded ? padding + 1 : padding;
  const int highest = 32767;
  if (!is_integer(image.type()) || all.max - all.min > highest - lowest)
    return {std::max({all.max, -all.min, 1e-30}) / highest, 0, padded};
  return {1, all.min < lowest || all.max > highest ? all.min - lowest : 0, padded};
}

/// Puts slice `z` into the dataset as signed words, with all that tells a reader what they mean.
void store_pixels(DcmDataset& dataset, const Image& image, int z, const Storage& storage) {
  const Item top(dataset);
  top.set(DCM_BitsAllocated, "16").set(DCM_BitsStored, "16").set(DCM_HighBit, "15").set(DCM_PixelRepresentation, "1");
  top.set(DCM_RescaleSlope, {storage.slope}).set(DCM_RescaleIntercept, {storage.intercept});
  if (storage.padded) dataset.putAndInsertSint16(DcmTag(DCM_PixelPaddingValue, EVR_SS), padding);
  if (!image.metadata().unit.empty()) top.set(DCM_RescaleType, as_long_string(image.metadata().unit));
  const std::int64_t count = image.size().stride(2);
  std::vector<float> values(count);
  image.view().read(z * count, count, values.data());
  std::vector<Uint16> words(count);
  std::ranges::transform(values, words.begin(), [&](float value) {
    return has_value(value) ? std::lround((value - storage.intercept) / storage.slope) : padding;
  });
  dataset.putAndInsertUint16Array(DCM_PixelData, words.data(), words.size());
}

}  // namespace

void write_derived_series(const Image& image, const std::string& name, const Image& source, const Destination& to,
                          const std::stop_token& stop) {
  write_folder(to, [&](const Path& staged) {
    const Derivation from(source, name);
    if (!same_grid(image, source) || image.channels() > 1)
      throw Error("a derived series must have one channel, and lie on the grid of its reference");
    require_belongs_on(image.metadata().identity, source.metadata().identity);
    const Storage storage = storage_for(image);
    for (int z = 0; z < image.size().z; ++z) {
      if (stop.stop_requested()) throw Cancelled();
      DcmDataset dataset = start_slice(from, image);
      const Item top(dataset);
      const Vec3 position = source.geometry().to_world({0, 0, 1.0 * z});
      from.place(top, top);
      if (from.placed()) top.set(DCM_ImagePositionPatient, {position.x, position.y, position.z});
      top.set(DCM_InstanceNumber, std::to_string(z + 1)).set(DCM_DerivationDescription, as_long_string(name));
      if (!from.image_at(z).instance_uid.empty()) top.cite(DCM_SourceImageSequence, from.image_at(z));
      store_pixels(dataset, image, z, storage);
      save_dicom(dataset, staged / text("{:05}.dcm", z + 1));
    }
  });
}

void write_phantom_series(const Image& image, const Path& path, const std::stop_token& stop) {
  start_dcmtk();
  DcmDataset header;
  const Item top(header);
  top.set(DCM_Modality, "CT").set(DCM_PatientName, "Phantom^").set(DCM_PatientID, "PHANTOM").set(DCM_StudyID, "1");
  top.set(DCM_PatientPosition, "HFS");
  stamp(top, DCM_StudyDate, DCM_StudyTime);
  Image source = image;
  source.metadata().provenance =
      std::make_shared<const Provenance>(header_bytes(header), std::vector<SourceImage>(image.size().z));
  write_derived_series(image, "Simulated CT", source, path, stop);
}

}  // namespace tessera::io
