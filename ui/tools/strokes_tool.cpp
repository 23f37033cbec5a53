#include "core/base/text.hpp"
#include "core/document/prompt_edits.hpp"
#include "core/document/stroke_edits.hpp"
#include "core/image/resample.hpp"
#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/views/freehand.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Whether a line ends near its start and encloses a fair part of its box, as a scribble does not.
bool is_loop(const QPolygonF& line) {
  const QRectF box = line.boundingRect();
  const double across = std::hypot(box.width(), box.height());
  if (across < 12 || QLineF(line.first(), line.last()).length() > 0.3 * across) return false;
  double twice_area = 0;
  for (qsizetype i = 0; i < line.size(); ++i) {
    const QPointF from = line[i];
    const QPointF to = line[(i + 1) % line.size()];
    twice_area += from.x() * to.y() - from.y() * to.x();
  }
  return std::abs(twice_area) / 2 > 0.1 * across * across;
}

class StrokesTool : public FreehandTool {
 public:
  StrokesTool(Model& model, Editing& editing)
      : FreehandTool(model, {"Strokes", "strokes",
                             "Draw a line inside the object and a loop around it. The wheel over the result makes it "
                             "looser or tighter. N starts the next object, and Return accepts."}),
        editing_(editing) {}

  std::optional<Feed> feed() const override {
    const auto value = [this] {
      const auto drawn = drawn_strokes(model().document, model().source_id());
      return drawn ? Value(NamedData("Strokes", *drawn)) : Value();
    };
    return Feed{.as_made = "As drawn",
                .button = "Draw strokes",
                .layer = [this] { return model().document.strokes(model().source_id()); },
                .value = value,
                .offered = [](const Layer& layer) { return layer.is_plain_labels() && layer.origin.task.empty(); },
                .accepted = true};
  }

  QWidget* make_options() override {
    return make_row({editing_.make_label_chooser(), button_for(editing_.new_label), button_for(editing_.accept),
                     make_label("Shift: background.  Ctrl: erase.", "note")});
  }

  void confirm() override { editing_.accept->trigger(); }

  bool takes_wheel(const Pointer& pointer) const override { return object_under(pointer) != 0; }

  void turn_wheel(const Pointer& pointer, int notches) override {
    if (notches == 0) return;
    wheeled_ = {object_under(pointer), pointer.position, model().source_id()};
    const double steps = loosen_object(model().document, model().source_id(), wheeled_.label, notches);
    const std::string name = model().preview()->style(wheeled_.label).name;
    const std::string how =
        steps == 0 ? "as found" : text("{} by {:g}", steps > 0 ? "tighter" : "looser", std::abs(steps));
    model().said(Severity::hint, qt(text("{}: {}. Beside it, the wheel steps through the slices.", name, how)));
  }

 private:
  /// In the preview. An object that the wheel has drawn away from under the pointer still counts until that moves.
  Label object_under(const Pointer& pointer) const {
    const Layer* preview = model().preview();
    if (!preview || !preview->is_plain_labels() || !model().document.strokes(model().source_id())) return 0;
    const bool stays =
        wheeled_.source == model().source_id() && QLineF(wheeled_.position, pointer.position).length() < 4;
    return stays ? wheeled_.label : label_at(*preview, pointer.world);
  }

  static bool erases(const Line& line) { return line.modifiers.testFlag(Qt::ControlModifier); }
  bool is_closed(const Line& line) const override { return !erases(line) && is_loop(line.on_screen()); }
  bool is_background(const Line& line) const { return is_closed(line) || line.modifiers.testFlag(Qt::ShiftModifier); }

  /// How far around it a stroke speaks for the image: a line farther than a loop, which runs close to its object.
  double reach_of(const Line& line) const {
    const QRectF box = line.on_screen().boundingRect();
    const double across = std::hypot(box.width(), box.height()) * line.view->viewport().pixel_size;
    const Image& image = model().source()->image;
    return std::max(across / (is_closed(line) ? 8 : 3), 3 * image.geometry().finest_spacing(image.size()));
  }

  QColor colour_of(const Line& line) const override {
    if (erases(line)) return colours::red;
    return is_background(line) ? colours::ink : editing_.current_colour().value_or(QColor(default_colour(1)));
  }

  void finish(const Line& line) override {
    const Image& image = model().source()->image;
    const auto on_image = [&](Vec3 point) { return voxel_at(image, point).has_value(); };
    if (std::ranges::none_of(line.points, on_image))
      return model().said(Severity::hint,
                          "That stroke lies off the image. Draw a line inside the object and a loop around it.");
    std::vector<Vec3> points = line.points;
    points.push_back(is_closed(line) ? points.front() : points.back());
    const double width = (erases(line) ? 14 : 2) * line.view->viewport().pixel_size;
    Stroke stroke = line.view->sight().flat_stroke({}, points.front(), width);

    editing_.feeding(description().name);
    const std::optional<int> earlier = frame_accepted_earlier(model().document, model().source_id());
    editing_.edit(erases(line) ? "Erase strokes" : "Stroke", [&](HandEdits& edits) {
      const Label label = erases(line) ? 0 : is_background(line) ? Strokes::background : editing_.label_to_paint(edits);
      make_way_for_stroke(model().document, model().source_id(), points, reach_of(line), label);
      for (const Vec3& point : std::span(points).subspan(1)) {
        stroke.from = stroke.to;
        stroke.to = point;
        draw_stroke(model().document, model().source_id(), stroke, label);
      }
    });
    if (earlier) editing_.tell_of_kept_frame(*earlier);
    if (const Layer* strokes = model().document.strokes(model().source_id())) model().set_visible(strokes->id, true);
  }

  Editing& editing_;
  struct Wheeled {
    Label label = 0;
    QPointF position;
    LayerId source = 0;
  } wheeled_;
};

}  // namespace

std::unique_ptr<Tool> strokes_tool(Model& model, Editing& editing) {
  return std::make_unique<StrokesTool>(model, editing);
}

}  // namespace tessera::ui
