#include "io/dicom/dataset.hpp"

#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>

#include "io/dicom/jpeg2000.hpp"
#include "io/dicom/slice.hpp"

namespace tessera::io {
namespace {

bool is_jpeg2000(E_TransferSyntax syntax) {
  return std::string_view(DcmXfer(syntax).getXferName()).find("JPEG 2000") != std::string_view::npos;
}

/// The compressed stream, which may be stored in several fragments after an offset table.
std::vector<std::uint8_t> joined_fragments(DcmDataset& dataset) {
  DcmElement* element = nullptr;
  dataset.findAndGetElement(DCM_PixelData, element);
  auto* pixels = dynamic_cast<DcmPixelData*>(element);
  DcmPixelSequence* fragments = nullptr;
  if (!pixels || pixels->getEncapsulatedRepresentation(dataset.getOriginalXfer(), nullptr, fragments).bad()) {
    throw Error("the compressed pixel data is missing");
  }
  std::vector<std::uint8_t> stream;
  for (unsigned long i = 1; i < fragments->card(); ++i) {
    DcmPixelItem* fragment = nullptr;
    Uint8* bytes = nullptr;
    if (fragments->getItem(fragment, i).good() && fragment->getUint8Array(bytes).good() && bytes) {
      stream.insert(stream.end(), bytes, bytes + fragment->getLength());
    }
  }
  return stream;
}

void decode_with_dcmtk(DcmDataset& dataset, const Slice& slice, std::span<std::int32_t> values) {
  if (const OFCondition decoded = dataset.chooseRepresentation(EXS_LittleEndianExplicit, nullptr); decoded.bad()) {
    throw Error(std::string("the pixels, stored as ") + DcmXfer(dataset.getOriginalXfer()).getXferName() +
                ", could not be decoded (" + decoded.text() + ")");
  }
  const Uint8* bytes = nullptr;
  const Uint16* words = nullptr;
  unsigned long count = 0;
  // Decoding may have widened the samples.
  Uint16 bits = slice.bits_allocated;
  dataset.findAndGetUint16(DCM_BitsAllocated, bits);
  bits == 8 ? dataset.findAndGetUint8Array(DCM_PixelData, bytes, &count)
            : dataset.findAndGetUint16Array(DCM_PixelData, words, &count);
  if ((!bytes && !words) || count < values.size()) {
    throw Error("the file is cut short: it holds fewer pixels than its header says");
  }
  bytes ? std::copy_n(bytes, values.size(), values.begin()) : std::copy_n(words, values.size(), values.begin());
}

}  // namespace

void read_slice_values(const Slice& slice, std::span<std::int32_t> values) {
  about_file(slice.path, [&] {
    Dataset file(slice.path);
    if (!file.failure().empty()) throw Error(file.failure());
    if (is_jpeg2000(file.raw().getOriginalXfer())) {
      decode_jpeg2000(joined_fragments(file.raw()), values);
    } else {
      decode_with_dcmtk(file.raw(), slice, values);
    }
  });
  // The bits above Bits Stored may hold anything.
  const std::int32_t mask = (1 << slice.bits_stored) - 1, sign = slice.is_signed ? 1 << (slice.bits_stored - 1) : 0;
  for (std::int32_t& value : values) value = ((value & mask) ^ sign) - sign;
}

}  // namespace tessera::io
