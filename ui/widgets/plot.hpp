#pragma once

#include <QWidget>
#include <vector>

namespace tessera::ui {

/// A small line chart that grows as points arrive. It takes a logarithmic scale when its values span decades.
class Plot : public QWidget {
 public:
  Plot();

  void start(const QString& title);
  void add(double value);
  int point_count() const { return static_cast<int>(values_.size()); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString title_;
  std::vector<double> values_;
};

}  // namespace tessera::ui
