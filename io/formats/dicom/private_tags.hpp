// What scanners keep outside the standard's tags.
#pragma once

#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// The tag of an element in the block that a creator has reserved in a group, if it has.
std::optional<DcmTagKey> private_tag(Tags tags, Uint16 group, std::string_view creator, Uint16 element);

/// A private value that is text, whether or not its file says so.
std::string private_text(Tags tags, const DcmTagKey& tag);

/// The numbers of a private value. `type` is what its maker stores there: FD, FL, or one that is text. A file with
/// implicit types, or one that has passed through such a form, holds only the bytes.
std::vector<double> private_numbers(Tags tags, const DcmTagKey& tag, DcmEVR type);

/// The numbers of one entry of the Siemens CSA image header, in its "SV10" form.
std::vector<double> csa_numbers(Tags tags, std::string_view wanted);

}  // namespace tessera::io
