#include "ui/tools/viewing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

using Kind = Measurement::Kind;

Tool::Description description_of(Kind kind) {
  if (kind == Kind::ruler) return {"Ruler", "ruler", "Drag to measure a distance, or drag an end to change it."};
  if (kind == Kind::angle)
    return {"Angle", "angle", "Drag from the corner along one arm, then drag the other arm's end into place."};
  return {"Ellipse", "ellipse", "Drag outwards from the centre for the area and the values inside."};
}

/// A ruler has its ends, an angle its corner too, and an ellipse only its centre.
int handle_count(Kind kind) { return std::array{2, 3, 1}.at(static_cast<int>(kind)); }

void move_handle(Measurement& measurement, int handle, Vec3 to) {
  const Vec3 step = to - measurement.points[handle];
  if (measurement.kind == Kind::ellipse) {
    for (Vec3& point : measurement.points) point = point + step;
  } else {
    measurement.points[handle] = to;
  }
}

/// Shapes a new measurement, all of whose points began where the button was pressed.
void draw_out(Measurement& measurement, Vec3 to, const SlicePlane& plane) {
  auto& [first, second, third] = measurement.points;
  if (measurement.kind == Kind::ruler) {
    second = to;
  } else if (measurement.kind == Kind::ellipse) {
    second = first + plane.right() * dot(to - first, plane.right());
    third = first + plane.down() * dot(to - first, plane.down());
  } else {
    // The corner stays, and the other arm starts at a right angle.
    first = to;
    third = second + cross(to - second, cross(plane.right(), plane.down()));
  }
}

class MeasureTool : public Tool {
 public:
  MeasureTool(Model& model, Kind kind) : Tool(model, description_of(kind)), kind_(kind) {}

  void press(const Pointer& pointer) override {
    gesture_.emplace(model().document, kind_name(kind_));
    all_ = model().source()->marks().measurements;
    start_ = pointer.position;
    for (index_ = 0; index_ < all_.size(); ++index_) {
      handle_ = handle_under(pointer, all_[index_]);
      if (handle_) return;
    }
    handle_.reset();
    all_.push_back({kind_, {pointer.world, pointer.world, pointer.world}});
    if (const Layer& source = *model().source(); source.image.frames() > 1) all_.back().frame = source.display.frame;
  }

  void drag(const Pointer& pointer) override {
    const bool just_a_click = !handle_ && QLineF(start_, pointer.position).length() < 3;
    if (!gesture_ || just_a_click) return;
    Measurement& measurement = all_[index_];
    if (handle_) {
      move_handle(measurement, *handle_, pointer.world);
    } else {
      draw_out(measurement, pointer.world, pointer.view.plane());
    }
    model().document.set({}, model().source_id(), &Opened::measurements, all_);
    model().said(Severity::hint, qt(measurement_text(measurement, model().source()->image)));
  }

  void release() override { gesture_.reset(); }

 private:
  std::optional<int> handle_under(const Pointer& pointer, const Measurement& measurement) const {
    if (measurement.kind != kind_ || !pointer.view.shows(measurement)) return {};
    for (int i = handle_count(kind_) - 1; i >= 0; --i) {
      if (QLineF(pointer.view.position_of(measurement.points[i]), pointer.position).length() < 8) return i;
    }
    return {};
  }

  Kind kind_;
  std::optional<Document::Gesture> gesture_;
  std::vector<Measurement> all_;
  std::size_t index_ = 0;
  std::optional<int> handle_;  ///< The point that is dragged; none while a new measurement is drawn.
  QPointF start_;
};

}  // namespace

std::unique_ptr<Tool> measure_tool(Model& model, Measurement::Kind kind) {
  return std::make_unique<MeasureTool>(model, kind);
}

}  // namespace tessera::ui
