#include <QPainter>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/reruns.hpp"
#include "core/image/summary.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/range_slider.hpp"

namespace tessera::ui {
namespace {

/// It is in none of the colour maps.
constexpr Colour marking = 0xF030E0;

class ThresholdTool : public Tool {
 public:
  ThresholdTool(Model& model, Editing& editing)
      : Tool(model, {"Threshold", "threshold",
                     "Set a range of the layer that is chosen in the list, or drag in a view to move its lower end. "
                     "Return keeps it.",
                     Qt::SizeHorCursor}),
        editing_(editing) {}

  QWidget* make_options() override {
    layer_name_ = make_label({}, "note");
    layer_name_->setObjectName("threshold layer");
    low_ = new NumberBox(-1e15, 1e15, "The lowest value.",
                         [this](double low) { set_range({low, std::max(low, threshold_.range.high)}); });
    high_ = new NumberBox(-1e15, 1e15, "The highest value.",
                          [this](double high) { set_range({std::min(high, threshold_.range.low), high}); });
    low_->setObjectName("threshold from");
    high_->setObjectName("threshold to");
    for (NumberBox* box : {low_, high_}) box->make_compact();
    slider_ = new RangeSlider;
    slider_->setObjectName("threshold slider");
    slider_->setMinimumWidth(110);
    slider_->moved.listen(slider_, [this](Interval range) { set_range(range); });
    outside_ =
        make_check("Outside", "Take the values below and above the range, such as losses and gains.", [this](bool on) {
          threshold_.outside = on;
          model().redraw();
        });
    row_ = make_row(
        {layer_name_, low_, slider_, high_, outside_,
         make_button("Make a layer", "Keep what is marked as a new layer of labels.", [this] { make_layer(); }),
         make_button("Add to", "Give what is marked and has no label yet to this one.", [this] { add_to_label(); }),
         editing_.make_label_chooser()});
    model().redraw.listen(row_, [this] { follow_layer(); });
    return row_;
  }

  void press(const Pointer& pointer) override {
    pressed_at_ = pointer.position.x();
    pressed_range_ = threshold_.range;
  }

  void drag(const Pointer& pointer) override {
    const Interval window = model().values()->display.window;
    const double shift = (pointer.position.x() - pressed_at_) / 400 * (window.high - window.low);
    const auto moved = [&](double value, double by) { return rounded_within(value + by, window); };
    const auto [low, high] = pressed_range_;
    const double half = (high - low) / 2;
    set_range(threshold_.outside ? Interval{moved(low, -std::max(shift, -half)), moved(high, std::max(shift, -half))}
                                 : Interval{std::min(moved(low, shift), high), high});
  }

  void confirm() override {
    const Layer* by_hand = model().assigned();
    by_hand && by_hand->display.visible ? add_to_label() : make_layer();
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    const SliceViewState sight = view.sight();
    if (is_kept_ || sight.linked() || (sight.beside && !sight.neighbours.empty())) return;
    const Picture marked = render_threshold(model().values()->shown_frame(), threshold_, marking,
                                            sight.viewport(view.devicePixelRatioF()));
    painter.setOpacity(0.55);
    painter.drawImage(view.rect(), as_qimage(marked));
    painter.setOpacity(1);
  }

 private:
  /// Another layer gets a range of its own; the same one of the next case keeps this.
  void follow_layer() {
    const Layer* layer = model().values();
    if (!layer || row_->isHidden()) {
      is_kept_ = false;
      return;
    }
    const QString name = qt(layer->name) + (layer->image.channels() > 1 ? ", band 1" : "");
    layer_name_->setText(layer_name_->fontMetrics().elidedText(name, Qt::ElideMiddle, 130));
    layer_name_->setToolTip(tooltip(name + "\nTo use another layer, choose it in the list."));
    const LayerId before = std::exchange(layer_, layer->id);
    if (before == layer_) return;
    const Image frame = layer->shown_frame();
    const bool is_signed = layer->display.colour_map == ColourMap::diverging && layer->display.window.low < 0;
    Interval limits = percentiles(frame, 0, 1, 0);
    limits = {std::min(limits.low, layer->display.window.low), std::max(limits.high, layer->display.window.high)};
    slider_->set_limits(limits);
    limits_ = limits;
    const std::string part = layer->source == 0 ? "" : layer->name;
    const bool is_same_part = std::exchange(part_, part) == part;
    if (before == 0 || !is_same_part || !model().follows_on(*layer))
      threshold_ = likely_threshold(frame, layer->display.window, is_signed);
    const Interval range = threshold_.range;
    outside_->setChecked(threshold_.outside);
    set_range({rounded_within(range.low, limits), rounded_within(range.high, limits)});
  }

