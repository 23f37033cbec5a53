#include "io/formats/nifti/header.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"

namespace tessera::io {
namespace {

constexpr int size_1 = 348, size_2 = 540, magic_1 = 344, magic_2 = 4, intent_name_1 = 328, intent_name_2 = 508;
constexpr std::size_t intent_name_size = 16;
constexpr int seconds_unit = 8, milliseconds_unit = 16, microseconds_unit = 24;

/// To the seven digits that a float holds, so that 0.075 s is not 75.000003 ms.
double to_seven_digits(double value) {
  if (value == 0 || !std::isfinite(value)) return 0;
  const double scale = std::pow(10, 6 - std::floor(std::log10(std::abs(value))));
  return std::round(value * scale) / scale;
}

/// Calls `field(values, offset, a zero of the stored type)` for each field of one version's layout.
template <class Field>
void for_each_field(NiftiHeader& header, bool second_version, Field field) {
  const auto both = [&](std::span<double> values, int offset_1, auto type_1, int offset_2, auto type_2) {
    second_version ? field(values, offset_2, type_2) : field(values, offset_1, type_1);
  };
  using std::int16_t, std::int32_t, std::int64_t;
  both(header.dim, 40, int16_t{}, 16, int64_t{});
  both(header.intent_p, 56, float{}, 80, double{});
  both({&header.toffset, 1}, 136, float{}, 216, double{});
  both({&header.intent_code, 1}, 68, int16_t{}, 504, int32_t{});
  both({&header.datatype, 1}, 70, int16_t{}, 12, int16_t{});
  both({&header.bitpix, 1}, 72, int16_t{}, 14, int16_t{});
  both(header.pixdim, 76, float{}, 104, double{});
  both({&header.vox_offset, 1}, 108, float{}, 168, int64_t{});
  both({&header.scl_slope, 1}, 112, float{}, 176, double{});
  both({&header.scl_inter, 1}, 116, float{}, 184, double{});
  both({&header.xyzt_units, 1}, 123, std::uint8_t{}, 500, int32_t{});
  both({&header.qform_code, 1}, 252, int16_t{}, 344, int32_t{});
  both({&header.sform_code, 1}, 254, int16_t{}, 348, int32_t{});
  both(header.quatern, 256, float{}, 352, double{});
  both(header.srow, 280, float{}, 400, double{});
}

template <class T>
T read_number(std::span<const std::byte> bytes, std::size_t offset, bool swapped) {
  std::array<std::byte, sizeof(T)> raw{};
  std::copy_n(&bytes[offset], raw.size(), raw.begin());
  if (swapped) std::ranges::reverse(raw);
  return std::bit_cast<T>(raw);
}

/// NIfTI's x and y point right and forward, and ours left and back.
Affine flipped(const Affine& affine, double scale = 1) {
  return Affine{{{{-scale, 0, 0}, {0, -scale, 0}, {0, 0, scale}}}, {}} * affine;
}

Vec3 voxel_sizes(const NiftiHeader& header) {
  const auto size = [&](int i) { return std::isnormal(header.pixdim[i]) ? std::abs(header.pixdim[i]) : 1; };
  return {size(1), size(2), size(3)};
}

Affine qform(const NiftiHeader& header) {
  Vec3 axis{header.quatern[0], header.quatern[1], header.quatern[2]};
  // At a half turn, rounding to floats leaves a remainder whose square root would be a visible tilt.
  const double remainder = 1 - dot(axis, axis);
  const double real = remainder < 1e-7 ? 0 : std::sqrt(remainder);
  if (real == 0) axis = unit(axis);
  Affine result = Geometry::patient(voxel_sizes(header)).to_world;
  if (header.pixdim[0] < 0) result.axes[2].z *= -1;
  for (Vec3& step : result.axes) step = step + cross(axis, cross(axis, step) + step * real) * 2;
  result.origin = {header.quatern[3], header.quatern[4], header.quatern[5]};
  return result;
}

Affine sform(const NiftiHeader& header) {
  const auto column = [&](int i) { return Vec3{header.srow[i], header.srow[4 + i], header.srow[8 + i]}; };
  Affine result{{column(0), column(1), column(2)}, column(3)};
  // Some writers leave the third axis of a 2D image empty.
  if (length(column(2)) == 0 && (header.dim[0] < 3 || header.dim[3] == 1)) {
    result.axes[2] = unit(cross(column(0), column(1)));
  }
  return result;
}

/// The imaginary part of the unit quaternion, with a real part of at least 0, that turns the axes into these.
Vec3 quaternion(Vec3 x, Vec3 y, Vec3 z) {
  // Each row is the quaternion times one of its parts; the row with the largest such part is the exact one.
  const std::array<std::array<double, 4>, 4> rows{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                   {y.z - z.y, 1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z},
                                                   {z.x - x.z, y.x + x.y, 1 - x.x + y.y - z.z, z.y + y.z},
                                                   {x.y - y.x, z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z}}};
  int best = 0;
  for (int i = 1; i < 4; ++i) best = rows[i][i] > rows[best][best] ? i : best;
  const auto& row = rows[best];
  return Vec3{row[1], row[2], row[3]} * ((row[0] < 0 ? -0.5 : 0.5) / std::sqrt(row[best]));
}

/// An sform with steps of 1 beside other voxel sizes, as the files of ACDC have, was written without regard to them.
Affine with_stated_sizes(Affine sform, Vec3 sizes, int axes, std::vector<std::string>& warnings) {
  bool agree = true;
  bool sizes_are_unit = true;
  bool steps_are_unit = true;
  for (int axis = 0; axis < axes; ++axis) {
    const double step = length(sform.axes.at(axis));
    agree = agree && std::abs(step / sizes[axis] - 1) < 0.01;
    sizes_are_unit = sizes_are_unit && sizes[axis] == 1;
    steps_are_unit = steps_are_unit && std::abs(step - 1) < 1e-5;
  }
  if (agree || sizes_are_unit) return sform;
  warnings.emplace_back(steps_are_unit ? "The file's sform has no scale, so its voxel sizes are used."
                                       : "The file's sform and its voxel sizes disagree; the sform is used.");
  for (int axis = 0; axis < axes && steps_are_unit; ++axis) sform.axes.at(axis) = sform.axes.at(axis) * sizes[axis];
  return sform;
}

}  // namespace

