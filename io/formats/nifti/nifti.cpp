#include "io/formats/nifti/nifti.hpp"

#include <bit>
#include <climits>
#include <cstring>
#include <utility>

#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "io/file/destination.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/common/planes.hpp"
#include "io/formats/nifti/header.hpp"

namespace tessera::io {
namespace {

constexpr std::size_t bytes_at_once = 64 << 20;
constexpr int int64_code = 1024, uint64_code = 1280, displacement_intent = 1006, vector_intent = 1007;

struct Datatype {
  int code;
  SampleType type;
  int channels = 1;
};

constexpr std::array<Datatype, 12> datatypes{{{2, SampleType::uint8},
                                              {256, SampleType::int8},
                                              {512, SampleType::uint16},
                                              {4, SampleType::int16},
                                              {768, SampleType::uint32},
                                              {8, SampleType::int32},
                                              {16, SampleType::float32},
                                              {64, SampleType::float64},
                                              {128, SampleType::uint8, 3},
                                              {2304, SampleType::uint8, 4},
                                              // NumPy's default integers, turned into doubles where they lie.
                                              {int64_code, SampleType::float64},
                                              {uint64_code, SampleType::float64}}};

/// The other file of a pair, compressed or not.
Path partner(Path path, const std::string& ending) {
  if (has_extension(path, ".gz")) path.replace_extension();
  const bool upper_case = path.extension() == ".HDR" || path.extension() == ".IMG";
  path.replace_extension(!upper_case ? ending : ending == ".hdr" ? ".HDR" : ".IMG");
  for (const Path& candidate : {path, Path(path.string() + ".gz")}) {
    if (std::filesystem::exists(candidate)) return candidate;
  }
  throw Error("the other file of the pair, " + path.filename().string() + ", is missing");
}

int dimension(const NiftiHeader& header, int axis) {
  if (header.dim[0] < 1 || header.dim[0] > 7) throw Error("the header's number of dimensions is not valid");
  const double length = axis <= header.dim[0] ? header.dim[axis] : 1;
  if (length < 1 || length > INT_MAX) throw Error(text("the header gives axis {} a length of {}", axis, length));
  return static_cast<int>(length);
}

void read_voxels(GzipReader& file, std::span<std::byte> bytes, Context& context) {
  if (file.read_rest_in_parallel(bytes)) return;
  for (std::size_t done = 0; done < bytes.size(); done += bytes_at_once) {
    context.report("Reading", static_cast<double>(done) / static_cast<double>(bytes.size()));
    const auto piece = bytes.subspan(done, std::min(bytes_at_once, bytes.size() - done));
    if (file.read(piece) != piece.size())
      throw Error("the file is cut short: it holds fewer voxels than its header says");
  }
  if (file.compressed()) file.skip();
}

void to_native(const NiftiHeader& header, std::span<std::byte> bytes, std::size_t sample_bytes) {
  for (std::size_t at = 0; header.swapped && at < bytes.size(); at += sample_bytes) {
    std::ranges::reverse(bytes.subspan(at, sample_bytes));
  }
  for (std::size_t at = 0; header.datatype >= int64_code && sample_bytes == 8 && at < bytes.size(); at += 8) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], 8);
    const double value = header.datatype == int64_code ? static_cast<double>(static_cast<std::int64_t>(bits))
                                                       : static_cast<double>(bits);
    std::memcpy(&bytes[at], &value, 8);
  }
}

Scaling scaling_in(const NiftiHeader& header) {
  if (!std::isnormal(header.scl_slope)) return {};
  return {header.scl_slope, std::isfinite(header.scl_inter) ? header.scl_inter : 0};
}

bool is_scaled(const NiftiHeader& header) { return scaling_in(header).scale != 1 || scaling_in(header).offset != 0; }

