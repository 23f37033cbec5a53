#pragma once

#include <dcmtk/dcmdata/dcfcache.h>
#include <dcmtk/dcmdata/dcpxitem.h>

#include "io/formats/dicom/dataset.hpp"
#include "io/formats/dicom/slice.hpp"

namespace tessera::io {

/// The stored samples of a file's frames, whatever the transfer syntax.
class FrameReader {
 public:
  /// Throws Error unless the header is valid and the file holds what it promises.
  explicit FrameReader(Dataset& dataset);

  /// The members of ImageFile that describe the pixels.
  ImageFile layout() const;
  /// Gives the samples of a frame pixel by pixel, sign-extended, and returns whether they are still YCbCr.
  /// Unless frames stand alone they must be read in order.
  bool read(int frame, std::vector<double>& samples);

 private:
  void find_fragments();
  std::int64_t frame_bits() const;
  void read_plain(int frame);
  std::vector<std::uint8_t> jpeg2000_stream(int frame);
  std::string decode(int frame);

  Dataset& dataset_;
  Tags tags_;
  DcmXfer syntax_;
  DcmElement* pixels_ = nullptr;
  std::string photometric_;
  int columns_, rows_, frames_, samples_, allocated_, stored_;
  bool is_signed_, is_float_;
  std::vector<DcmPixelItem*> fragments_;
  std::size_t next_fragment_ = 0;
  std::vector<std::uint8_t> bytes_;
  DcmFileCache cache_;
};

}  // namespace tessera::io
