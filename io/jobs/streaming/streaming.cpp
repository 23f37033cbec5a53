#include "io/jobs/streaming/streaming.hpp"

#include <set>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/mask.hpp"
#include "core/image/resample.hpp"
#include "core/labels/runs.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/streaming/sample_mosaic.hpp"
#include "io/jobs/streaming/strip_files.hpp"
#include "io/jobs/streaming/strip_reader.hpp"

namespace tessera::io {
namespace {

/// With fewer rows than this, too many objects would be taller than a strip.
constexpr int fewest_rows = 128;

/// A strip takes its graph or its table, its polygons, and the rows that wait to be written.
std::int64_t bytes_for_each_pixel(const Image& scene) {
  return 200 + (sample_size(scene.type()) > 2 ? 44 : 24) * scene.channels();
}

std::int64_t pixels_in_strip(const Image& scene, std::int64_t room) {
  return std::min<std::int64_t>(room / bytes_for_each_pixel(scene), 1 << 26);
}

std::vector<Labels> levels_in(const Data& units) {
  const auto* regions = std::get_if<Regions>(&units);
  if (!regions) return {std::get<Labels>(units)};
  std::vector<Labels> levels;
  for (const Regions& level : levels_of(*regions)) levels.push_back(flattened(level));
  return levels;
}

class Streamer {
 public:
  Streamer(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run, Context& context)
      : job_(job),
        task_(*job.task),
        streaming_(task_.streaming.value()),
        scene_(scene),
        folder_(folder),
        run_(run),
        context_(context),
        reader_(scene),
        files_(job, scene.outline, folder) {}

  FinishedJob run() && {
    const std::int64_t room = available_memory();
    require_streamable(job_, scene_.outline, scene_.box.size, room);
    const std::int64_t pixels = pixels_in_strip(scene_.outline, room);
    std::vector<std::string> warnings;
    calibrate(pixels, warnings);
    const auto rows = static_cast<int>(pixels / scene_.box.size.x);
    for (int top = 0; top < scene_.box.size.y;) top += advance(top, std::min(rows, scene_.box.size.y - top));
    context_.report("Finishing the files", 1);
    std::exchange(write_last_strip_, {})();
    files_.finish(context_.stop);
    warnings.insert(warnings.begin(), of_files_.begin(), of_files_.end());
    conclude(warnings);
    return std::move(whole_);
  }

 private:
  /// Settles the job of every strip, and its device.
  void calibrate(std::int64_t pixels, std::vector<std::string>& warnings) {
    Job sample = job_on_sample_mosaic(job_, scene_, pixels, warnings, context_);
    sample.options.gpu_start_ms = 0;
    if (sample.options.device == DeviceChoice::both) sample.options.device = DeviceChoice::automatic;
    whole_ = run_(sample, context_);
    note_files(whole_.request);
    of_strips_ = job_;
    streaming_.calibrate(of_strips_, whole_.outcome.result);
    of_strips_.arguments.set("roi", {});
    // The units and the main output are counted for the report, and only outputs with voxels come from strips.
    of_strips_.purpose.unwanted = unwanted_outputs(job_);
    for (const Output& output : task_.outputs) {
      if (output.kind == Kind::table || output.kind == Kind::text) of_strips_.purpose.unwanted.insert(output.name);
    }
    for (const std::string& counted : {streaming_.units, task_.outputs[0].name})
      of_strips_.purpose.unwanted.erase(counted);
    const bool on_gpu = whole_.outcome.runs[0].device == Device::gpu;
    of_strips_.options = {.device = on_gpu ? DeviceChoice::gpu : DeviceChoice::cpu, .threads = job_.options.threads};
  }

  /// Takes the data from what is outside the mask or was kept before. Returns whether any is left.
  bool leave_out_the_rest(Request& request) const {
    auto& strip = std::get<Image>(request.inputs[0].data);
    const auto mask = request.arguments.find<NamedData>("mask");
    request.arguments.set("mask", {});
    Image wanted(SampleType::uint8, strip.size(), strip.geometry());
    const auto is_wanted = wanted.writable<std::uint8_t>();
    const SampleView view = strip.view();
    parallel_each(std::ssize(is_wanted), 1 << 16, [&](std::int64_t i) {
      const bool done = i < std::ssize(done_) && done_[i] != 0;
      is_wanted[i] = !done && has_value(view.at(i)) ? 1 : 0;
    });
    Masked rest = masked(strip, wanted);
    if (mask) rest = masked(rest.image, on_grid_of(strip, mask->image()));
    strip = rest.image;
    return rest.box.size.count() > 0;
  }

  /// Works on a strip while the last is written and the next is read. Returns how many rows are finished.
  int advance(int top, int rows) {
    context_.report(text("Strip {}", strips_ + 1), 1.0 * top / scene_.box.size.y);
    Context reading = context_.quiet();
    Image strip = reader_.take(top, rows, reading);
    int finished = 0;
    side_by_side({[&] { finished = run_strip(std::move(strip), top); }, std::exchange(write_last_strip_, [] {}),
                  [&] { reader_.read_after(top, rows, reading); }});
    return finished;
  }

