#pragma once

#include "core/image/image.hpp"
#include "core/image/provenance.hpp"
#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// Sets the tags of a data set or of an item.
class Item {
 public:
  explicit Item(DcmItem& item) : item_(item) {}

  const Item& set(const DcmTagKey& tag, const std::string& value) const;
  /// Decimal strings, which may have only 16 characters each.
  const Item& set(const DcmTagKey& tag, std::initializer_list<double> numbers) const;
  /// Appends an item to a sequence.
  Item add(const DcmTagKey& sequence) const;
  Item add_code(const DcmTagKey& sequence, const Code& code) const;
  /// Appends a reference to an image.
  Item cite(const DcmTagKey& sequence, const SourceImage& image) const;
  DcmItem& raw() const { return item_; }

 private:
  DcmItem& item_;
};

std::string new_uid();

/// Cut to the 64 bytes of a long string, without the characters that one may not hold.
std::string as_long_string(std::string words);

/// The start of a new series that is derived from `source`, which must outlive it.
class Derivation {
 public:
  /// Throws Error unless `source` came from DICOM.
  Derivation(const Image& source, const std::string& description);

  /// In UTF-8, with the patient, the study and the new series.
  DcmDataset start_object(const char* class_uid, const std::string& modality) const;
  /// The same for an image, with its size and frame of reference.
  DcmDataset start(const char* class_uid, const std::string& modality) const;
  /// Copies tags from the source; those that it lacks are added empty if they are `required`.
  void copy(DcmDataset& to, std::initializer_list<DcmTagKey> tags, bool required) const;
  Tags original() const { return &header_; }
  const Image& source() const { return source_; }
  const std::string& study_uid() const { return study_uid_; }
  const std::string& frame_uid() const { return frame_uid_; }
  /// Slices count on through all frames of the source.
  const SourceImage& image_at(int slice) const;
  /// Each file of the source's slices once, without frame numbers. None if the series cannot be cited.
  std::vector<SourceImage> instances() const;
  /// Pixel Spacing, Slice Thickness and Image Orientation, as far as they are known.
  void place(const Item& measures, const Item& orientation) const;
  bool placed() const { return source_.geometry().oriented && source_.geometry().space == Space::patient; }

 private:
  const Image& source_;
  mutable DcmDataset header_;
  std::string description_, series_uid_ = new_uid(), study_uid_, frame_uid_;
};

/// Sets a date and a time to the present.
void stamp(const Item& item, const DcmTagKey& date_tag, const DcmTagKey& time_tag);

void save_dicom(DcmDataset& dataset, const Path& path, E_TransferSyntax syntax = EXS_LittleEndianExplicit);

}  // namespace tessera::io
