#include "io/formats/dicom/dataset.hpp"
#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/file/installation.hpp"

#include <dcmtk/dcmdata/dcistrmb.h>
#include <dcmtk/dcmdata/dcostrmb.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmdata/dcspchrs.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>

#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/oficonv/iconv.h>
#include <fcntl.h>
#include <algorithm>
#include <cmath>
#include <mutex>

namespace tessera::io {

namespace {

/// Fills a file or a data set from all its bytes.
OFCondition read_from_memory(DcmObject& object, Bytes bytes, E_TransferSyntax syntax) {
  DcmInputBufferStream stream;
  stream.setBuffer(bytes.data(), std::ssize(bytes));
  stream.setEos();
  object.transferInit();
  const OFCondition read = object.read(stream, syntax);
  object.transferEnd();
  return read;
}

OFCondition load_gzipped(const Path& path, DcmFileFormat& file) {
  std::vector<std::byte> bytes;
  about_file(path, [&] {
    GzipReader reader(path);
    for (std::size_t filled = 0; filled == bytes.size();) {
      if (filled > 1 << 26) require_memory(4 * std::ssize(bytes), "unpack it first");
      bytes.resize(std::max<std::size_t>(1 << 20, 2 * filled));
      filled += reader.read(std::span(bytes).subspan(filled));
      if (filled < bytes.size()) return bytes.resize(filled);
    }
  });
  return read_from_memory(file, bytes, EXS_Unknown);
}

}  // namespace

void start_dcmtk() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Failures reach the user as exceptions; DCMTK's own log would only repeat them.
    OFLog::configure(OFLogger::OFF_LOG_LEVEL);
    const Path data = installation_of(OFiconv_setpath) / "share/dcmtk-" OFFIS_DCMTK_VERSION_STRING;
    // The character tables cannot be read through a path with a space in it. The descriptor stays open for good.
    OFiconv_setpath(text("/proc/self/fd/{}", open(data.c_str(), O_PATH | O_CLOEXEC)).c_str());
    if (!dcmDataDict.isDictionaryLoaded()) {
      DcmDataDictionary& dictionary = dcmDataDict.wrlock();
      for (const char* file : {"dicom.dic", "private.dic"}) dictionary.loadDictionary((data / file).c_str());
      dcmDataDict.wrunlock();
    }
    dcmEnableUnknownVRConversion.set(OFTrue);
    DcmRLEDecoderRegistration::registerCodecs();
    DJDecoderRegistration::registerCodecs(EDC_photometricInterpretation, EUC_never, EPC_colorByPixel);
    DJLSDecoderRegistration::registerCodecs(EJLSUC_never, EJLSPC_colorByPixel);
  });
}

DcmElement* Tags::element(const DcmTagKey& tag) const {
  DcmElement* found = nullptr;
  if (item_) item_->findAndGetElement(tag, found);
  return found;
}

std::string Tags::text(const DcmTagKey& tag) const {
  OFString value;
  if (item_) item_->findAndGetOFStringArray(tag, value);
  return {value.c_str(), value.size()};
}

std::string character_set(Tags top) {
  return top.has(DCM_SpecificCharacterSet) ? top.text(DCM_SpecificCharacterSet) : "ISO_IR 100";
}

std::string Tags::utf8(const DcmTagKey& tag) const {
  std::string stored = text(tag);
  if (std::ranges::all_of(stored, [](char letter) { return letter >= ' '; })) return stored;
  DcmSpecificCharacterSet converter;
  OFString converted;
  const bool decoded =
      converter.selectCharacterSet(character_set(item_->getRootItem() ? item_->getRootItem() : item_).c_str()).good() &&
      converter.convertString(stored.data(), stored.size(), converted, "\\^=").good();
  return decoded ? std::string(converted.c_str(), converted.size()) : stored;
}

std::optional<double> Tags::number(const DcmTagKey& tag, int index) const {
  OFString value;
  OFBool parsed = OFFalse;
  if (!item_ || item_->findAndGetOFString(tag, value, index).bad()) return {};
  const double result = OFStandard::atof(value.c_str(), &parsed);
  return parsed && std::isfinite(result) ? std::optional(result) : std::nullopt;
}

std::optional<Vec3> Tags::vector(const DcmTagKey& tag, int first) const {
  const auto x = number(tag, first);
  const auto y = number(tag, first + 1);
  const auto z = number(tag, first + 2);
  return x && y && z ? std::optional(Vec3{*x, *y, *z}) : std::nullopt;
}

int Tags::integer(const DcmTagKey& tag, int otherwise) const {
  return static_cast<int>(std::clamp(number(tag).value_or(otherwise), -2e9, 2e9));
}

Tags Tags::operator[](const DcmTagKey& tag) const {
  DcmItem* first = nullptr;
  if (item_) item_->findAndGetSequenceItem(tag, first);
  return first;
}

std::vector<Tags> Tags::items(const DcmTagKey& tag) const {
  std::vector<Tags> all;
  auto* sequence = dynamic_cast<DcmSequenceOfItems*>(element(tag));
  for (DcmObject* item = nullptr; sequence && (item = sequence->nextInContainer(item)) != nullptr;)
    all.emplace_back(dynamic_cast<DcmItem*>(item));
  return all;
}

bool is_gzipped_dicom_name(const Path& path) { return has_any_extension(path, {".dcm.gz", ".ima.gz"}); }

Dataset::Dataset(const Path& path) {
  start_dcmtk();
  const OFCondition loaded = is_gzipped_dicom_name(path) ? load_gzipped(path, file_) : file_.loadFile(path.c_str());
  if (loaded.bad()) failure_ = loaded.text();
}

std::string header_bytes(const Path& path) {
  Dataset file(path);
  DcmDataset& header = file.raw();
  for (const DcmTagKey& tag : {DCM_PixelData, DCM_FloatPixelData, DCM_DoubleFloatPixelData, DCM_IconImageSequence})
    header.findAndDeleteElement(tag, true, true);
  return header_bytes(header);
}

std::string header_bytes(DcmDataset& header) {
  std::string bytes(header.getLength(EXS_LittleEndianExplicit, EET_ExplicitLength) + 64, 0);
  DcmOutputBufferStream stream(bytes.data(), std::ssize(bytes) / 2 * 2);
  header.transferInit();
  const bool written =
      header.write(stream, EXS_LittleEndianExplicit, EET_ExplicitLength, nullptr, EGL_withoutGL).good();
  header.transferEnd();
  bytes.resize(written ? stream.tell() : 0);
  return bytes;
}

DcmDataset parse_header(const std::string& bytes) {
  start_dcmtk();
  DcmDataset header;
  read_from_memory(header, std::as_bytes(std::span(bytes)), EXS_LittleEndianExplicit);
  return header;
}

}  // namespace tessera::io
