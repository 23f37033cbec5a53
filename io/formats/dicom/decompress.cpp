#include "io/formats/dicom/decompress.hpp"

#include "core/cpu/memory.hpp"
#include "io/formats/dicom/frame_reader.hpp"

namespace tessera::io {
namespace {

/// For JPEG 2000, which DCMTK cannot decode.
bool decompress_by_frames(Dataset& file) try {
  FrameReader reader(file);
  const Tags tags = file.tags();
  const int bits = tags.integer(DCM_BitsAllocated);
  if (bits != 8 && bits != 16) return false;
  const ImageFile layout = reader.layout();
  require_memory(6 * layout.values_in_frame() * layout.frames, "send it to a server that takes JPEG 2000");
  std::vector<Uint8> bytes;
  std::vector<double> samples;
  bool is_ybr = false;
  for (int frame = 0; frame < layout.frames; ++frame) {
    is_ybr = reader.read(frame, samples);
    for (const double sample : samples) {
      for (int shift = 0; shift < bits; shift += 8)
        bytes.push_back(static_cast<Uint8>(static_cast<int>(sample) >> shift));
    }
  }
  bytes.resize((bytes.size() + 1) / 2 * 2);
  DcmDataset& dataset = file.raw();
  if (tags.integer(DCM_SamplesPerPixel) == 3) {
    dataset.putAndInsertString(DCM_PhotometricInterpretation, is_ybr ? "YBR_FULL" : "RGB");
    dataset.putAndInsertUint16(DCM_PlanarConfiguration, 0);
  }
  if (bits == 8) return dataset.putAndInsertUint8Array(DCM_PixelData, bytes.data(), bytes.size()).good();
  return dataset.putAndInsertUint16Array(DCM_PixelData, reinterpret_cast<const Uint16*>(bytes.data()), bytes.size() / 2)
      .good();
} catch (const Error&) {
  return false;
}

}  // namespace

bool decompress_lossless(Dataset& file) {
  DcmDataset& dataset = file.raw();
  const DcmXfer syntax(dataset.getOriginalXfer());
  if (!syntax.usesEncapsulatedFormat() || !syntax.isPixelDataLosslessCompressed()) return false;
  const auto make_plain = [&] { return dataset.chooseRepresentation(EXS_LittleEndianExplicit, nullptr).good(); };
  return make_plain() || (decompress_by_frames(file) && make_plain());
}

}  // namespace tessera::io
