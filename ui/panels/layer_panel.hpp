#pragma once

#include <QTreeWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// The opened images, each over the layers made from it, with the topmost of those first.
class LayerPanel : public QTreeWidget {
 public:
  explicit LayerPanel(Model& model);

  /// Rename, duplicate, raise and lower. They and any other of its actions are in its context menu.
  const QList<QAction*>& commands() const { return commands_; }

 protected:
  void dropEvent(QDropEvent* event) override;

 private:
  void refresh();
  void ask_to_rename();
  void move_current(int places);

  Model& model_;
  QList<QAction*> commands_;
  std::vector<LayerId> listed_;
  std::map<LayerId, QTreeWidgetItem*> items_;
};

}  // namespace tessera::ui
