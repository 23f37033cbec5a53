#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/compute/extent.hpp"
#include "core/image/geometry.hpp"
#include "core/image/identity.hpp"
#include "core/image/interval.hpp"

namespace tessera {

/// What the image is of.
struct Subject {
  std::string description, modality, patient_name, series_uid, date;
};

/// How its file asks for it to be shown.
struct Appearance {
  std::optional<Interval> window;  ///< The values to show as black and white.
  std::vector<std::uint8_t>
      tones;              ///< 256 grey levels from one end of the window to the other, or none for a straight line.
  bool inverted = false;  ///< Low values are to be bright.
  bool colour = false;    ///< The first three channels are red, green and blue.
};

/// How a raster's band was stored: value = stored * scale + offset.
struct Scaling {
  double scale = 1, offset = 0;
  bool whole = true;        ///< The stored numbers were integers.
  bool of_product = false;  ///< A satellite product's description gives it, and not the band's own file.
};

/// NIfTI's word for what the values are, such as a t statistic or a displacement.
struct Intent {
  int code = 0;
  std::array<double, 3> parameters{};
  std::string name;
};

/// What its channels and their values are.
struct Bands {
  bool raster = false;                  ///< It came from a raster format, so results go to GeoTIFF.
  std::vector<std::string> band_names;  ///< One for each channel, or none.
  std::string unit;                     ///< Of the values, if the file gives one.
  std::vector<Scaling> scalings;        ///< One for each channel, or none. They have been applied.
  Intent intent;
  std::vector<double> wavelengths{};  ///< In nm: one for each channel, which is 0 if unknown, or none.
  /// For each of several channels, or for none: the values that stand for no data in it.
  std::vector<std::vector<double>> no_data{};
};

/// A date, as the number of days since 1 January 1970.
using Day = int;

/// What changes from frame to frame.
struct Timeline {
  double frame_ms = 0;  ///< The time between frames, if known.
  double first_frame_ms = 0;
  std::vector<double> frame_times;   ///< In ms from the first, if they are uneven.
  std::vector<double> frame_speeds;  ///< The speed of sound that each frame was beamformed with, or all.
  double assumed_speed = 0;          ///< For a sweep from channel data: the recording's own.
  std::vector<Day> frame_dates{};    ///< For a satellite series: one for each frame.
};

/// How a frame of a diffusion scan was weighted.
struct Weighting {
  double b_value = 0;  ///< In s/mm2.
  Vec3 direction{};    ///< A unit vector in the patient's coordinates, or 0 if there is none.
};

struct Diffusion {
  std::vector<Weighting> gradients;  ///< One for each frame, or none.
};

/// How a picture was made from channel data. Its speeds of sound are in the `Timeline`.
struct Beamforming {
  double pulse_lag = 0;      ///< That was allowed for, in seconds.
  double f_number = 0;       ///< 0 if unknown.
  double dynamic_range = 0;  ///< For 8-bit grey levels: the dB from black to white.
};

/// A part of an ultrasound picture with its own scale.
struct Calibration {
  Rectangle pixels;
  double across = 0, down = 0;  ///< In mm for each pixel.
};

/// A term of a vocabulary such as SNOMED CT.
struct Code {
  std::string value{}, scheme{}, meaning{};
  bool operator==(const Code&) const = default;
};

/// What a label is of, in the terms of DICOM. A part that is not known has no value.
struct Coding {
  Code category{}, type{}, side{};
  bool operator==(const Coding&) const = default;
};

/// How a label was made.
struct SegmentAlgorithm {
  enum class Type : std::uint8_t { unknown, manual, guided, automatic };
  Type type = Type::unknown;
  std::string method{};
  bool operator==(const SegmentAlgorithm&) const = default;
};

struct SegmentName {
  std::uint32_t label = 0;
  std::string name;
  std::optional<std::uint32_t> colour;  ///< 0xRRGGBB.
  Coding coding{};
  SegmentAlgorithm making{};
};

/// A slice of one frame of a segmentation, and the DICOM image that it says it was drawn on.
struct CitedImage {
  int frame = 0, slice = 0;
  std::string instance_uid;
  int frame_number = 0;  ///< Within that file, from 1; or 0.
};

class Image;
struct AttributeTable;
struct CoveredParts;

/// What a file of labels says about them.
struct Segmentation {
  std::vector<SegmentName> segments;
  std::string segmented_series;
  std::shared_ptr<const CoveredParts> covered;         ///< Where labels overlap: what the image does not show of them.
  std::shared_ptr<const AttributeTable> attributes{};  ///< What else is known of each label, if anything.
  std::shared_ptr<const std::vector<CitedImage>> cited{};  ///< For a segmentation with several frames.
};

/// The scene in a file of which an image holds only a window, or only every so many pixels.
struct RasterWindow {
  Extent size;
  Geometry geometry;
  Voxel corner{};        ///< Of a window.
  bool reduced = false;  ///< It is an overview, and no task may take it for the scene.
};

struct Provenance;
struct Summary;

/// Links to what the image was made from.
struct Lineage {
  std::shared_ptr<const std::vector<std::string>> files;  ///< All that were read, so that no output replaces one.
  std::shared_ptr<const Provenance> provenance;
  std::shared_ptr<const Summary> as_stored;  ///< Of the voxels in the files, if they had to be interpolated.
  std::shared_ptr<const RasterWindow> window_in{};
  Identity identity{};  ///< Of the DICOM data that it is, or that a task made it from.
};

/// What a file says about its image besides samples and geometry. All text is UTF-8 and may be empty.
/// The parts are bases, so that code can take or copy just the kind that it needs.
struct Metadata : Subject, Appearance, Bands, Timeline, Diffusion, Beamforming, Segmentation, Lineage {
  std::vector<Calibration> calibrations;  ///< If there are any, nothing outside them has a scale.
  std::vector<std::string> warnings;

  /// "HU" for CT, else the file's unit, which may be empty.
  std::string value_unit() const { return unit.empty() && modality == "CT" ? "HU" : unit; }
};

}  // namespace tessera
