#pragma once

#include <QMenu>
#include <QToolBar>

#include "core/catalogue.hpp"
#include "ui/tools/editing.hpp"
#include "ui/views/tool.hpp"

class QLabel;

namespace tessera::ui {

/// The tools, and which of them has the left button.
class Toolbox : public QObject, public ToolHolder {
 public:
  Toolbox(const Catalogue& catalogue, Model& model, Editing& editing);

  /// A button with its name for each tool that suits the image on show, in groups. The others keep their keys.
  void add_to(QToolBar& bar);
  /// The active tool's options, how it is used, and `last` as long as there is room for that. To be called once,
  /// before a tool is chosen.
  QWidget* make_options(QWidget* last);
  void fill_menu(QMenu& menu) const;

  Tool& active() const override { return *entries_[active_].tool; }
  /// Throws std::out_of_range if there is none of that name.
  const Tool& named(const std::string& name) const;
  void choose(const QString& name);
  bool busy() const;

  /// The user has taken a tool, and so has done with any box that was being typed in.
  Signal<> taken;

 private:
  using Test = bool (*)(const Layer& source);
  struct Entry {
    std::unique_ptr<Tool> tool;
    QString group;
    Test suits = nullptr;
    QAction *action = nullptr, *button = nullptr;
    QWidget* options = nullptr;
  };

  void add(const QString& group, std::unique_ptr<Tool> tool, const QString& key, Test suits = nullptr);
  void activate(std::size_t index);
  void show_suitable();

  Model& model_;
  std::vector<Entry> entries_;
  QActionGroup* choice_;
  QLabel* help_ = nullptr;
  std::size_t active_ = 0;
};

}  // namespace tessera::ui
