#pragma once

#include "tests/io/dicom_files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

/// Writes a volume of whole numbers from 0 to 65,535 as a series, with its own geometry.
inline void write_series(const io::Path& folder, const Image& image, DicomTags tags = {}) {
  std::filesystem::create_directories(folder);
  const auto numbers = [](Vec3 vector) { return text("{:.6f}\\{:.6f}\\{:.6f}", vector.x, vector.y, vector.z); };
  const Geometry& geometry = image.geometry();
  tags.insert({{"Rows", text("{}", image.size().y)},
               {"Columns", text("{}", image.size().x)},
               {"FrameOfReferenceUID", "1.2.3.7"},
               {"PixelSpacing", text("{:.6f}\\{:.6f}", geometry.spacing().y, geometry.spacing().x)},
               {"ImageOrientationPatient",
                numbers(unit(geometry.to_world.axes[0])) + "\\" + numbers(unit(geometry.to_world.axes[1]))}});
  for (int z = 0; z < image.size().z; ++z) {
    std::vector<Uint16> words;
    for (std::int64_t i = 0; i < image.size().stride(2); ++i)
      words.push_back(static_cast<Uint16>(image.value(image.size().voxel(z * image.size().stride(2) + i))));
    tags["ImagePositionPatient"] = numbers(geometry.to_world(centre_of({0, 0, z})));
    write_dicom(folder / text("{}.dcm", z), words, tags);
  }
}

/// The tags of a PET whose SUV is its stored value over 2,500: 70 kg, and 350 MBq one half-life before the scan.
inline DicomTags pet_tags() {
  const std::string drug = "RadiopharmaceuticalInformationSequence[0].";
  return {{"SOPClassUID", UID_PositronEmissionTomographyImageStorage},
          {"Modality", "PT"},
          {"Units", "BQML"},
          {"CorrectedImage", "ATTN\\DECY"},
          {"DecayCorrection", "START"},
          {"PatientWeight", "70"},
          {"SeriesDate", "20240302"},
          {"SeriesTime", "120000"},
          {"AcquisitionDate", "20240302"},
          {"AcquisitionTime", "120500"},
          {drug + "RadionuclideTotalDose", "350000000"},
          {drug + "RadionuclideHalfLife", "6600"},
          {drug + "RadiopharmaceuticalStartTime", "101000"}};
}

}  // namespace tessera::test
