#pragma once

#include "core/image/transform.hpp"
#include "core/labels/lesions.hpp"

namespace tessera::recist {

/// Gives each lesion of `second` the number and UID of the one of `first` that it overlaps most, or else lies nearest
/// to, or else a number after all those. `transform` leads from the first scan to the second. Returns the fates of all.
std::map<std::string, Fate> pair_lesions(const Lesions& first, Lesions& second, const Transform& transform,
                                         const Image& first_scan, const Image& second_scan);

/// Takes the specks out of a visit that has been paired, but for those that are all that is left of a lesion. Returns
/// how many.
std::size_t drop_stray_specks(Lesions& second, std::map<std::string, Fate>& fates);

}  // namespace tessera::recist
