#pragma once

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include <optional>
#include <vector>

#include "core/image/geometry.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Registers DCMTK's decoders and silences its log, once.
void start_dcmtk();

/// Reads the tags of a data set or of an item inside one. An item that is missing has no tags.
class Tags {
 public:
  Tags(DcmItem* item = nullptr) : item_(item) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return item_ != nullptr; }
  bool has(const DcmTagKey& tag) const { return item_ && item_->tagExistsWithValue(tag); }
  DcmElement* element(const DcmTagKey& tag) const;
  /// Empty if it is missing.
  std::string text(const DcmTagKey& tag) const;
  /// The same, decoded by the file's character set.
  std::string utf8(const DcmTagKey& tag) const;
  std::optional<double> number(const DcmTagKey& tag, int index = 0) const;
  std::optional<Vec3> vector(const DcmTagKey& tag, int first = 0) const;
  int integer(const DcmTagKey& tag, int otherwise = 0) const;
  /// The first item of a sequence, and all of them.
  Tags operator[](const DcmTagKey& tag) const;
  std::vector<Tags> items(const DcmTagKey& tag) const;

 private:
  DcmItem* item_;
};

/// What a data set declares. The default is taken as Latin-1, which includes the standard's ASCII.
std::string character_set(Tags top);

/// Such a file is unpacked in memory when it is opened.
bool is_gzipped_dicom_name(const Path& path);

/// An opened DICOM file. Large values, such as the pixels, are read only when they are asked for.
class Dataset {
 public:
  explicit Dataset(const Path& path);

  /// Why the file could not be parsed; empty if it could.
  const std::string& failure() const { return failure_; }
  DcmDataset& raw() { return *file_.getDataset(); }
  Tags tags() { return file_.getDataset(); }

 private:
  DcmFileFormat file_;
  std::string failure_;
};

/// A file's data set without its pixels as bytes, and back.
std::string header_bytes(const Path& path);
/// The same for a data set without pixels.
std::string header_bytes(DcmDataset& header);
DcmDataset parse_header(const std::string& bytes);

}  // namespace tessera::io
