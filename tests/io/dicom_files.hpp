#pragma once

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcpath.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <map>
#include <numeric>

#include "core/base/text.hpp"
#include "io/file/path.hpp"

namespace tessera::test {

/// Values by keyword, or by a path such as "SegmentSequence[0].SegmentLabel".
using DicomTags = std::map<std::string, std::string>;

/// Writes a 4 x 3 axial CT slice with these words as its pixel data. `tags` add to or replace its own.
inline void write_dicom(const io::Path& path, const std::vector<Uint16>& words, DicomTags tags,
                        E_TransferSyntax syntax = EXS_LittleEndianExplicit,
                        const std::function<void(DcmDataset&)>& amend = {}) {
  tags.insert({{"SOPClassUID", UID_CTImageStorage},
               {"SOPInstanceUID", text("1.2.3.4.{}", std::hash<std::string>()(path.string()))},
               {"StudyInstanceUID", "1.2.3"},
               {"SeriesInstanceUID", "1.2.3.4"},
               {"Modality", "CT"},
               {"Rows", "3"},
               {"Columns", "4"},
               {"SamplesPerPixel", "1"},
               {"PhotometricInterpretation", "MONOCHROME2"},
               {"BitsAllocated", "16"},
               {"BitsStored", "16"},
               {"HighBit", "15"},
               {"PixelRepresentation", "0"},
               {"PixelSpacing", "0.5\\0.75"},
               {"ImageOrientationPatient", R"(1\0\0\0\1\0)"}});
  DcmFileFormat file;
  for (const auto& [name, value] : tags) {
    DcmPathProcessor paths;
    REQUIRE(paths.applyPathWithValue(file.getDataset(), text("{}={}", name, value).c_str()).good());
  }
  file.getDataset()->putAndInsertUint16Array(DCM_PixelData, words.data(), words.size());
  if (amend) amend(*file.getDataset());
  REQUIRE(file.getDataset()->chooseRepresentation(syntax, nullptr).good());
  REQUIRE(file.saveFile(path.c_str(), syntax).good());
}

/// A slice at height `z` whose stored values are `first`, `first` + 1, ...
inline void write_slice(const io::Path& path, double z, int first, DicomTags tags = {},
                        E_TransferSyntax syntax = EXS_LittleEndianExplicit) {
  std::vector<Uint16> words(12);
  std::iota(words.begin(), words.end(), first);
  tags.insert({"ImagePositionPatient", text("-10\\20\\{}", z)});
  write_dicom(path, words, tags, syntax);
}

/// A segmentation of those slices with one frame for each pair of a height and a segment. Frames are 12 bits each.
inline void write_segments(const io::Path& path, const std::vector<std::pair<double, int>>& frames,
                           const std::vector<Uint16>& bits) {
  DicomTags tags{{"Modality", "SEG"},
                 {"SeriesInstanceUID", "1.2.3.9"},
                 {"BitsAllocated", "1"},
                 {"BitsStored", "1"},
                 {"HighBit", "0"},
                 {"NumberOfFrames", text("{}", frames.size())},
                 {"ReferencedSeriesSequence[0].SeriesInstanceUID", "1.2.3.4"},
                 {"SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].PixelSpacing", "0.5\\0.75"},
                 {"SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices", "2"},
                 {"PixelSpacing", ""}};
  for (int i = 0; const auto& [z, segment] : frames) {
    const std::string own = text("PerFrameFunctionalGroupsSequence[{}].", i++);
    tags[own + "PlanePositionSequence[0].ImagePositionPatient"] = text("-10\\20\\{}", z);
    tags[own + "SegmentIdentificationSequence[0].ReferencedSegmentNumber"] =
        tags[text("SegmentSequence[{}].SegmentNumber", segment - 1)] = text("{}", segment);
    tags[text("SegmentSequence[{}].SegmentLabel", segment - 1)] = text("organ {}", segment);
  }
  write_dicom(path, bits, tags);
}

}  // namespace tessera::test
