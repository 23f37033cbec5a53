#pragma once

#include <QSlider>
#include <QWidget>

#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Chooses how coarse the regions on show are: a cut through a watershed's hierarchy, or one of a segmentation's nested
/// levels. It is hidden while there is nothing to choose.
class RegionsBar : public QWidget {
 public:
  explicit RegionsBar(Model& model);

 private:
  const Layer* regions() const;
  void refresh();
  void slide_to(int step);
  void cut_to(double count);
  void show_cut(std::shared_ptr<const Cut> cut);

  Model& model_;
  QSlider* slider_;
  NumberBox* count_;
  QLabel *title_, *level_;
  std::optional<Document::Gesture> gesture_;
};

}  // namespace tessera::ui
