#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/volumes/slicer_segments.hpp"
#include "io/formats/volumes/volumes.hpp"

namespace tessera::io {
namespace {

/// In the order of SampleType.
constexpr std::array type_names{"unsigned char", "signed char", "unsigned short", "short",
                                "unsigned int",  "int",         "float",          "double"};

std::string vector_text(Vec3 vector) { return text("({},{},{})", vector.x, vector.y, vector.z); }

std::string header_of(const Image& image, bool flat, const char* channel_kind) {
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
  if (image.channels() > 1) add_axis(image.channels(), "none", channel_kind);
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

void write_nrrd(const Image& given, const Labels* labels, const Destination& to, const std::stop_token& stop,
                const KeyValues& earlier) {
  const SlicerSegments segments = labels ? slicer_segments_of(*labels, earlier) : SlicerSegments();
  const Image image = with_gaps_as_nan(labels ? segments.layers : given);
  const char* channel_kind = labels                                             ? "list"
                             : image.metadata().colour && image.channels() == 3 ? "RGB-color"
                                                                                : "vector";
  const std::string header =
      header_of(image, !labels && needs_no_third_axis(image), channel_kind) + segments.pair_lines + "\n";
  to.write([&](const Path& staged) { write_gzip(staged, {std::as_bytes(std::span(header))}, {image.bytes()}, stop); });
}

}  // namespace tessera::io
