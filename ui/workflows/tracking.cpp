#include "ui/workflows/tracking.hpp"

#include "io/jobs/runner.hpp"

namespace tessera::ui {
namespace {

bool have_same_runs(const LabelFrames& a, const LabelFrames& b) {
  return std::ranges::equal(a.frames, b.frames, [](const auto& one, const auto& other) { return *one == *other; });
}

}  // namespace

Tracking::Basis Tracking::Basis::of(const Layer& layer) {
  if (!layer.label_frames()) return {};
  Basis basis{layer.label_frames()->keys, {}};
  for (const auto& [label, style] : layer.styles()) basis.names[label] = style.name;
  return basis;
}

Tracking::Tracking(const Catalogue& catalogue, Model& model) : catalogue_(catalogue), model_(model) {
  model.follow(Change::history | Change::current, this, [this] { check(); });
  jobs_.busy_changed.listen(this, [this] { check(); });
  model.report_failures(jobs_, "The other frames could not follow the correction: ");
}

void Tracking::check() {
  if (busy() || model_.document.in_gesture()) return;
  std::erase_if(followed_, [this](const auto& entry) { return !model_.document.find(entry.first); });
  for (const Layer& layer : model_.document.layers()) {
    const LabelFrames* frames = layer.label_frames();
    const auto task = std::ranges::find(catalogue_.tasks, layer.origin.task, &Task::name);
    const bool is_tracked = frames && frames->tracking != LabelFrames::Tracking::none && task != catalogue_.tasks.end();
    if (!is_tracked && followed_.contains(layer.id) && std::exchange(followed_[layer.id], {}) != Basis())
      renew({.id = layer.origin.report,
             .task = layer.origin.task,
             .title = layer.name,
             .summary = "The labels are no longer tracked.",
             .has_layers = true});
    if (!is_tracked) continue;
    const Basis basis = Basis::of(layer);
    const bool is_new = !followed_.contains(layer.id);
    const bool has_changed = std::exchange(followed_[layer.id], basis) != basis;
    if (is_new ? frames->tracking == LabelFrames::Tracking::outdated : has_changed) return start(layer, *task);
  }
}

void Tracking::start(const Layer& layer, const Task& task) {
  jobs_.start([this, layer, &task](Context& context) -> Jobs::Delivery {
    LabelFrames frames = *layer.label_frames();
    RunReport report{.task = task.name, .title = task.title, .summary = "No key frame has labels."};
    if (std::ranges::any_of(frames.keys, [](const auto& key) { return !key.second->empty(); })) {
      Labels keys = labels_of(layer);
      keys.image = frames.image_of_keys(layer.image);
      const auto tracked =
          std::ranges::find_if(task.parameters, [](const Parameter& one) { return !one.drawn_in.empty(); });
      const Measured& on = layer.statistics().of;
      const Request request{
          {{on.name, on.series}}, {{tracked->name, NamedData(layer.name, keys)}}, {.first_frame_number = 1}};
      context.resources.gpu = catalogue_.gpu();
      const Outcome outcome =
          io::Runner(catalogue_.tasks, {.names_input = false}).run(job_for(task, request), context).outcome;
      frames.frames = LabelFrames::of(outcome.result.get<Labels>(task.outputs.at(0).name)).frames;
      report = report_of(task, outcome);
    }
    // A frame that has been wiped by hand stays so.
    for (const auto& [index, runs] : frames.keys) frames.frames[index] = runs->empty() ? runs : frames.frames[index];
    frames.tracking = LabelFrames::Tracking::current;
    return [this, id = layer.id, basis = Basis::of(layer), frames, report] { take(id, basis, frames, report); };
  });
}

void Tracking::take(LayerId id, const Basis& basis, LabelFrames frames, RunReport report) {
  const Layer* layer = model_.document.find(id);
  if (!layer || !layer->label_frames() || Basis::of(*layer) != basis) {
    // An undo may yet bring those key frames back.
    followed_[id] = {};
    return;
  }
  report.id = layer->origin.report;
  report.has_layers = true;
  const LabelFrames& now = *layer->label_frames();
  if (now.tracking != frames.tracking || !have_same_runs(now, frames))
    model_.document.set_tracked(id, std::make_shared<const LabelFrames>(std::move(frames)));
  renew(std::move(report));
}

void Tracking::renew(RunReport report) {
  const auto renewed = std::make_shared<const RunReport>(std::move(report));
  for (PastRun& run : model_.runs) std::ranges::replace(run.reports, renewed->id, renewed, &RunReport::id);
  reported(renewed);
}

}  // namespace tessera::ui
