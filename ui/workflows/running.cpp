#include "ui/workflows/running.hpp"

#include <thread>

#include "core/document/candidates.hpp"
#include "core/document/frame_edits.hpp"
#include "core/document/history.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/reruns.hpp"
#include "ui/workflows/past_runs.hpp"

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

/// Calipers can be edited, and their table follows them. The task's own sums and table would then contradict that.
void keep_only_calipers(TaskResult& result) {
  result.products.clear();
  std::erase_if(result.figures, [](const Metric& one) { return one.key != "reliable" && one.key != "reason"; });
  result.summary = "Measured and paired; the Lesions tab has the sizes and their sum";
}

/// Whether a task on values is given another layer than the opened image.
bool is_of_result(const Running::Order& order) {
  return !order.task->works_on_labels() && order.input.layer != order.source;
}

}  // namespace

Running::Running(const Catalogue& catalogue, Model& model)
    : catalogue_(catalogue), model_(model), runner_(catalogue.tasks, {.names_input = false}) {
  model.follow(Change::layers, this, [this] { runner_.cache().sweep(); });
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
  RunRecord record = run_record_of(*order.task, order.request, open);
  // While they are held, every edit would have to copy its layer.
  open.clear();
  context.resources.gpu = catalogue_.gpu();
  if (devices == DeviceChoice::both && !context.resources.gpu_status().available) devices = DeviceChoice::threads;
  context.on_preview = [&](const Image& image) {
    jobs_.deliver(context, [this, layer = glimpse_layer(image, order.source)] { model_.set_preview(layer); });
  };
  const auto on_first_result = [&](Outcome first) {
    context.on_preview = {};
    if (!first.result.visits.empty()) keep_only_calipers(first.result);
    std::vector<Layer> layers = result_layers(*order.task, first.result, order.input, context.stop);
    record.on_cpu = first.runs[0].device == Device::cpu && context.resources.gpu_status().available;
    mark_products(layers, record);
    mark_inputs(layers, fingerprint_of_inputs(*order.task, order.request, record));
    const auto report = std::make_shared<const RunReport>(report_of(*order.task, first));
    for (Layer& layer : layers) {
      layer.origin.report = report->id;
      if (is_of_result(order) && !layer.name.starts_with(order.input.name + ","))
        layer.name += " of " + order.input.name;
    }
    jobs_.deliver(context, [=, this] { keep(order, first, layers, record, report, devices); });
    // A run that is only timed would take every core from the window, just as that draws the result.
    if (devices == DeviceChoice::both) std::this_thread::sleep_for(std::chrono::milliseconds(120));
  };
  const Job job = job_for(*order.task, order.request, {devices});
  const Outcome outcome = runner_.run(job, context, {.first_result = on_first_result}).outcome;
  return [this, id = record.id, runs = Outcome{{}, {}, outcome.runs, outcome.agreement},
          gpu = context.resources.gpu_status()] {
    gpu_ = gpu;
    if (state_ != State::timing) return;
    for (PastRun& past : model_.runs) {
      if (!past.record || past.record->id != id) continue;
      RunReport report = *past.reports.at(0);
      report.runs = runs.runs;
      report.agreement = runs.agreement;
      past.reports = {std::make_shared<const RunReport>(report)};
      past.timing = timing_words(runs.runs);
      timed(report);
    }
    model_.tell(Change::runs);
  };
}

void Running::keep(const Order& order, const Outcome& outcome, const std::vector<Layer>& layers,
                   const RunRecord& record, const std::shared_ptr<const RunReport>& report, DeviceChoice devices) {
  model_.set_preview({});
  const auto is_closed = [this](const Layer& labels) { return !model_.document.find(labels.source); };
  if (!model_.document.find(order.source) || std::ranges::any_of(order.lesions, is_closed))
    return failed("the image was closed while the task ran");
  if (const std::vector<Visit>& visits = outcome.result.visits; !visits.empty())
    place_calipers(model_.document, {order.lesions.at(0), order.lesions.at(1)}, {visits.at(0), visits.at(1)},
                   outcome.result.warnings);
  if (!order.lesions.empty()) model_.tell(Change::current);
  model_.runs.push_back(past_run_of(model_.document.layers(), order.source, *order.task, order.request, outcome));
  model_.runs.back().record = record;
  model_.runs.back().reports = {report};
  model_.tell(Change::runs);
  if (!layers.empty()) {
    const Document::Gesture gesture(model_.document, order.task->title);
    const LayerId first = model_.document.add_results(order.source, order.task->title, layers, model_.runs);
    if (holds_candidates(*model_.document.find(first))) inherit_verdicts(model_.document, first);
    if (order.task->outputs.at(0).editable) edit_tracked(model_.document, first, order.labels);
    // A resampled image is one of its own, and its run goes with it.
    if (layers[0].is<Opened>()) {
      model_.runs.back().source = first;
      model_.resampled_from[first] = order.input.layer;
    }
    if (order.source == model_.source_id()) model_.make_current(first);
  }
  enter(State::timing);
  computed(report, devices);
}

void Running::preview(Order order) {
  if (jobs_.busy()) {
    next_preview_ = std::move(order);
    return;
  }
  order.request.purpose.preview = true;
  jobs_.start([this, order = std::move(order)](Context& context) {
    context.resources.gpu = catalogue_.gpu();
    const TaskResult result = runner_.run(job_for(*order.task, order.request), context).outcome.result;
    return [this, result, layers = preview_layers(*order.task, result, order.source)] {
      model_.set_preview(layers.at(0), {layers.begin() + 1, layers.end()});
      previewed(result);
    };
  });
}

}  // namespace tessera::ui
