#include <QListWidget>

#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::test {
namespace {

const Geometry rod_grid = Geometry::patient({0.8, 0.8, 2});
constexpr Extent rod_size{110, 110, 44};
const Vec3 rod_middle = rod_grid.to_world({55, 55, 22}), rod_direction = unit({3, 2, 1.5});

/// A rod of 70 mm with a radius of 4, at an angle to every axis.
Image rod_phantom() {
  const auto brightness = [](Voxel at) {
    const Vec3 way = rod_grid.to_world(centre_of(at)) - rod_middle;
    const double outside = std::max(std::abs(dot(way, rod_direction)) - 35, length(cross(way, rod_direction)) - 4);
    return 1000 * std::clamp(0.5 - outside / 5, 0.0, 1.0);
  };
  return image_of(SampleType::int16, rod_size, brightness, rod_grid);
}

/// Drags the crosshair's level line in a view until it lies along the rod as that is seen there.
void turn_along_rod(User& user, const QString& name) {
  ui::SliceView& view = user.view(name);
  const QPointF centre = view.position_of(rod_middle);
  const QLineF along = QLineF(centre, view.position_of(rod_middle + rod_direction)).unitVector();
  User::draw_on(view, {(centre + QPointF(150, 0)).toPoint(), along.pointAt(150).toPoint()}, Qt::ShiftModifier);
  user.settle();
}

/// The first and the last pixel of the rod on the line through its middle, by the brightness on the screen alone.
QPolygon ends_on_screen(ui::SliceView& view) {
  const QImage picture = ui::as_qimage(render_slice(view.layers(), view.viewport())).copy();
  const QLineF along = QLineF(view.position_of(rod_middle), view.position_of(rod_middle + rod_direction)).unitVector();
  QPolygon ends;
  for (const double side : {-0.25, 0.25}) {
    double reach = 0;
    while (qGray(picture.pixel((along.pointAt(reach) - QPointF(0.5, 0.5)).toPoint())) > 127) reach += side;
    ends << along.pointAt(reach).toPoint();
  }
  return ends;
}

}  // namespace

TEST_CASE_METHOD(User, "turn the planes onto a slanted rod, measure it to 0.5%, paint it, and export it straight") {
  open(rod_phantom());
  model().change_display(model().source_id(), [](Display& display) { display.window = {0, 1000}; });
  turn_along_rod(*this, "Axial");
  turn_along_rod(*this, "Coronal");
  CHECK(std::abs(dot(view().plane().normal(), rod_direction)) < 0.02);
  press(Qt::Key_U);
  CHECK(std::abs(dot(view().plane().right(), rod_direction)) > 0.999);

  press(QKeySequence("Ctrl+1"));
  settle();
  press(Qt::Key_8);
  const QPolygon ends = ends_on_screen(view());
  draw_on(view(), ends);
  const Measurement ruler = model().source()->marks().measurements.at(0);
  CHECK_THAT(quantities_of(ruler, model().source()->image).at(0).amount, WithinRel(70, 0.005));

  trigger("Export along the planes");
  answer_with(folder / "straight.nii.gz");
  const Image straight = test::open(folder / "straight.nii.gz");
  CHECK(std::abs(dot(unit(straight.geometry().to_world.axes[0]), rod_direction)) > 0.999);
  CHECK(straight.value(voxel_at(straight, rod_middle + rod_direction * 30).value()) > 950);

  press(Qt::Key_5);
  draw_on(view(), ends);
  settle();
  for (const double along : {-30, 0, 30}) CHECK(label_at(*model().labels(), rod_middle + rod_direction * along) == 1);
  CHECK(label_at(*model().labels(), rod_middle + view().plane().normal() * 3) == 0);

  press(Qt::Key_R);
  CHECK((!model().navigation.turn() && !view().shows(ruler)));
  show_tab("Measurements");
  auto& list = find<QListWidget>("measurements");
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.item(0)).center());
  CHECK((model().navigation.turn() == ruler.turn && view().shows(ruler)));
}

TEST_CASE_METHOD(User, "two studies lie side by side in three planes, each with its own window, scale and crosshair") {
  const Image later = image_of(
      SampleType::int16, {30, 30, 20}, [](Voxel at) { return at.x + 100 * at.z; },
      Geometry::patient({2, 2, 3}, {400, 0, 0}));
  open(later, "later.nii");
  open(tissue_blocks({40, 32, 24}, 1));
  trigger("Show another image beside");
  choose("route", "So that the two");
  confirm();
  for (const char* name : {"Beside", "Coronal beside", "Sagittal beside"})
    CHECK(view(name).layers().at(0)->name == "later");
  click_on({24, 16, 18}, {}, "Coronal beside");
  CHECK(model().navigation.cursor() == Voxel{24, 16, 18});
  CHECK_THAT(words_in("readout"), ContainsSubstring("later 1217"));

  const Interval own = model().source()->display.window;
  const Interval other = model().current()->display.window;
  press(Qt::Key_2);
  draw({{10, 10, 18}, {30, 20, 18}}, {}, "Beside");
  CHECK((model().source()->display.window == own && model().current()->display.window != other));
  press(Qt::Key_8);
  draw({{5, 10, 18}, {35, 10, 18}}, {}, "Beside");
  const Measurement ruler = model().source()->marks().measurements.at(0);
  CHECK((ruler.points[0].x > 400 && view("Beside").shows(ruler) && !view().shows(ruler)));
  press(Qt::Key_5);
  draw({{5, 10, 18}, {35, 10, 18}}, {}, "Beside");
  CHECK(model().labels() == nullptr);

  save_and_reopen();
  CHECK(view("Beside").shows(model().source()->marks().measurements.at(0)));
}

}  // namespace tessera::test
