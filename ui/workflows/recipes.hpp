#pragma once

#include <QMenu>

#include "core/catalogue.hpp"
#include "ui/workflows/saving.hpp"

namespace tessera::ui {

/// Turns the history into a recipe or a script, and runs recipes. The work is done by the jobs of `Files`, which are to
/// be stopped before this goes.
class Recipes : public QObject {
 public:
  Recipes(const Catalogue& catalogue, Model& model, Files& files, Saving& saving, QWidget* window)
      : catalogue_(catalogue), model_(model), files_(files), saving_(saving), window_(window) {}

  /// An entry for each shipped recipe, and one for a file.
  void fill_menu(QMenu& menu);
  void ask_to_save();
  /// Has the work saved first, if the script needs layers from it.
  void copy_as_python();

 private:
  void open(const io::Path& path);

  const Catalogue& catalogue_;
  Model& model_;
  Files& files_;
  Saving& saving_;
  QWidget* window_;
};

}  // namespace tessera::ui
