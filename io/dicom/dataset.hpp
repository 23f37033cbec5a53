#pragma once

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include <optional>

#include "io/path.hpp"

namespace tessera::io {

/// An opened DICOM file. Large values, such as the pixels, are read only when they are asked for.
class Dataset {
 public:
  explicit Dataset(const Path& path);

  /// Why the file could not be parsed; empty if it could.
  const std::string& failure() const { return failure_; }
  DcmDataset& raw() { return *file_.getDataset(); }

  /// Empty if it is missing.
  std::string text(const DcmTagKey& tag);
  /// The same, decoded by the file's character set.
  std::string utf8(const DcmTagKey& tag);
  std::optional<double> number(const DcmTagKey& tag, int index = 0);
  int integer(const DcmTagKey& tag, int otherwise = 0);

 private:
  DcmFileFormat file_;
  std::string failure_;
};

}  // namespace tessera::io
