#include "ui/workflows/running.hpp"

#include <QDateTime>
#include <thread>

#include "core/base/text.hpp"
#include "core/document/history.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/reruns.hpp"
#include "core/task/command_line.hpp"
#include "io/raster/reproject.hpp"

namespace tessera::ui {
namespace {

/// What a method shows of its work while it runs: labels, or an image from 0 to 1.
Layer glimpse_layer(const Image& image, LayerId source) {
  Layer layer{"Preview", image, Labelling(), {.opacity = 0.45}, 0, source};
  if (is_integer(image.type())) return layer;
  layer.kind = Intensities();
  layer.display = {.opacity = 0.5, .window = {0, 1}};
  return layer;
}

/// The main output, and then any borders.
std::vector<Layer> preview_layers(const Task& task, TaskResult result, LayerId source) {
  const std::string main = result.products.at(0).output;
  std::erase_if(result.products, [&](const Product& product) {
    return product.output != main && task.output(product.output).role != Role::border;
  });
  std::vector<Layer> layers = result_layers(task, result, std::nullopt);
  for (Layer& layer : layers) layer.source = source;
  return layers;
}

/// The file that an input came from and the flags that choose it there, or else its name. `frame` is the request's.
std::vector<std::string> file_behind(const Document& document, const NamedData& input, int frame) {
  for (const Layer& layer : document.layers()) {
    if (layer.origin.file.empty()) continue;
    if (layer.image.buffer() != input.image().buffer() && grid_of(data_of(layer)).buffer() != input.image().buffer())
      continue;
    std::vector<std::string> words = layer.origin.file;
    if (layer.image.frames() > input.image().frames())
      words.insert(words.end(), {"--frame", std::to_string(input.image().first_frame())});
    if (frame > 0 && kind_of(input.data) == Kind::recording)
      words.insert(words.end(), {"--frame", std::to_string(frame)});
    return words;
  }
  return {input.name};
}

std::string timing_words(const std::vector<Run>& runs) {
  std::string words;
  for (const Run& run : runs) {
    const std::string device =
        run.device == Device::gpu ? run.name : text("{} CPU thread{}", run.threads, run.threads == 1 ? "" : "s");
    words += text("{}{} on {}", words.empty() ? "" : "; ", duration_text(run.timing.total_ms), device);
  }
  return words;
}

PastRun record_of(const Document& document, const Running::Order& order, const Outcome& outcome) {
  return {.task = order.task->title,
          .image = document.find(order.source)->name,
          .when = QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm").toStdString(),
          .summary = outcome.result.summary,
          .timing = timing_words(outcome.runs),
          .parameters = flags_text(outcome.arguments),
          .command =
              command_line(*order.task, order.request,
                           [&](const NamedData& input) { return file_behind(document, input, order.request.frame); }),
          .warnings = outcome.result.warnings};
}

}  // namespace

Running::Running(const Catalogue& catalogue, Model& model) : catalogue_(catalogue), model_(model) {
  jobs_.progressed.listen(this, [this](const Progress& progress) {
    if (state_ != State::idle) progressed(progress);
  });
  jobs_.failed.listen(this, [this](const QString& cause) {
    model_.set_preview({});
    failed(cause);
  });
  jobs_.cancelled.listen(this, [this] {
    if (state_ == State::computing) cancelled();
  });
  jobs_.busy_changed.listen(this, [this] {
    if (!jobs_.busy()) on_idle_worker();
  });
  jobs_.start([this](Context&) {
    // Not as the job's result, which Cancel would drop.
    jobs_.deliver({}, [this, status = catalogue_.gpu()->status()] {
      gpu_ = status;
      gpu_found();
    });
    return Jobs::Delivery();
  });
}

void Running::enter(State state) {
  if (std::exchange(state_, state) != state) state_changed();
}

void Running::on_idle_worker() {
  if (state_ != State::idle) model_.set_preview({});
  enter(State::idle);
  if (next_preview_) preview(*std::exchange(next_preview_, std::nullopt));
}

void Running::cancel() {
  memo_.reset();
  next_preview_.reset();
  model_.set_preview({});
  // Until the GPU is found, the job that looks for it must not be stopped before it starts.
  if (gpu_) jobs_.cancel();
}

void Running::run(const Order& order, DeviceChoice devices) {
  next_preview_.reset();
  if (gpu_) jobs_.cancel();
  enter(State::computing);
  jobs_.start([=, this, open = model_.document.layers()](Context& context) mutable {
    return compute(order, std::move(open), devices, context);
  });
}

Jobs::Delivery Running::compute(const Order& order, std::vector<Layer> open, DeviceChoice devices, Context& context) {
  Repeat repeat = repeat_of(*order.task, order.request, open);
  // While they are held, every edit would have to copy its layer.
  open.clear();
  context.resources.gpu = catalogue_.gpu();
  if (devices == DeviceChoice::both && !context.resources.gpu_status().available) devices = DeviceChoice::threads;
  context.on_preview = [&](const Image& image) {
    jobs_.deliver(context, [this, layer = glimpse_layer(image, order.source)] { model_.set_preview(layer); });
  };
  const auto on_first_result = [&](const Outcome& first) {
    context.on_preview = {};
    std::vector<Layer> layers = result_layers(*order.task, first.result, order.input, context.stop);
    repeat.on_cpu = first.runs[0].device == Device::cpu && context.resources.gpu_status().available;
    mark_products(layers, repeat);
    mark_inputs(layers, fingerprint_of_inputs(*order.task, order.request, repeat));
    jobs_.deliver(context, [=, this] { keep(order, first, layers, repeat, devices); });
    // A run that is only timed would take every core from the window, just as that draws the result.
    if (devices == DeviceChoice::both) std::this_thread::sleep_for(std::chrono::milliseconds(120));
  };
  Request request = order.request;
  io::bring_into_one_system(*order.task, request);
  const Outcome outcome = run_task(*order.task, request, {devices}, context, on_first_result);
  return [this, runs = Outcome{{}, {}, outcome.runs, outcome.agreement}, gpu = context.resources.gpu_status()] {
    gpu_ = gpu;
    if (state_ != State::timing) return;
    model_.runs.back().timing = timing_words(runs.runs);
    model_.tell(Change::runs);
    timed(runs);
  };
}

void Running::keep(const Order& order, const Outcome& outcome, const std::vector<Layer>& layers, const Repeat& repeat,
                   DeviceChoice devices) {
  model_.set_preview({});
  if (!model_.document.find(order.source)) return failed("the image was closed while the task ran");
  model_.runs.push_back(record_of(model_.document, order, outcome));
  model_.runs.back().repeat = repeat;
  model_.tell(Change::runs);
  if (!layers.empty()) {
    const LayerId first = model_.document.add_results(order.source, order.task->title, layers, model_.runs);
    if (order.source == model_.source_id()) model_.make_current(first);
  }
  enter(State::timing);
  computed(outcome, devices, order.source);
}

void Running::preview(Order order) {
  if (jobs_.busy()) {
    next_preview_ = std::move(order);
    return;
  }
  order.request.memo = memo_;
  order.request.preview = true;
  jobs_.start([this, order = std::move(order)](Context& context) {
    context.resources.gpu = catalogue_.gpu();
    Request request = order.request;
    io::bring_into_one_system(*order.task, request);
    const TaskResult result = run_task(*order.task, request, {}, context).result;
    return [this, result, layers = preview_layers(*order.task, result, order.source)] {
      memo_ = result.memo;
      model_.set_preview(layers.at(0), {layers.begin() + 1, layers.end()});
      previewed(result);
    };
  });
}

}  // namespace tessera::ui
