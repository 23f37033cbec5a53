#include "io/formats/dicom/frame_reader.hpp"

#include <dcmtk/dcmdata/dccodec.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>

#include <cstring>

#include "core/base/text.hpp"
#include "core/cpu/vectorised.hpp"
#include "io/formats/dicom/jpeg2000.hpp"
#include "io/formats/dicom/lookup.hpp"

namespace tessera::io {
namespace {

constexpr std::int64_t most_pixels = 1 << 28;
constexpr int most_frames = 1'000'000;

bool is_jpeg2000(const DcmXfer& syntax) {
  return std::string_view(syntax.getXferName()).find("JPEG 2000") != std::string_view::npos;
}

bool starts_a_stream(DcmPixelItem* fragment) {
  std::array<char, 8> start{};
  fragment->getPartialValue(start.data(), 0, start.size());
  const std::string_view bytes(start.data(), start.size());
  return bytes.starts_with("\xFF\x4F\xFF\x51") || bytes.ends_with("jP  ");
}

/// The bits above Bits Stored may hold anything.
template <class T>
TESSERA_VECTORISED void widen(const std::uint8_t* bytes, int stored, bool is_signed, std::span<double> samples) {
  const int spare = 32 - stored;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    T value;
    std::memcpy(&value, bytes + i * sizeof value, sizeof value);
    if constexpr (std::is_floating_point_v<T>) {
      samples[i] = value;
    } else {
      const std::uint32_t high = std::uint32_t{value} << spare;
      samples[i] = is_signed ? static_cast<double>(static_cast<std::int32_t>(high) >> spare)
                             : static_cast<double>(high >> spare);
    }
  }
}

/// From planes of each colour, or from pairs of pixels that share Cb and Cr.
void interleave(std::vector<double>& samples, bool paired) {
  const std::vector<double> stored = samples;
  const std::size_t pixels = samples.size() / 3;
  for (std::size_t i = 0; i < pixels; ++i) {
    for (std::size_t channel = 0; channel < 3; ++channel)
      samples[3 * i + channel] =
          stored[paired ? i / 2 * 4 + (channel == 0 ? i % 2 : channel + 1) : channel * pixels + i];
  }
}

}  // namespace

FrameReader::FrameReader(Dataset& dataset)
    : dataset_(dataset),
      tags_(dataset.tags()),
      syntax_(dataset.raw().getOriginalXfer()),
      photometric_(tags_.text(DCM_PhotometricInterpretation)),
      columns_(tags_.integer(DCM_Columns)),
      rows_(tags_.integer(DCM_Rows)),
      frames_(std::max(1, tags_.integer(DCM_NumberOfFrames))),
      samples_(tags_.integer(DCM_SamplesPerPixel, 1)),
      allocated_(tags_.integer(DCM_BitsAllocated)),
      stored_(tags_.integer(DCM_BitsStored, allocated_)),
      is_signed_(tags_.integer(DCM_PixelRepresentation) == 1),
      is_float_(!tags_.element(DCM_PixelData)) {
  for (const DcmTagKey& tag : {DCM_DoubleFloatPixelData, DCM_FloatPixelData, DCM_PixelData})
    pixels_ = tags_.element(tag) ? tags_.element(tag) : pixels_;
  if (!pixels_) throw Error("the file is cut short: it has an image's header, but no pixels");
  const bool known_width = is_float_ ? allocated_ == 32 || allocated_ == 64
                                     : allocated_ == 1 || allocated_ == 8 || allocated_ == 16 || allocated_ == 32;
  if (!known_width) throw Error(text("pixels of {} bits are not supported", allocated_));
  if (columns_ < 1 || rows_ < 1 || stored_ < 1 || stored_ > allocated_)
    throw Error("the header's rows, columns or bits are not valid");
  const bool colour = photometric_ == "RGB" || photometric_.starts_with("YBR_FULL") || photometric_ == "YBR_RCT" ||
                      photometric_ == "YBR_ICT";
  if (syntax_.usesEncapsulatedFormat()) find_fragments();
  // A JPEG stream has its own order of colours (PS3.5 8.2.1), yet the decoder would rearrange them by this tag.
  if (!fragments_.empty() && syntax_.getXfer() != EXS_RLELossless && samples_ == 3)
    dataset.raw().putAndInsertUint16(DCM_PlanarConfiguration, 0);
  if (samples_ != (colour ? 3 : 1))
    throw Error(text("pixels of {} samples in the colour space {} are not supported", samples_, photometric_));
  if (std::int64_t{columns_} * rows_ > most_pixels || frames_ > most_frames) {
    throw Error(text("the header promises {} frames of {} x {}; the limits are {} frames and {} pixels in each",
                     frames_, columns_, rows_, count_text(most_frames), count_text(most_pixels)));
  }
  if (syntax_.usesEncapsulatedFormat() ? std::ssize(fragments_) < frames_
                                       : std::int64_t{8} * pixels_->getLengthField() < frames_ * frame_bits()) {
    throw Error("the file is cut short: it holds fewer pixels than its header says");
  }
}

