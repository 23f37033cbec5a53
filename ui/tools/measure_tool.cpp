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

class MeasureTool : public Tool {
 public:
  MeasureTool(Model& model, Kind kind) : Tool(model, description_of(kind)), kind_(kind) {}

  void press(const Pointer& pointer) override {
    gesture_.emplace(model().document, kind_name(kind_));
    all_ = model().source()->measurements;
    start_ = pointer.position;
    handle_ = -1;
    for (index_ = 0; index_ < all_.size(); ++index_) {
      const Measurement& one = all_[index_];
      for (int i = 0; one.kind == kind_ && pointer.view.shows(one) &&
                      i < (kind_ == Kind::ruler   ? 2
                           : kind_ == Kind::angle ? 3
                                                  : 1);
           ++i) {
        if (QLineF(pointer.view.position_of(one.points[i]), pointer.position).length() < 8) handle_ = i;
      }
      if (handle_ >= 0) return;
    }
    all_.push_back({kind_, {pointer.world, pointer.world, pointer.world}});
  }

  void drag(const Pointer& pointer) override {
    if (!gesture_ || (handle_ < 0 && QLineF(start_, pointer.position).length() < 3)) return;
    auto& [a, b, c] = all_[index_].points;
    const Vec3 right = pointer.view.plane().right(), down = pointer.view.plane().down(),
               reach = pointer.world - (kind_ == Kind::angle ? b : a);
    if (kind_ == Kind::ellipse) {
      all_[index_].points = handle_ < 0 ? std::array{a, a + right * dot(reach, right), a + down * dot(reach, down)}
                                        : std::array{pointer.world, b + reach, c + reach};
    } else if (handle_ >= 0 || kind_ == Kind::ruler) {
      all_[index_].points[handle_ < 0 ? 1 : handle_] = pointer.world;
    } else {
      a = pointer.world;
      c = b + cross(reach, cross(right, down));
    }
    model().document.set({}, model().source_id(), &Layer::measurements, all_);
    model().said(Severity::hint, qt(measurement_text(all_[index_], model().source()->shown_frame())));
  }

  void release() override { gesture_.reset(); }

 private:
  Kind kind_;
  std::optional<Document::Gesture> gesture_;
  std::vector<Measurement> all_;
  std::size_t index_ = 0;
  int handle_ = -1;  ///< The point that is dragged, or -1 for a new measurement.
  QPointF start_;
};

}  // namespace

std::unique_ptr<Tool> measure_tool(Model& model, Measurement::Kind kind) {
  return std::make_unique<MeasureTool>(model, kind);
}

}  // namespace tessera::ui
