#include "io/jobs/streaming/blocks.hpp"

#include "core/image/crop.hpp"
#include "io/formats/raster/tiff_file.hpp"

namespace tessera::io {

std::vector<Box> blocks_of(Box all, std::int64_t bytes_for_each_pixel, std::int64_t room) {
  constexpr int least = gdal::TiffFile::block_rows;
  const Voxel end = all.outer({all.size.x, all.size.y, 0});
  Extent step{ceil_div(end.x, 4 * least) * 4 * least, 4 * least, 1};
  const auto fits = [&] {
    return std::min(step.x, all.size.x) * bytes_for_each_pixel * std::min(step.y, all.size.y) <= room;
  };
  while (!fits() && step.x > 4 * least) step.x = ceil_div(step.x, 8 * least) * 4 * least;
  while (!fits() && step.y > least) step = {std::max(step.x / 2, 2 * least), step.y / 2, 1};
  std::vector<Box> blocks;
  for (int y = all.corner.y; y < end.y; y += step.y - y % step.y) {
    for (int x = all.corner.x; x < end.x; x += step.x - x % step.x)
      blocks.push_back(
          {{x, y, 0}, {std::min(step.x - x % step.x, end.x - x), std::min(step.y - y % step.y, end.y - y), 1}});
  }
  return blocks;
}

void add_block(FinishedJob& whole, FinishedJob block) {
  if (!whole.task) {
    block.read = std::move(whole.read);
    whole = std::move(block);
    whole.outcome.result.products.clear();
    whole.request.inputs[0].data = cropped(whole.request.inputs[0].image(), {{}, {1, 1, 1}});
    return;
  }
  Outcome& all = whole.outcome;
  const Outcome& own = block.outcome;
  for (std::size_t i = 0; i < std::min(all.runs.size(), own.runs.size()); ++i) {
    all.runs[i].timing.upload_ms += own.runs[i].timing.upload_ms;
    all.runs[i].timing.download_ms += own.runs[i].timing.download_ms;
    all.runs[i].timing.total_ms += own.runs[i].timing.total_ms;
  }
  if (all.agreement && own.agreement && own.agreement->share < all.agreement->share) all.agreement = own.agreement;
}

void conclude_blocks(FinishedJob& whole, const Arguments& arguments, std::size_t blocks) {
  whole.outcome.result.set({"tiles", static_cast<std::int64_t>(blocks)});
  whole.outcome.result.set({"streamed", true});
  whole.request.arguments = arguments;
  whole.outcome.arguments = arguments;
  whole.in_strips = true;
}

}  // namespace tessera::io
