#pragma once

#include <QMainWindow>
#include <functional>

namespace tessera::ui {

/// Something that the search can lead to.
struct Finding {
  QString title, place;
  QString more_words{};        ///< Those that it is found by, besides its title.
  std::function<void()> go{};  ///< Null if it cannot be used now.
  bool is_likely = true;       ///< Otherwise it is listed only once something has been typed.
};

/// Opens a search over the commands in the window's menus, over `others`, and over the manual.
void ask_to_search(QMainWindow* window, const std::vector<Finding>& others);

}  // namespace tessera::ui
