#pragma once

#include <QTableWidget>

#include "ui/tools/toolbox.hpp"

namespace tessera::ui {

/// The seeds of the image on show, with their labels and ranges to edit.
class SeedList : public QWidget {
 public:
  /// `edited` is called when the seeds change while their image stays on show.
  SeedList(Model& model, Toolbox& tools, const std::function<void()>& edited);

 private:
  enum Column : std::uint8_t { label, voxel, low, high, column_count };

  void fill();
  void take(const QTableWidgetItem& item);
  void remove_selected();

  Model& model_;
  QTableWidget* table_;
  LayerId source_ = 0;
  std::vector<Seed> seeds_;
};

}  // namespace tessera::ui
