#include "ui/panels/band_controls.hpp"

#include <QGridLayout>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QStringList band_titles(const Image& image) {
  QStringList titles;
  for (int band = 0; band < image.channels(); ++band) {
    const auto& names = image.metadata().band_names;
    titles << (names.empty() || names[band].empty() ? QString::number(band + 1) : qt(names[band]));
  }
  return titles;
}

void add_band_row(QGridLayout& grid, int row, Model& model) {
  const QString colour = std::array{"red", "green", "blue"}.at(row);
  const auto change = [&model](const std::function<void(BandMix&)>& alter) {
    if (model.current() && model.current()->display.mix)
      model.change_display(model.current()->id, [&](Display& display) { alter(display.mix.value()); });
  };
  QComboBox* band = make_choice({}, "The band shown as " + colour + ". It is stretched from 2% to 98% of its values.",
                                [=, &model](int chosen) {
                                  change([&](BandMix& mix) {
                                    mix.bands.at(row) = chosen;
                                    mix.stretch.at(row) = stretched(model.current()->image, mix.bands).stretch.at(row);
                                  });
                                });
  auto* low = new NumberBox(-1e15, 1e15, "The value that has no " + colour + ".",
                            [=](double value) { change([&](BandMix& mix) { mix.stretch.at(row).low = value; }); });
  auto* high = new NumberBox(-1e15, 1e15, "The value that is full " + colour + ".",
                             [=](double value) { change([&](BandMix& mix) { mix.stretch.at(row).high = value; }); });
  band->setObjectName(colour + " band");
  low->setObjectName(colour + " from");
  high->setObjectName(colour + " to");
  for (NumberBox* box : {low, high}) box->make_compact();
  grid.addWidget(make_label(colour.first(1).toUpper()), row, 0);
  grid.addWidget(band, row, 1);
  grid.addWidget(low, row, 2);
  grid.addWidget(high, row, 3);
  model.follow(Change::display | Change::current, band, [=, &model] {
    const Layer* layer = model.current();
    if (!layer || !layer->display.mix) return;
    band->clear();
    band->addItems(band_titles(layer->image));
    band->setCurrentIndex(layer->display.mix->bands.at(row));
    const Interval stretch = layer->display.mix->stretch.at(row);
    set_quietly(low, rounded_within(stretch.low, stretch));
    set_quietly(high, rounded_within(stretch.high, stretch));
  });
}

}  // namespace

QWidget* make_band_controls(Model& model) {
  auto* controls = new QWidget;
  auto* grid = flush_layout<QGridLayout>(controls);
  grid->setSpacing(3);
  for (int row = 0; row < 3; ++row) add_band_row(*grid, row, model);
  grid->setColumnStretch(1, 1);
  return controls;
}

}  // namespace tessera::ui
