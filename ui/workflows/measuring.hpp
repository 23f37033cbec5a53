#pragma once

#include <QAction>

#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Lays calipers on the lesions of the image on show.
class Measuring : public QObject {
 public:
  explicit Measuring(Model& model);

  QAction* measure;
  /// The image is one of two visits, so both are to be measured and paired again.
  Signal<> pairing_wanted;

  bool busy() const { return jobs_.busy(); }

 private:
  void start();

  Model& model_;
  Jobs jobs_;
};

}  // namespace tessera::ui
