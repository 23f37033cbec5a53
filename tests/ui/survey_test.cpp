// From a folder of cloudy dates to a printed map, by mouse.
#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "core/document/legend.hpp"
#include "core/image/dates.hpp"
#include "core/image/stack.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/points.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/seasons.hpp"
#include "io/formats/save.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

constexpr Extent surveyed_ground{900, 700, 1};

/// Each date has a band `cloud` in place of a mask.
io::Path write_cloudy_dates(const io::Path& folder) {
  const Image series = cloudy_landscape(surveyed_ground).image;
  std::filesystem::create_directory(folder);
  for (int frame = 0; frame < series.frames(); ++frame) {
    const Image date = series.frame(frame);
    Image cloud = image_on(date, SampleType::uint8, [&](Voxel at) { return 1 - date.validity()->value(at); });
    cloud.metadata().band_names = {"cloud"};
    Image unmasked = date;
    unmasked.set_validity(image_on(date, SampleType::uint8, [](Voxel) { return 1; }));
    io::save({"", stacked(unmasked, cloud)}, {}, folder / text("S2_{}.tif", date_text(date.metadata().frame_dates[0])));
  }
  return folder;
}

std::vector<std::string> labels_of_points(User& user) {
  return sample_labels(*user.layer_called("Points").attributes());
}

}  // namespace

TEST_CASE_METHOD(User, "a cloudy series is masked, classified, corrected, checked at random points and printed",
                 "[picture]") {
  const Labels cover = landscape_cover(surveyed_ground);
  open_directly(write_cloudy_dates(folder / "Valley"));
  CHECK_THAT(words_in("frame count"), ContainsSubstring("2024-01-15"));
  trigger("Mask clouds");
  confirm();
  REQUIRE((model().source()->image.channels() == 4 && model().source()->image.validity()));

  choose("task", "Composite");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("12 dates") && ContainsSubstring("100% is covered"));
  screenshot("composite");
  press(QKeySequence("Ctrl+Z"));

  io::save({"", cover}, {}, folder / "known.tif");
  open_directly(folder / "known.tif");
  choose("task", "Classify objects");
  choose("source of samples", "known");
  run_task();
  REQUIRE(model().current()->name == "Classes");
  CHECK(label_agreement(model().current()->image, cover.image) > 0.95);

  choose("task", "Draw points");
  type("per-class", "12");
  run_task();
  press(Qt::Key_C);
  show_tab("Points");
  click("Label the points");
  CHECK(find<QAbstractButton>("Crosshair tool").isChecked());
  CHECK_FALSE((layer_called("Classes").display.visible || layer_called("known").display.visible));
  const auto label_truly = [&] {
    CHECK(has_value(model().source()->shown_frame().view().at(cover.image.size().offset(model().navigation.cursor()))));
    const auto truth = static_cast<Label>(cover.image.value(model().navigation.cursor()));
    click(QString::fromStdString("truly " + cover.style(truth).name));
  };
  for (int point = 0; point < 20; ++point) label_truly();
  screenshot("points");
  press(QKeySequence("Ctrl+Z"));
  CHECK_THAT(words_in("points labelled"), ContainsSubstring("19 of 60") && ContainsSubstring("point 20?"));
  for (const char* slip : {"truly wood", "truly field", "truly road", "truly field"}) click(slip);
  while (std::ranges::count(labels_of_points(*this), "") > 0) label_truly();
  click("Estimate");
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("from 60 points"));
  CHECK(layer_called("Classes").display.visible);
  CHECK_FALSE(legend_of(layer_called("Classes"), model().runs).accuracy.empty());
  screenshot("estimated");

  constexpr Voxel wrong{560, 160, 0};
  REQUIRE(layer_called("Classes").image.value(wrong) != 3);
  press(Qt::Key_C);
  choose("current class", "water");
  click_on(wrong);
  run_task();
  const Layer corrected = *model().current();
  CHECK(corrected.image.value(wrong) == 3);
  CHECK(label_agreement(corrected.image, cover.image) > 0.95);
  CHECK(legend_of(corrected, model().runs).accuracy.empty());
  show_tab("Points");
  click("Estimate");
  settle();
  CHECK_FALSE(legend_of(corrected, model().runs).accuracy.empty());

  for (const char* name : {"map.png", "map.pdf"}) {
    trigger("Map for print");
    type("title", "Land cover of the valley, 2024");
    answer_with(folder / name);
  }
  const QImage page(QString::fromStdString(folder / "map.png"));
  CHECK((page.width() == 3508 && page.pixelColor(20, 20) == Qt::white));
  CHECK(std::ranges::any_of(cover.styles,
                            [&](const auto& one) { return QColor(one.second.colour) == page.pixelColor(1100, 1000); }));
  CHECK(read_text(folder / "map.pdf").starts_with("%PDF"));
  if (const QString shots = qEnvironmentVariable("TESSERA_SCREENSHOTS"); !shots.isEmpty())
    page.scaledToWidth(1500, Qt::SmoothTransformation).save(shots + "/map.png");

  const std::vector<std::string> given = labels_of_points(*this);
  show_tab("Points");
  click("Export...");
  answer_with(folder / "points.gpkg");
  CHECK(features_of(folder / "points.gpkg").at(7)->GetFieldAsString("class") == given[7]);
  choose("task", "Draw points");
  run_task();
  save_and_reopen();
  CHECK(labels_of_points(*this) == given);
}

TEST_CASE_METHOD(User, "the trees of a canopy height model are counted", "[picture]") {
  const Phantom canopy = canopy_phantom({260, 200, 1});
  open_map(canopy.image, "Canopy.tif");
  choose("task", "Separate and count");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("trees in a canopy height model"));
  CHECK_THAT(std::ranges::max(values_of(model().current()->image)),
             WithinRel(static_cast<double>(canopy.seeds.size()), 0.02));
  screenshot("instances");

  const std::size_t trees = labels_present(model().current()->statistics().sums).size();
  model().select({{model().current()->id, 1}, {model().current()->id, 2}});
  press(Qt::Key_M);
  CHECK(labels_present(model().assigned()->statistics().sums).size() == trees - 1);
}

TEST_CASE_METHOD(User, "two maps of classes give from-to classes, and two dates where an index fell") {
  open_map(landscape_phantom(surveyed_ground).image, "2020.tif");
  const Labels cover = landscape_cover(surveyed_ground);
  io::save({"", cover}, {}, folder / "before.tif");
  io::save({"", Labels{later_landscape(surveyed_ground).truth, cover.styles}}, {}, folder / "after.tif");
  open_directly(folder / "before.tif");
  open_directly(folder / "after.tif");
  choose("task", "Change between");
  run_task();
  CHECK(model().current()->name == "From and to");
  CHECK(table_rows("result table") == 5);

  open_map(later_landscape(surveyed_ground).image, "2024.tif");
  choose("task", "Change between");
  type("index", "ndvi");
  settle();
  CHECK(model().current()->name == "Change of ndvi (2)");
  CHECK_FALSE(layer_called("Change (2)").display.visible);
  choose("task", "Draw points");
  run_task();
  CHECK(map_sampled_by(model().document, *model().current())->name == "Change (2)");
}

}  // namespace tessera::test
