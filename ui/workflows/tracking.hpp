#pragma once

#include "core/catalogue.hpp"
#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Keeps labels that were tracked in step with their key frames: after each correction, undo or redo it tracks them
/// again, and brings their run's report up to date.
class Tracking : public QObject {
 public:
  Tracking(const Catalogue& catalogue, Model& model);

  /// A report has been replaced by this one, which has its id.
  Signal<std::shared_ptr<const RunReport>> reported;

  bool busy() const { return jobs_.busy(); }

 private:
  /// All that the other frames and the report follow from.
  struct Basis {
    std::map<int, LabelFrames::Frame> keys;
    std::map<Label, std::string> names;

    static Basis of(const Layer& layer);
    bool operator==(const Basis&) const = default;
  };

  void check();
  void start(const Layer& layer, const Task& task);
  void take(LayerId id, const Basis& basis, LabelFrames frames, RunReport report);
  void renew(RunReport report);

  const Catalogue& catalogue_;
  Model& model_;
  std::map<LayerId, Basis> followed_;
  Jobs jobs_;
};

}  // namespace tessera::ui
