#pragma once

#include <dcmtk/dcmdata/dctk.h>

#include "core/base/text.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

using DicomTags = std::map<DcmTagKey, std::string>;

/// Writes a 4 x 3 axial CT slice whose stored values are `first`, `first` + 1, ... `tags` add to or replace its own.
inline void write_slice(const io::Path& path, double z, int first, DicomTags tags = {}) {
  tags.insert({{DCM_SOPClassUID, UID_CTImageStorage},
               {DCM_SOPInstanceUID, text("1.2.3.4.{}", std::hash<std::string>()(path.string()))},
               {DCM_StudyInstanceUID, "1.2.3"},
               {DCM_SeriesInstanceUID, "1.2.3.4"},
               {DCM_Modality, "CT"},
               {DCM_Rows, "3"},
               {DCM_Columns, "4"},
               {DCM_SamplesPerPixel, "1"},
               {DCM_PhotometricInterpretation, "MONOCHROME2"},
               {DCM_BitsAllocated, "16"},
               {DCM_BitsStored, "16"},
               {DCM_HighBit, "15"},
               {DCM_PixelRepresentation, "0"},
               {DCM_PixelSpacing, "0.5\\0.75"},
               {DCM_ImageOrientationPatient, "1\\0\\0\\0\\1\\0"},
               {DCM_ImagePositionPatient, text("-10\\20\\{}", z)}});
  DcmFileFormat file;
  for (const auto& [tag, value] : tags) REQUIRE(file.getDataset()->putAndInsertString(tag, value.c_str()).good());
  std::array<Uint16, 12> pixels{};
  for (Uint16& pixel : pixels) pixel = first++;
  file.getDataset()->putAndInsertUint16Array(DCM_PixelData, pixels.data(), pixels.size());
  REQUIRE(file.saveFile(path.c_str(), EXS_LittleEndianExplicit).good());
}

}  // namespace tessera::test
