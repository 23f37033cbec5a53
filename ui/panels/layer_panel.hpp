#pragma once

#include <QFormLayout>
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
  void add_display_controls();
  void refresh_list();
  void refresh_display();
  void change(const std::function<void(Display&)>& change);

  Model& model_;
  QTreeWidget* list_;
  std::map<LayerId, QTreeWidgetItem*> items_;
  QFormLayout* form_;
  QSlider* opacity_ = nullptr;
  NumberBox *black_ = nullptr, *white_ = nullptr;
  QCheckBox *outline_ = nullptr, *surface_ = nullptr;
  QWidget *window_row_ = nullptr, *style_row_ = nullptr;
};

}  // namespace tessera::ui
