#include <NrrdIO.h>

#include <mutex>
#include <sstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/no_data.hpp"
#include "core/labels/label_sums.hpp"
#include "io/file/destination.hpp"
#include "io/gzip.hpp"
#include "io/volumes/volumes.hpp"

namespace tessera::io {
namespace {

/// In the order of SampleType.
constexpr std::array<int, 8> nrrd_types{nrrdTypeUChar, nrrdTypeChar, nrrdTypeUShort, nrrdTypeShort,
                                        nrrdTypeUInt,  nrrdTypeInt,  nrrdTypeFloat,  nrrdTypeDouble};
constexpr std::array type_names{"unsigned char", "signed char", "unsigned short", "short",
                                "unsigned int",  "int",         "float",          "double"};

using OwnedNrrd = std::unique_ptr<Nrrd, Nrrd* (*)(Nrrd*)>;

/// The library keeps its errors in one list for all threads.
std::mutex library_mutex;

/// The last of its messages is the cause; those before it say who called.
Error library_error() {
  const std::unique_ptr<char, void (*)(void*)> all(biffGetDone(NRRD), std::free);
  std::string cause;
  std::istringstream lines(all.get());
  for (std::string line; std::getline(lines, line);) cause = line.substr(std::min(line.find(": ") + 2, line.size()));
  return Error("it is not valid NRRD: " + cause);
}

/// Adds the names of detached data to `files`.
OwnedNrrd load(const Path& path, bool with_samples, std::vector<std::string>& files) {
  const std::scoped_lock lock(library_mutex);
  nrrdStateVerboseIO = 0;
  OwnedNrrd nrrd(nrrdNew(), nrrdNuke);
  const std::unique_ptr<NrrdIoState, NrrdIoState* (*)(NrrdIoState*)> state(nrrdIoStateNew(), nrrdIoStateNix);
  state->skipData = with_samples ? 0 : 1;
  if (nrrdLoad(nrrd.get(), path.c_str(), state.get()) != 0) throw library_error();
  for (unsigned i = 0; i < state->dataFNArr->len; ++i) files.push_back(path.parent_path() / state->dataFN[i]);
  return nrrd;
}

std::string value_of(const Nrrd& nrrd, const std::string& key) {
  for (unsigned i = 0; i < nrrdKeyValueSize(&nrrd); ++i) {
    if (key == nrrd.kvp[2 * i]) return nrrd.kvp[2 * i + 1];
  }
  return {};
}

/// 0 for anything else.
double number_in(const std::string& words) { return std::strtod(words.c_str(), nullptr); }

/// Which of a file's axes are what.
struct Axes {
  std::vector<unsigned> space;
  std::optional<unsigned> channel, frame;
};

Axes axes_of(const Nrrd& nrrd) {
  Axes axes;
  for (unsigned i = 0; i < nrrd.dim; ++i) {
    const NrrdAxisInfo& axis = nrrd.axis[i];
    const bool plain = axis.kind == nrrdKindUnknown || axis.kind == nrrdKindDomain || axis.kind == nrrdKindSpace;
    const bool spatial = plain && (nrrd.spaceDim == 0 || std::isfinite(axis.spaceDirection[0]));
    const bool series = plain || axis.kind == nrrdKindTime || axis.kind == nrrdKindList;
    if (spatial && axes.space.size() < 3) {
      axes.space.push_back(i);
    } else if (auto& other = series ? axes.frame : axes.channel; !other) {
      other = i;
    } else {
      throw Error("it has more axes than three of space, one of frames and one of channels");
    }
  }
  if (axes.space.empty()) throw Error("it has no axis in space");
  return axes;
}

Geometry geometry_of(const Nrrd& nrrd, const Axes& axes, std::vector<std::string>& warnings) {
  const bool right = nrrd.space == nrrdSpaceRightAnteriorSuperior || nrrd.space == nrrdSpaceRightAnteriorSuperiorTime;
  const bool anterior =
      right || nrrd.space == nrrdSpaceLeftAnteriorSuperior || nrrd.space == nrrdSpaceLeftAnteriorSuperiorTime;
  const std::string unit = nrrd.spaceUnits[0] ? nrrd.spaceUnits[0] : "mm";
  const std::map<std::string, double> millimetres{{"m", 1000},      {"cm", 10},        {"um", 1e-3}, {"µm", 1e-3},
                                                  {"micron", 1e-3}, {"microns", 1e-3}, {"nm", 1e-6}};
  const double to_mm = millimetres.contains(unit) ? millimetres.at(unit) : 1;
  const auto in_lps = [&](const double* given) {
    Vec3 vector;
    for (unsigned i = 0; i < std::min(nrrd.spaceDim, 3U); ++i)
      vector[static_cast<int>(i)] = std::isfinite(given[i]) ? to_mm * given[i] : 0;
    return Vec3{right ? -vector.x : vector.x, anterior ? -vector.y : vector.y, vector.z};
  };

  Geometry geometry = Geometry::patient({1, 1, 1}, in_lps(nrrd.spaceOrigin));
  auto& steps = geometry.to_world.axes;
  for (std::size_t i = 0; i < axes.space.size(); ++i) {
    const NrrdAxisInfo& axis = nrrd.axis[axes.space[i]];
    steps[i] =
        nrrd.spaceDim > 0 ? in_lps(axis.spaceDirection) : steps[i] * (std::isnormal(axis.spacing) ? axis.spacing : 1);
  }
  if (axes.space.size() == 2) steps[2] = tessera::unit(cross(steps[0], steps[1]));
  if (nrrd.spaceDim == 0)
    warnings.emplace_back("The file does not give its orientation, so left and right may be swapped.");
  return geometry;
}

/// Copies the samples into an image's order of axes. Those of 64-bit integers become doubles.
void copy_samples(const Nrrd& nrrd, const Axes& axes, Image& image) {
  std::vector<unsigned> order = axes.space;
  if (axes.channel) order.insert(order.begin(), *axes.channel);
  if (axes.frame) order.push_back(*axes.frame);
  const OwnedNrrd permuted(nrrdNew(), nrrdNuke);
  if (!std::ranges::is_sorted(order)) {
    const std::scoped_lock lock(library_mutex);
    if (nrrdAxesPermute(permuted.get(), &nrrd, order.data()) != 0) throw library_error();
  }
  const void* samples = permuted->data ? permuted->data : nrrd.data;
  if (nrrd.type == nrrdTypeLLong || nrrd.type == nrrdTypeULLong) {
    for (std::size_t i = 0; double& value : image.writable<double>()) value = nrrdDLookup[nrrd.type](samples, i++);
  } else {
    std::memcpy(image.writable_bytes().data(), samples, image.byte_count());
  }
}

std::optional<Colour> colour_from(const std::string& fractions) {
  std::istringstream stream(fractions);
  Colour colour = 0;
  for (int i = 0; i < 3; ++i) {
    double part = 0;
    if (!(stream >> part)) return {};
    colour = colour << 8 | std::lround(255 * std::clamp(part, 0.0, 1.0));
  }
  return colour;
}

/// Slicer keeps segments that overlap in separate layers, each of which numbers its own from 1.
Image as_segmentation(const Nrrd& nrrd, const Image& layers) {
  std::map<std::pair<int, double>, Label> label_of;  // By layer and stored value.
  std::vector<SegmentName> segments;
  Label largest = 0;
  for (int i = 0; !value_of(nrrd, text("Segment{}_ID", i)).empty(); ++i) {
    const auto field = [&](const char* name) { return value_of(nrrd, text("Segment{}_{}", i, name)); };
    // Older files have a layer for each segment.
    const int layer =
        field("Layer").empty() ? std::min(i, layers.frames() - 1) : static_cast<int>(number_in(field("Layer")));
    const auto stored = static_cast<Label>(std::max(1.0, number_in(field("LabelValue"))));
    const Label label = std::ranges::count(segments, stored, &SegmentName::label) > 0 ? largest + 1 : stored;
    largest = std::max(largest, label);
    label_of[{layer, stored}] = label;
    segments.push_back({label, field("Name"), colour_from(field("Color"))});
  }
  if (segments.empty()) return layers;

  std::atomic<bool> overlap = false;
  const auto fill = [&](std::int64_t first, std::span<Label> labels) {
    std::vector<float> stored(labels.size());
    for (int layer = 0; layer < layers.frames(); ++layer) {
      layers.frame(layer).view().read(first, std::ssize(stored), stored.data());
      for (std::size_t i = 0; i < labels.size(); ++i) {
        const auto found = stored[i] != 0 ? label_of.find({layer, stored[i]}) : label_of.end();
        if (found == label_of.end()) continue;
        if (labels[i] != 0) overlap = true;
        labels[i] = found->second;
      }
    }
  };
  Image labels = layers.frames() == 1 ? layers : make_labels(layers, largest, fill);
  labels.metadata() = layers.metadata();
  labels.metadata().segments = segments;
  if (overlap)
    labels.metadata().warnings.emplace_back("Some segments overlap; there the one in the last layer is shown.");
  return labels;
}

std::string vector_text(Vec3 vector) { return text("({},{},{})", vector.x, vector.y, vector.z); }

/// A value may hold anything but a raw line break or backslash.
std::string escaped(const std::string& plain) {
  std::string result;
  for (const char letter : plain)
    result += letter == '\n' ? "\\n" : letter == '\\' ? "\\\\" : std::string(1, letter == '\r' ? ' ' : letter);
  return result;
}

std::string segment_lines(const Labels& labels) {
  const Extent size = labels.image.size();
  std::string lines =
      "Segmentation_MasterRepresentation:=Binary labelmap\nSegmentation_ReferenceImageExtentOffset:=0 0 0\n";
  const std::vector<Label> present = labels_present(sum_labels(labels.image, labels.image));
  for (int i = 0; const Label label : present) {
    const LabelStyle style = labels.style(label);
    const auto part = [&](int shift) { return (style.colour >> shift & 0xFF) / 255.0; };
    lines += text("Segment{0}_ID:=Segment_{1}\nSegment{0}_Name:={2}\nSegment{0}_Color:={3:.6g} {4:.6g} {5:.6g}\n", i,
                  label, escaped(style.name), part(16), part(8), part(0));
    lines += text("Segment{0}_LabelValue:={1}\nSegment{0}_Layer:=0\nSegment{0}_Extent:=0 {2} 0 {3} 0 {4}\n", i, label,
                  size.x - 1, size.y - 1, size.z - 1);
    ++i;
  }
  return lines;
}

std::string header_of(const Image& image, bool flat) {
  const auto place_text = [&](Vec3 vector) { return flat ? text("({},{})", vector.x, vector.y) : vector_text(vector); };
  const Affine& place = image.geometry().to_world;
  std::string sizes;
  std::string directions;
  std::string kinds;
  int dimension = 0;
  const auto add_axis = [&](int size, const std::string& direction, const char* kind) {
    sizes += text(" {}", size);
    directions += " " + direction;
    kinds += text(" {}", kind);
    ++dimension;
  };
  if (image.channels() > 1)
    add_axis(image.channels(), "none", image.metadata().colour && image.channels() == 3 ? "RGB-color" : "vector");
  for (int axis = 0; axis < (flat ? 2 : 3); ++axis)
    add_axis(image.size()[axis], place_text(place.axes[axis]), "domain");
  if (image.frames() > 1) add_axis(image.frames(), "none", "list");
  std::string header = text("NRRD0004\ntype: {}\ndimension: {}\n{}\nsizes:{}\nspace directions:{}\nkinds:{}\n",
                            type_names.at(static_cast<int>(image.type())), dimension,
                            flat ? "space dimension: 2" : "space: left-posterior-superior", sizes, directions, kinds);
  header += text("endian: little\nencoding: gzip\nspace origin: {}\n", place_text(place.origin));
  if (image.frames() > 1 && image.metadata().frame_ms > 0) header += text("frame_ms:={}\n", image.metadata().frame_ms);
  return header;
}

}  // namespace

bool is_nrrd_name(const Path& path) { return has_ending(path, ".nrrd") || has_ending(path, ".nhdr"); }

Image read_nrrd(const Path& path) {
  std::vector<std::string> files{path};
  const OwnedNrrd header = load(path, false, files);
  require_memory(static_cast<std::int64_t>(std::min(1e18, 2.0 * static_cast<double>(nrrdElementNumber(header.get())) *
                                                              static_cast<double>(nrrdElementSize(header.get())))),
                 "cut a part out first");
  if (header->type == nrrdTypeBlock) throw Error("it holds blocks of bytes, not numbers");
  const OwnedNrrd nrrd = load(path, true, files);
  const Axes axes = axes_of(*nrrd);
  const auto length_of = [&](std::optional<unsigned> axis) {
    return axis ? static_cast<int>(std::min<std::size_t>(nrrd->axis[*axis].size, INT_MAX)) : 1;
  };
  Extent size{1, 1, 1};
  for (int i = 0; const unsigned axis : axes.space) size[i++] = length_of(axis);
  const auto type = static_cast<SampleType>(
      std::min<std::ptrdiff_t>(std::ranges::find(nrrd_types, nrrd->type) - nrrd_types.begin(), 7));

  std::vector<std::string> warnings;
  Image image(type, size, geometry_of(*nrrd, axes, warnings), length_of(axes.channel), length_of(axes.frame));
  if (image.sample_count() != static_cast<std::int64_t>(nrrdElementNumber(nrrd.get())))
    throw Error("an axis is too long");
  copy_samples(*nrrd, axes, image);
  const int channel_kind = axes.channel ? nrrd->axis[*axes.channel].kind : nrrdKindUnknown;
  image.metadata().colour =
      channel_kind == nrrdKindRGBColor || channel_kind == nrrdKindRGBAColor || channel_kind == nrrdKind3Color;
  image.metadata().frame_ms = std::max(0.0, number_in(value_of(*nrrd, "frame_ms")));
  image.metadata().warnings = warnings;
  image.metadata().files = std::make_shared<const std::vector<std::string>>(files);
  return as_segmentation(*nrrd, image);
}

void write_nrrd(const Image& given, const Labels* labels, const Destination& to, const std::stop_token& stop) {
  const Image image = with_gaps_as_nan(given);
  const std::string header =
      header_of(image, !labels && needs_no_third_axis(image)) + (labels ? segment_lines(*labels) : "") + "\n";
  to.write([&](const Path& staged) { write_gzip(staged, {std::as_bytes(std::span(header))}, {image.bytes()}, stop); });
}

}  // namespace tessera::io
