#include "ui/tools/prompt_runs.hpp"

namespace tessera::ui {
namespace {

bool has_prompts(const Task& task) { return std::ranges::any_of(task.parameters, &Parameter::takes_prompts); }

}  // namespace

PromptRuns::PromptRuns(const Catalogue& catalogue, Model& model)
    : catalogue_(catalogue),
      model_(model),
      task_(*std::ranges::find_if(catalogue.tasks, has_prompts)),
      runner_(catalogue.tasks, {.names_input = false}) {
  model.follow(Change::layers, this, [this] { runner_.cache().sweep(); });
  wishes_.progressed.listen(this, [this](const Progress& progress) { progressed(progress); });
  wishes_.failed.listen(this, [this](const QString& cause) { failed(cause); });
  wishes_.busy_changed.listen(this, [this] {
    start_next();
    busy_changed();
  });
  looks_.busy_changed.listen(this, [this] { start_next(); });
}

Outcome PromptRuns::run(const Request& request, bool on_cpu, Context& context) {
  if (!on_cpu) context.resources.gpu = catalogue_.gpu();
  return runner_.run(job_for(task_, request, {on_cpu ? DeviceChoice::cpu : DeviceChoice::automatic}), context).outcome;
}

void PromptRuns::start_next() {
  if (wishes_.busy()) return;
  if (auto wish = std::exchange(next_wish_, std::nullopt)) {
    wishes_.start([this, own = std::move(*wish), on_cpu = prefers_cpu()](Context& context) -> Jobs::Delivery {
      return [take = own.second, outcome = run(own.first, on_cpu, context)] { take(outcome); };
    });
  } else if (!looks_.busy() && !ahead_.empty()) {
    const Request request = ahead_.back();
    ahead_.pop_back();
    looks_.start([this, request, on_cpu = prefers_cpu()](Context& context) {
      run(request, on_cpu, context);
      return Jobs::Delivery();
    });
  }
}

void PromptRuns::wish(Request request, Taker take) {
  next_wish_.emplace(std::move(request), std::move(take));
  start_next();
}

void PromptRuns::look_ahead(std::vector<Request> requests) {
  ahead_ = std::move(requests);
  std::ranges::reverse(ahead_);
  start_next();
}

void PromptRuns::cancel() {
  next_wish_.reset();
  ahead_.clear();
  wishes_.cancel();
  looks_.cancel();
}

}  // namespace tessera::ui