  /// Returns how many rows are finished, and leaves their writing for later.
  int run_strip(Image read, int top) {
    Context quiet = context_.quiet();
    const int rows = read.size().y;
    Job job = of_strips_;
    job.sources[task_.inputs[0].name] = {{job_.input().name, Data(std::move(read))}};
    Request request = load_request(job, {}, quiet);
    job.sources.clear();
    if (strips_ == 0) note_files(request);
    if (!leave_out_the_rest(request)) {
      done_.clear();
      return rows;
    }
    const Outcome outcome = run_(job_for(task_, request, job.options), quiet).outcome;
    add_time(outcome.runs[0].timing);
    const Image& strip = request.inputs[0].image();
    if (strips_++ == 0 && job_.only.has(preview_name)) write_preview(strip, outcome.result);
    const KeptObjects kept =
        keep_finished(levels_in(outcome.result.at(streaming_.units)), top + rows == scene_.box.size.y);
    write_last_strip_ = [=, this, result = outcome.result] {
      files_.add(strip, scene_.box.outer({0, top, 0}), result, kept, context_.stop);
    };
    cut_ += kept.cut;
    const std::int64_t finished = strip.size().offset({0, kept.finished_rows});
    const auto below = kept.levels[0].image.samples<Label>().subspan(finished);
    done_.erase(done_.begin(), done_.begin() + std::min(finished, std::ssize(done_)));
    done_.resize(below.size());
    for (std::size_t i = 0; i < below.size(); ++i) done_[i] |= below[i] != 0 ? 1 : 0;
    return kept.finished_rows;
  }

  void note_files(const Request& request) {
    for (const std::string& warning : warnings_of(request)) of_files_.insert(warning);
    std::ranges::move(files_read_for(request), std::back_inserter(whole_.read));
  }

  void add_time(const Timing& strip) {
    Timing& all = whole_.outcome.runs[0].timing;
    all.upload_ms += strip.upload_ms;
    all.download_ms += strip.download_ms;
    all.total_ms += strip.total_ms;
  }

  void write_preview(const Image& strip, const TaskResult& result) const {
    const Box data = box_around(runs_of(*strip.validity()), strip.size());
    write_square_preview(task_, strip, result, data.outer({data.size.x / 2, data.size.y / 2, 0}), folder_);
  }

  void conclude(const std::vector<std::string>& warnings) {
    TaskResult& result = whole_.outcome.result;
    streaming_.conclude(result, files_.counts(), files_.areas());
    result.set({"tiles", std::int64_t{strips_}});
    result.set({"streamed", true});
    result.set({"cut_by_strips", std::int64_t{cut_}});
    result.summary += text(", in {} strips", strips_);
    result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
    result.warnings.emplace_back(
        "The scene did not fit in memory and was done in strips, so the labels may differ from those of an untiled "
        "run. Defaults and any accuracy come from blocks of it.");
    if (cut_ > 0)
      result.warnings.push_back(
          text("{} objects were taller than a strip, and end at its edge. More memory avoids that.", cut_));
    whole_.request.arguments = named_arguments(job_);
    for (const auto& [name, value] : whole_.request.arguments.values()) {
      if (whole_.request.arguments.has(name)) whole_.outcome.arguments.set(name, value);
    }
    std::get<Image>(whole_.request.inputs[0].data).metadata().warnings.clear();
    whole_.in_strips = true;
    const std::vector<std::string> staged = folder_.staged();
    for (const Output& output : task_.outputs) {
      const std::string file = product_file(output, 0, 0, scene_.outline);
      if (std::ranges::count(staged, file) > 0) whole_.streamed[output.name] = file;
    }
  }

  const Job& job_;
  const Task& task_;
  const Streaming& streaming_;
  const LargeScene& scene_;
  ResultsFolder& folder_;
  const RunInMemory& run_;
  Context& context_;
  StripReader reader_;
  StripFiles files_;
  std::function<void()> write_last_strip_ = [] {};
  FinishedJob whole_;  ///< The calibration run, which is brought up to date.
  Job of_strips_;
  std::set<std::string> of_files_;  ///< Their warnings.
  std::vector<std::uint8_t> done_;  ///< 1 where the next strip's pixels have been kept already.
  int strips_ = 0, cut_ = 0;
};

}  // namespace

bool needs_streaming(const Image& scene, Extent box, std::int64_t room) {
  return box.count() > 1'000'000'000 || box.count() * (36 + 4 * scene.channels()) > room;
}

void require_streamable(const Job& job, const Image& scene, Extent box, std::int64_t room) {
  for (const std::string& name : job.task->streaming.value().refused) {
    if (!job.arguments.has(name) && !job.find(name)) continue;
    throw OutOfMemory(
        text("the scene does not fit in memory, and --{} needs it whole; leave that out, or work on a part with --roi",
             name));
  }
  const std::int64_t least = std::int64_t{std::min(fewest_rows, box.y)} * box.x;
  if (pixels_in_strip(scene, room) >= least) return;
  const std::int64_t needed = least * bytes_for_each_pixel(scene);
  throw OutOfMemory(text(
      "even in strips this needs {} of memory, and only {} can be had; raise the limit, or work on a part with --roi",
      bytes_text(needed + needed / 100), bytes_text(std::max<std::int64_t>(room, 0))));
}

FinishedJob stream(const Job& job, const LargeScene& scene, ResultsFolder& folder, const RunInMemory& run,
                   Context& context) {
  return about_file(job.input().name, [&] { return Streamer(job, scene, folder, run, context).run(); });
}

}  // namespace tessera::io
