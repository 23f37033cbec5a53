#pragma once

#include "io/pacs/association.hpp"

namespace tessera::pacs {

/// A query at "STUDY", "SERIES" or "IMAGE" level. A key with an empty value matches all, and asks for the server's.
DcmDataset query_of(const char* level, const std::vector<std::pair<DcmTagKey, std::string>>& keys);

}  // namespace tessera::pacs