bool has_right_angles(const Affine& place) {
  const auto cosine = [&](int a, int b) { return std::abs(dot(unit(place.axes[a]), unit(place.axes[b]))); };
  return std::max({cosine(0, 1), cosine(1, 2), cosine(0, 2)}) < 1e-3;
}

NiftiHeader NiftiHeader::decode(std::span<const std::byte> bytes) {
  if (bytes.size() < size_1) throw Error(bytes.empty() ? "the file is empty" : "the file is too short to be NIfTI");
  NiftiHeader header;
  const auto declared = [&] { return read_number<std::int32_t>(bytes, 0, header.swapped); };
  header.swapped = declared() != size_1 && declared() != size_2;
  if (declared() != size_1 && declared() != size_2) throw Error("this is not a NIfTI file");
  const bool second_version = declared() == size_2;
  if (std::ssize(bytes) < declared()) throw Error("the file is cut short inside its header");

  const std::string_view magic(reinterpret_cast<const char*>(&bytes[second_version ? magic_2 : magic_1]), 2);
  if (magic != "n+" && magic != "ni") throw Error("this is an Analyze file, which does not say which side is left");
  header.pair = magic == "ni";
  for_each_field(header, second_version, [&]<class T>(std::span<double> values, std::size_t offset, T) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<double>(read_number<T>(bytes, offset + i * sizeof(T), header.swapped));
    }
  });
  const auto* name = reinterpret_cast<const char*>(&bytes[second_version ? intent_name_2 : intent_name_1]);
  header.intent_name.assign(name, strnlen(name, intent_name_size));
  if (!header.pair) header.vox_offset = std::max<double>(header.vox_offset, declared() + 4);
  return header;
}

std::vector<std::byte> NiftiHeader::encode() const {
  const bool second_version = std::ranges::max(dim) > INT16_MAX;
  const std::int32_t size = second_version ? size_2 : size_1;
  std::vector<std::byte> bytes(size + 4);
  std::memcpy(bytes.data(), &size, sizeof size);
  const std::string_view magic = second_version ? std::string_view("n+2\0\r\n\032\n", 8) : "n+1";
  std::ranges::copy(std::as_bytes(std::span(magic)), &bytes[second_version ? magic_2 : magic_1]);
  intent_name.copy(reinterpret_cast<char*>(&bytes[second_version ? intent_name_2 : intent_name_1]), intent_name_size);
  NiftiHeader fields = *this;
  fields.vox_offset = size + 4;
  for_each_field(fields, second_version, [&]<class T>(std::span<double> values, std::size_t offset, T) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto value = static_cast<T>(values[i]);
      std::memcpy(&bytes[offset + i * sizeof(T)], &value, sizeof(T));
    }
  });
  return bytes;
}