  /// An end at the slider's own takes in all that lies beyond, since the limits are only those of a sample.
  void set_range(Interval range) {
    const auto shown = [&](double value) {
      return std::isinf(value) ? (value < 0 ? limits_.low : limits_.high) : value;
    };
    threshold_.range = {range.low == limits_.low ? -HUGE_VAL : range.low,
                        range.high == limits_.high ? HUGE_VAL : range.high};
    slider_->set_range({shown(range.low), shown(range.high)});
    for (const auto& [box, value] : {std::pair(low_, threshold_.range.low), std::pair(high_, threshold_.range.high)})
      set_quietly(box, std::isinf(value) ? rounded_within(shown(value), limits_) : value);
    is_kept_ = false;
    model().redraw();
  }

  std::string range_words() const {
    const auto [low, high] = threshold_.range;
    if (std::isinf(high)) return text("{} {:g}", threshold_.outside ? "below" : "from", low);
    if (std::isinf(low)) return text("{} {:g}", threshold_.outside ? "above" : "up to", high);
    return text("{} {:g} to {:g}", threshold_.outside ? "outside" : "from", low, high);
  }

  /// `keep` gets the marked voxels as labels on the source, and gives what is to be done with them.
  void work_out(const std::function<Jobs::Delivery(const Image&, Context&)>& keep) {
    editing_.jobs().start([=, this, grid = model().source()->image, values = model().values()->shown_frame(),
                           threshold = threshold_, source = model().source_id()](Context& context) {
      return [=, this, deliver = keep(thresholded_on(grid, values, threshold), context)] {
        if (model().source_id() != source || model().document.in_gesture())
          return model().said(Severity::warning, "The threshold was left out, since other work began meanwhile.");
        deliver();
        is_kept_ = true;
        model().redraw();
      };
    });
  }

  void make_layer() {
    const std::string name = model().values()->name + " " + range_words();
    work_out([this, name, on = measured_on(*model().values())](const Image& marked, Context& context) {
      const Labels labels{
          .image = marked, .styles = {{1, {name, marking}}}, .making = {SegmentAlgorithm::Type::guided, "Threshold"}};
      return [this, layers = std::vector{label_layer(name, labels, on, context.stop)}]() mutable {
        if (labels_present(layers[0].statistics().sums).empty())
          return model().said(Severity::hint, "Nothing lies in that range.");
        layers[0].source = model().source_id();
        layers[0].display.opacity = 0.6;
        name_apart(layers, layers[0].source, model().document.layers());
        model().make_current(model().document.add(layers[0]));
        model().said(Severity::hint, "It is a layer of its own now. Ctrl+E exports it.");
      };
    });
  }

  void add_to_label() {
    work_out([this](const Image& marked, Context&) {
      return [this, runs = runs_of(marked)] {
        editing_.edit("Threshold", [&](HandEdits& edits) {
          const Label label = editing_.label_to_paint(edits);
          edits.claim(runs, label);
          edits.credit({label}, "Threshold");
        });
      };
    });
  }

  Editing& editing_;
  QWidget* row_ = nullptr;
  QLabel* layer_name_ = nullptr;
  NumberBox *low_ = nullptr, *high_ = nullptr;
  RangeSlider* slider_ = nullptr;
  QCheckBox* outside_ = nullptr;
  LayerId layer_ = 0;
  std::string part_;  ///< That layer's name, or nothing for an opened image.
  Interval limits_, pressed_range_;
  Threshold threshold_;
  double pressed_at_ = 0;
  bool is_kept_ = false;  ///< The preview would hide the labels that it has just become.
};

}  // namespace

std::unique_ptr<Tool> threshold_tool(Model& model, Editing& editing) {
  return std::make_unique<ThresholdTool>(model, editing);
}

}  // namespace tessera::ui
