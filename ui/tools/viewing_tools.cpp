#include "ui/tools/viewing_tools.hpp"

namespace tessera::ui {
namespace {

class CrosshairTool : public Tool {
 public:
  explicit CrosshairTool(Model& model)
      : Tool(model, {"Crosshair", "crosshair",
                     "Click or drag to move the crosshair. On a scene, click a segment to see its attributes."}) {}

  void drag(const Pointer& pointer) override {
    model().move_cursor(pointer.voxel);
    // A 2D image has no other views to follow, so a click asks what is there.
    if (model().source()->image.size().z > 1) return;
    const auto pick = pick_at(model().shown(), pointer.world);
    model().select(pick && pick->layer != 0 ? Selection{*pick} : Selection());
  }
};

class ContrastTool : public Tool {
 public:
  explicit ContrastTool(Model& model)
      : Tool(model, {"Contrast", "contrast", "Drag sideways for the window's width, and up or down for its level.",
                     Qt::SizeAllCursor}) {}

  void press(const Pointer& pointer) override {
    // The image that the user sees is the topmost.
    for (const Layer* layer : model().shown()) {
      if (layer->is_labels() || !layer->display.visible) continue;
      layer_ = layer->id;
      window_ = layer->display.window;
    }
    start_ = pointer.position;
  }

  void drag(const Pointer& pointer) override {
    const QPointF moved = (pointer.position - start_) / 250;
    const double before = window_.high - window_.low, width = before * std::exp(std::clamp(moved.x(), -8.0, 8.0));
    const double level = (window_.low + window_.high) / 2 + moved.y() * before / 2;
    model().change_display(layer_, [&](Display& display) { display.window = {level - width / 2, level + width / 2}; });
  }

 private:
  LayerId layer_ = 0;
  Interval window_;
  QPointF start_;
};

}  // namespace

std::unique_ptr<Tool> crosshair_tool(Model& model) { return std::make_unique<CrosshairTool>(model); }
std::unique_ptr<Tool> contrast_tool(Model& model) { return std::make_unique<ContrastTool>(model); }

}  // namespace tessera::ui
