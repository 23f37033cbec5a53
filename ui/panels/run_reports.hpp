#pragma once

#include "core/document/document.hpp"
#include "core/task/run_task.hpp"

namespace tessera::ui {

/// What a run said besides its layers.
struct RunReport {
  std::uint64_t run = 0;  ///< Its id in the history.
  const Task* task = nullptr;
  LayerId source = 0;
  bool has_layers = false;
  Outcome outcome;  ///< Of its products, only the tables and texts.
};

/// The reports of the runs in this window. Each holds while its layers are in the document, so it comes and goes with
/// them through undo and redo; one without layers holds while its image is open.
class RunReports {
 public:
  void add(std::uint64_t run, const Task& task, LayerId source, Outcome outcome);
  /// Gives the last one the times of all its devices.
  void retime(const Outcome& timed);
  /// Drops those of images that have been closed.
  void prune(const Document& document);

  /// The report of the layer's own run, or else the latest that holds on the layer's image; or null. With a task, only
  /// that task's count.
  const RunReport* for_layer(const Layer& layer, const Task* task, const Document& document) const;

 private:
  std::vector<RunReport> reports_;
};

}  // namespace tessera::ui
