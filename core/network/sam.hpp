// Segment Anything 2.1 (Ravi et al. 2025) with the tiny Hiera encoder (Ryali et al. 2023), as four networks.
//
// Each is made for square pictures of one `side`, a multiple of 128. With n = side / 16, an embedding has n x n cells
// and a mask 4n x 4n logits. The paper has a side of 1024; slices do as well at 512, in a fifth of the time.
#pragma once

#include "core/network/runtime.hpp"

namespace tessera::network::sam {

constexpr std::int64_t width = 256, memory_width = 64;
/// The first mask is for prompts that leave no doubt. The others are three readings of a single click.
constexpr std::int64_t mask_count = 4;

enum class PointKind : std::uint8_t { outside, inside, first_corner, second_corner, none };

/// The slot of the memory of a slice that was prompted. That of any other is its distance less 1.
constexpr std::int64_t prompted_slot = 6;

/// From `image` [1, 3, side, side] to `embedding` [1, n, n, width], and the finer features `fine8` and `fine4`.
Design encoder(std::int64_t side);

/// From those three, `points` [1, k, 2] as x and y in the picture, their `kinds` [1, k], the logits `earlier`
/// [1, 1, 4n, 4n] of the last prompts, and `has_earlier` [1], to the logits `masks` [4, 4n, 4n], the expected IoU of
/// each as `scores` [4], their `pointers` [4, width], and a logit for the object being `present` [1].
Design decoder(std::int64_t side);

/// From an `embedding` and the logits of its `mask` [1, 1, 4n, 4n], which are multiplied by `sharpness` [1], to a
/// `memory` [1, n n, memory_width].
Design memory_encoder(std::int64_t side);

/// From an `embedding`, `memories` [m, n n, memory_width] with their `slots` [m], and `pointers` [p, width] with their
/// `distances` [p, 1] in slices, to the embedding that the decoder is to take in its place, `recalled`.
Design memory_attention(std::int64_t side);

}  // namespace tessera::network::sam
