#include <QLineF>

#include "core/image/crop.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {
namespace {

class AreaTool : public Tool {
 public:
  explicit AreaTool(Model& model)
      : Tool(
            model,
            {"Area", "area",
             "Drag a rectangle for the task to work in, or drag its inside or a corner. A click outside removes it."}) {
  }

  void press(const Pointer& pointer) override {
    if (pointer.view.plane().axis() != 2)
      return model().said(Severity::hint, "Draw the area in the view that shows the slices as they are stored.");
    gesture_.emplace(model().document, "Area");
    const Layer& source = *model().source();
    anchor_ = pointer.world;
    moved_.reset();
    if (source.area) {
      const auto corners = corners_of(*source.area, source.image, model().cursor().z);
      QPolygonF outline;
      for (const Vec3& corner : corners) outline << pointer.view.position_of(corner);
      if (outline.containsPoint(pointer.position, Qt::OddEvenFill)) moved_ = source.area;
      for (int i = 0; i < 4; ++i) {
        if (QLineF(outline[i], pointer.position).length() > 8) continue;
        anchor_ = corners[(i + 2) % 4];
        moved_.reset();
      }
    }
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    if (!gesture_) return;
    const Image& image = model().source()->image;
    auto area = area_around(std::array{anchor_, pointer.world}, image);
    if (moved_) {
      const Vec3 step = image.geometry().to_world.inverse().direction(pointer.world - anchor_);
      const auto shifted = [&](Interval span, int axis) {
        const double by = std::clamp(std::round(step[axis]), -span.low, image.size()[axis] - span.high);
        return Interval{span.low + by, span.high + by};
      };
      area = Rectangle{shifted(moved_->x, 0), shifted(moved_->y, 1)};
    }
    if (area != model().source()->area) model().document.set({}, model().source_id(), &Layer::area, area);
  }

  void release() override { gesture_.reset(); }

 private:
  std::optional<Document::Gesture> gesture_;
  Vec3 anchor_;                     ///< The corner that stays, or where a move began.
  std::optional<Rectangle> moved_;  ///< As it was before the move.
};

}  // namespace

std::unique_ptr<Tool> area_tool(Model& model) { return std::make_unique<AreaTool>(model); }

}  // namespace tessera::ui
