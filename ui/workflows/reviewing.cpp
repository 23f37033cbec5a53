#include "ui/workflows/reviewing.hpp"

#include "core/base/error.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Reviewing::Reviewing(Model& model) : model_(model) {
  next = make_action(this, "Next candidate", "G", "Go to the next candidate, with both visits side by side.",
                     [this] { step(1); });
  previous = make_action(this, "Previous candidate", "Shift+G", "Go to the candidate before.", [this] { step(-1); });
  accept = make_action(this, "Accept the candidate", "V", "Make it one of My labels, and go to the next.",
                       [this] { judge(Verdict::accepted); });
  reject = make_action(this, "Reject the candidate", "Shift+V", "Set it aside, and go to the next.",
                       [this] { judge(Verdict::rejected); });
  model.follow(Change::current | Change::display | Change::selection, this, [this] {
    const bool has_any = candidates() && !labels_present(candidates()->statistics().sums).empty();
    for (QAction* action : actions()) action->setEnabled(has_any);
  });
  model.follow(Change::history, this, [this] { follow_undo(); });
}

const Layer* Reviewing::candidates() const {
  if (!model_.current()) return nullptr;
  const Layer* usual = candidates_for(model_.document, *model_.current());
  if (!usual || usual->origin.run == model_.current()->origin.run) return usual;
  const Layer* reviewed = model_.document.find(current_.layer);
  return reviewed && reviewed->source == usual->source && reviewed->display.visible ? reviewed : usual;
}

Label Reviewing::current() const { return candidates() && candidates()->id == current_.layer ? current_.label : 0; }

void Reviewing::begin(const Layer& layer) {
  judged_.clear();
  for (const Layer* other : model_.family()) {
    if (holds_candidates(*other) || other->display.overlay == Overlay::beside)
      model_.set_visible(other->id, other->origin.run == layer.origin.run);
  }
  constexpr double field_mm = 90;
  const double zoom = layer.image.size().x * layer.image.geometry().spacing().x / field_mm;
  for (const Orientation orientation : orientations) {
    Camera& camera = model_.navigation.camera(orientation);
    camera.zoom = std::max(camera.zoom, zoom);
  }
}

void Reviewing::follow_undo() {
  if (current() == 0 || judged_.empty() || verdict_on(*candidates(), judged_.back()) != Verdict::open) return;
  show(judged_.back());
  judged_.pop_back();
}

void Reviewing::show(Label label) {
  const Layer layer = *candidates();
  if (current() == 0) begin(layer);
  current_ = {layer.id, label};
  model_.navigation.go_to(place_inside(layer, label).value_or(model_.navigation.cursor_world()));
  model_.tell(Change::selection);
  model_.said(Severity::hint,
              qt(layer.style(label).name) + ". V accepts it, Shift+V rejects it, H hides the outlines.");
}

void Reviewing::step(int by) {
  const std::vector<Label> all = labels_present(candidates()->statistics().sums);
  const auto is_open = [this](Label label) { return verdict_on(*candidates(), label) == Verdict::open; };
  // A review that was left goes on where it stopped.
  const auto place = current() == 0 ? std::ranges::find_if(all, is_open) - all.begin()
                                    : std::ranges::find(all, current()) - all.begin() + by;
  show(all[(place + std::ssize(all)) % std::ssize(all)]);
}

void Reviewing::judge(Verdict verdict) {
  if (current() == 0) return step(1);
  const Label judged = current();
  const Layer layer = *candidates();
  const bool has_labels = model_.assigned() != nullptr;
  try {
    give_verdict(model_.document, layer.id, judged, verdict);
  } catch (const Error& error) {
    return model_.said(Severity::warning, QString("Nothing was changed: %1.").arg(error.what()));
  }
  judged_.push_back(judged);
  const Label own = model_.document.find(layer.id)->as<Labelling>()->verdicts.value().at(judged);
  if (own != 0 && model_.assigned()->statistics().sums.of(own).voxels < layer.statistics().sums.of(judged).voxels)
    model_.said(Severity::warning, qt(layer.style(judged).name) +
                                       " overlaps another of My labels, which keeps those "
                                       "voxels. The Candidates tab counts it whole.");
  // A filled label would hide the very lesion at both visits.
  if (!has_labels && model_.assigned())
    model_.change_display(model_.assigned()->id, [](Display& display) {
      display.outline = true;
      display.outline_width = 2;
    });
  std::vector<Label> open = labels_present(layer.statistics().sums);
  std::erase_if(open, [this](Label label) { return verdict_on(*candidates(), label) != Verdict::open; });
  if (open.empty()) return model_.said(Severity::hint, "All are reviewed. The accepted ones are in My labels.");
  const auto later = std::ranges::upper_bound(open, judged);
  show(later == open.end() ? open.front() : *later);
}

}  // namespace tessera::ui
