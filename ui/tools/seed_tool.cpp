#include <QSpinBox>

#include "ui/tools/editing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class SeedTool : public Tool {
 public:
  explicit SeedTool(Model& model)
      : Tool(model, {"Seeds",
                     "seed",
                     "Click to place a seed, Shift+click to start a new label, drag to move, Ctrl+click to delete.",
                     Qt::CrossCursor,
                     {.seeds = true}}) {}

  QWidget* make_options() override {
    label_ = new QSpinBox;
    label_->setObjectName("seed label");
    label_->setRange(1, max_seed_label);
    label_->setToolTip("The label of the next seeds.");
    return make_row({make_label("Label", "note"), label_});
  }

  void press(const Pointer& pointer) override {
    const Layer& source = *model().source();
    std::vector<Seed> seeds = source.marks().seeds;
    const SliceViewState sight = pointer.view.sight();
    const auto near = std::ranges::find_if(seeds, [&](const Seed& seed) {
      const Vec3 centre = source.image.geometry().to_world(centre_of(seed.at));
      return seed.at == pointer.voxel ||
             (sight.sheet().holds(centre) && QLineF(sight.position_of(centre), pointer.position).length() < 8);
    });
    held_ = near - seeds.begin();
    if (pointer.modifiers.testFlag(Qt::ControlModifier)) {
      if (near == seeds.end()) return;
      seeds.erase(near);
      return model().document.set("Delete seed", source.id, &Opened::seeds, seeds);
    }
    if (near != seeds.end()) return void(gesture_.emplace(model().document, "Move seed"));
    if (!source.image.size().contains(pointer.voxel))
      return model().said(Severity::hint, "A seed must lie inside the image.");
    if (pointer.modifiers.testFlag(Qt::ShiftModifier) && !seeds.empty()) {
      label_->setValue(std::ranges::max(seeds, {}, &Seed::label).label.value_or(1) + 1);
    }
    gesture_.emplace(model().document, "Place seed");
    seeds.push_back({pointer.voxel, label_->value(), {}});
    model().document.set({}, source.id, &Opened::seeds, seeds);
  }

  void drag(const Pointer& pointer) override {
    std::vector<Seed> seeds = model().source()->marks().seeds;
    if (!gesture_ || held_ >= seeds.size() || seeds[held_].at == pointer.voxel ||
        !model().source()->image.size().contains(pointer.voxel))
      return;
    seeds[held_].at = pointer.voxel;
    model().document.set({}, model().source_id(), &Opened::seeds, seeds);
  }

  void release() override { gesture_.reset(); }
  bool takes_double_clicks() const override { return true; }

 private:
  QSpinBox* label_ = nullptr;
  std::size_t held_ = 0;
  std::optional<Document::Gesture> gesture_;
};

}  // namespace

std::unique_ptr<Tool> seed_tool(Model& model) { return std::make_unique<SeedTool>(model); }

}  // namespace tessera::ui
