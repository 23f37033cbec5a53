// Running the programs as their users do.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace tessera::bench {

using Words = std::vector<std::string>;

std::string beside_this_program(const char* name);

/// Returns the milliseconds from a program's start to its end, and throws if it fails. While it runs, `meanwhile` is
/// called over and over with its process number.
double execute(Words words, const std::function<void(int)>& meanwhile = {});

/// Writes an image as a user would have it: NIfTI that gzip itself has packed, or for a scene a GeoTIFF.
std::string as_file(const Image& image, const std::filesystem::path& stem);

}  // namespace tessera::bench
