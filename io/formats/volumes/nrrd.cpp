#include <NrrdIO.h>

#include <mutex>
#include <sstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/common/length_units.hpp"
#include "io/formats/volumes/slicer_segments.hpp"
#include "io/formats/volumes/volumes.hpp"

namespace tessera::io {
namespace {

/// In the order of SampleType.
constexpr std::array<int, 8> nrrd_types{nrrdTypeUChar, nrrdTypeChar, nrrdTypeUShort, nrrdTypeShort,
                                        nrrdTypeUInt,  nrrdTypeInt,  nrrdTypeFloat,  nrrdTypeDouble};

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

/// What the library makes of a file.
struct Loaded {
  OwnedNrrd nrrd{nrrdNew(), nrrdNuke};
  std::vector<std::string> data_files{};  ///< If the header is detached.
  bool compressed = false, skips_lines = false;
};

/// The library is given the header's fields as a detached header, which for samples in the same file names that.
Loaded load(const Path& path, const NrrdHeader& header, bool with_samples) {
  const Descriptor own(path, O_RDONLY);
  std::string fields = header.fields;
  if (!header.detached) fields += text("line skip: {}\ndata file: /proc/self/fd/{}\n", header.lines, own.number());
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(fmemopen(fields.data(), fields.size(), "r"), std::fclose);
  if (!stream) throw last_system_error();

  const std::scoped_lock lock(library_mutex);
  nrrdStateVerboseIO = 0;
  const std::unique_ptr<NrrdIoState, NrrdIoState* (*)(NrrdIoState*)> state(nrrdIoStateNew(), nrrdIoStateNix);
  state->skipData = with_samples ? 0 : 1;
  state->path = airStrdup(std::filesystem::absolute(path).parent_path().c_str());
  Loaded loaded;
  if (nrrdRead(loaded.nrrd.get(), stream.get(), state.get()) != 0) throw library_error();
  for (unsigned i = 0; header.detached && i < state->dataFNArr->len; ++i)
    loaded.data_files.push_back(path.parent_path() / state->dataFN[i]);
  loaded.compressed = state->encoding == nrrdEncodingGzip;
  loaded.skips_lines = state->lineSkip > 0;
  return loaded;
}

/// The library stops at the last sample, before the checksum, so that is tested beside it.
OwnedNrrd load_verified(const Path& path, const NrrdHeader& header, const Loaded& described) {
  Loaded loaded;
  const auto verify = [&] {
    if (!described.compressed) return;
    if (!header.detached) return verify_checksum(path, header.bytes);
    for (const std::string& file : described.skips_lines ? std::vector<std::string>() : described.data_files)
      verify_checksum(file, 0);
  };
  parallel_for(2, 1, [&](std::int64_t job, std::int64_t) {
    if (job == 0) loaded = load(path, header, true);
    if (job == 1) verify();
  });
  return std::move(loaded.nrrd);
}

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

/// A unit that is not given counts as mm, and so does one that is not known, with a warning.
double millimetres_or_one(const char* unit, std::vector<std::string>& warnings) {
  if (!unit || *unit == 0) return 1;
  if (millimetres_in(unit) > 0) return millimetres_in(unit);
  const std::string warning = text("The file's unit, '{}', is no known length, so its sizes are taken as mm.", unit);
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  return 1;
}

Geometry geometry_of(const Nrrd& nrrd, const Axes& axes, std::vector<std::string>& warnings) {
  const bool right = nrrd.space == nrrdSpaceRightAnteriorSuperior || nrrd.space == nrrdSpaceRightAnteriorSuperiorTime;
  const bool anterior =
      right || nrrd.space == nrrdSpaceLeftAnteriorSuperior || nrrd.space == nrrdSpaceLeftAnteriorSuperiorTime;
  const double to_mm = millimetres_or_one(nrrd.spaceUnits[0], warnings);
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
    const double spacing = std::isnormal(axis.spacing) ? axis.spacing * millimetres_or_one(axis.units, warnings) : 1;
    steps[i] = nrrd.spaceDim > 0 ? in_lps(axis.spaceDirection) : steps[i] * spacing;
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

}  // namespace

bool is_nrrd_name(const Path& path) { return has_any_extension(path, {".nrrd", ".nhdr"}); }

Image read_nrrd(const Path& path) {
  const NrrdHeader written = read_nrrd_header(path);
  const Loaded described = load(path, written, false);
  const OwnedNrrd& header = described.nrrd;
  require_memory(static_cast<std::int64_t>(std::min(1e18, 2.0 * static_cast<double>(nrrdElementNumber(header.get())) *
                                                              static_cast<double>(nrrdElementSize(header.get())))),
                 "cut a part out first");
  if (header->type == nrrdTypeBlock) throw Error("it holds blocks of bytes, not numbers");
  const OwnedNrrd nrrd = load_verified(path, written, described);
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
  if (const auto step = written.pairs.find("frame_ms"); step != written.pairs.end())
    image.metadata().frame_ms = std::max(0.0, std::strtod(step->second.c_str(), nullptr));
  image.metadata().warnings = warnings;
  image.metadata().files = std::make_shared<const std::vector<std::string>>(described.data_files);
  return as_segmentation(written.pairs, image);
}

}  // namespace tessera::io
