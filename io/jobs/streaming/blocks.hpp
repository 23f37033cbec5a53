// What the ways of going through a scene in blocks have in common.
#pragma once

#include "io/jobs/results/finished_job.hpp"

namespace tessera::io {

/// Boxes that lie on a lattice of the whole scene, so that none shares a tile of the output with another. They are as
/// tall as the tiles of products if `room` allows, since any lower would unpack those more than once.
std::vector<Box> blocks_of(Box all, std::int64_t bytes_for_each_pixel, std::int64_t room);

/// The first block's run stands for the whole, without its voxels, and the others add their times.
void add_block(FinishedJob& whole, FinishedJob block);

/// Marks it as streamed, with the arguments of the job itself.
void conclude_blocks(FinishedJob& whole, const Arguments& arguments, std::size_t blocks);

}  // namespace tessera::io
