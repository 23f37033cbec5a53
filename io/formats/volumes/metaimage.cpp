#include <metaImage.h>

#include <fstream>
#include <mutex>
#include <sstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/no_data.hpp"
#include "io/file/destination.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/volumes/volumes.hpp"

namespace tessera::io {
namespace {

/// In the order of SampleType.
constexpr std::array meta_types{MET_UCHAR, MET_CHAR, MET_USHORT, MET_SHORT, MET_UINT, MET_INT, MET_FLOAT, MET_DOUBLE};

/// The library prints its complaints, and some of them are the only sign of a failure.
class Complaints {
 public:
  Complaints() : out_(std::cout.rdbuf(&said_)), err_(std::cerr.rdbuf(&said_)) {}
  ~Complaints() {
    std::cout.rdbuf(out_);
    std::cerr.rdbuf(err_);
  }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  std::string first_line() const { return said_.str().substr(0, said_.str().find('\n')); }

 private:
  static inline std::mutex turn;
  std::scoped_lock<std::mutex> lock_{turn};
  std::stringbuf said_;
  std::streambuf *out_, *err_;
};

void load(MetaImage& file, const Path& path, bool with_samples) {
  const Complaints complaints;
  if (!file.Read(path.c_str(), with_samples) || complaints.first_line().starts_with("Uncompress"))
    throw Error("it is not a valid MetaImage, or its data is missing or cut short (" + complaints.first_line() + ")");
}

/// Where samples in the header's own file start. The library trusts the number of dimensions, so that is checked here.
std::size_t end_of_header(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace_if(line, [](char letter) { return letter == '=' || letter == ':'; }, ' ');
    std::istringstream words(line);
    std::string key;
    double number = 0;
    words >> key >> number;
    if (key == "NDims" && !(number >= 2 && number <= 4))
      throw Error(text("it has {} dimensions; 2 to 4 are supported", number));
    if (key == "ElementDataFile") return std::max<std::streamoff>(file.tellg(), 0);
  }
  throw Error("it is not a valid MetaImage: its header does not end with ElementDataFile");
}

void verify_samples(const MetaImage& header, const Path& path, std::size_t local_offset) {
  const std::string name = header.ElementDataFileName();
  if (!header.CompressedData() || !header.BinaryData()) return;
  if (in_lower_case(name) == "local") return verify_checksum(path, local_offset);
  const Path data = path.parent_path() / name;
  if (std::filesystem::is_regular_file(data)) verify_checksum(data, std::max(header.HeaderSize(), 0));
}

Geometry geometry_of(const MetaImage& file) {
  const int axes = std::min(file.NDims(), 3);
  Geometry geometry = Geometry::patient({1, 1, 1});
  for (int axis = 0; axis < axes; ++axis) {
    geometry.to_world.origin[axis] = file.Position(axis);
    for (int i = 0; i < axes; ++i)
      geometry.to_world.axes[axis][i] = file.TransformMatrix(axis, i) * file.ElementSpacing(axis);
  }
  return geometry;
}

std::string header_of(const Image& image, const std::string& data_file) {
  const Affine& place = image.geometry().to_world;
  const int dimensions = image.frames() > 1 ? 4 : needs_no_third_axis(image) ? 2 : 3;
  std::string matrix;
  std::string offset;
  std::string spacing;
  std::string size;
  for (int axis = 0; axis < dimensions; ++axis) {
    for (int i = 0; i < dimensions; ++i)
      matrix += text(" {}", axis < 3 && i < 3 ? unit(place.axes[axis])[i] : axis == i);
    offset += text(" {}", axis < 3 ? place.origin[axis] : 0);
    const double seconds = image.metadata().frame_ms > 0 ? image.metadata().frame_ms / 1000 : 1;
    spacing += text(" {}", axis < 3 ? length(place.axes[axis]) : seconds);
    size += text(" {}", axis < 3 ? image.size()[axis] : image.frames());
  }
  std::string header = text(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = False\nCompressedData = False\n",
      dimensions);
  header += text("TransformMatrix ={}\nOffset ={}\nElementSpacing ={}\nDimSize ={}\n", matrix, offset, spacing, size);
  return header + text("ElementNumberOfChannels = {}\nElementType = {}\nElementDataFile = {}\n", image.channels(),
                       std::string(MET_ValueTypeName[meta_types.at(static_cast<int>(image.type()))]), data_file);
}

}  // namespace

bool is_metaimage_name(const Path& path) { return has_any_extension(path, {".mha", ".mhd"}); }

Image read_metaimage(const Path& path) {
  MetaImage header;
  MetaImage file;
  const std::size_t local_offset = end_of_header(path);
  load(header, path, false);
  const auto length_of = [&](int axis) { return axis < header.NDims() ? header.DimSize(axis) : 1; };
  const auto known = std::ranges::find(meta_types, header.ElementType());
  const auto type =
      known == meta_types.end() ? SampleType::float64 : static_cast<SampleType>(known - meta_types.begin());
  Image image = Image::deferred(type, {length_of(0), length_of(1), length_of(2)}, geometry_of(header),
                                header.ElementNumberOfChannels(), length_of(3));
  require_memory(2 * stored_bytes(image), "cut a part out first");

  verify_samples(header, path, local_offset);
  load(file, path, true);
  file.ElementByteOrderFix();
  if (known != meta_types.end()) {
    std::memcpy(image.writable_bytes().data(), file.ElementData(), image.byte_count());
  } else {
    for (std::streamoff i = 0; double& value : image.writable<double>()) value = file.ElementData(i++);
  }
  image.metadata().colour = type == SampleType::uint8 && image.channels() == 3;
  // A step of exactly 1 is what writers give when they know none.
  if (image.frames() > 1 && file.ElementSpacing(3) != 1) image.metadata().frame_ms = 1000 * file.ElementSpacing(3);
  image.metadata().files = std::make_shared<const std::vector<std::string>>(
      std::vector{path.string(), (path.parent_path() / header.ElementDataFileName()).string()});
  return image;
}

void write_metaimage(const Image& given, const Destination& to, const std::stop_token& stop) {
  const Image image = with_gaps_as_nan(given);
  const bool detached = has_extension(to.path(), ".mhd");
  const Path data_file = to.path().filename().replace_extension(".raw");
  const std::string header = header_of(image, detached ? data_file.string() : "LOCAL");
  to.write([&](const Path& staged) {
    write_gzip(staged, {std::as_bytes(std::span(header)), detached ? Bytes() : image.bytes()}, {}, stop);
    if (detached) write_gzip(staged.parent_path() / data_file, {image.bytes()}, {}, stop);
  });
}

}  // namespace tessera::io
