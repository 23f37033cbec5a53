#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/paint_limits.hpp"
#include "ui/views/freehand.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {
namespace {

class LassoTool : public FreehandTool {
 public:
  LassoTool(Model& model, Editing& editing)
      : FreehandTool(model, {"Lasso", "lasso", "Draw around an area to fill it; with Ctrl, to erase it."}),
        editing_(editing) {}

  QWidget* make_options() override {
    limits_ = new PaintLimits(model());
    return make_row({editing_.make_label_chooser(Editing::Adopts::yes), limits_});
  }

 private:
  static bool erases(const Line& line) { return line.modifiers.testFlag(Qt::ControlModifier); }

  QColor colour_of(const Line& line) const override {
    return erases(line) ? colours::ink : editing_.current_colour().value_or(colours::ink);
  }

  void finish(const Line& line) override {
    const Image& image = model().source()->image;
    const Affine to_index = image.geometry().to_world.inverse();
    Box around;
    for (const Vec3& point : line.points) around = joined(around, {nearest_voxel(to_index(point)), {1}});
    const std::optional<Slab> sheet =
        model().navigation.turn() ? std::optional(line.view->sight().sheet()) : std::nullopt;
    const Box box = widened(around, sheet ? Voxel{2, 2, 2} : Voxel(), image.size());
    if (line.points.size() < 3 || std::min({box.size.x, box.size.y, box.size.z}) < 1) return;
    model().set_preview({});
    editing_.edit("Lasso", [&](HandEdits& edits) {
      editing_.adopt_shown(edits);
      const Label label = erases(line) ? 0 : editing_.label_to_paint(edits);
      edits.fill(line.stencil(), box, label, limits_->limits(), sheet);
    });
  }

  Editing& editing_;
  PaintLimits* limits_ = nullptr;
};

class ScissorsTool : public FreehandTool {
 public:
  ScissorsTool(Model& model, Editing& editing)
      : FreehandTool(model, {"Scissors", "scissors",
                             "Draw around what is to go, at any depth, in any view or in 3D; with Shift, around "
                             "what is to stay."}),
        editing_(editing) {}

  QWidget* make_options() override {
    return make_label("Cuts the selected labels, or else all that are shown", "note");
  }

  bool cuts() const override { return true; }

  void cut(const Stencil& stencil, Qt::KeyboardModifiers modifiers) override {
    editing_.edit("Scissors", [&](HandEdits& edits) {
      editing_.adopt_shown(edits);
      if (const auto labels = editing_.labels_to_edit())
        edits.cut(stencil, modifiers.testFlag(Qt::ShiftModifier), *labels);
    });
  }

 private:
  QColor colour_of(const Line& /*line*/) const override { return colours::amber; }

  void finish(const Line& line) override {
    if (line.points.size() >= 3) cut(line.stencil(), line.modifiers);
  }

  Editing& editing_;
};

}  // namespace

std::unique_ptr<Tool> lasso_tool(Model& model, Editing& editing) { return std::make_unique<LassoTool>(model, editing); }

std::unique_ptr<Tool> scissors_tool(Model& model, Editing& editing) {
  return std::make_unique<ScissorsTool>(model, editing);
}

}  // namespace tessera::ui
