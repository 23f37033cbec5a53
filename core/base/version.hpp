#pragma once

namespace tessera {

const char* version();

}  // namespace tessera
