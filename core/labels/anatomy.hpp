// Common organs and findings, with their codes in SNOMED CT.
#pragma once

#include "core/labels/label_style.hpp"

namespace tessera {

/// The names that `coding_of` knows, to offer to a user.
std::vector<std::string> anatomy_names();

/// What a label is of: the codes that it came with, or else those of its name. That may be in any case and have a side
/// or a number, as "Kidney_L" has; one with a finding in it, such as "liver tumour 2", is that finding. Any other is
/// "Tissue".
Coding coding_of(const LabelStyle& style);

/// Whether it is an organ or a part of one.
bool is_anatomical(const Coding& coding);

}  // namespace tessera
