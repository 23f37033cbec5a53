#pragma once

#include <QLabel>
#include <QMenu>

#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Under the label table: which image its values are of, a choice of another, and the selected label's details.
class LabelDetailsView : public QWidget {
 public:
  explicit LabelDetailsView(Model& model);

 private:
  void refresh();
  void show_details(const QString& words);
  void list_images(QMenu& menu);
  void measure_on(const Layer& image);

  Model& model_;
  QLabel *measured_, *details_;
  /// What the details are of. The pointers are held, so that no other object can take their addresses.
  struct Subject {
    std::optional<Pick> pick{};
    std::shared_ptr<const void> statistics{}, cut{};
    bool operator==(const Subject&) const = default;
  } subject_;
  Jobs detailing_, measuring_;
};

}  // namespace tessera::ui
