#include "core/image/resample.hpp"
#include "core/labels/branch.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class SelectTool : public Tool {
 public:
  SelectTool(Model& model, Editing& editing)
      : Tool(model,
             {"Select", "select",
              "Click or drag across regions; the wheel makes one larger or smaller. M merges, A assigns, S splits.",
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

  bool takes_wheel(const Pointer& pointer) const override {
    const auto pick = pick_under(pointer.world);
    const auto* tree = pick ? model().document.find(pick->layer)->as<RegionTree>() : nullptr;
    return tree && !tree->nested();
  }

  void turn_wheel(const Pointer& pointer, int notches) override {
    const Layer& layer = *model().document.find(pick_under(pointer.world)->layer);
    const RegionTree& tree = *layer.as<RegionTree>();
    const auto basin = static_cast<Label>(layer.image.value(*voxel_at(layer.image, pointer.world)));
    if (trail_.empty() || trail_.back() != tree.grouping.cut ||
        (basin != basin_ && QLineF(last_, pointer.position).length() > 6)) {
      trail_ = {tree.grouping.cut};
      basin_ = basin;
      last_ = pointer.position;
    }
    for (int i = 0; i < std::abs(notches); ++i) step_along_branch(*tree.hierarchy, notches > 0);
    if (trail_.back() == tree.grouping.cut) return;
    const LayerId id = layer.id;
    model().regroup("Size of a region", id, Grouping::of(trail_.back()));
    model().select({{id, trail_.back()->region_of[basin_]}});
  }

 private:
  /// Turning back retraces the way, so that the neighbours are as they were too.
  void step_along_branch(const Hierarchy& hierarchy, bool up) {
    if (trail_.size() > 1 && up != went_up_) return trail_.pop_back();
    went_up_ = up;
    std::optional<Cut> next = (up ? up_the_branch : down_the_branch)(hierarchy, *trail_.back(), basin_);
    if (!next)
      return model().said(Severity::hint, up ? "The region can grow no further." : "The region is a single basin.");
    trail_.push_back(std::make_shared<const Cut>(std::move(*next)));
  }

  std::optional<Pick> pick_under(Vec3 world) const {
    // Regions that are the current layer can be picked from under other labels.
    const Layer* current = model().current();
    const bool reaches_under = current && current->is<RegionTree>() && !model().preview();
    const auto region = reaches_under ? pick_at({current}, world) : std::nullopt;
    const auto pick = region ? region : pick_at(model().shown(), world);
    return pick && pick->layer != 0 ? pick : std::nullopt;  // A preview is in no document.
  }

  Editing& editing_;
  QPointF last_;
  bool removing_ = false;
  /// The cuts that the wheel has led through, and the basin whose branch that is.
  std::vector<std::shared_ptr<const Cut>> trail_;
  Label basin_ = 0;
  bool went_up_ = false;
};

}  // namespace

std::unique_ptr<Tool> select_tool(Model& model, Editing& editing) {
  return std::make_unique<SelectTool>(model, editing);
}

}  // namespace tessera::ui
