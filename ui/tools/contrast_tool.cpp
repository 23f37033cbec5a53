#include "ui/tools/viewing_tools.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {
namespace {

class ContrastTool : public Tool {
 public:
  explicit ContrastTool(Model& model)
      : Tool(model, {"Contrast", "contrast", "Drag sideways for the window's width, and up or down for its level.",
                     Qt::SizeAllCursor}) {}

  bool only_looks() const override { return true; }

  void press(const Pointer& pointer) override {
    const SliceViewState sight = pointer.view.sight();
    const Layer& layer = sight.image_meant(model().current()->id);
    layer_ = layer.id;
    window_ = layer.display.window;
    start_ = pointer.position;
  }

  void drag(const Pointer& pointer) override {
    const QPointF moved = (pointer.position - start_) / 250;
    const double before = window_.high - window_.low;
    const double width = before * std::exp(std::clamp(moved.x(), -8.0, 8.0));
    const double level = (window_.low + window_.high) / 2 + moved.y() * before / 2;
    model().change_display(layer_, [&](Display& display) { display.window = {level - width / 2, level + width / 2}; });
  }

 private:
  LayerId layer_ = 0;
  Interval window_;
  QPointF start_;
};

}  // namespace

std::unique_ptr<Tool> contrast_tool(Model& model) { return std::make_unique<ContrastTool>(model); }

}  // namespace tessera::ui
