#include "ui/panels/spectrum_panel.hpp"

#include <numeric>

#include "core/image/resample.hpp"
#include "core/image/spectral.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::ui {
namespace {

Table spectra_of(const Image& image, const std::vector<std::pair<const char*, Vec3>>& places) {
  const std::vector<double> wavelengths = wavelengths_of(image);
  std::vector<int> bands(image.channels());
  std::iota(bands.begin(), bands.end(), 0);
  if (!wavelengths.empty()) std::ranges::stable_sort(bands, {}, [&](int band) { return wavelengths[band]; });
  Table spectra{{{wavelengths.empty() ? "band" : "wavelength (nm)", {}}}};
  for (const int band : bands) spectra.columns[0].values.push_back(wavelengths.empty() ? band + 1 : wavelengths[band]);
  for (const auto& [title, world] : places) {
    Column& column = spectra.columns.emplace_back(Column{title, {}});
    const auto at = voxel_at(image, world);
    for (const int band : bands) column.values.push_back(at ? image.view().at(image.size().offset(*at), band) : NAN);
  }
  return spectra;
}

class SpectrumPanel : public QWidget {
 public:
  explicit SpectrumPanel(Model& model) : model_(model), plot_(new Plot) {
    plot_->setObjectName("spectrum");
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(plot_);
    layout->addWidget(make_paragraph("Click with the Crosshair tool to keep a spectrum to compare with."));
    layout->addStretch();
    model.redraw.listen(this, [this] { refresh(); });
    model.pointed.listen(this, [this](std::optional<Vec3> world) {
      pointer_ = world ? world : pointer_;
      refresh();
    });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  void refresh() {
    if (!isVisible() || !has_spectrum(model_)) return;
    const Vec3 clicked = model_.navigation.cursor_world();
    plot_->show_curve(spectra_of(model_.source()->shown_frame(),
                                 {{"under the pointer", pointer_.value_or(clicked)}, {"at the last click", clicked}}),
                      Plot::Scale::shared);
  }

  Model& model_;
  Plot* plot_;
  std::optional<Vec3> pointer_;
};

}  // namespace

bool has_spectrum(const Model& model) {
  return model.source() && model.source()->image.metadata().raster && model.source()->image.channels() > 2;
}

QWidget* make_spectrum_panel(Model& model) { return new SpectrumPanel(model); }

}  // namespace tessera::ui
