#pragma once

#include "core/document/hand_edits.hpp"
#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// The controls that keep paint to one label, or to a range of values.
class PaintLimits : public QWidget {
 public:
  explicit PaintLimits(Model& model);

  Limits limits() const;

 private:
  void list_labels();
  void show_range(bool on);

  Model& model_;
  LayerId source_ = 0;
  LabelStyles listed_;
  QComboBox* over_;
  QCheckBox* in_range_;
  NumberBox *low_, *high_;
};

}  // namespace tessera::ui
