#include <QLineF>

#include "core/image/crop.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {
namespace {

class AreaTool : public Tool {
 public:
  explicit AreaTool(Model& model)
      : Tool(model, {"Area",
                     "area",
                     "Drag a rectangle for the task to work in, and in a second view to make it a box. A click outside "
                     "removes it.",
                     Qt::CrossCursor,
                     {.area = true}}) {}

  void press(const Pointer& pointer) override {
    if (model().navigation.turn())
      return model().said(Severity::hint, "A box follows the stored slices. Press R to go back to them.");
    gesture_.emplace(model().document, "Area");
    const Layer& source = *model().source();
    const int axis = pointer.view.plane().axis();
    const int slice = model().navigation.cursor()[axis];
    anchor_ = pointer.world;
    moving_ = false;
    before_ = {{}, source.image.size()};
    if (const auto& area = source.marks().area) {
      const Box box = box_of(*area, source.image.size());
      if (slice >= box.corner[axis] && slice < box.corner[axis] + box.size[axis]) take_hold_of(box, pointer);
    }
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    if (!gesture_) return;
    const Layer& source = *model().source();
    const Box box = dragged_to(pointer, source.image);
    const auto area = box.size.count() > 0 ? std::optional(rectangle_of(box, source.image.size())) : std::nullopt;
    if (area != source.marks().area) model().document.set({}, source.id, &Opened::area, area);
  }

  void release() override { gesture_.reset(); }

 private:
  void take_hold_of(Box box, const Pointer& pointer) {
    const Image& image = model().source()->image;
    const int axis = pointer.view.plane().axis();
    before_ = box;
    // From the side, a rectangle of all slices is there to be cut down and not moved.
    moving_ = box.contains(pointer.voxel) && (axis == 2 || box.size.z < image.size().z);
    const auto corners = corners_across(box, axis, model().navigation.cursor()[axis], image);
    for (int i = 0; i < 4; ++i) {
      if (QLineF(pointer.view.position_of(corners[i]), pointer.position).length() > 8) continue;
      anchor_ = corners[(i + 2) % 4];
      moving_ = false;
    }
  }

  /// Across the view, the box stays as it was.
  Box dragged_to(const Pointer& pointer, const Image& image) const {
    const Affine to_index = image.geometry().to_world.inverse();
    const Vec3 from = to_index(anchor_);
    const Vec3 to = to_index(pointer.world);
    Box box = before_;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == pointer.view.plane().axis()) continue;
      const auto within = [](double place, int most) {
        return static_cast<int>(std::lround(std::clamp<double>(place, 0, most)));
      };
      if (moving_) {
        box.corner[axis] = within(box.corner[axis] + to[axis] - from[axis], image.size()[axis] - box.size[axis]);
      } else {
        box.corner[axis] = within(std::min(from[axis], to[axis]) + 0.5, image.size()[axis]);
        box.size[axis] = within(std::max(from[axis], to[axis]) + 0.5, image.size()[axis]) - box.corner[axis];
      }
    }
    return box;
  }

  std::optional<Document::Gesture> gesture_;
  Vec3 anchor_;  ///< The corner that stays, or where a move began.
  Box before_;
  bool moving_ = false;
};

}  // namespace

std::unique_ptr<Tool> area_tool(Model& model) { return std::make_unique<AreaTool>(model); }

}  // namespace tessera::ui
