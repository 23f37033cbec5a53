#include "core/task/over_frames.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/task/cache.hpp"
#include "core/task/part_steps.hpp"
#include "core/task/ports.hpp"

namespace tessera {
namespace {

/// The first data with several frames that the task takes singly, or null.
const NamedData* series_of(const Task& task, const Request& request) {
  if (task.takes_seasons_of(request.inputs[0].image())) return nullptr;
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    if (!task.inputs[i].all_frames && frames_in(request.inputs[i].data) > 1) return &request.inputs[i];
  }
  const Parameter* values = task.values_parameter();
  if (!values || !request.arguments.has(values->name)) return nullptr;
  const auto& image = request.arguments.get<NamedData>(values->name);
  return frames_in(image.data) > 1 ? &image : nullptr;
}

/// While it lives, a context reports the progress of one frame as a part of all, and shows no previews.
class FrameProgress {
 public:
  FrameProgress(Context& context, std::string title, int frame, int frames)
      : context_(context), on_progress_(context.on_progress), on_preview_(std::exchange(context.on_preview, {})) {
    if (!on_progress_) return;
    context.on_progress = [this, stage = std::move(title), frame, frames](const Progress& own) {
      on_progress_({stage, (frame + own.fraction) / frames, {}});
    };
  }
  ~FrameProgress() {
    context_.on_progress = on_progress_;
    context_.on_preview = on_preview_;
  }
  FrameProgress(const FrameProgress&) = delete;
  FrameProgress& operator=(const FrameProgress&) = delete;

 private:
  Context& context_;
  decltype(Context::on_progress) on_progress_;
  decltype(Context::on_preview) on_preview_;
};

TaskResult run_once(const Task& task, const Request& request, Device device, Context& context) {
  TaskResult result = task.run(request, device, context);
  std::erase_if(result.products, [&](const Product& product) { return !request.purpose.wants(product.output); });
  check_products(task, request.purpose, result.products);
  return result;
}

TaskResult run_on_seasons(const Task& task, Request request, Device device, Context& context) {
  request.series = request.inputs[0].image();
  const Image seasons = cached(context.resources.cache, CacheKey(request.series).with("seasons"),
                               [&] { return task.seasons(request.series, device, context); });
  request.inputs[0].data = seasons;
  TaskResult result = run_once(task, request, device, context);
  result.summary = text("By the seasons of {} dates: {}", request.series.frames(), result.summary);
  result.seasons = seasons;
  return result;
}

/// A tree of regions is of one frame alone, and large.
std::vector<Product> without_trees(const std::vector<Product>& products) {
  std::vector<Product> plain;
  for (const Product& product : products) {
    const auto* regions = std::get_if<Regions>(&product.data);
    if (!regions) plain.push_back(product);
    for (int level = 1; const Regions& cut : regions ? levels_of(*regions) : std::vector<Regions>()) {
      plain.push_back({product.output, flattened(cut), level == 1 ? 0 : level, product.title});
      ++level;
    }
  }
  return plain;
}

TaskResult run_on_frame(const Task& task, const Request& request, int frame, Device device, Context& context) {
  const int number = request.purpose.first_frame_number + frame;
  const FrameProgress progress(context, text("Frame {}", number), frame, runs_needed(task, request));
  context.report({}, 0);
  Request own = request_for_frame(task, request, frame);
  own.purpose.final_cut = true;
  try {
    TaskResult result = run_once(task, own, device, context);
    result.products = without_trees(result.products);
    return result;
  } catch (const UsageError&) {
    throw;
  } catch (const GpuFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.lacks_memory()) throw;
    throw Error(text("in frame {}: {}", number, error.what()));
  }
}

/// Joins what one output gave for each frame.
class FrameJoiner {
 public:
  FrameJoiner(const Image& series, int first_number, Context& context)
      : series_(series), first_number_(first_number), context_(context) {}

  Data operator()(const std::vector<Data>& parts) const {
    if (kind_of(parts[0]) == Kind::table) return tables(parts);
    Data all = parts[0];
    if (!grid_of(all).empty()) *images_in(all).at(0) = images(parts);
    for (const Data& part : parts) {
      if (auto* labels = std::get_if<Labels>(&all)) labels->styles.merge(LabelStyles(std::get<Labels>(part).styles));
      if (auto* transform = std::get_if<Transform>(&all))
        transform->linear_by_frame.push_back(std::get<Transform>(part).linear);
    }
    if (auto* labels = std::get_if<Labels>(&all)) labels->parents.clear();
    return all;
  }

 private:
  Image images(const std::vector<Data>& parts) const {
    std::vector<Image> frames;
    for (const Data& part : parts) frames.push_back(grid_of(part));
    Image all = as_frames(frames, context_);
    inherit_times(all, series_);
    // They are of the first frame's labels alone.
    all.metadata().attributes = nullptr;
    return all;
  }

