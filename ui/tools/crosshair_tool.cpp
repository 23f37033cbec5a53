#include <QPainter>
#include <QtMath>

#include "core/document/placement.hpp"
#include "ui/tools/viewing_tools.hpp"
#include "ui/views/annotations.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {
namespace {

struct TurningKnob {
  QPointF position;
  Orientation line;
};

/// Two on each line of the crosshair, as far out as stays in view.
std::vector<TurningKnob> knobs_in(const SliceViewState& sight) {
  const QRectF inside = QRect({}, sight.size).adjusted(26, 26, -26, -26);
  std::vector<TurningKnob> knobs;
  for (const Orientation other : orientations) {
    if (other == sight.orientation) continue;
    const QLineF line = crosshair_line(sight, other);
    for (const int side : {-1, 1}) {
      double reach = 0.35 * std::min(sight.size.width(), sight.size.height());
      while (reach > 40 && !inside.contains(line.pointAt(side * reach))) reach -= 4;
      if (reach > 40) knobs.push_back({line.pointAt(side * reach), other});
    }
  }
  return knobs;
}

class CrosshairTool : public Tool {
 public:
  explicit CrosshairTool(Model& model)
      : Tool(model,
             {"Crosshair", "crosshair", "Click to go to a place. Drag a knob to turn the planes; R resets them."}) {}

  QString help() const override {
    const bool is_flat = model().source() && model().source()->image.size().z == 1;
    return is_flat ? "Click to see what is there." : description().help;
  }
  bool only_looks() const override { return true; }

  void press(const Pointer& pointer) override {
    if (!model().navigation.can_turn() || !(pointer.modifiers.testFlag(Qt::ShiftModifier) || is_on_knob(pointer)))
      return drag(pointer);
    const SliceViewState sight = pointer.view.sight();
    turning_ = {model().navigation.turn().value_or(stored_turn(sight.source().image, sight.orientation)),
                pointer.position, pointer.world};
  }

  void drag(const Pointer& pointer) override {
    if (turning_) return turn_to(pointer);
    const SliceViewState sight = pointer.view.sight();
    model().navigation.move_cursor_to(sight.linked() ? crosshair_for(*sight.linked(), sight.placement()(pointer.world))
                                                     : pointer.world);
    // A 2D image has no other views to follow, so a click asks what is there.
    if (model().source()->image.size().z > 1) return;
    const auto pick = pick_at(model().shown(), pointer.world);
    model().select(pick && pick->layer != 0 ? Selection{*pick} : Selection());
  }

  void release() override {
    // A click on a knob is a click like any other.
    if (const auto turning = std::exchange(turning_, {}); turning && !turning->moved)
      model().navigation.move_cursor_to(turning->pressed_world);
  }

  void hover(const Pointer* pointer) override {
    const SliceView* view = pointer && model().navigation.can_turn() ? &pointer->view : nullptr;
    if (std::exchange(hovered_, view) != view) model().redraw();
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    if (&view != hovered_ || !model().navigation.can_turn()) return;
    painter.setPen(QPen(Qt::black, 1));
    for (const TurningKnob& knob : knobs_in(view.sight())) {
      painter.setBrush(orientation_colour(knob.line));
      painter.drawEllipse(knob.position, 4.5, 4.5);
    }
  }

 private:
  struct Turning {
    ObliqueAxes before;
    QPointF pressed;
    Vec3 pressed_world;
    bool moved = false;
  };

  static bool is_on_knob(const Pointer& pointer) {
    return std::ranges::any_of(knobs_in(pointer.view.sight()), [&](const TurningKnob& knob) {
      return QLineF(knob.position, pointer.position).length() < 9;
    });
  }

  void turn_to(const Pointer& pointer) {
    if (QLineF(turning_->pressed, pointer.position).length() >= 3) turning_->moved = true;
    if (!turning_->moved) return;
    const SliceViewState sight = pointer.view.sight();
    const QPointF centre = sight.position_of(sight.crosshair);
    // Qt counts angles against the clock.
    const double degrees = QLineF(centre, pointer.position).angleTo(QLineF(centre, turning_->pressed));
    model().navigation.set_turn(
        turned_about(turning_->before, static_cast<int>(sight.orientation), qDegreesToRadians(degrees)));
  }

  std::optional<Turning> turning_;
  const SliceView* hovered_ = nullptr;
};

}  // namespace

std::unique_ptr<Tool> crosshair_tool(Model& model) { return std::make_unique<CrosshairTool>(model); }

}  // namespace tessera::ui
