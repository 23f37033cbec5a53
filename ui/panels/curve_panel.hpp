#pragma once

#include "ui/jobs.hpp"
#include "ui/model.hpp"
#include "ui/panels/m_mode_view.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::ui {

/// The values of the model's cine through time: at the crosshair, in each ellipse, or under each label. Also the sizes
/// of labels with frames, and an M-mode along a ruler.
class CurvePanel : public QWidget {
 public:
  explicit CurvePanel(Model& model);

  Signal<NamedData> table_wanted;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  enum class Place : std::uint8_t { crosshair, ellipses, labels, sizes, ruler };

  /// All that the curves depend on.
  struct Basis {
    Place place = Place::crosshair;
    LayerId cine = 0, labels = 0;
    std::uint64_t edits = 0;
    Vec3 crosshair{};
    std::shared_ptr<const LabelFrames> frames{};
    bool operator==(const Basis&) const = default;
  };

  void refresh();
  std::function<Table(Context&)> work_for(const Layer& cine) const;
  void show_curves(Table curves, const QString& remark = {});
  void show_sizes(const Layer& cine);
  void show_m_mode(const Layer& cine);
  void mark_frame();

  Model& model_;
  QComboBox* place_;
  Plot* plot_;
  MModeView* m_mode_;
  QLabel* remark_;
  QPushButton *save_, *open_;
  QTimer settled_;
  Basis basis_;
  Table curves_;
  Jobs jobs_;
};

}  // namespace tessera::ui
