#pragma once

#include <string>

namespace tessera {

/// The processor's model and the vector instructions in use, such as "AMD EPYC, AVX-512".
std::string processor_name();

}  // namespace tessera