void FrameReader::find_fragments() {
  if (!is_jpeg2000(syntax_) && !DcmCodecList::canChangeCoding(syntax_.getXfer(), EXS_LittleEndianExplicit)) {
    throw Error(
        text("its pixels are stored as {} ({}), which is not supported", syntax_.getXferName(), syntax_.getXferID()));
  }
  auto* encapsulated = dynamic_cast<DcmPixelData*>(pixels_);
  DcmPixelSequence* sequence = nullptr;
  if (!encapsulated || encapsulated->getEncapsulatedRepresentation(syntax_.getXfer(), nullptr, sequence).bad())
    throw Error("the compressed pixel data is missing");
  // The first item is the offset table.
  DcmObject* item = sequence->nextInContainer(nullptr);
  while (item && (item = sequence->nextInContainer(item)) != nullptr)
    fragments_.push_back(&dynamic_cast<DcmPixelItem&>(*item));
}

std::int64_t FrameReader::frame_bits() const {
  return std::int64_t{columns_} * rows_ * allocated_ *
         (fragments_.empty() && photometric_ == "YBR_FULL_422" ? 2 : samples_);
}

ImageFile FrameReader::layout() const {
  ImageFile file;
  file.columns = columns_;
  file.rows = rows_;
  file.frames = frames_;
  file.channels = samples_ == 3 || is_palette_picture(tags_) ? 3 : 1;
  const bool mapped = tags_.has(DCM_ModalityLUTSequence);
  file.bits_stored = file.channels == 3 ? 8 : mapped ? 16 : std::min(stored_, 32);
  file.is_signed = is_signed_ && file.channels == 1 && !mapped;
  file.is_float = is_float_;
  file.frames_stand_alone = fragments_.empty() || std::ssize(fragments_) == frames_;
  return file;
}

void FrameReader::read_plain(int frame) {
  // Frames of single bits follow one another with no padding.
  const std::int64_t first = frame * frame_bits();
  const std::int64_t count = (first % 8 + frame_bits() + 7) / 8;
  if (pixels_->getPartialValue(bytes_.data(), first / 8, count, &cache_).bad())
    throw Error("the file is cut short: it holds fewer pixels than its header says");
  for (std::int64_t i = 0; allocated_ == 32 && !is_float_ && syntax_.getByteOrder() == EBO_BigEndian && i < count;
       i += 4) {
    std::rotate(&bytes_[i], &bytes_[i + 2], &bytes_[i] + 4);
  }
}

std::vector<std::uint8_t> FrameReader::jpeg2000_stream(int frame) {
  if (std::ssize(fragments_) == frames_) next_fragment_ = frame;
  std::vector<std::uint8_t> stream;
  while (next_fragment_ < fragments_.size() &&
         (stream.empty() || frames_ == 1 || !starts_a_stream(fragments_[next_fragment_]))) {
    DcmPixelItem& fragment = *fragments_[next_fragment_++];
    stream.resize(stream.size() + fragment.getLength());
    fragment.getPartialValue(stream.data() + stream.size() - fragment.getLength(), 0, fragment.getLength(), &cache_);
  }
  return stream;
}

/// Returns the colour space that the decoder leaves.
std::string FrameReader::decode(int frame) {
  if (is_jpeg2000(syntax_)) {
    const bool transformed =
        decode_jpeg2000(jpeg2000_stream(frame), {columns_, rows_, 1}, samples_, std::max(1, allocated_ / 8), bytes_);
    return transformed || !photometric_.starts_with("YBR_FULL") ? "RGB" : photometric_;
  }
  OFString space;
  auto fragment = static_cast<Uint32>(std::ssize(fragments_) == frames_ ? frame + 1 : next_fragment_);
  const OFCondition decoded = pixels_->getUncompressedFrame(&dataset_.raw(), frame, fragment, bytes_.data(),
                                                            bytes_.size() / 2 * 2, space, &cache_);
  if (decoded.bad())
    throw Error(text("the pixels, stored as {}, could not be decoded ({})", syntax_.getXferName(), decoded.text()));
  next_fragment_ = fragment;
  return {space.c_str(), space.size()};
}

bool FrameReader::read(int frame, std::vector<double>& samples) {
  const std::int64_t count = std::int64_t{columns_} * rows_ * samples_;
  bytes_.resize(count * std::max(1, allocated_ / 8) + 2);
  const bool plain = fragments_.empty();
  if (plain) read_plain(frame);
  const std::string space = plain ? photometric_ : decode(frame);
  samples.resize(count);
  if (allocated_ == 1 && !is_jpeg2000(syntax_)) {
    for (std::int64_t i = 0, bit = plain ? frame * frame_bits() % 8 : 0; i < count; ++i, ++bit)
      samples[i] = bytes_[bit / 8] >> bit % 8 & 1;
    return false;
  }
  const auto convert = is_float_          ? (allocated_ == 32 ? widen<float> : widen<double>)
                       : allocated_ <= 8  ? widen<std::uint8_t>
                       : allocated_ == 16 ? widen<std::uint16_t>
                                          : widen<std::uint32_t>;
  convert(bytes_.data(), stored_, is_signed_, samples);
  const bool paired = plain && photometric_ == "YBR_FULL_422";
  const bool planar = tags_.integer(DCM_PlanarConfiguration) == 1 && (plain || syntax_.getXfer() == EXS_RLELossless);
  if (samples_ == 3 && (paired || planar)) interleave(samples, paired);
  return space.starts_with("YBR");
}

}  // namespace tessera::io
