#pragma once

#include "core/catalogue.hpp"
#include "io/jobs/runner.hpp"
#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Runs and previews tasks on a thread of their own, and puts what they give into the document and the history.
class Running : public QObject {
 public:
  enum class State : std::uint8_t {
    idle,       ///< A preview may be under way.
    computing,  ///< The result is not there yet.
    timing,     ///< It is, and the second device is having its turn.
  };

  /// What to run, and on which layer.
  struct Order {
    const Task* task = nullptr;
    Request request;
    Measured input;
    LayerId source = 0;
    LayerId labels = 0;            ///< Those that are tracked.
    std::vector<Layer> lesions{};  ///< For a task that follows lesions: their labels at each visit.
  };

  /// Starts looking for the GPU.
  Running(const Catalogue& catalogue, Model& model);

  Signal<> state_changed;
  Signal<> gpu_found;
  Signal<Progress> progressed;
  Signal<TaskResult> previewed;
  /// With the first run's timing, and the devices that were asked for.
  Signal<std::shared_ptr<const RunReport>, DeviceChoice> computed;
  /// The same report with all runs and their agreement.
  Signal<RunReport> timed;
  Signal<QString> failed;
  /// A run was stopped before it had changed anything.
  Signal<> cancelled;

  State state() const { return state_; }
  bool busy() const { return jobs_.busy(); }
  /// Empty until the GPU has started, or failed to.
  const std::optional<GpuStatus>& gpu() const { return gpu_; }

  /// Only while idle. Without a GPU, `both` compares all threads with one.
  void run(const Order& order, DeviceChoice devices);
  /// Shows the main output without keeping it. While one preview runs only the latest wish waits, so a drag never
  /// queues up work.
  void preview(Order order);
  /// Whether a later wish than the preview on show is waiting.
  bool preview_waits() const { return next_preview_.has_value(); }
  /// Stops the run or the preview, and takes the preview away.
  void cancel();

 private:
  void enter(State state);
  void on_idle_worker();
  /// `open` are the document's layers when the order was given.
  Jobs::Delivery compute(const Order& order, std::vector<Layer> open, DeviceChoice devices, Context& context);
  void keep(const Order& order, const Outcome& outcome, const std::vector<Layer>& layers, const RunRecord& record,
            const std::shared_ptr<const RunReport>& report, DeviceChoice devices);

  const Catalogue& catalogue_;
  Model& model_;
  State state_ = State::idle;
  std::optional<GpuStatus> gpu_;
  std::optional<Order> next_preview_;
  io::Runner runner_;
  Jobs jobs_;
};

}  // namespace tessera::ui
