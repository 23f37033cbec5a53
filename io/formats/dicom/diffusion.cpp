#include <sstream>

#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/private_tags.hpp"

namespace tessera::io {
namespace {

/// One creator's block of private tags.
struct PrivateBlock {
  Tags tags;
  Uint16 group;
  const char* creator;

  std::vector<double> numbers(Uint16 element, DcmEVR type) const {
    const auto tag = private_tag(tags, group, creator, element);
    return tag ? private_numbers(tags, *tag, type) : std::vector<double>();
  }
  std::optional<double> number(Uint16 element, DcmEVR type) const {
    const std::vector<double> all = numbers(element, type);
    return all.empty() || !std::isfinite(all[0]) ? std::nullopt : std::optional(all[0]);
  }
  /// From the three doubles of an element.
  Vec3 vector(Uint16 element) const {
    const std::vector<double> all = numbers(element, EVR_FD);
    return all.size() == 3 ? Vec3{all[0], all[1], all[2]} : Vec3();
  }
  /// From three elements in a row.
  Vec3 components(Uint16 first, DcmEVR type) const {
    return {number(first, type).value_or(0), number(first + 1, type).value_or(0), number(first + 2, type).value_or(0)};
  }
};

/// From a direction along a slice's rows, columns and normal.
Vec3 in_patient(Vec3 direction, const Slice& slice) {
  return Affine{{slice.along_row, slice.along_column, slice.normal()}, {}}.direction(direction);
}

bool is_axial(const Slice& slice) { return slice.normal().z > std::sqrt(0.5); }

bool is_encoded_along(const char* axis, Tags top) { return top.text(DCM_InPlanePhaseEncodingDirection) == axis; }

/// Canon writes "b=1500(-0.445,0.000,0.895)" as a comment, with the direction along phase, frequency and slice.
Vec3 direction_of_canon(Tags top, const Slice& slice) {
  const std::string comment = top.text(DCM_ImageComments);
  std::istringstream words(comment.starts_with("b=") ? comment.substr(comment.find('(') + 1) : "");
  Vec3 logical;
  char comma = 0;
  if (!(words >> logical.x >> comma >> logical.y >> comma >> logical.z)) return {};
  if (is_encoded_along("COL", top) && is_axial(slice)) return in_patient({-logical.y, -logical.x, logical.z}, slice);
  const bool sagittal = slice.normal().x < -std::sqrt(0.5);
  return is_encoded_along("ROW", top) && sagittal ? in_patient({logical.x, -logical.y, -logical.z}, slice) : Vec3();
}

std::optional<Weighting> gradient_of_siemens(Tags top) {
  const PrivateBlock header{top, 0x0019, "SIEMENS MR HEADER"};
  if (const auto b_value = header.number(0x0C, EVR_IS)) return Weighting{*b_value, header.vector(0x0E)};
  const std::vector<double> b_value = csa_numbers(top, "B_value");
  if (b_value.empty()) return {};
  std::vector<double> direction = csa_numbers(top, "DiffusionGradientDirection");
  direction.resize(3);
  return Weighting{b_value[0], {direction[0], direction[1], direction[2]}};
}

/// GE gives the direction along the axes of frequency, phase and slice. Where those point is known only for axial
/// slices that are phase-encoded along the columns.
std::optional<Weighting> gradient_of_ge(Tags top, const Slice& slice) {
  const auto stated = PrivateBlock{top, 0x0043, "GEMS_PARM_01"}.number(0x39, EVR_IS);
  if (!stated || top.text(DCM_ScanningSequence).find("EP") == std::string::npos) return {};
  // Some releases add a flag of a thousand million. Lower shells have the highest b-value and shorter vectors.
  double b_value = std::fmod(*stated, 1e5);
  const Vec3 logical = PrivateBlock{top, 0x0019, "GEMS_ACQU_01"}.components(0xBB, EVR_DS);
  if (length(logical) > 0.03 && length(logical) < 0.97) b_value *= dot(logical, logical);
  if (!is_encoded_along("COL", top) || !is_axial(slice)) return Weighting{b_value};
  return Weighting{b_value, in_patient({logical.x, logical.y, -logical.z}, slice)};
}

std::optional<Weighting> gradient_as_stated(Groups groups, const Slice& slice) {
  const Tags top = groups.top;
  const Tags diffusion = groups[DCM_MRDiffusionSequence];
  const Tags nested = diffusion[DCM_DiffusionGradientDirectionSequence];
  const auto b_value = diffusion.number(DCM_DiffusionBValue);
  const auto direction = (nested ? nested : diffusion).vector(DCM_DiffusionGradientOrientation);
  if (b_value && direction) return Weighting{*b_value, *direction};
  if (const auto siemens = gradient_of_siemens(top)) return siemens;
  if (const auto ge = gradient_of_ge(top, slice)) return ge;
  if (const auto factor = PrivateBlock{top, 0x2001, "Philips Imaging DD 001"}.number(0x03, EVR_FL))
    return Weighting{*factor, PrivateBlock{top, 0x2005, "Philips MR Imaging DD 001"}.components(0xB0, EVR_FL)};
  const PrivateBlock united{top, 0x0065, "Image Private Header"};
  if (const auto factor = united.number(0x09, EVR_FD))
    return Weighting{*factor, in_patient(united.vector(0x37), slice)};
  return b_value ? std::optional(Weighting{*b_value, direction_of_canon(top, slice)}) : std::nullopt;
}

}  // namespace

std::optional<Weighting> gradient_of(Groups groups, const Slice& slice) {
  std::optional<Weighting> gradient = gradient_as_stated(groups, slice);
  if (!gradient) return {};
  // Siemens marks a trace image with components below -1.
  const double size = length(gradient->direction);
  gradient->direction = gradient->b_value > 0 && size > 0.03 && size < 1.1 ? unit(gradient->direction) : Vec3();
  return gradient;
}

}  // namespace tessera::io
