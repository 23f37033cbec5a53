#include "core/image/identity.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {
namespace {

bool known_to_differ(const std::string& a, const std::string& b) { return !a.empty() && !b.empty() && a != b; }

/// The first form of a person's name, without the case, separators and padding in which writers differ.
std::string comparable_name(const std::string& name) {
  std::string letters = in_lower_case(name.substr(0, name.find('=')));
  std::erase_if(letters, [](char letter) { return letter == '^' || letter == ' ' || letter == ','; });
  return letters;
}

/// Empty if it belongs there.
std::string mismatch_between(const Identity& data, const Identity& image) {
  if (known_to_differ(data.patient_id, image.patient_id))
    return "is of another patient than the image (the Patient ID differs)";
  if (known_to_differ(comparable_name(data.patient_name), comparable_name(image.patient_name)))
    return "is of another patient than the image (the Patient's Name differs)";
  if (data.drawn && known_to_differ(data.frame_of_reference, image.frame_of_reference))
    return "was drawn in another frame of reference than the image's";
  return {};
}

}  // namespace

bool belongs_on(const Identity& data, const Identity& image) { return mismatch_between(data, image).empty(); }

void require_belongs_on(const Identity& data, const Identity& image) {
  if (const std::string mismatch = mismatch_between(data, image); !mismatch.empty())
    throw Error(text("it {}; use the series that it belongs to, or register the two and apply that", mismatch));
}

void require_made_from(const Identity& data, const Identity& image) {
  const bool has_tags = !data.patient_id.empty() || !data.patient_name.empty() || !data.frame_of_reference.empty();
  if (!has_tags && known_to_differ(data.digest, image.digest))
    throw Error(
        "the report beside it says that it was made from another patient or frame of reference than the image's; use "
        "the series that it belongs to, or register the two and apply that");
}

}  // namespace tessera
