#include <QLineEdit>

#include "core/document/candidates.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/samples/lesions.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"
#include "ui/pdf_report.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User,
                 "the wheel over a preview makes its object looser or tighter, and beside it steps through slices") {
  Random random(1);
  open(image_of(SampleType::int16, {60, 60, 40}, [&](Voxel at) {
    return 100 / (1 + std::exp(length(centre_of(at) - Vec3{30, 30, 20}) / 2 - 5)) + random.below(60);
  }));
  press(Qt::Key_D);
  draw({{26, 30, 20}, {34, 30, 20}});
  draw({{14, 14, 20}, {46, 14, 20}, {46, 46, 20}, {14, 46, 20}, {14, 15, 20}});
  const auto previewed = [this] {
    settle();
    return count_of(model().preview()->image, 1);
  };
  const std::int64_t found = previewed();
  turn_wheel({30, 32, 20}, 3);
  CHECK(previewed() > found);
  CHECK(find<QLineEdit>("tightness").text() == "-3,0");
  turn_wheel({30, 32, 20}, -6);
  const std::int64_t tight = previewed();
  CHECK((tight < found && model().navigation.cursor().z == 20));
  turn_wheel({4, 4, 20}, 1);
  CHECK((model().navigation.cursor().z != 20 && previewed() == tight));
  press_in("Axial", Qt::Key_Return);
  CHECK(count_of(model().assigned()->image, 1) == tight);
}

TEST_CASE_METHOD(
    User, "review the candidates of two visits by keys, and find the verdicts again after saving and rerunning") {
  const Phantom visits = lesion_phantom(1.5).visits;
  open(visits.image, "first.nii");
  open(visits.partner, "second.nii");
  choose("task", "Change");
  run_task();
  REQUIRE(table_rows("candidates") == 3);
  press(Qt::Key_G);
  const Layer candidates = layer_called("Candidates in second");
  CHECK(label_at(candidates, model().navigation.cursor_world()) == 1);
  CHECK(layer_called("second, aligned").display.visible);
  press(Qt::Key_V);
  CHECK(label_at(candidates, model().navigation.cursor_world()) == 2);
  press(QKeySequence("Shift+V"));
  screenshot("candidates");
  CHECK_THAT(words_in("review summary"), ContainsSubstring("1 accepted, 1 rejected, 1 to review.\nEnlarging: 1, with"));
  CHECK(count_of(model().assigned()->image, 1) == count_of(candidates.image, 1));
  CHECK(labels_present(model().assigned()->statistics().sums) == std::vector<Label>{1});
  click("CSV");
  answer_with(folder / "review.csv");
  settle();
  CHECK_THAT(read_text(folder / "review.csv"), ContainsSubstring("1,Enlarging 1,accepted,"));

  run_task();
  CHECK(verdict_on(*model().document.find(candidates.id), 2) == Verdict::rejected);
  CHECK_THAT(words_in("review summary"), ContainsSubstring("1 accepted, 1 rejected, 1 to review."));
  press(Qt::Key_G);
  press(Qt::Key_V);
  press(Qt::Key_G);
  press(QKeySequence("Ctrl+Z"));
  CHECK(label_at(candidates, model().navigation.cursor_world()) == 3);
  save_and_reopen();
  press(Qt::Key_G);
  CHECK(label_at(layer_called("Candidates in second"), model().navigation.cursor_world()) == 3);
}

TEST_CASE_METHOD(User, "measure two visits by RECIST, move a caliper, and export the table and both reports") {
  const Phantom visits = lesion_phantom(1.5).visits;
  write_series(folder / "first", visits.image,
               {{"Modality", "MR"}, {"SeriesInstanceUID", "1.2.3.1"}, {"SeriesDescription", "Baseline"}});
  write_series(folder / "second", visits.partner,
               {{"Modality", "MR"}, {"SeriesInstanceUID", "1.2.3.2"}, {"SeriesDescription", "Follow-up"}});
  open_directly(folder / "first");
  const LayerId first = model().source_id();
  add_labels({visits.truth});
  press(QKeySequence("Shift+B"));
  settle();
  CHECK(table_rows("lesions table") == 3);
  open_directly(folder / "second");
  const LayerId second = model().source_id();
  add_labels({visits.partner_truth});
  choose("task", "Follow lesions");
  run_task();
  CHECK_THAT(words_in("sum of diameters"), ContainsSubstring("in 3 lesions") && ContainsSubstring("1 gone, 1 new"));

  auto& table = find<QTableView>("lesions table");
  QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(table.model()->index(2, 2)).center());
  settle();
  REQUIRE(model().source_id() == second);
  const Measurement grown = model().source()->marks().measurements.at(0);
  CHECK(view().shows(grown));
  const double before = follow_up_of(model().document, first).value().sheet.sum_of_diameters(1);
  press(Qt::Key_B);
  const Vec3 further = grown.points[1] + unit(grown.points[1] - grown.points[0]) * 6;
  draw_on(view(), {view().position_of(grown.points[1]).toPoint(), view().position_of(further).toPoint()});
  settle();
  const LesionSheet sheet = follow_up_of(model().document, first).value().sheet;
  CHECK_THAT(sheet.sum_of_diameters(1), WithinAbs(before + 6, 1));
  CHECK(words_in("sum of diameters") == sheet.summary() + ".");
  screenshot("recist");

  const auto exported_as = [this](const QString& entry, const std::string& name) {
    trigger(entry);
    answer_with(folder / name);
    settle();
    return read_text(folder / name);
  };
  const std::string uid = grown.lesion.value().uid;
  CHECK_THAT(exported_as("Table (CSV)", "lesions.csv"), ContainsSubstring("Lesion 3," + uid));
  CHECK(exported_as("Report (PDF)", "report.pdf").starts_with("%PDF"));
  CHECK_THAT(ui::report_page(model()).toStdString(), ContainsSubstring(sheet.summary()));
  CHECK(exported_as("This visit as", "second.dcm").find(uid) != std::string::npos);
  model().make_current(first);
  settle();
  CHECK(exported_as("This visit as", "first.dcm").find(uid) != std::string::npos);

  open(visits.image, "unrelated.nii");
  model().make_current(first);
  press(Qt::Key_5);
  click_on({5, 5, model().navigation.cursor().z});
  settle();
  CHECK_THAT(words_in("lesions outdated"), ContainsSubstring("have changed"));
  click("Update");
  settle();
  CHECK_THAT(words_in("sum of diameters"), ContainsSubstring("in 4 lesions") && ContainsSubstring("2 gone, 1 new"));
}

}  // namespace tessera::test