Geometry NiftiHeader::geometry(std::vector<std::string>& warnings) const {
  Geometry geometry{placement(warnings), Space::patient, {}};
  geometry.forms = std::make_shared<const NiftiForms>(NiftiForms{static_cast<int>(qform_code),
                                                                 static_cast<int>(sform_code),
                                                                 static_cast<int>(xyzt_units) & 7,
                                                                 dim[0] < 3 ? 2 : 3,
                                                                 {pixdim[0], pixdim[1], pixdim[2], pixdim[3]},
                                                                 quatern,
                                                                 srow});
  return geometry;
}

Affine NiftiHeader::placement(std::vector<std::string>& warnings) const {
  const int length_unit = static_cast<int>(xyzt_units) & 7;
  const double to_mm = length_unit == 1 ? 1000 : length_unit == 3 ? 0.001 : 1;
  const Affine from_sform = flipped(sform(*this), to_mm);
  const Affine from_qform = flipped(qform(*this), to_mm);
  const bool has_sform = sform_code > 0 && from_sform.invertible();
  const bool has_qform = qform_code > 0 && from_qform.invertible();
  if (!has_sform && !has_qform) {
    warnings.emplace_back("The file does not give its orientation, so left and right may be swapped.");
    return flipped(Geometry::patient(voxel_sizes(*this)).to_world, to_mm);
  }
  const Vec3 far_corner{dim[1], dim[2], dim[0] >= 3 ? dim[3] : 1};
  if (has_sform && has_qform &&
      length(from_sform(far_corner) - from_qform(far_corner)) + length(from_sform.origin - from_qform.origin) >
          length(from_sform.axes[0])) {
    warnings.emplace_back("The file's sform and qform disagree; the sform is used.");
  }
  if (!has_sform) return from_qform;
  if (has_qform) return from_sform;
  return with_stated_sizes(from_sform, voxel_sizes(*this) * to_mm, dim[0] >= 3 && dim[3] > 1 ? 3 : 2, warnings);
}

void NiftiHeader::set_geometry(const Geometry& geometry) {
  pixdim.fill(1);
  if (!geometry.forms) return place_anew(geometry, 1);
  const NiftiForms& forms = *geometry.forms;
  qform_code = forms.qform_code;
  sform_code = forms.sform_code;
  xyzt_units = forms.length_unit;
  std::ranges::copy(forms.pixdim, pixdim.begin());
  quatern = forms.quatern;
  srow = forms.srow;
  std::vector<std::string> said_before;
  // A part or a resampling of the file lies in the same space, such as MNI's, but elsewhere in it.
  if (placement(said_before) != geometry.to_world)
    place_anew(geometry, std::max(1, forms.sform_code > 0 ? forms.sform_code : forms.qform_code));
}

void NiftiHeader::describe(Metadata& metadata) const {
  metadata.intent = {static_cast<int>(intent_code), intent_p, intent_name};
  const int unit = static_cast<int>(xyzt_units) & 0x38;
  if (dim[0] < 4 || dim[4] < 2 || unit == 0 || unit > microseconds_unit || !(pixdim[4] > 0)) return;
  const double to_ms = unit == seconds_unit ? 1000 : unit == milliseconds_unit ? 1 : 0.001;
  metadata.frame_ms = to_seven_digits(pixdim[4] * to_ms);
  metadata.first_frame_ms = to_seven_digits(toffset * to_ms);
}

void NiftiHeader::set_description(const Metadata& metadata) {
  intent_code = metadata.intent.code;
  intent_p = metadata.intent.parameters;
  intent_name = metadata.intent.name;
  if (dim[4] < 2 || metadata.frame_ms == 0) return;
  xyzt_units += seconds_unit;
  pixdim[4] = metadata.frame_ms / 1000;
  toffset = metadata.first_frame_ms / 1000;
}

void NiftiHeader::place_anew(const Geometry& geometry, int space_code) {
  const Affine ras = flipped(geometry.to_world);
  const double handedness = ras.determinant() < 0 ? -1 : 1;
  const Vec3 x = unit(ras.axes[0]);
  const Vec3 y = unit(ras.axes[1]);
  const Vec3 z = unit(ras.axes[2]) * handedness;
  // A qform cannot hold shear, and a reader that prefers it would silently drop that.
  qform_code = has_right_angles(ras) ? space_code : 0;
  sform_code = space_code;
  xyzt_units = geometry.space == Space::patient ? 2 : 0;
  pixdim[0] = handedness;
  for (int i = 0; i < 3; ++i) {
    pixdim[1 + i] = length(ras.axes[i]);
    quatern[i] = qform_code > 0 ? quaternion(x, y, z)[i] : 0;
    quatern[3 + i] = ras.origin[i];
    srow[4 * i + 3] = ras.origin[i];
    for (int column = 0; column < 3; ++column) srow[4 * i + column] = ras.axes[column][i];
  }
}

}  // namespace tessera::io
