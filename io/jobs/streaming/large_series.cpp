#include "io/jobs/streaming/large_series.hpp"

#include "core/base/text.hpp"
#include "core/compute/host_loops.hpp"
#include "core/image/mask.hpp"
#include "core/image/parts.hpp"
#include "core/image/resample.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/raster/tiff_file.hpp"
#include "io/formats/save.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/result_names.hpp"
#include "io/jobs/streaming/blocks.hpp"

namespace tessera::io {
namespace {

std::int64_t bytes_in_pixel(const Image& series, std::size_t frames) {
  return static_cast<std::int64_t>(frames) * (series.channels() * sample_size(series.type()) + 1);
}

void paste(const Image& part, Voxel corner, Image& whole) {
  compute::HostLoops loops;
  compute::copy_box(loops, compute::bytes_on(loops, part), {{}, part.size()}, 1,
                    compute::bytes_of(whole, whole.writable_bytes().data()), corner);
}

/// Every so many pixels of a result, gathered from its blocks.
class Overview {
 public:
  explicit Overview(Box all) : all_(all), step_(ceil_div(std::max(all.size.x, all.size.y), 720)) {}

  void add(const Image& block, Voxel corner) {
    if (image_.empty()) start(block, corner);
    const auto values = image_.writable<float>();
    const SampleView view = block.view();
    for (std::int64_t i = 0; i < image_.size().count(); ++i) {
      const Voxel cell = image_.size().voxel(i);
      const Voxel at = Box{corner, block.size()}.inner(all_.outer({cell.x * step_, cell.y * step_, 0}));
      for (int band = 0; block.size().contains(at) && band < view.channels; ++band)
        values[i * view.channels + band] = view.at(block.size().offset(at), band);
    }
  }

  const Image& image() const { return image_; }

 private:
  void start(const Image& block, Voxel corner) {
    Geometry geometry = block.geometry();
    geometry.to_world = geometry.to_world * Affine{{{{1.0 * step_, 0, 0}, {0, 1.0 * step_, 0}, {0, 0, 1}}},
                                                   centre_of(all_.corner) - centre_of(corner)};
    image_ = Image(SampleType::float32, {ceil_div(all_.size.x, step_), ceil_div(all_.size.y, step_), 1}, geometry,
                   block.channels());
    image_.metadata() = block.metadata();
    std::ranges::fill(image_.writable<float>(), no_value);
  }

  Box all_;
  int step_;
  Image image_;
};

class PixelwiseStreamer {
 public:
  PixelwiseStreamer(const Job& job, const LargeScene& series, ResultsFolder& folder, const RunInMemory& run,
                    Context& context)
      : job_(job),
        task_(*job.task),
        series_(series),
        folder_(folder),
        run_(run),
        context_(context),
        arguments_(named_arguments(job)),
        frames_(task_.pixelwise.value().frames(series.outline, arguments_)),
        overview_(series.box) {}

  FinishedJob run() && {
    // The last block's results are written while the next is read.
    const std::int64_t room = std::min<std::int64_t>(available_memory() / 4, std::int64_t{3} << 29);
    const std::vector<Box> blocks = blocks_of(series_.box, bytes_in_pixel(series_.outline, frames_.size()), room);
    TaskResult last;
    for (std::size_t i = 0; i <= blocks.size(); ++i) {
      context_.report(text("Block {} of {}", std::min(i + 1, blocks.size()), blocks.size()),
                      static_cast<double>(i) / static_cast<double>(blocks.size()));
      TaskResult next;
      side_by_side({[&] {
                      if (i < blocks.size()) next = run_block(blocks[i]);
                    },
                    [&] {
                      if (i > 0) write(last, blocks[i - 1].corner);
                    }});
      last = std::move(next);
    }
    for (auto& file : files_) folder_.file(file.first).write([&](const Path&) { file.second.finish(); });
    if (Context quiet; job_.only.has(preview_name))
      write_png(picture_of(overview_.image(), {}, quiet), folder_.file(preview_name));
    conclude(blocks.size());
    return std::move(whole_);
  }

