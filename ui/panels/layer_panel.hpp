#pragma once

#include <QTreeWidget>

#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// The opened images with the layers made from them, and how the current layer is drawn.
class LayerPanel : public QWidget {
 public:
  /// `actions` are offered in the list's context menu.
  LayerPanel(Model& model, const QList<QAction*>& actions);

 private:
  void refresh_list();

  Model& model_;
  QTreeWidget* list_;
  std::map<LayerId, QTreeWidgetItem*> items_;
};

}  // namespace tessera::ui
