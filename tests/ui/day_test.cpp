#include <QApplication>
#include <QClipboard>
#include <QListWidget>
#include <catch2/generators/catch_generators.hpp>
#include <iostream>

#include "core/image/resample.hpp"
#include "core/samples/phantom.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/other_process.hpp"
#include "tests/ui/user.hpp"
#include "ui/pdf_report.hpp"

namespace tessera::test {
namespace {

void write_study(const Image& image, const io::Path& folder) {
  std::filesystem::create_directory(folder);
  const Extent size = image.size();
  const auto values = image.samples<std::int16_t>();
  for (int z = 0; z < size.z; ++z) {
    const Vec3 at = image.geometry().to_world({0, 0, 1.0 * z});
    const auto slice = values.subspan(z * size.stride(2), size.stride(2));
    write_dicom(folder / text("{}", z), {slice.begin(), slice.end()},
                {{"Modality", "MR"},
                 {"PatientName", "<b>x"},
                 {"Rows", text("{}", size.y)},
                 {"Columns", text("{}", size.x)},
                 {"PixelSpacing", "3\\3"},
                 {"ImagePositionPatient", text("{}\\{}\\{}", at.x, at.y, at.z)}});
  }
}

io::Path shared_file() { return shared_home() / "work.tessera"; }

}  // namespace

TEST_CASE("a whole day: open, segment, correct, measure, register, export, quit, and carry on") {
  const TemporaryFolder disk;
  const Phantom pair = pair_phantom(3);
  write_study(pair.image, disk / "study");
  std::vector<double> corrected;
  {
    User user;
    user.open(pair.partner, "follow-up.nii");
    user.open_directly(disk / "study");
    user.run_task();
    user.press(Qt::Key_5);
    user.drag({10, 30, 26}, {40, 30, 26});
    const LayerId own = user.model().current()->id;
    corrected = values_of(user.model().current()->image);
    CHECK(values_of(on_grid_of(pair.image, user.exported("labels.dcm"))) == corrected);

    user.press(Qt::Key_8);
    user.drag({10, 20, 26}, {22, 36, 26});
    user.press(Qt::Key_9);
    user.drag({30, 10, 26}, {40, 10, 26});
    user.press(Qt::Key_0);
    user.drag({28, 45, 26}, {33, 48, 26});
    const auto amount = [&](int i) {
      return quantities_of(user.model().source()->marks().measurements.at(i), pair.image)[0].amount;
    };
    CHECK_THAT(amount(0), WithinAbs(60, 1));
    CHECK_THAT(amount(1), WithinAbs(90, 1e-6));
    CHECK_THAT(amount(2), WithinRel(3.1416 * 15 * 9, 0.08));

    user.choose("task", "Align two");
    user.run_task();
    CHECK(same_grid(user.exported("warped.dicom"), pair.image));
    user.model().make_current(own);
    for (const auto& [name, format] : {std::pair("report.pdf", "Report"),
                                       {"views.png", "The views"},
                                       {"sizes.csv", "Measurements"},
                                       {"brain.stl", "Surfaces"}}) {
      user.export_to(disk / name, format);
    }
    CHECK(read_text(disk / "report.pdf").starts_with("%PDF"));
    CHECK_THAT(read_text(disk / "sizes.csv"), ContainsSubstring("2,Angle,angle,90"));
    CHECK(ui::report_page(user.model()).contains("&lt;b&gt;x"));
    user.press(QKeySequence("Ctrl+H"));
    CHECK(!ui::report_page(user.model()).contains("b&gt;x"));
    user.screenshot("day");

    user.press(QKeySequence("Ctrl+Q"));
    user.click("Save");
    user.answer_with(disk / "day.tessera");
    User::wait_until([&] { return user.window.isHidden(); });
  }
  std::filesystem::remove_all(disk / "study");
  User user;
  user.open_file(disk / "day.tessera");
  CHECK(!user.window.saving().has_unsaved_work());
  CHECK(values_of(on_grid_of(pair.image, user.exported("again.dcm"))) == corrected);
  user.show_tab("Measurements");
  CHECK(user.find<QListWidget>("measurements").count() == 3);
  user.show_tab("History");
  user.click("Copy as a command");
  CHECK_THAT(
      QApplication::clipboard()->text().toStdString(),
      ContainsSubstring("tessera-cli register " + (disk / "study").string()) && ContainsSubstring("--model fluid"));
}

TEST_CASE_METHOD(User, "victim that edits", "[.]") {
  open(random_patches({40, 30, 20}, 9, 3, 1));
  press(Qt::Key_5);
  drag({5, 5, 10}, {30, 5, 10});
  wait_until([&] { return window.saving().backed_up(); });
  std::cout << "kill me" << std::flush;
  for (int y = 10;; y = 35 - y) drag({5, y, 10}, {30, y, 10});
}

TEST_CASE("after a kill during editing, the next start offers the work back") {
  kill_during("victim that edits", 100);
  User user;
  user.click("Restore");
  user.settle();
  CHECK(user.model().labels()->image.value({20, 5, 10}) == 1);
  CHECK(user.window.saving().has_unsaved_work());
  User::wait_until([&] { return user.window.saving().backed_up(); });
}

TEST_CASE_METHOD(User, "victim that saves", "[.]") {
  open(random_patches({200, 200, 100}, 200, 1, 1));
  save_work(shared_file());
  std::cout << "kill me" << std::flush;
  while (true) {
    trigger("Save the work");
    settle();
  }
}

TEST_CASE("a kill during saving leaves the last file whole") {
  std::filesystem::remove(shared_file());
  kill_during("victim that saves", GENERATE(30, 170));
  CHECK(largest_difference(open_saved_work(shared_file()).layers.at(0).image,
                           random_patches({200, 200, 100}, 200, 1, 1)) == 0);
}

}  // namespace tessera::test