 private:
  TaskResult run_block(Box block) {
    Context quiet = context_.quiet();
    Job job = job_;
    job.arguments.set("roi", {});
    job.sources[task_.inputs[0].name] = {
        {job_.input().name, Data(series_.found.read_part({.box = block, .frames = frames_}, quiet))}};
    Request request = load_request(job, {}, quiet);
    if (const auto mask = request.arguments.find<NamedData>("mask")) {
      const Image& read = request.inputs[0].image();
      request.inputs[0].data = masked(read, on_grid_of(read, mask->image())).image;
      request.arguments.set("mask", {});
      std::ranges::move(files_behind(*mask), std::back_inserter(whole_.read));
    }
    RunOptions options = job_.options;
    options.fetch.reset();
    FinishedJob done = run_(job_for(task_, request, options), quiet);
    TaskResult result = done.outcome.result;
    tally(std::move(done), static_cast<double>(block.size.count()) / static_cast<double>(series_.box.size.count()));
    return result;
  }

  void tally(FinishedJob done, double share) {
    for (const Metric& figure : done.outcome.result.figures) {
      if (const auto* mean = std::get_if<double>(&figure.value)) means_[figure.key] += share * *mean;
    }
    add_block(whole_, std::move(done));
  }

  void write(const TaskResult& result, Voxel corner) {
    overview_.add(grid_of(result.products.at(0).data), corner);
    for (const Product& product : result.products) {
      const std::string name = product_file(task_.output(product.output), 0, 0, series_.outline);
      if (!job_.only.has(name) && !job_.passed_on.contains(product.output)) continue;
      const Image& block = grid_of(product.data);
      folder_.file(name).write([&](const Path& staged) {
        files_.try_emplace(name, staged, series_.outline.size(), series_.outline.geometry(), block, false)
            .first->second.write(block, corner);
      });
      streamed_[product.output] = name;
    }
  }

  void conclude(std::size_t blocks) {
    TaskResult& result = whole_.outcome.result;
    // The shares need not add up to exactly 1.
    for (const auto& [key, mean] : means_) result.set({key, std::round(mean * 1e12) / 1e12});
    task_.pixelwise.value().describe(result, series_.outline, arguments_);
    conclude_blocks(whole_, arguments_, blocks);
    whole_.streamed = streamed_;
  }

  const Job& job_;
  const Task& task_;
  const LargeScene& series_;
  ResultsFolder& folder_;
  const RunInMemory& run_;
  Context& context_;
  Arguments arguments_;
  std::vector<int> frames_;
  Overview overview_;
  std::map<std::string, gdal::TiffFile> files_;  ///< By name.
  std::map<std::string, std::string> streamed_;
  std::map<std::string, double> means_;
  FinishedJob whole_;
};

Image read_seasons(const Task& task, const LargeScene& series, Box box, Context& context) {
  Image all;
  Image validity(SampleType::uint8, box.size);
  std::ranges::fill(validity.writable<std::uint8_t>(), 1);
  for (const Box block :
       blocks_of(box, bytes_in_pixel(series.outline, series.outline.frames()), available_memory() / 8)) {
    const Image dates = series.found.read_part({block}, context);
    const Image seasons = task.seasons(dates, Device::cpu, context);
    if (all.empty()) {
      all = Image(seasons.type(), box.size, seasons.geometry(), seasons.channels());
      all.metadata() = seasons.metadata();
      all.metadata().files = dates.metadata().files;
      all.metadata().warnings = dates.metadata().warnings;
    }
    paste(seasons, box.inner(block.corner), all);
    if (seasons.validity()) paste(*seasons.validity(), box.inner(block.corner), validity);
  }
  all.set_validity(validity);
  return all;
}

}  // namespace

FinishedJob stream_pixelwise(const Job& job, const LargeScene& series, ResultsFolder& folder, const RunInMemory& run,
                             Context& context) {
  return about_file(job.input().name, [&] { return PixelwiseStreamer(job, series, folder, run, context).run(); });
}

LargeScene seasons_as_scene(const Task& task, const LargeScene& series, Context& context) {
  const Image pixel = read_seasons(task, series, {series.box.corner, {1, 1, 1}}, context);
  LargeScene scene{{},
                   Image::deferred(pixel.type(), series.outline.size(), series.outline.geometry(), pixel.channels()),
                   series.box};
  scene.outline.metadata().raster = true;
  scene.found.read_part = [&task, series](const ReadRegion& part, Context& reading) {
    return read_seasons(task, series, part.box, reading);
  };
  return scene;
}

}  // namespace tessera::io