/// Under the intent "displacement", vectors point to the right and the front, as ITK reads and writes them. Ours, like
/// those under the intent "vector", point to the left and the back. This turns either into the other.
Image with_displacements_turned(Image image) {
  if (image.metadata().intent.code != displacement_intent || image.channels() != 3) return image;
  return rescaled(image, {{-1}, {-1}, {1}});
}

Path header_path_of(const Path& path) {
  return has_any_extension(path, {".img", ".img.gz"}) ? partner(path, ".hdr") : path;
}

NiftiHeader header_in(const Path& header_path) {
  std::array<std::byte, NiftiHeader::largest_size> start{};
  return NiftiHeader::decode(std::span(start).first(GzipReader(header_path).read(start)));
}

Extent extent_in(const NiftiHeader& header) {
  return {dimension(header, 1), dimension(header, 2), dimension(header, 3)};
}

Image read_image(const Path& path, Context& context) {
  const Path header_path = header_path_of(path);
  const NiftiHeader header = header_in(header_path);
  const auto datatype = std::ranges::find(datatypes, static_cast<int>(header.datatype), &Datatype::code);
  if (datatype == datatypes.end()) {
    throw Error(text("NIfTI data type {} is not supported; only real numbers and colours are", header.datatype));
  }
  const Extent size = extent_in(header);
  const int frames = dimension(header, 4);
  const int components = dimension(header, 5);
  const int sample_bytes = sample_size(datatype->type);
  if (dimension(header, 6) > 1 || dimension(header, 7) > 1 || (components > 1 && datatype->channels > 1)) {
    throw Error("images with more than five dimensions are not supported");
  }

  const Path voxel_path = header.pair ? partner(header_path, ".img") : path;
  GzipReader file(voxel_path);
  const int channels = components * datatype->channels;
  // A wild header is caught before any memory is taken.
  const double most =
      static_cast<double>(std::filesystem::file_size(voxel_path)) * (file.compressed() ? most_shrinkage : 1);
  if (!(header.vox_offset + 1.0 * size.x * size.y * size.z * frames * channels * sample_bytes <= most)) {
    throw Error("the file is cut short: it holds fewer voxels than its header says");
  }
  if (header.vox_offset < 0) throw Error("the header's offset to the voxels is not valid");
  file.skip(static_cast<std::size_t>(header.vox_offset));

  std::vector<std::string> warnings;
  Image image(datatype->type, size, header.geometry(warnings), channels, frames);
  read_voxels(file, image.writable_bytes(), context);
  to_native(header, image.writable_bytes(), sample_bytes);
  if (components > 1) {
    const Image planes = std::exchange(image, Image(datatype->type, size, image.geometry(), channels, frames));
    transpose(planes.bytes(), image.writable_bytes(), components, sample_bytes);
  }
  if (datatype->channels == 1 && is_scaled(header)) image = rescaled(image, {scaling_in(header)});
  image.metadata().colour = datatype->channels > 1;
  header.describe(image.metadata());
  image.metadata().warnings = std::move(warnings);
  image.metadata().files =
      std::make_shared<const std::vector<std::string>>(std::vector{header_path.string(), voxel_path.string()});
  return with_displacements_turned(std::move(image));
}

void write_parts(const std::vector<Bytes>& parts, const Destination& to, const std::stop_token& stop) {
  const std::vector<Bytes> none;
  const bool zipped = has_extension(to.path(), ".gz");
  to.write([&](const Path& staged) { write_gzip(staged, zipped ? none : parts, zipped ? parts : none, stop); });
}

}  // namespace

bool is_nifti_name(const Path& path) {
  const Path plain = has_extension(path, ".gz") ? path.stem() : path;
  return has_any_extension(plain, {".nii", ".hdr", ".img"});
}

std::optional<std::string> shear_warning(const Image& image, const Path& path) {
  if (!is_nifti_name(path) || has_right_angles(image.geometry().to_world)) return {};
  return "The slices are tilted against one another, and programs built on ITK do not open such a NIfTI file. They "
         "open NRRD, or what `convert --straighten` makes.";
}

