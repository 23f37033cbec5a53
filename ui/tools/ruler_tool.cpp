#include <QPainter>

#include "core/base/text.hpp"
#include "core/image/measure.hpp"
#include "ui/theme.hpp"
#include "ui/tools/viewing_tools.hpp"
#include "ui/views/annotations.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class RulerTool : public Tool {
 public:
  explicit RulerTool(Model& model)
      : Tool(model, {"Ruler", "ruler", "Drag to measure a distance; it is in pixels where the image gives no scale."}) {
  }

  void press(const Pointer& pointer) override {
    view_ = &pointer.view;
    source_ = model().source_id();
    from_ = pointer.world;
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    to_ = pointer.world;
    const auto [amount, unit] = distance_in(model().source()->image, from_, to_);
    words_ = qt(text("{:.{}f} {}", amount, amount < 10 ? 2 : 1, unit));
    model().said(Severity::hint, words_);
    model().redraw();
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    if (&view != view_ || model().source_id() != source_) return;
    const QLineF line(view.position_of(from_), view.position_of(to_));
    for (const QPen& pen : {QPen(Qt::black, 3), QPen(colours::green, 1.5)}) {
      painter.setPen(pen);
      painter.drawLine(line);
    }
    draw_caption(painter, {line.p2() + QPointF(10, -22), QSizeF(140, 20)}, Qt::AlignLeft, words_, colours::green);
  }

 private:
  const SliceView* view_ = nullptr;
  LayerId source_ = 0;
  Vec3 from_, to_;
  QString words_;
};

}  // namespace

std::unique_ptr<Tool> ruler_tool(Model& model) { return std::make_unique<RulerTool>(model); }

}  // namespace tessera::ui
