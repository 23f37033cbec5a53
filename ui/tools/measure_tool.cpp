#include "core/document/picture_quality.hpp"
#include "core/document/readings.hpp"
#include "core/image/shaping.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/tools/viewing_tools.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

Tool::Description description_of(Measurement::Kind kind) {
  const std::array<Tool::Description, 7> all{
      {{"Ruler", "ruler", "Drag to measure a distance, or drag an end to change it."},
       {"Angle", "angle", "Drag from the corner along one arm, then drag the other arm's end into place."},
       {"Ellipse", "ellipse", "Drag outwards from the centre for the area and the values of the chosen layer inside."},
       {"Diameters", "diameters", "Drag along an object's longest diameter, and then across it."},
       {"Arrow", "arrow", "Drag away from what it is to point at. Name it in the Measurements tab."},
       {"Text", "text", "Click to write on the image, or drag a text's dot to move it.", Qt::IBeamCursor},
       {"Target", "target",
        "Click on a wire or pin for its widths at -6 dB. The Quality tab has them before and after."}}};
  return all.at(static_cast<int>(kind));
}

class MeasureTool : public Tool {
 public:
  MeasureTool(Model& model, Measurement::Kind kind) : Tool(model, description_of(kind)), kind_(kind) {}

  bool only_looks() const override { return true; }

  void press(const Pointer& pointer) override {
    gesture_.emplace(model().document, kind_name(kind_));
    const SliceViewState sight = pointer.view.sight();
    all_ = sight.source().marks().measurements;
    start_ = pointer.position;
    window_ = pointer.view.window();
    if (take_point(pointer, sight)) return;
    const Vec3 here = sight.placement()(pointer.world);
    if (!all_.empty() && kind_ == all_.back().kind && lacks_second_diameter(all_.back()) && sight.seen(all_.back())) {
      all_.back().points[2] = here;
      point_ = 3;
    } else {
      all_.push_back(started_at(here, sight));
    }
    index_ = all_.size() - 1;
    if (kind_ != Measurement::Kind::target) return;
    point_ = 0;
    place_target(sight);
    publish();
  }

  void drag(const Pointer& pointer) override {
    const bool writing = kind_ == Measurement::Kind::note && !point_;
    if (!gesture_ || writing || (!moved_ && QLineF(start_, pointer.position).length() < 3)) return;
    moved_ = true;
    const SliceViewState sight = pointer.view.sight();
    const Affine placement = sight.placement();
    const ViewAxes view{placement.direction(sight.plane().right()), placement.direction(sight.plane().down())};
    if (point_) {
      move_point(all_[index_], *point_, placement(pointer.world), view);
    } else {
      draw_out(all_[index_], placement(pointer.world), view);
    }
    publish();
  }

  void release() override {
    if (gesture_ && kind_ == Measurement::Kind::note && !point_) ask_for_words(all_.back());
    gesture_.reset();
    point_.reset();
    moved_ = false;
  }

 private:
  void publish() {
    model().document.set({}, model().source_id(), &Opened::measurements, all_);
    const Reading reading = reading_of(model().family(), index_);
    model().said(Severity::hint, qt(quantities_text(reading.quantities)) +
                                     (lacks_second_diameter(all_[index_]) ? ". Now drag across it." : ""));
  }

  /// Moves the new one onto the peak that it was put near.
  void place_target(const SliceViewState& sight) {
    Vec3& place = all_.back().points[0];
    const auto widths = target_widths(sight.image_meant(model().current()->id).shown_frame(), place);
    if (widths) place = widths->peak;
  }

  /// Takes hold of a point under the pointer, if one of this tool's measurements has one there.
  bool take_point(const Pointer& pointer, const SliceViewState& sight) {
    double nearest = 8;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const std::optional<Measurement> seen = all_[i].kind == kind_ ? sight.seen(all_[i]) : std::nullopt;
      if (!seen) continue;
      std::vector<Vec3> points = seen->defining_points();
      if (lacks_second_diameter(all_[i])) points.resize(2);
      for (int point = 0; point < std::ssize(points); ++point) {
        const double distance = QLineF(sight.position_of(points[point]), pointer.position).length();
        if (distance >= nearest) continue;
        nearest = distance;
        index_ = i;
        point_ = point;
      }
    }
    return point_.has_value();
  }

  Measurement started_at(Vec3 here, const SliceViewState& sight) const {
    Measurement fresh{.kind = kind_, .points = {here, here, here}, .far_end = here, .turn = sight.turn};
    // A length is the same on every layer, so it is tied to one only where that has its own views or frames.
    const Layer& meant = sight.image_meant(model().current()->id);
    const bool tied = kind_ == Measurement::Kind::ellipse || kind_ == Measurement::Kind::target || sight.beside ||
                      meant.image.frames() > 1;
    if (tied && &meant != &sight.source()) fresh.layer = meant.id;
    if (const Layer& timekeeper = timekeeper_of(fresh, sight.family); timekeeper.image.frames() > 1)
      fresh.frame = timekeeper.display.frame;
    return fresh;
  }

  void ask_for_words(Measurement note) {
    ask_for_text(window_, "Text", {}, [this, note, source = model().source_id()](const QString& words) mutable {
      if (words.isEmpty() || !model().document.find(source)) return;
      note.name = words.toStdString();
      std::vector<Measurement> all = model().document.find(source)->marks().measurements;
      all.push_back(note);
      model().document.set("Text", source, &Opened::measurements, all);
    });
  }

  Measurement::Kind kind_;
  std::optional<Document::Gesture> gesture_;
  std::vector<Measurement> all_;
  std::size_t index_ = 0;
  std::optional<int> point_;  ///< The one that is dragged; none while a new measurement is drawn.
  QPointF start_;
  bool moved_ = false;
  QWidget* window_ = nullptr;
};

}  // namespace

std::unique_ptr<Tool> measure_tool(Model& model, Measurement::Kind kind) {
  return std::make_unique<MeasureTool>(model, kind);
}

}  // namespace tessera::ui
