// Published weights on this computer. They are kept in Hugging Face's own cache, which other programs share.
#pragma once

#include <optional>

#include "core/network/pretrained.hpp"
#include "core/task/context.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// As HF_HUB_CACHE, HF_HOME or XDG_CACHE_HOME give it.
Path hub_cache();

/// Where they are fetched from: HF_ENDPOINT, or else Hugging Face.
std::string hub_address();

/// Whether HF_HUB_OFFLINE forbids that.
bool is_hub_offline();

/// Their file in the cache, if there is one. It has not been checked.
std::optional<Path> find_weights(const network::Pretrained& weights);

/// Whether they are in the cache, and as published.
bool has_sound_weights(const network::Pretrained& weights);

/// "ready", "damaged" or "not fetched".
const char* state_of(const network::Pretrained& weights);

/// The line that tells a user of a download that begins.
std::string fetching_text(const network::Pretrained& weights);

/// "facebook/dinov2-small (88 MB, Apache-2.0)".
std::string weights_text(const network::Pretrained& weights);

/// Brings them into the cache and returns their file, unless they are there and sound. A download that was broken off
/// carries on. Only the name of the file is sent. Throws an Error that says what to do.
Path fetch_weights(const network::Pretrained& weights, Context& context);

/// The same from a file, or a folder that holds model.safetensors.
Path import_weights(const network::Pretrained& weights, const Path& from);

/// Removes their file and any part of a download, and no other. Returns whether there was anything.
bool remove_weights(const network::Pretrained& weights);

}  // namespace tessera::io
