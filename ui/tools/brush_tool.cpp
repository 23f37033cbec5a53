#include <QPainter>
#include <QShortcut>

#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/paint_limits.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class BrushTool : public Tool {
 public:
  BrushTool(Model& model, Editing& editing, bool erases)
      : Tool(model,
             erases
                 ? Description{"Eraser", "eraser", "Drag to erase labels that are not locked; + and - change the size."}
                 : Description{"Brush", "brush", "Drag to paint the current label; + and - change the size."}),
        editing_(editing),
        erases_(erases) {}

  QWidget* make_options() override {
    size_ = new NumberBox(0.1, 1e5, "The diameter. The keys + and - change it.", [this](double) { model().redraw(); });
    size_->setObjectName("brush size");
    set_quietly(size_, 8);
    sphere_ = make_check("Sphere", "Reach into the neighbouring slices too.");
    QWidget* row = make_row({make_label("Size", "note"), size_, sphere_});
    if (!erases_) row->layout()->addWidget(editing_.make_label_chooser(Editing::Adopts::yes));
    limits_ = new PaintLimits(model());
    row->layout()->addWidget(limits_);
    // These are live only while the row is on show.
    for (const auto& [key, factor] : {std::pair("+", 1.25), std::pair("=", 1.25), std::pair("-", 0.8)}) {
      new QShortcut(QKeySequence(key), row,
                    [this, factor] { size_->setValue(QString::number(size_->value() * factor, 'g', 2).toDouble()); });
    }
    model().follow(Change::current, row, [this] {
      if (!model().source()) return;
      size_->setSuffix(" " + qt(model().source()->image.geometry().unit_name()));
      sphere_->setVisible(model().source()->image.size().z > 1);
    });
    return row;
  }

  void press(const Pointer& pointer) override {
    gesture_.emplace(model().document, erases_ ? "Erase" : "Paint");
    last_ = pointer.world;
    model().set_preview({});
    editing_.edit("Paint", [this](HandEdits& edits) {
      editing_.adopt_shown(edits);
      label_ = erases_ ? 0 : editing_.label_to_paint(edits);
    });
    drag(pointer);
  }

  void drag(const Pointer& pointer) override {
    if (!gesture_) return;
    const Vec3 from = std::exchange(last_, pointer.world);
    const Stroke stroke = sphere_->isChecked() ? Stroke{from, pointer.world, diameter()}
                                               : pointer.view.sight().flat_stroke(from, pointer.world, diameter());
    editing_.edit("Paint", [&](HandEdits& edits) { edits.paint(stroke, label_, limits_->limits()); });
  }

  void release() override { gesture_.reset(); }
  bool takes_double_clicks() const override { return true; }

  void hover(const Pointer* pointer) override {
    view_ = pointer ? &pointer->view : nullptr;
    if (pointer) position_ = pointer->position;
    model().redraw();
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    if (&view != view_) return;
    const double radius = diameter() / 2 / view.viewport().pixel_size;
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen :
         {QPen(Qt::black, 3), QPen(erases_ ? colours::ink : editing_.current_colour().value_or(colours::ink), 1.5)}) {
      painter.setPen(pen);
      painter.drawEllipse(position_, radius, radius);
    }
  }

 private:
  /// In world units. The box counts pixels unless the image is in millimetres.
  double diameter() const {
    const Image& image = model().source()->image;
    return size_->value() *
           (image.geometry().space == Space::patient ? 1 : image.geometry().finest_spacing(image.size()));
  }

  Editing& editing_;
  bool erases_;
  NumberBox* size_ = nullptr;
  QCheckBox* sphere_ = nullptr;
  PaintLimits* limits_ = nullptr;
  std::optional<Document::Gesture> gesture_;
  Label label_ = 0;
  Vec3 last_;
  const SliceView* view_ = nullptr;
  QPointF position_;
};

}  // namespace

std::unique_ptr<Tool> brush_tool(Model& model, Editing& editing, bool erases) {
  return std::make_unique<BrushTool>(model, editing, erases);
}

}  // namespace tessera::ui
