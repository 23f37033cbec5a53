#include <QHeaderView>

#include "core/labels/attribute_table.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "tests/io/mosaic_file.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/ui/user.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::test {
namespace {

bool is_offered(User& user, const QString& entry) {
  return std::ranges::any_of(user.window.findChildren<QAction*>(), [&](const QAction* action) {
    return action->isVisible() && action->text().remove('&').startsWith(entry);
  });
}

}  // namespace

TEST_CASE_METHOD(User, "click samples on segments, watch the map follow, keep it, and export it finished",
                 "[picture]") {
  constexpr Extent size{900, 760, 1};
  const Labels cover = landscape_cover(size);
  open_map(landscape_phantom(size).image, "scene.tif");
  CHECK_FALSE((is_offered(*this, "Hide the patient") || is_offered(*this, "Sagittal")));
  run_task();
  const int segments = table_rows();
  const LayerId regions = model().current()->id;

  press(Qt::Key_C);
  Random random(1);
  for (const auto& [number, style] : cover.styles) {
    click("New class...");
    type("answer", QString::fromStdString(style.name));
    for (int clicked = 0; clicked < (number == 1 ? 16 : 4);) {
      const Voxel at = random.voxel_in({size.x - 6, size.y - 6, 1});
      if (cover.image.value(at) != number || cover.image.value({at.x + 6, at.y + 6, 0}) != number) continue;
      click_on({at.x + 3, at.y + 3, 0});
      ++clicked;
    }
    if (number == 1) CHECK_THAT(words_in("warnings"), ContainsSubstring("one class"));
  }
  REQUIRE(model().preview() != nullptr);
  CHECK(label_agreement(model().preview()->image, cover.image) > 0.9);
  CHECK(std::ssize(labels_present(layer_sums(*model().document.find(regions)))) == segments);
  screenshot("classify");

  run_task();
  CHECK(model().current()->name == "Classes");
  CHECK(find<QTableView>("labels").model()->headerData(2, Qt::Horizontal).toString() == "ha");
  click("Save the model...");
  answer_with(folder / "model.json");
  CHECK_THAT(read_text(folder / "model.json"), ContainsSubstring("near_infrared"));
  export_to(folder / "map.gpkg");
  click("Smooth the steps of the pixels");
  type("smallest patch", "0.01");
  settle();
  CHECK_THAT(valid_area(features_of(folder / "map.gpkg")), WithinRel(900 * 760.0, 1e-3));

  const Image samples = model().document.samples(model().source_id())->image;
  save_and_reopen();
  CHECK(label_agreement(model().document.samples(model().source_id())->image, samples) == 1);
  show_tab("Objects");
  CHECK(table_rows("objects table") == segments);
}

TEST_CASE_METHOD(User, "objects are coloured, sorted and selected by a column") {
  open_map(landscape_phantom({400, 300, 1}).image, "scene.tif");
  choose("task", "Measure objects");
  run_task();
  show_tab("Objects");
  const AttributeTable& table = *model().current()->attributes();
  const int ndvi = table.find("ndvi").value();
  const QColor before = colour_at({60, 20, 0});
  choose("colour by", "ndvi");
  CHECK(colour_at({60, 20, 0}) != before);

  auto& cells = find<QTableView>("objects table");
  QTest::mouseClick(cells.horizontalHeader()->viewport(), Qt::LeftButton, {}, {20, 8});
  const auto pixels_in = [&](int row) {
    return table.number(0, cells.model()->headerData(row, Qt::Vertical).toInt() - 1);
  };
  CHECK(pixels_in(0) == std::ranges::min(table.measures.samples<float>().first(table.rows())));
  CHECK(pixels_in(0) < pixels_in(cells.model()->rowCount() - 1));

  type("select where", "ndvi > 0.6");
  std::size_t green = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) green += table.number(ndvi, row) > 0.6 ? 1 : 0;
  CHECK((green > 0 && model().highlight().selected.size() == green));
  type("select where", "nvdi > 0.6");
  CHECK_THAT(words_in("objects remark"), ContainsSubstring("no column nvdi"));
}

TEST_CASE_METHOD(User, "maps of one place overlay by themselves, stack, and give a spectrum and an index") {
  const Image scene = landscape_phantom({300, 200, 1}).image;
  Geometry place = scene.geometry();
  place.to_world.origin = place.to_world({100, 50, 0});
  open_map(image_of(SampleType::uint8, {80, 60, 1}, [](Voxel at) { return at.x; }, place), "height.tif");
  const LayerId height = model().source_id();
  open_map(scene, "scene.tif");
  CHECK((colour_at({140, 80, 0}).saturation() == 0 && colour_at({40, 80, 0}).saturation() > 0));
  model().change_display(height, [](Display& display) { display.visible = false; });
  CHECK(colour_at({140, 80, 0}).saturation() > 0);
  show_tab("Spectrum");
  CHECK(dynamic_cast<ui::Plot&>(find("spectrum")).point_count() == 4);

  model().change_display(height, [](Display& display) { display.visible = true; });
  trigger("Stack open layers");
  confirm();
  REQUIRE(model().source()->image.metadata().band_names.at(0) == "height");
  click("Advanced");
  type("weight of red", "0");
  run_task();
  CHECK_THAT(model().runs.back().parameters, ContainsSubstring("--weights 1,0,1,1,1"));
  choose("task", "Calculate");
  type("expression", "height + red");
  settle();
  CHECK(model().current()->image.value({10, 10, 0}) == 10 + scene.value({110, 60, 0}));
}

TEST_CASE_METHOD(User,
                 "a huge mosaic opens as an overview, is read where it is looked at, and gives up a part to work on") {
  const Image tile = landscape_phantom({600, 400, 1}).image;
  open_directly(write_mosaic(tile, {29'700, 19'800, 0}, folder.path()));
  REQUIRE(model().source()->is_overview());
  CHECK_FALSE(find("Run").isEnabled());
  turn_wheel({1000, 667, 0}, 24);
  settle();
  const Image detail = model().source()->marks().detail;
  CHECK(detail.geometry().spacing().x == 1);

  trigger("Open the part in view");
  settle();
  const Image part = model().source()->image;
  const Voxel middle{part.size().x / 2, part.size().y / 2, 0};
  const Voxel in_tile = nearest_voxel(tile.geometry().to_world.inverse()(part.geometry().to_world(centre_of(middle))) -
                                      Vec3{29'700, 19'800, 0});
  CHECK(part.value(middle, 3) == tile.value(in_tile, 3));
  run_task();
  CHECK(table_rows() > 3);
}

}  // namespace tessera::test
