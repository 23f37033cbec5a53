#include "io/jobs/streaming/sample_mosaic.hpp"

#include <cstring>
#include <set>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "core/labels/runs.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/jobs/load/load.hpp"

namespace tessera::io {
namespace {

constexpr int block_side = 192;
constexpr std::size_t scattered_blocks = 64, most_sampled_blocks = 400;

struct Block {
  Box box;
  std::map<std::string, Image> labels{};  ///< By parameter.
};

/// By a hash of their places, so that the first few are a fair sample.
using Blocks = std::map<std::uint64_t, Block>;

std::uint64_t key_of(Box block) { return scramble(std::uint64_t{1'000'003} * block.corner.y + block.corner.x); }

Box block_at(Voxel place, Box all) {
  const Voxel corner{place.x * block_side, place.y * block_side, 0};
  return {all.outer(corner),
          {std::min(block_side, all.size.x - corner.x), std::min(block_side, all.size.y - corner.y), 1}};
}

Extent blocks_in(Box all) { return {ceil_div(all.size.x, block_side), ceil_div(all.size.y, block_side), 1}; }

/// The place of a box of the scene, without samples.
Image window_of(const Image& scene, Box box) {
  Geometry geometry = scene.geometry();
  geometry.to_world.origin = geometry.to_world(centre_of(box.corner));
  Image window = Image::deferred(SampleType::uint8, box.size, geometry);
  window.metadata().window_in = std::make_shared<const RasterWindow>(scene.size(), scene.geometry(), box.corner);
  return window;
}

/// The blocks with samples, and what the samples' files say of their labels.
struct Survey {
  Blocks blocks;
  std::map<std::string, Labels> files;
  bool thinned = false;

  void add(const std::string& parameter, Labels labels, const Image& window, Box strip, std::size_t most) {
    const Image placed = as_wide_labels(on_grid_of(window, in_system_of(window, labels.image, Interpolation::nearest)));
    std::set<std::pair<int, int>> touched;
    for (const LabelRun& run : runs_of(placed)) {
      const Voxel start = strip.size.voxel(run.first);
      for (int x = start.x / block_side; x * block_side < start.x + run.count; ++x)
        touched.emplace(x, start.y / block_side);
    }
    for (const auto& [x, y] : touched) {
      const Box box = block_at({x, y, 0}, strip);
      blocks.try_emplace(key_of(box), Block{box}).first->second.labels[parameter] =
          cropped(placed, {strip.inner(box.corner), box.size});
      if (blocks.size() <= most) continue;
      blocks.erase(std::prev(blocks.end()));
      thinned = true;
    }
    labels.image = cropped(labels.image, {{}, {1, 1, 1}});
    files.insert_or_assign(parameter, labels);
  }
};

/// Images in the cells of a square, with a line of no data between them so that no segment joins two.
class Mosaic {
 public:
  Mosaic(std::size_t count, Geometry geometry)
      : columns_(static_cast<int>(std::ceil(std::sqrt(count)))),
        size_{columns_ * pitch, ceil_div(static_cast<int>(count), columns_) * pitch, 1},
        geometry_(std::move(geometry)) {}

  Image blank(SampleType type, int channels = 1) const {
    Image image(type, size_, geometry_, channels);
    std::ranges::fill(image.writable_bytes(), std::byte{0});
    return image;
  }

  void paste(const Image& block, int cell, Image& mosaic) const {
    const std::int64_t pixel = std::int64_t{block.channels()} * sample_size(block.type());
    std::byte* to = mosaic.writable_bytes().data();
    for (int y = 0; y < block.size().y; ++y)
      std::memcpy(to + pixel * size_.offset({cell % columns_ * pitch, cell / columns_ * pitch + y, 0}),
                  &block.bytes()[pixel * block.size().offset({0, y, 0})], pixel * block.size().x);
  }