std::optional<Extent> size_of_nifti(const Path& path) try {
  const Extent size = extent_in(header_in(header_path_of(path)));
  return 1.0 * size.x * size.y * size.z < 1e12 ? std::optional(size) : std::nullopt;
} catch (const Error&) {
  return {};
}

Image read_nifti(const Path& path, Context& context) {
  return about_file(path, [&] { return read_image(path, context); });
}

bool edit_label_nifti(const Path& file, const Runs& changes, const Destination& to) {
  const NiftiHeader header = header_in(file);
  const auto datatype = std::ranges::find(datatypes, static_cast<int>(header.datatype), &Datatype::code);
  const bool has_one_volume = dimension(header, 4) == 1 && dimension(header, 5) == 1;
  if (header.pair || is_scaled(header) || !has_one_volume || datatype == datatypes.end() || datatype->channels > 1)
    return false;
  const auto first_voxel = static_cast<std::size_t>(header.vox_offset);
  const auto edit = [&]<class T>(T) {
    const auto fits = [](const LabelRun& run) {
      return 1.0 * run.label <= static_cast<double>(std::numeric_limits<T>::max());
    };
    if (!std::ranges::all_of(changes, fits)) return false;
    std::vector<std::byte> bytes(first_voxel + extent_in(header).count() * sizeof(T));
    Context quiet;
    GzipReader reader(file);
    read_voxels(reader, bytes, quiet);
    for (const LabelRun& run : changes) {
      auto sample = std::bit_cast<std::array<std::byte, sizeof(T)>>(static_cast<T>(run.label));
      if (header.swapped) std::ranges::reverse(sample);
      for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel)
        std::ranges::copy(sample, &bytes[first_voxel + voxel * sizeof(T)]);
    }
    const Bytes all = bytes;
    write_parts({all.first(first_voxel), all.subspan(first_voxel)}, to, {});
    return true;
  };
  return datatype->code >= int64_code ? edit(std::int64_t{}) : with_sample_type(datatype->type, edit);
}

void write_nifti(const Image& given, const Destination& to, const std::stop_token& stop) {
  const Image image = with_displacements_turned(with_gaps_as_nan(given));
  const bool colour = image.metadata().colour && image.type() == SampleType::uint8 && image.channels() <= 4;
  const int packed = colour ? image.channels() : 1;
  const int components = image.channels() / packed;
  const Extent size = image.size();
  const Affine& place = image.geometry().to_world;
  // ITK drops the third coordinate of a 2D file, so a slice stays 3D unless there is nothing to drop.
  const auto& forms = image.geometry().forms;
  const bool flat =
      size.z == 1 && (forms ? forms->rank == 2 : place.origin.z == 0 && place.axes[0].z == 0 && place.axes[1].z == 0);

  NiftiHeader header;
  const double rank = components > 1 ? 5 : image.frames() > 1 ? 4 : flat ? 2 : 3;
  header.dim = {rank, 1.0 * size.x, 1.0 * size.y, 1.0 * size.z, 1.0 * image.frames(), 1.0 * components, 1, 1};
  header.datatype = std::ranges::find_if(datatypes, [&](const Datatype& datatype) {
                      return datatype.type == image.type() && datatype.channels == packed;
                    })->code;
  header.bitpix = 8 * sample_size(image.type()) * packed;

  header.scl_slope = 1;
  header.set_geometry(image.geometry());
  header.set_description(image.metadata());
  if (components > 1 && header.intent_code == 0) header.intent_code = vector_intent;

  Image stored = image;
  if (components > 1) {
    stored = Image(image.type(), size, {}, image.channels(), image.frames());
    transpose(image.bytes(), stored.writable_bytes(), size.count() * image.frames(), sample_size(image.type()));
  }
  const std::vector<std::byte> start = header.encode();
  write_parts({start, stored.bytes()}, to, stop);
}

}  // namespace tessera::io
