#include "ui/panels/display_controls.hpp"

#include "core/view/shader.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/panels/band_controls.hpp"
#include "ui/panels/presets.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/histogram.hpp"

namespace tessera::ui {
namespace {

bool is_image(const Layer& layer) { return layer.is<Intensities>(); }
bool is_volume(const Layer& layer) { return layer.image.size().z > 1; }

void retitle(const QFormLayout& form, QWidget* field, const QString& title) {
  qobject_cast<QLabel*>(form.labelForField(field))->setText(title);
}

}  // namespace

template <class Enum>
QComboBox* DisplayControls::choice_for(Enum Display::* member, const char* name, const QStringList& items,
                                       const QString& help) {
  QComboBox* box = make_choice(items, help, [=, this](int item) {
    change([&](Display& display) { display.*member = static_cast<Enum>(item); });
  });
  box->setObjectName(name);
  follow([=](const Layer& layer) { box->setCurrentIndex(static_cast<int>(layer.display.*member)); });
  return box;
}

DisplayControls::DisplayControls(Model& model) : model_(model), form_(new QFormLayout(this)) {
  form_->setVerticalSpacing(4);
  QSlider* opacity = make_slider(100, "How much this layer covers those under it, in percent.", [this](int percent) {
    change([&](Display& display) { display.opacity = percent / 100.0; });
  });
  opacity->setObjectName("opacity");
  form_->addRow("Opacity", opacity);
  follow([=, this](const Layer& layer) {
    set_quietly(opacity, qRound(100 * layer.display.opacity));
    retitle(*form_, opacity, layer.display.overlay == Overlay::wipe ? "Wipe" : "Opacity");
  });
  QComboBox* overlay = choice_for(&Display::overlay, "compare",
                                  {"Blend", "Checkerboard", "Wipe", "Difference", "Side by side", "Fusion"},
                                  "How to compare this image with the one under it. A wipe is dragged by its handle.");
  follow([=, this](const Layer& /*layer*/) {
    overlay->setItemText(static_cast<int>(Overlay::fusion), model_.shows_map() ? "Fade low values" : "Fusion");
  });
  connect(overlay, &QComboBox::activated, this, [this] {
    change([](Display& display) {
      if (display.overlay == Overlay::wipe) display.opacity = 0.5;
    });
  });
  add_row("Compare", overlay, [](const Layer& layer) { return is_image(layer) && layer.source != 0 && !layer.link(); });
  add_window_rows();
  add_threshold_row();
  add_slab_row();
  add_row({}, make_band_controls(model), [](const Layer& layer) { return layer.display.mix.has_value(); });
  add_colour_rows();
  add_row({},
          make_row(
              {check_for(&Display::outline, "Outline", "Draw only the borders of the labels."),
               check_for(&Display::means, "Mean colours", "Fill each segment with the mean of its pixels.",
                         [](const Layer& layer) { return layer.is<RegionTree>() && layer.as<RegionTree>()->nested(); }),
               check_for(&Display::surface, "Surface in 3D",
                         "Show the labels, at most the 64 largest, as surfaces in the 3D view.", is_volume),
               nullptr}),
          &Layer::is_labels);
  add_outline_row();
}

void DisplayControls::add_outline_row() {
  QPushButton* colour = make_button("Colour...", "One colour for all outlines of this layer.", [this] {
    ask_for_colour(this, model_.current()->display.outline_colour.value_or(0xFFE14D),
                   [this](Colour chosen) { change([&](Display& display) { display.outline_colour = chosen; }); });
  });
  colour->setObjectName("outline colour");
  QComboBox* width = make_choice({"1 pixel", "2 pixels", "3 pixels", "4 pixels"},
                                 "The width of the outlines. They thin out as they crowd together.", [this](int item) {
                                   change([&](Display& display) { display.outline_width = item + 1; });
                                 });
  width->setObjectName("outline width");
  add_row("Outline", make_row({colour, width}),
          [](const Layer& layer) { return layer.is_labels() && layer.display.outline; });
  follow([=](const Layer& layer) {
    colour->setIcon(layer.display.outline_colour ? swatch(QColor(*layer.display.outline_colour)) : QIcon());
    width->setCurrentIndex(layer.display.outline_width - 1);
  });
}

void DisplayControls::add_window_rows() {
  auto* black = new NumberBox(-1e15, 1e15, "The value that is drawn black.",
                              [this](double value) { change([&](Display& display) { display.window.low = value; }); });
  auto* white = new NumberBox(-1e15, 1e15, "The value that is drawn white.",
                              [this](double value) { change([&](Display& display) { display.window.high = value; }); });
  QPushButton* automatic =
      make_button("Auto", "Go back to the first window; press again for nearly the whole range of the values.", [this] {
        change([&](Display& display) {
          const Image frame = model_.current()->shown_frame();
          if (display.mix) display.mix = stretched(frame, display.mix->bands);
          const Interval usual = default_window(frame);
          display.window = display.mix ? Interval{0, 100} : display.window == usual ? full_window(frame) : usual;
          if (display.colour_map >= ColourMap::diverging) fit_colours(display, frame, model_.current()->name, true);
        });
      });
  const auto set_window = [this](Interval window) { change([&](Display& display) { display.window = window; }); };
  for (NumberBox* box : {black, white}) box->make_compact();
  automatic->setProperty("role", "narrow");
  auto* histogram = new Histogram;
  histogram->moved.listen(this, set_window);
  QPushButton* preset = make_preset_button([this] { return model_.current()->display.window; }, set_window);
  QWidget* limits = make_row({black, white, automatic});
  add_row("Window", limits, is_image);
  follow([=, this](const Layer& layer) {
    retitle(*form_, limits, layer.image.geometry().space == Space::map ? "Stretch" : "Window");
  });
  add_row("Values", make_row({histogram, preset}),
          [](const Layer& layer) { return is_image(layer) && layer.image.channels() == 1; });
  follow([=](const Layer& layer) {
    const Interval window = layer.display.window;
    if (is_image(layer)) histogram->show_values(layer.shown_frame(), window);
    preset->setVisible(takes_presets(layer));

    for (const auto& [box, value] : {std::pair(black, window.low), std::pair(white, window.high)}) {
      set_quietly(box, rounded_within(value, window));
      box->setSuffix(layer.display.mix ? " %" : "");
    }
  });
}

void DisplayControls::add_slab_row() {
  auto* slab = new NumberBox(0, 1e4, "Show a slab of this thickness in place of one slice.",
                             [this](double thickness) { change([&](Display& display) { display.slab = thickness; }); });
  slab->setObjectName("slab");
  slab->setSuffix(" mm");
  slab->setSpecialValueText("One slice");
  slab->setStepType(QAbstractSpinBox::DefaultStepType);
  slab->setSingleStep(5);
  QComboBox* projection =
      choice_for(&Display::projection, "projection", QStringList(projection_names.begin(), projection_names.end()),
                 "Which of the values through the slab is shown.");
  add_row("Slab", make_row({slab, projection}), [](const Layer& layer) { return is_image(layer) && is_volume(layer); });
  follow([=](const Layer& layer) {
    set_quietly(slab, layer.display.slab);
    projection->setEnabled(layer.display.slab > 0);
  });
}

void DisplayControls::add_threshold_row() {
  auto* lowest = new NumberBox(-1e15, 1e15, "Lower values of this layer are not drawn.",
                               [this](double value) { change([&](Display& display) { display.threshold = value; }); });
  lowest->setObjectName("threshold");
  lowest->make_compact();
  QCheckBox* used =
      make_check("Hide below", "Let what lies under this layer show where its values are low.", [=, this](bool on) {
        change([&](Display& display) { display.threshold = on ? std::optional(lowest->value()) : std::nullopt; });
      });
  add_row({}, make_row({used, lowest}), [](const Layer& layer) {
    return is_image(layer) && layer.source != 0 && layer.image.channels() == 1 &&
           layer.display.overlay != Overlay::beside;
  });
  follow([=](const Layer& layer) {
    const Interval window = layer.display.window;
    used->setChecked(layer.display.threshold.has_value());
    set_quietly(lowest,
                layer.display.threshold.value_or(rounded_within(std::lerp(window.low, window.high, 0.25), window)));
  });
}

void DisplayControls::add_colour_rows() {
  QComboBox* colours =
      choice_for(&Display::colour_map, "colour map", QStringList(colour_map_names.begin(), colour_map_names.end()),
                 "The colours that values are drawn in.");
  add_row("Colours", make_row({colours, check_for(&Display::inverted, "Invert", "Swap the ends of the colours.")}),
          is_image);
  add_row({}, check_for(&Display::smooth, "Smooth", "Interpolate linearly, instead of drawing each voxel as a square."),
          is_image);
  follow([=](const Layer& layer) { colours->setEnabled(!layer.display.mix && !layer.image.metadata().colour); });
}

void DisplayControls::add_row(const QString& title, QWidget* row, const Test& suits) {
  title.isEmpty() ? form_->addRow(row) : form_->addRow(title, row);
  follow([=, this](const Layer& layer) { form_->setRowVisible(row, suits(layer)); });
}

QWidget* DisplayControls::check_for(bool Display::* member, const QString& title, const QString& help,
                                    const Test& suits) {
  QCheckBox* box =
      make_check(title, help, [=, this](bool on) { change([&](Display& display) { display.*member = on; }); });
  follow([=](const Layer& layer) {
    box->setChecked(layer.display.*member);
    box->setVisible(!suits || suits(layer));
  });
  return box;
}

void DisplayControls::follow(const std::function<void(const Layer&)>& show) {
  model_.follow(Change::display | Change::current, this, [this, show] {
    if (model_.current()) show(*model_.current());
  });
}

void DisplayControls::change(const std::function<void(Display&)>& change) {
  if (model_.current()) model_.change_display(model_.current()->id, change);
}

}  // namespace tessera::ui
