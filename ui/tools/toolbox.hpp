#pragma once

#include <QLabel>
#include <QToolBar>
#include <memory>

#include "ui/tools/editing.hpp"
#include "ui/views/tool.hpp"

namespace tessera::ui {

/// The tools, and which of them has the left button.
class Toolbox : public QObject, public ToolHolder {
 public:
  Toolbox(Model& model, Editing& editing);

  /// Adds a button for each tool, with its key, and then the active tool's name and options.
  void add_to(QToolBar& bar);

  Tool& active() const override { return *tools_[active_]; }
  /// Throws std::out_of_range if there is none of that name.
  const Tool& named(const std::string& name) const;
  void choose(const QString& name);
  QList<QAction*> actions() const { return {buttons_.begin(), buttons_.end()}; }

 private:
  void activate(std::size_t index);

  Model& model_;
  std::vector<std::unique_ptr<Tool>> tools_;
  std::vector<QAction*> buttons_, options_;
  std::size_t active_ = 0;
  QLabel* name_ = nullptr;
};

}  // namespace tessera::ui