  Table tables(const std::vector<Data>& parts) const {
    const auto& first = std::get<Table>(parts[0]);
    Table all{{{"frame", {}}}};
    for (const Column& column : first.columns) all.columns.push_back({column.title, {}});
    all.places = static_cast<int>(all.columns.size());
    for (int frame = 0; frame < std::ssize(parts); ++frame) {
      const auto& own = std::get<Table>(parts[frame]);
      if (!std::ranges::equal(own.columns, first.columns, {}, &Column::title, &Column::title))
        throw Error(text("the table of frame {} has other columns than the first; take one frame at a time",
                         first_number_ + frame));
      all.columns[0].values.resize(all.rows() + own.rows(), first_number_ + frame);
      for (std::size_t i = 0; i < own.columns.size(); ++i) {
        std::ranges::copy(own.columns[i].values, std::back_inserter(all.columns[i + 1].values));
        std::ranges::copy(own.columns[i].words, std::back_inserter(all.columns[i + 1].words));
      }
    }
    return all;
  }

  const Image& series_;
  int first_number_;
  Context& context_;
};

Metric figure_over_frames(const Metric& first, const std::vector<TaskResult>& results) {
  std::vector<double> numbers;
  std::vector<std::string> words;
  bool holds = true;
  for (const TaskResult& result : results) {
    const auto own = std::ranges::find(result.figures, first.key, &Metric::key);
    const auto value = own == result.figures.end() ? Metric().value : own->value;
    if (const auto* list = std::get_if<std::vector<double>>(&value)) {
      numbers.insert(numbers.end(), list->begin(), list->end());
    } else if (const auto* said = std::get_if<std::string>(&value)) {
      if (!said->empty() && std::ranges::count(words, *said) == 0) words.push_back(*said);
    } else if (const auto* truth = std::get_if<bool>(&value)) {
      holds = holds && *truth;
    } else {
      numbers.push_back(std::holds_alternative<std::monostate>(value) ? NAN : result.number(first.key));
    }
  }
  if (std::holds_alternative<bool>(first.value)) return {first.key, holds};
  if (std::holds_alternative<std::string>(first.value)) return {first.key, listed(words, 3)};
  return {first.key, numbers};
}

/// Each once, with its frames unless it holds for all.
std::vector<std::string> warnings_over_frames(const std::vector<TaskResult>& results, int first_number) {
  constexpr std::size_t most = 12;
  std::vector<std::string> said;
  std::map<std::string, std::vector<std::string>> frames;
  for (int number = first_number; const TaskResult& result : results) {
    for (const std::string& warning : result.warnings) {
      if (!frames.contains(warning)) said.push_back(warning);
      frames[warning].push_back(std::to_string(number));
    }
    ++number;
  }
  for (std::string& warning : said) {
    const std::vector<std::string>& own = frames.at(warning);
    if (own.size() < results.size())
      warning = text("Frame{} {}: {}", own.size() > 1 ? "s" : "", listed(own, 8), warning);
  }
  if (said.size() <= most) return said;
  const std::size_t further = said.size() - most;
  said.resize(most);
  said.push_back(text("There are {} more warnings about single frames.", further));
  return said;
}

}  // namespace

int frames_in(const Data& data) {
  const auto* transform = std::get_if<Transform>(&data);
  return transform ? transform->frames() : grid_of(data).frames();
}

Data frame_of(Data data, int frame) {
  if (const auto* transform = std::get_if<Transform>(&data)) return transform->frame(frame);
  for (Image* image : images_in(data)) *image = frame_for(*image, frame);
  return data;
}

int runs_needed(const Task& task, const Request& request) {
  const NamedData* series = series_of(task, request);
  return series ? frames_in(series->data) : 1;
}

Request request_for_frame(const Task& task, Request request, int frame) {
  if (runs_needed(task, request) == 1) return request;
  for (NamedData& input : request.inputs) input.data = frame_of(input.data, frame);
  const Arguments given = request.arguments;
  for (auto [name, value] : given.values()) {
    for (NamedData& named : data_in(value)) named.data = frame_of(named.data, frame);
    request.arguments.set(name, std::move(value));
  }
  return request;
}

TaskResult run_over_frames(const Task& task, const Request& request, Device device, Context& context) {
  if (task.takes_seasons_of(request.inputs[0].image())) return run_on_seasons(task, request, device, context);
  const int frames = runs_needed(task, request);
  if (frames == 1) return run_once(task, request, device, context);
  std::vector<TaskResult> results;
  for (int frame = 0; frame < frames; ++frame) results.push_back(run_on_frame(task, request, frame, device, context));

  const int first_number = request.purpose.first_frame_number;
  const FrameJoiner join(series_of(task, request)->image(), first_number, context);
  TaskResult all;
  all.summary = text("{} frames, with figures for each. In frame {}: {}", frames, first_number, results[0].summary);
  all.warnings = warnings_over_frames(results, first_number);
  if (task.follows_lesions) all.warnings.emplace_back("Calipers are laid only on one frame; choose one for that.");
  for (const Metric& figure : results[0].figures) all.figures.push_back(figure_over_frames(figure, results));
  for (const Product& product : results[0].products) {
    std::vector<Data> parts;
    for (const TaskResult& result : results) {
      if (const Data* part = result.find(product.name())) parts.push_back(*part);
    }
    if (kind_of(product.data) == Kind::text || std::ssize(parts) < frames) {
      all.warnings.push_back(
          text("There is no {} for all frames together; run the task on one frame for that.", product.name()));
    } else {
      all.products.push_back({product.output, join(parts), product.number, product.title});
    }
  }
  return all;
}

}  // namespace tessera