  Image of_scene(const std::vector<Image>& blocks) const {
    Image mosaic = blank(blocks[0].type(), blocks[0].channels());
    Image validity = blank(SampleType::uint8);
    for (int cell = 0; const Image& block : blocks) {
      Image whole(SampleType::uint8, block.size());
      std::ranges::fill(whole.writable<std::uint8_t>(), 1);
      paste(block, cell, mosaic);
      paste(block.validity() ? *block.validity() : whole, cell, validity);
      ++cell;
    }
    mosaic.metadata() = blocks[0].metadata();
    mosaic.metadata().window_in = nullptr;
    mosaic.set_validity(validity);
    return mosaic;
  }

 private:
  static constexpr int pitch = block_side + 1;

  int columns_;
  Extent size_;
  Geometry geometry_;
};

Survey survey_samples(const Job& job, const LargeScene& scene, std::int64_t pixels, Context& context) {
  const Task& task = *job.task;
  const std::size_t most = std::clamp<std::size_t>(pixels / block_side / block_side, 4, most_sampled_blocks);
  const int rows = block_side * static_cast<int>(std::max<std::int64_t>(1, pixels / scene.box.size.x / block_side));
  Survey survey;
  for (const Parameter& parameter : task.parameters) {
    const Source* samples = job.find(parameter.name);
    if (!samples || std::ranges::count(task.streaming.value_or(Streaming()).samples, parameter.name) == 0) continue;
    for (int top = 0; top < scene.box.size.y; top += rows) {
      context.report("Looking for samples", 1.0 * top / scene.box.size.y);
      const Box strip{scene.box.outer({0, top, 0}), {scene.box.size.x, std::min(rows, scene.box.size.y - top), 1}};
      const Image window = window_of(scene.outline, strip);
      const Data labels = converted(load_argument(parameter, *samples, window, context), Kind::labels);
      survey.add(parameter.name, std::get<Labels>(labels), window, strip, most);
    }
  }
  return survey;
}

/// Blocks that have some data.
std::vector<Image> read_scattered(const LargeScene& scene, std::size_t wanted, Context& context) {
  Blocks all;
  const Extent grid = blocks_in(scene.box);
  for (std::int64_t i = 0; i < grid.count(); ++i)
    all[key_of(block_at(grid.voxel(i), scene.box))].box = block_at(grid.voxel(i), scene.box);
  std::vector<Image> blocks;
  for (const auto& entry : all) {
    const Image block = scene.found.read_part({entry.second.box}, context);
    if (summarise(block).valid_voxels > 0) blocks.push_back(block);
    if (blocks.size() == wanted) break;
  }
  if (blocks.empty()) throw Error("there are no pixels with data");
  return blocks;
}

}  // namespace

Job job_on_sample_mosaic(const Job& job, const LargeScene& scene, std::int64_t pixels,
                         std::vector<std::string>& warnings, Context& context) {
  const Survey survey = survey_samples(job, scene, pixels, context);
  if (survey.thinned)
    warnings.push_back(
        text("The samples are spread so widely that only {} blocks of {} pixels a side were used; check that every "
             "class is among them.",
             survey.blocks.size(), block_side));
  std::vector<Image> blocks;
  for (const auto& entry : survey.blocks) blocks.push_back(scene.found.read_part({entry.second.box}, context));
  if (blocks.empty())
    blocks =
        read_scattered(scene, std::clamp<std::size_t>(pixels / block_side / block_side, 4, scattered_blocks), context);
  const Mosaic mosaic(blocks.size(), scene.outline.geometry());

  Job sample = job;
  sample.sources[job.task->inputs[0].name] = {{job.input().name, Data(mosaic.of_scene(blocks))}};
  sample.arguments.set("roi", {});
  for (const Parameter& parameter : job.task->parameters) {
    if (parameter.kind != Kind::text) sample.sources.erase(parameter.name);
  }
  for (const auto& [parameter, file] : survey.files) {
    Labels labels = file;
    labels.image = mosaic.blank(SampleType::uint32);
    labels.image.metadata() = file.image.metadata();
    labels.image.metadata().covered = nullptr;
    for (int cell = 0; const auto& entry : survey.blocks) {
      if (entry.second.labels.contains(parameter)) mosaic.paste(entry.second.labels.at(parameter), cell, labels.image);
      ++cell;
    }
    sample.sources[parameter] = {{job.find(parameter)->name, Data(labels)}};
  }
  return sample;
}

}  // namespace tessera::io
