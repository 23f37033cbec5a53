#pragma once

#include <QComboBox>
#include <QFormLayout>
#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// How the current layer is drawn. Only the rows that suit the layer are shown.
class DisplayControls : public QWidget {
 public:
  explicit DisplayControls(Model& model);

 private:
  using Test = std::function<bool(const Layer&)>;

  void add_window_rows();
  void add_slab_row();
  void add_threshold_row();
  void add_colour_rows();
  void add_outline_row();
  void add_row(const QString& title, QWidget* row, const Test& suits);
  QWidget* check_for(bool Display::* member, const QString& title, const QString& help, const Test& suits = {});
  /// `items` are in the order of the enumeration.
  template <class Enum>
  QComboBox* choice_for(Enum Display::* member, const char* name, const QStringList& items, const QString& help);
  /// Calls `show` with the current layer whenever something has changed.
  void follow(const std::function<void(const Layer&)>& show);
  void change(const std::function<void(Display&)>& change);

  Model& model_;
  QFormLayout* form_;
};

}  // namespace tessera::ui
