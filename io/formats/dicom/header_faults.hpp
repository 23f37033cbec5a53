#pragma once

#include "core/base/text.hpp"
#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// Collects all that is wrong with a header, so that the user hears of it at once.
class HeaderFaults {
 public:
  void add(const std::string& fault) {
    if (all_.find(fault) == std::string::npos) all_ += (all_.empty() ? "" : "; ") + fault;
  }

  void add_missing(const char* name, const DcmTagKey& tag) {
    add(text("{} ({:04X},{:04X}) is missing", name, tag.getGroup(), tag.getElement()));
  }

  /// The tag's number, which counts as missing unless it is above 0.
  double positive(Tags tags, const char* name, const DcmTagKey& tag) {
    const double value = tags.number(tag).value_or(0);
    if (value <= 0) add_missing(name, tag);
    return value;
  }

  /// Throws Error if there are any.
  void raise(const std::string& consequence) const {
    if (!all_.empty()) throw Error(consequence + ": " + all_);
  }

 private:
  std::string all_;
};

}  // namespace tessera::io
