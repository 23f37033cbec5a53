#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

#include "ui/workflows/cases.hpp"

namespace tessera::ui {

/// The list of cases, each with its thumbnail, status and note.
class CasePanel : public QWidget {
 public:
  CasePanel(Model& model, Cases& cases);

  Signal<NamedData> table_wanted;

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fill();
  void show_case(int index);
  void show_position();
  void keep_note();
  void want_thumbnails();
  Table as_table() const;

  Cases& cases_;
  QLabel *tally_, *remark_;
  QListWidget* list_;
  QLineEdit* note_;
  std::optional<int> noted_;  ///< The case whose note is in the line.
};

}  // namespace tessera::ui
