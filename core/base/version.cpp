#include "core/base/version.hpp"

namespace tessera {

const char* version() { return TESSERA_VERSION; }

}  // namespace tessera
