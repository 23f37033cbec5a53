#include "io/dicom/dataset.hpp"

#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcspchrs.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>

#include <cmath>
#include <mutex>

namespace tessera::io {

Dataset::Dataset(const Path& path) {
  static std::once_flag once;
  std::call_once(once, [] {
    // Failures reach the user as exceptions; DCMTK's own log would only repeat them.
    OFLog::configure(OFLogger::OFF_LOG_LEVEL);
    DcmRLEDecoderRegistration::registerCodecs();
    DJDecoderRegistration::registerCodecs();
    DJLSDecoderRegistration::registerCodecs();
  });
  if (const OFCondition loaded = file_.loadFile(path.c_str()); loaded.bad()) failure_ = loaded.text();
}

std::string Dataset::text(const DcmTagKey& tag) {
  OFString value;
  raw().findAndGetOFStringArray(tag, value);
  return {value.c_str(), value.size()};
}

std::string Dataset::utf8(const DcmTagKey& tag) {
  std::string stored = text(tag);
  DcmSpecificCharacterSet converter;
  OFString converted;
  const bool decoded = converter.selectCharacterSet(raw()).good() &&
                       converter.convertString(stored.data(), stored.size(), converted, "\\^=").good();
  return decoded ? std::string(converted.c_str(), converted.size()) : stored;
}

std::optional<double> Dataset::number(const DcmTagKey& tag, int index) {
  OFString value;
  OFBool parsed = OFFalse;
  if (raw().findAndGetOFString(tag, value, index).bad()) return {};
  const double result = OFStandard::atof(value.c_str(), &parsed);
  return parsed && std::isfinite(result) ? std::optional(result) : std::nullopt;
}

int Dataset::integer(const DcmTagKey& tag, int otherwise) {
  return static_cast<int>(std::clamp(number(tag).value_or(otherwise), -2e9, 2e9));
}

}  // namespace tessera::io
