#pragma once

#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Cuts the hierarchy of the regions on show, from a handful of regions to every basin; hidden while there are none.
class RegionsBar : public QWidget {
 public:
  explicit RegionsBar(Model& model);

 private:
  const Layer* regions() const;
  void refresh();
  void cut_to(double count);

  Model& model_;
  QSlider* slider_;
  NumberBox* count_;
  std::optional<Document::Gesture> gesture_;
};

}  // namespace tessera::ui
