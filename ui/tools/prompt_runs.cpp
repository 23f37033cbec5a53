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
  orders_.progressed.listen(this, [this](const Progress& progress) { progressed(progress); });
  for (Jobs* jobs : {&orders_, &wishes_}) jobs->failed.listen(this, [this](const QString& cause) { failed(cause); });
  for (Jobs* jobs : {&orders_, &wishes_, &looks_}) {
    jobs->busy_changed.listen(this, [this] {
      start_next();
      busy_changed();
    });
  }
}

Outcome PromptRuns::run(const Request& request, bool on_cpu, Context& context) {
  if (!on_cpu) context.resources.gpu = catalogue_.gpu();
  return runner_.run(job_for(task_, request, {on_cpu ? DeviceChoice::cpu : DeviceChoice::automatic}), context).outcome;
}

void PromptRuns::start(Jobs& jobs, Request request, Taker take) {
  jobs.start([this, request = std::move(request), take = std::move(take), on_cpu = prefers_cpu()](Context& context) {
    return Jobs::Delivery([take, outcome = run(request, on_cpu, context)] { take(outcome); });
  });
}

void PromptRuns::start_next() {
  if (wishes_.busy()) return;
  if (auto wish = std::exchange(next_wish_, std::nullopt))
    return start(wishes_, std::move(wish->first), std::move(wish->second));
  if (looks_.busy() || has_orders() || ahead_.empty()) return;
  Request request = std::move(ahead_.back());
  ahead_.pop_back();
  start(looks_, std::move(request), [](const Outcome&) {});
}

void PromptRuns::order(Request request, Taker take) { start(orders_, std::move(request), std::move(take)); }

void PromptRuns::wish(Request request, Taker take) {
  next_wish_.emplace(std::move(request), std::move(take));
  start_next();
}

void PromptRuns::look_ahead(std::vector<Request> requests) {
  ahead_ = std::move(requests);
  std::ranges::reverse(ahead_);
  start_next();
}

void PromptRuns::drop_wishes() {
  next_wish_.reset();
  ahead_.clear();
  wishes_.cancel();
  looks_.cancel();
}

}  // namespace tessera::ui
