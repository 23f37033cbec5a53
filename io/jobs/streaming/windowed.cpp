#include "io/jobs/streaming/windowed.hpp"

#include "core/base/text.hpp"
#include "core/image/mask.hpp"
#include "core/image/resample.hpp"
#include "core/labels/runs.hpp"
#include "io/formats/raster/tiff_file.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/result_names.hpp"
#include "io/jobs/streaming/blocks.hpp"
#include "io/jobs/streaming/sample_mosaic.hpp"
#include "io/jobs/streaming/strip_files.hpp"

namespace tessera::io {
namespace {

class WindowedStreamer {
 public:
  WindowedStreamer(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run,
                   Context& context)
      : job_(job),
        task_(*job.task),
        output_(task_.outputs.at(0)),
        scene_(scene),
        folder_(folder),
        run_(run),
        context_(context),
        raster_name_(product_file(output_, 0, 0, scene.outline)) {}

  FinishedJob run() && {
    const std::int64_t room = std::min<std::int64_t>(available_memory() / 8, 1 << 28);
    const std::int64_t bytes_in_pixel =
        8 + std::int64_t{sample_size(scene_.outline.type())} * scene_.outline.channels();
    const std::vector<Box> blocks = blocks_of(scene_.box, bytes_in_pixel, room);
    calibrate(room / bytes_in_pixel);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      context_.report(text("Block {} of {}", i + 1, blocks.size()),
                      static_cast<double>(i) / static_cast<double>(blocks.size()));
      run_block(blocks[i]);
    }
    context_.report("Finishing the files", 1);
    finish_files();
    conclude(blocks.size());
    return std::move(whole_);
  }

 private:
  void calibrate(std::int64_t pixels) {
    std::vector<std::string> unused;
    Request request = load_request(job_on_sample_mosaic(job_, scene_, pixels, unused, context_), {}, context_);
    sample_ = request.inputs[0].image();
    Geometry geometry = scene_.outline.geometry();
    geometry.to_world.origin = geometry.to_world(centre_of(scene_.box.corner));
    request.inputs[0].data =
        Image::deferred(scene_.outline.type(), scene_.box.size, geometry, scene_.outline.channels());
    margin_ = task_.windowed.value().margin(request);
  }

  /// The block with its margin, as far as the chosen part of the scene goes.
  Request request_for(Box block) {
    const Box around = widened({scene_.box.inner(block.corner), block.size}, {margin_, margin_, 0}, scene_.box.size);
    const Box read{scene_.box.outer(around.corner), around.size};
    Context quiet = context_.quiet();
    Job job = job_;
    job.arguments.set("roi", {});
    job.sources[task_.inputs[0].name] = {{job_.input().name, Data(scene_.found.read_part({read}, quiet))}};
    Request request = load_request(job, {}, quiet);
    if (const auto mask = request.arguments.find<NamedData>("mask")) {
      const Image& part = request.inputs[0].image();
      request.inputs[0].data = masked(part, on_grid_of(part, mask->image())).image;
      request.arguments.set("mask", {});
      if (!whole_.task) whole_.read = files_behind(*mask);
    }
    request.purpose.block = {scene_.box.size, around.corner, {read.inner(block.corner), block.size}, sample_};
    return request;
  }

  void run_block(Box block) {
    const Request request = request_for(block);
    RunOptions options = job_.options;
    options.gpu_start_ms = 0;
    Context quiet = context_.quiet();
    FinishedJob done = run_(job_for(task_, request, options), quiet);
    const auto labels = done.outcome.result.get<Labels>(output_.name);
    legend_ = labels.styles;
    count(labels.image);
    if (job_.only.has(raster_name_) || job_.passed_on.contains(output_.name)) write(labels.image, block.corner);
    const Voxel middle = scene_.box.outer({scene_.box.size.x / 2, scene_.box.size.y / 2, 0});
    if (block.contains(middle) && job_.only.has(preview_name)) {
      const Image under = cropped(request.inputs[0].image(), request.purpose.block.value().wanted);
      write_square_preview(task_, under, done.outcome.result, block.inner(middle), folder_);
    }
    add_block(whole_, std::move(done));
  }

  void count(const Image& labels) {
    for (const LabelRun& run : runs_of(labels)) {
      pixels_[run.label] += run.count;
      areas_[run.label] += run.count * area_of_pixel(labels.geometry(), labels.size().voxel(run.first));
    }
  }

  Path plain_raster() const { return folder_.transaction().scratch() / raster_name_; }

  void write(const Image& labels, Voxel corner) {
    folder_.file(raster_name_).write([&](const Path&) {
      if (!raster_) raster_.emplace(plain_raster(), scene_.outline.size(), scene_.outline.geometry(), labels, true);
      raster_->write(labels, corner);
    });
  }

  Table areas() const {
    Table table{{{"label", {}}, {"name", {}}, {"pixels", {}}, {"area_m2", {}}}};
    for (const auto& [label, pixels] : pixels_) {
      table.columns[0].values.push_back(label);
      table.columns[1].words.push_back(legend_.at(label).name);
      table.columns[2].values.push_back(static_cast<double>(pixels));
      table.columns[3].values.push_back(areas_.at(label));
    }
    if (!scene_.outline.geometry().ground) table.columns.pop_back();
    return table;
  }

  void finish_files() {
    if (const std::string name = output_.table + ".csv"; job_.only.has(name)) write_table(areas(), folder_.file(name));
    if (!raster_) return;
    folder_.file(raster_name_).write([&](const Path&) { raster_->finish(); });
    write_finished_classes(plain_raster(), legend_, folder_.file(raster_name_));
    whole_.streamed[output_.name] = raster_name_;
  }

  void conclude(std::size_t blocks) {
    TaskResult& result = whole_.outcome.result;
    task_.windowed.value().describe(result, pixels_);
    result.summary += text(", in {} blocks", blocks);
    conclude_blocks(whole_, named_arguments(job_), blocks);
  }

  const Job& job_;
  const Task& task_;
  const Output& output_;
  const LargeScene& scene_;
  ResultsFolder& folder_;
  const RunInMemory& run_;
  Context& context_;
  std::string raster_name_;
  Image sample_;
  int margin_ = 0;
  std::optional<gdal::TiffFile> raster_;
  LabelStyles legend_;
  std::map<Label, std::int64_t> pixels_;
  std::map<Label, double> areas_;
  FinishedJob whole_;
};

}  // namespace

FinishedJob stream_windowed(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run,
                            Context& context) {
  return about_file(job.input().name, [&] { return WindowedStreamer(job, scene, folder, run, context).run(); });
}

}  // namespace tessera::io
