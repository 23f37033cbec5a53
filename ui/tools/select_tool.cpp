#include <QToolButton>

#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QWidget* button_for(QAction* action) {
  auto* button = new QToolButton;
  button->setObjectName(action->text());
  button->setProperty("role", "command");
  button->setDefaultAction(action);
  return button;
}

class SelectTool : public Tool {
 public:
  SelectTool(Model& model, Editing& editing)
      : Tool(model,
             {"Select", "select", "Click, Shift+click or drag across regions; then M merges, A assigns, S splits.",
              Qt::ArrowCursor}),
        editing_(editing) {}

  QWidget* make_options() override {
    return make_row({button_for(editing_.merge), button_for(editing_.split), button_for(editing_.assign),
                     make_label("to", "note"), editing_.make_label_chooser()});
  }

  void press(const Pointer& pointer) override {
    const bool adding = pointer.modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
    const auto pick = pick_under(pointer.world);
    removing_ = adding && pick && model().highlight().selected.contains(*pick);
    if (!adding) model().select({});
    if (pick) model().make_current(pick->layer);
    last_ = pointer.position;
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    // Every pixel on the way counts, so a quick drag skips no region.
    Selection selection = model().highlight().selected;
    const Viewport viewport = pointer.view.viewport();
    const QLineF path(std::exchange(last_, pointer.position), pointer.position);
    const int steps = std::max(1, qRound(path.length()));
    for (int step = 1; step <= steps; ++step) {
      const QPointF place = path.pointAt(1.0 * step / steps);
      if (const auto pick = pick_under(viewport.world_at(place.x(), place.y())))
        removing_ ? void(selection.erase(*pick)) : void(selection.insert(*pick));
    }
    model().select(std::move(selection));
  }

  void hover(const Pointer* pointer) override { model().hover(pointer ? pick_under(pointer->world) : std::nullopt); }
  bool takes_double_clicks() const override { return model().highlight().selected.size() > 1; }

 private:
  std::optional<Pick> pick_under(Vec3 world) const {
    const auto pick = pick_at(model().shown(), world);
    return pick && pick->layer != 0 ? pick : std::nullopt;  // A preview is in no document.
  }

  Editing& editing_;
  QPointF last_;
  bool removing_ = false;
};

}  // namespace

std::unique_ptr<Tool> select_tool(Model& model, Editing& editing) {
  return std::make_unique<SelectTool>(model, editing);
}

}  // namespace tessera::ui
