#pragma once

#include <QMainWindow>
#include <QMenu>

#include "ui/views/view_grid.hpp"
#include "ui/widgets/panel.hpp"

namespace tessera::ui {

/// The views with the panels around them, laid out as the user left them, or else as suits the window's size.
class WorkArea : public QMainWindow {
 public:
  struct Contents {
    QWidget *layers, *tables, *task, *cases;
  };

  /// `centre` holds the views.
  WorkArea(QWidget* centre, ViewGrid* views, const Contents& contents);

  Panel& task_panel() const { return *task_; }
  /// The panel of cases is there only while a list is open.
  void offer_cases(bool offered);
  /// An entry for each panel, and those for all of them.
  void fill_menu(QMenu& menu);
  void remember_layout();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QList<Panel*> panels() const { return {layers_, tables_, task_, cases_}; }
  void recall_layout();
  void lay_out_afresh();
  void hide_all(bool hidden);

  ViewGrid* views_;
  Panel *layers_, *tables_, *task_, *cases_;
  QAction* hiding_ = nullptr;
  QByteArray before_hiding_;
  bool is_laid_out_ = false, has_cases_ = false;
};

}  // namespace tessera::ui
