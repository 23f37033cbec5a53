// Hashes by which the history knows data again. They are saved with the work, so every build must give the same.
#pragma once

#include "core/task/data.hpp"

namespace tessera {

/// MurmurHash64A (Appleby 2008), with the seed 0xC70F6907.
std::uint64_t murmur_hash(std::span<const std::byte> bytes);

/// Of its samples in all frames, even if the data is only one of them, and of the cut of regions.
std::uint64_t fingerprint_of(const Data& data);

/// Of where each label is and what it is called, whatever the sample type.
std::uint64_t fingerprint_of_labels(const Labels& labels);

std::uint64_t fingerprint_of_words(const std::vector<std::string>& words);

}  // namespace tessera
