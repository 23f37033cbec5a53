#pragma once

#include <QToolBar>
#include <memory>

#include "ui/editing.hpp"
#include "ui/tools/tool.hpp"

namespace tessera::ui {

/// The tools, and which of them has the left button.
class Toolbox : public QObject {
 public:
  Toolbox(Model& model, Editing& editing);

  /// Adds a button for each tool, with a digit as its key, and then the active tool's options.
  void add_to(QToolBar& bar);

  Tool& active() const { return *tools_[active_]; }
  void choose(const QString& name);
  QList<QAction*> actions() const { return {buttons_.begin(), buttons_.end()}; }

 private:
  void activate(std::size_t index);

  Model& model_;
  std::vector<std::unique_ptr<Tool>> tools_;
  std::vector<QAction*> buttons_, options_;
  std::size_t active_ = 0;
};

}  // namespace tessera::ui
