// Files of published weights, in the safetensors format.
#pragma once

#include "core/network/pretrained.hpp"
#include "core/network/tensor.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Throws an Error that says how it differs, unless the file is the published one to the last bit. One that has passed
/// is not read again until it changes.
void require_published(const Path& file, const network::Pretrained& weights);

/// The tensors of a file that has passed that check, by name. They stay in the file, which is mapped into memory.
network::Tensors read_weights(const Path& file);

}  // namespace tessera::io
