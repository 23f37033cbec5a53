#include <QDoubleSpinBox>
#include <QTableWidget>
#include <QTreeWidget>

#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/phantom.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

void calculate(User& user, const QString& expression) {
  user.choose("task", "Calculate");
  user.type("expression", expression);
  user.settle();
}

}  // namespace

TEST_CASE_METHOD(User, "two visits side by side, each with its brain volumes, and their difference as exported labels",
                 "[picture]") {
  const Image first = head_phantom(2).image;
  const Voxel lesion{first.size().x / 2 - 18, first.size().y / 2 + 14, first.size().z / 2 + 10};
  const Image truth =
      image_on(first, SampleType::uint8, [&](Voxel at) { return length(centre_of(at) - centre_of(lesion)) < 4; });
  Random random(1);
  const double step = 0.3 * std::ranges::max(values_of(first));
  const Image second = image_on(first, SampleType::float32, [&](Voxel at) {
    return first.value(at) - step * truth.value(at) + random.between(-0.04, 0.04) * step;
  });
  open(second, "second visit.nii");
  run_task();
  const std::string later = words_in("status");
  open(first, "first visit.nii");
  run_task();
  const std::string earlier = words_in("status");
  REQUIRE((earlier.starts_with("Brain ") && later.starts_with("Brain ") && earlier != later));

  trigger("Show another image beside");
  choose("layer to bring", "second visit");
  confirm();
  press(QKeySequence("Ctrl+1"));
  model().navigation.move_cursor(lesion);
  CHECK(words_in("status") == earlier);
  CHECK(model().labels()->name == "Tissues");
  CHECK_THAT(words_in("status beside"), ContainsSubstring(later));
  const auto colour_in = [&](const char* name) {
    return view(name).grab().toImage().pixelColor(place_of({lesion.x + 2, lesion.y + 2, lesion.z}, name));
  };
  CHECK(std::abs(colour_in("Axial").hue() - colour_in("Beside").hue()) > 30);
  screenshot("visits");

  choose("task", "Calculate");
  choose("with 1", "second visit");
  calculate(*this, "b - a");
  CHECK((model().current()->name == "b - a" && model().current()->display.colour_map == ColourMap::diverging));
  press(Qt::Key_I);
  type("threshold from", QString::number(-step / 2));
  type("threshold to", QString::number(step / 2));
  CHECK(colour_in("Axial").red() > colour_in("Axial").green() + 40);
  screenshot("threshold");
  press_in("Axial", Qt::Key_Return);
  CHECK(dice(as_labels(exported()), 1, truth, 1) == 1);
}

TEST_CASE_METHOD(User, "results are renamed, copied, reordered and removed, and keep their reports in saved work") {
  open_map(landscape_phantom({160, 120, 1}).image, "scene.tif");
  calculate(*this, "ndvi");
  const std::string of_ndvi = words_in("status");
  CHECK(model().current()->display.colour_map == ColourMap::vegetation);
  press(QKeySequence("Shift+F2"));
  type("answer", "June");
  calculate(*this, "ndvi");
  calculate(*this, "ndwi");
  choose_layer("June");
  CHECK(words_in("status") == of_ndvi);

  const auto listed = [&] {
    std::vector<std::string> names;
    const QTreeWidgetItem& scene = *find<QTreeWidget>("layers").topLevelItem(0);
    for (int row = 0; row < scene.childCount(); ++row) names.push_back(scene.child(row)->text(0).toStdString());
    return joined(names);
  };
  press(QKeySequence("Ctrl+D"));
  press(QKeySequence("Ctrl+Down"));
  CHECK(listed() == "ndwi, June copy, ndvi, June");
  choose_layer("ndvi");
  press(QKeySequence("Ctrl+W"));
  CHECK(listed() == "ndwi, June copy, June");

  choose("task", "Multi");
  choose("input", "June copy");
  run_task();
  CHECK(model().current()->name == "Segments of June copy");
  save_and_reopen();
  CHECK(listed() == "Segments of June copy, ndwi, June copy, June");
  choose_layer("June");
  CHECK(words_in("status") == of_ndvi);
  CHECK(find("status").mapTo(&window, QPoint()).y() < find("timing").mapTo(&window, QPoint()).y());
  click("All figures");
  CHECK(find<QTableWidget>("large table").item(0, 0)->text() == "min");
}

TEST_CASE_METHOD(User, "a resampled image is one of its own, to paint on and to run tasks on") {
  open(tissue_blocks({40, 32, 24}, 1));
  choose("task", "Filter or");
  type("spacing", "2");
  run_task();
  REQUIRE(model().source()->image.size() == Extent{20, 16, 12});
  CHECK(model().source()->name == "scan, resampled to 2 mm");
  CHECK(window.saving().has_unsaved_work());
  CHECK_FALSE(window.saving().backed_up());
  wait_until([&] { return window.saving().backed_up(); });
  type("spacing", "4");
  run_task();
  REQUIRE(model().source()->name == "scan, resampled to 4 mm");
  CHECK(model().source()->image.size() == Extent{10, 8, 6});
  choose_layer("scan, resampled to 2 mm");
  choose("task", "Watershed");
  run_task();
  press(Qt::Key_5);
  click_on({5, 5, 6});
  CHECK(same_grid(exported(), model().source()->image));
  show_tab("History");
  click("Save as a recipe...");
  answer_with(folder / "a.recipe");
  CHECK_THAT(read_text(folder / "a.recipe"), ContainsSubstring("--spacing 2") && ContainsSubstring("watershed filter"));
}

TEST_CASE_METHOD(User, "a filter's length starts at one voxel, and once ticked stays for the next image") {
  const auto with_side = [](double side) {
    return image_of(
        SampleType::uint8, {20, 16, 12}, [](Voxel at) { return at.x; }, Geometry::patient({side, side, side}));
  };
  open(with_side(2));
  choose("task", "Filter or");
  click("Median");
  open(with_side(0.5), "fine.nii");
  choose("task", "Filter or");
  click("Gaussian");
  CHECK(find<QDoubleSpinBox>("median").value() == 2);
  CHECK(find<QDoubleSpinBox>("gaussian").value() == 0.5);
}

TEST_CASE_METHOD(User, "a threshold is previewed at once, and adds to the current label only what has none") {
  open(image_of(SampleType::int16, {40, 32, 8}, [](Voxel at) { return 10 * at.x; }));
  press(Qt::Key_5);
  click_on({35, 5, 4});
  press(Qt::Key_N);
  press(Qt::Key_I);
  type("threshold from", "300");
  CHECK((colour_at({31, 25, 4}).saturation() > 50 && colour_at({28, 25, 4}).saturation() == 0));
  drag({30, 25, 4}, {20, 25, 4});
  CHECK(colour_at({28, 25, 4}).saturation() > 50);
  type("threshold from", "300");
  click("Add to");
  settle();
  const Image labels = model().assigned()->image;
  CHECK((labels.value({35, 5, 4}) == 1 && count_of(labels, 1) + count_of(labels, 2) == 10 * 32 * 8));
}

}  // namespace tessera::test
