#include "io/formats/dicom/writer.hpp"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <dcmtk/ofstd/ofuuid.h>
#include <set>

#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace tessera::io {

const Item& Item::set(const DcmTagKey& tag, const std::string& value) const {
  if (const OFCondition put = item_.putAndInsertString(tag, value.c_str()); put.bad())
    throw Error(text("{} cannot be written: {}", DcmTag(tag).getTagName(), put.text()));
  return *this;
}

const Item& Item::set(const DcmTagKey& tag, std::initializer_list<double> numbers) const {
  std::string list;
  for (const double number : numbers) list += text("{}{:.9g}", list.empty() ? "" : "\\", number + 0.0);
  return set(tag, list);
}

Item Item::add(const DcmTagKey& sequence) const {
  DcmItem* added = nullptr;
  if (item_.findOrCreateSequenceItem(sequence, added, -2).bad()) throw Error("a sequence cannot be written");
  return Item(*added);
}

Item Item::add_code(const DcmTagKey& sequence, const Code& code) const {
  const Item item = add(sequence);
  item.set(code.value.size() > 16 ? DCM_LongCodeValue : DCM_CodeValue, code.value)
      .set(DCM_CodingSchemeDesignator, code.scheme)
      .set(DCM_CodeMeaning, as_long_string(code.meaning));
  return item;
}

Item Item::cite(const DcmTagKey& sequence, const SourceImage& image) const {
  const Item reference = add(sequence);
  reference.set(DCM_ReferencedSOPClassUID, image.class_uid).set(DCM_ReferencedSOPInstanceUID, image.instance_uid);
  if (image.frame > 0) reference.set(DCM_ReferencedFrameNumber, std::to_string(image.frame));
  return reference;
}

std::string new_uid() {
  OFString uid;
  return OFUUID().toString(uid, OFUUID::ER_RepresentationOID).c_str();
}

std::string as_long_string(std::string words) {
  std::ranges::replace_if(words, [](unsigned char letter) { return letter < ' ' || letter == '\\'; }, ' ');
  std::size_t end = std::min<std::size_t>(words.size(), 64);
  while (end < words.size() && end > 0 && (words[end] & 0xC0) == 0x80) --end;
  return words.substr(0, end);
}

Derivation::Derivation(const Image& source, const std::string& description)
    : source_(source), description_(as_long_string(description)) {
  if (!source.metadata().provenance)
    throw Error("DICOM can be written only on an image that was read from DICOM; give that series as the reference");
  header_ = parse_header(source.metadata().provenance->header);
  Item(header_).set(DCM_SpecificCharacterSet, character_set(original()));
  header_.convertToUTF8();
  const auto kept = [&](const DcmTagKey& tag) { return original().has(tag) ? original().text(tag) : new_uid(); };
  study_uid_ = kept(DCM_StudyInstanceUID);
  frame_uid_ = kept(DCM_FrameOfReferenceUID);
}

void Derivation::copy(DcmDataset& to, std::initializer_list<DcmTagKey> tags, bool required) const {
  for (const DcmTagKey& tag : tags) {
    if (header_.findAndInsertCopyOfElement(tag, &to).bad() && required) to.insertEmptyElement(tag);
  }
}

DcmDataset Derivation::start_object(const char* class_uid, const std::string& modality) const {
  DcmDataset dataset;
  copy(dataset,
       {DCM_PatientName, DCM_PatientID, DCM_PatientBirthDate, DCM_PatientSex, DCM_StudyDate, DCM_StudyTime,
        DCM_ReferringPhysicianName, DCM_StudyID, DCM_AccessionNumber},
       true);
  copy(dataset, {DCM_IssuerOfPatientID, DCM_StudyDescription, DCM_PatientWeight}, false);
  const Item item(dataset);
  item.set(DCM_SpecificCharacterSet, "ISO_IR 192")
      .set(DCM_SOPClassUID, class_uid)
      .set(DCM_SOPInstanceUID, new_uid())
      .set(DCM_StudyInstanceUID, study_uid_);
  item.set(DCM_SeriesInstanceUID, series_uid_).set(DCM_Modality, modality).set(DCM_SeriesDescription, description_);
  item.set(DCM_SeriesNumber, std::to_string(1000 + original().integer(DCM_SeriesNumber) % 1'000'000))
      .set(DCM_InstanceNumber, "1");

  item.set(DCM_Manufacturer, "Tessera")
      .set(DCM_ManufacturerModelName, "Tessera")
      .set(DCM_DeviceSerialNumber, "0")
      .set(DCM_SoftwareVersions, version());
  return dataset;
}

DcmDataset Derivation::start(const char* class_uid, const std::string& modality) const {
  DcmDataset dataset = start_object(class_uid, modality);
  // The body part decides whether an image must have a laterality or must not, so the body part is left out.
  if (modality != "SEG" || !original().text(DCM_Laterality).empty()) copy(dataset, {DCM_Laterality}, true);
  const Item item(dataset);
  stamp(item, DCM_ContentDate, DCM_ContentTime);
  item.set(DCM_Rows, std::to_string(source_.size().y))
      .set(DCM_Columns, std::to_string(source_.size().x))
      .set(DCM_SamplesPerPixel, "1")
      .set(DCM_PhotometricInterpretation, "MONOCHROME2");
  if (placed()) item.set(DCM_FrameOfReferenceUID, frame_uid_);
  copy(dataset, {placed() ? DCM_PositionReferenceIndicator : DCM_PatientOrientation}, true);
  return dataset;
}

const SourceImage& Derivation::image_at(int slice) const {
  return source_.metadata().provenance->sources.at(std::size_t{1} * source_.first_frame() * source_.size().z + slice);
}

std::vector<SourceImage> Derivation::instances() const {
  std::vector<SourceImage> files;
  std::set<std::string> seen{""};
  for (int slice = 0; slice < source_.size().z * source_.frames() && !source_.metadata().series_uid.empty(); ++slice) {
    const SourceImage& image = image_at(slice);
    if (seen.insert(image.instance_uid).second) files.push_back({image.class_uid, image.instance_uid, 0, {}});
  }
  return files;
}

void Derivation::place(const Item& measures, const Item& orientation) const {
  const Geometry& geometry = source_.geometry();
  if (geometry.space != Space::patient) return;
  measures.set(DCM_PixelSpacing, {geometry.spacing().y, geometry.spacing().x})
      .set(DCM_SliceThickness, {geometry.voxel_volume() / geometry.pixel_area()});
  if (!placed()) return;
  const Vec3 row = unit(geometry.to_world.axes[0]);
  const Vec3 column = unit(geometry.to_world.axes[1]);
  orientation.set(DCM_ImageOrientationPatient, {row.x, row.y, row.z, column.x, column.y, column.z});
}

void stamp(const Item& item, const DcmTagKey& date_tag, const DcmTagKey& time_tag) {
  OFString date;
  OFString time;
  DcmDate::getCurrentDate(date);
  DcmTime::getCurrentTime(time);
  item.set(date_tag, date.c_str()).set(time_tag, time.c_str());
}

void save_dicom(DcmDataset& dataset, const Path& path, E_TransferSyntax syntax) {
  DcmFileFormat file(&dataset);
  errno = 0;
  const OFCondition saved = file.saveFile(path.c_str(), syntax);
  // DCMTK calls a full disk a premature end of stream.
  if (saved.bad()) throw errno == ENOSPC || errno == EDQUOT ? last_system_error() : Error(saved.text());
}

}  // namespace tessera::io
