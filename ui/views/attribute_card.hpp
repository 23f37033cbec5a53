#pragma once

#include <QLabel>

#include "ui/model.hpp"

namespace tessera::ui {

/// The measures of the one selected label of a 2D image, as its polygon would carry them; hidden otherwise.
class AttributeCard : public QLabel {
 public:
  AttributeCard(Model& model, QWidget* over);
};

}  // namespace tessera::ui
