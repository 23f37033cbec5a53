#pragma once

#include "core/catalogue.hpp"
#include "io/jobs/runner.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Runs the task that takes prompts, for the tool that makes them. Its runner keeps the embeddings.
class PromptRuns : public QObject {
 public:
  using Taker = std::function<void(const Outcome&)>;

  PromptRuns(const Catalogue& catalogue, Model& model);

  const Task& task() const { return task_; }
  Signal<Progress> progressed;  ///< Of an order.
  Signal<QString> failed;
  Signal<> busy_changed;

  /// While one runs only the latest wish waits, so a moving pointer never queues up work.
  void wish(Request request, Taker take);
  /// Runs these on a second thread, for the embeddings that they leave. They replace those that have not begun.
  void look_ahead(std::vector<Request> requests);
  /// For what the user has accepted already: these all run, in their order, whatever is wished for meanwhile.
  void order(Request request, Taker take);
  /// Stops the wishes and the looks ahead.
  void drop_wishes();
  void cancel_orders() { orders_.cancel(); }
  bool has_orders() const { return orders_.busy(); }
  bool busy() const { return wishes_.busy() || has_orders(); }

 private:
  Outcome run(const Request& request, bool on_cpu, Context& context);
  void start(Jobs& jobs, Request request, Taker take);
  void start_next();
  bool prefers_cpu() const { return model_.preferences().device == "CPU"; }

  const Catalogue& catalogue_;
  Model& model_;
  const Task& task_;
  io::Runner runner_;
  std::optional<std::pair<Request, Taker>> next_wish_;
  std::vector<Request> ahead_;  ///< The first is last.
  Jobs orders_, wishes_, looks_;
};

}  // namespace tessera::ui
