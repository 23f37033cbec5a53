#include <QLineEdit>
#include <QListWidget>
#include <iostream>

#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "tests/app/program.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/other_process.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

constexpr Extent case_size{48, 40, 12};

/// Each has a block of label 1, and all but the fourth one of label 2.
Image labels_of_case(int number) {
  return image_of(SampleType::int16, case_size, [&](Voxel at) {
    const bool in_rows = at.y >= 4 && at.y < 12;
    return in_rows && at.x >= 4 && at.x < 14 + number ? 1 : in_rows && at.x >= 40 && number != 3 ? 2 : 0;
  });
}

io::Path folder_of_case(const io::Path& study, int number) { return study / text("case{}", number); }

void write_cases(const io::Path& study, int count) {
  for (int number = 0; number < count; ++number) {
    std::filesystem::create_directories(folder_of_case(study, number));
    io::write_nifti(tissue_blocks(case_size, number), folder_of_case(study, number) / "image.nii.gz");
    io::write_nifti(labels_of_case(number), folder_of_case(study, number) / "seg.nii.gz");
  }
}

/// Paints in a place of the case's own, and returns that.
Voxel correct_case(User& user, int number) {
  const Voxel at{8 + 3 * number, 28, user.model().navigation.cursor().z};
  user.click_on(at);
  return at;
}

bool is_corrected_on_disk(const io::Path& study, int number) {
  const Image labels = open(folder_of_case(study, number) / "seg.nii.gz");
  for (int z = 0; z < case_size.z; ++z) {
    if (labels.value({8 + 3 * number, 28, z}) == 2) return true;
  }
  return false;
}

void begin_correcting(User& user, const io::Path& study) {
  user.open_directly(study);
  user.press(Qt::Key_5);
  user.choose("current label", "Label 2");
}

void next_case(User& user, const QKeySequence& key = Qt::Key_J) {
  user.press(key);
  user.settle();
}

QString status_of_case(const User& user, int row) { return user.find<QListWidget>("cases").item(row)->toolTip(); }

}  // namespace

TEST_CASE_METHOD(User, "ten cases are corrected and saved with one key each, and window, tool and label stay") {
  write_cases(folder.path(), 10);
  begin_correcting(*this, folder.path());
  const Interval chosen{20, 170};
  model().change_display(model().source_id(), [&](Display& display) { display.window = chosen; });
  for (int number = 0; number < 10; ++number) {
    REQUIRE(model().source()->name == text("case{}", number));
    CHECK(model().source()->display.window == chosen);
    correct_case(*this, number);
    next_case(*this);
    CHECK(model().document.layers().size() == 2);
  }
  for (int number = 0; number < 10; ++number) {
    const io::Path own = folder_of_case(folder.path(), number);
    CHECK(is_corrected_on_disk(folder.path(), number));
    CHECK(test::open(own / "seg.nii.gz").type() == SampleType::int16);
    CHECK(values_of(test::open(own / "tessera-versions/1/seg.nii.gz")) == values_of(labels_of_case(number)));
    CHECK(status_of_case(*this, number).contains("Corrected"));
  }
  CHECK_THAT(words_in("hint"), ContainsSubstring("last case"));
  CHECK_FALSE(window.saving().has_unsaved_work());
  CHECK(window.close());
}

TEST_CASE("five cases, and a kill in the sixth", "[.victim]") {
  User user;
  begin_correcting(user, shared_home() / "study");
  for (int number = 0; number < 5; ++number) {
    correct_case(user, number);
    user.press(Qt::Key_Y);
    User::wait_until([&] { return user.window.cases().shown() == number + 1; });
  }
  correct_case(user, 5);
  User::wait_until([&] { return user.window.saving().backed_up(); });
  std::cout << "kill me" << std::flush;
  QTest::qWait(60'000);
}

TEST_CASE("after a kill halfway through the cases nothing is lost, and the work goes on where it was") {
  const io::Path study = shared_home() / "study";
  write_cases(study, 10);
  kill_during("five cases\\, and a kill in the sixth", 0);
  User user;
  user.click("Restore");
  user.settle();
  REQUIRE(user.window.cases().shown() == 5);
  user.press(Qt::Key_5);
  CHECK(user.find<QComboBox>("current label").currentText() == "Label 2");
  CHECK(status_of_case(user, 4).contains("Accepted, corrected"));
  next_case(user);
  CHECK(user.window.cases().shown() == 6);
  for (int number = 0; number < 10; ++number) CHECK(is_corrected_on_disk(study, number) == (number < 6));
  CHECK(user.model().document.layers().size() == 2);
}

TEST_CASE_METHOD(User, "the time from the key to the next case, on a CT of 512 x 512 x 289", "[.benchmark]") {
  const auto enlarged = [](const char* name, SampleType type) {
    const Image small = test::open(real_data(text("patients/strokes_ct_{}.nii.gz", name)));
    const Extent size{512, 512, 289};
    const auto value = [&](Voxel at) {
      return small.value(
          {at.x * small.size().x / size.x, at.y * small.size().y / size.y, at.z * small.size().z / size.z});
    };
    return image_of(type, size, value);
  };
  constexpr int count = 8;
  io::write_nifti(enlarged("image", SampleType::int16), folder / "0.nii.gz");
  io::write_nifti(enlarged("labels", SampleType::uint8), folder / "0_seg.nii.gz");
  for (int number = 1; number < count; ++number) {
    for (const char* ending : {".nii.gz", "_seg.nii.gz"})
      std::filesystem::copy_file(folder / text("0{}", ending), folder / text("{}{}", number, ending));
  }
  open_directly(folder.path());
  press(Qt::Key_5);
  std::vector<double> times;
  for (int next = 1; next < count; ++next) {
    click_on(model().navigation.cursor());
    click_on({40, 40, model().navigation.cursor().z});
    QTest::qWait(4000);
    const Stopwatch clock;
    QTest::keyClick(&window, Qt::Key_J);
    model().tell_now();
    window.repaint();
    times.push_back(clock.milliseconds());
    REQUIRE(window.cases().shown() == next);
    settle();
  }
  std::ranges::sort(times);
  std::cout << text("the next case: {:.1f} ms, and at most {:.1f}\n", times[times.size() / 2], times.back());
}

TEST_CASE_METHOD(User, "a case that cannot be saved stays open, and one that cannot be read is passed") {
  write_cases(folder.path(), 4);
  const io::Path labels = folder / "case0/seg.nii.gz";
  std::filesystem::permissions(labels, std::filesystem::perms::owner_read);
  write_text(folder / "case2/image.nii.gz", "cut off");
  begin_correcting(*this, folder.path());
  correct_case(*this, 0);
  next_case(*this);
  CHECK_THAT(words_in("banner text"), ContainsSubstring("Not saved") && ContainsSubstring("read-only"));
  CHECK(window.saving().has_unsaved_work());
  next_case(*this);
  CHECK_THAT(words_in("banner text"), ContainsSubstring("case2 cannot be opened"));
  next_case(*this);
  CHECK(window.cases().shown() == 3);

  std::filesystem::permissions(labels, std::filesystem::perms::owner_all);
  auto& list = find<QListWidget>("cases");
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.item(0)).center());
  settle();
  next_case(*this, QKeySequence::Save);
  CHECK(is_corrected_on_disk(folder.path(), 0));
}

TEST_CASE_METHOD(User, "a case gets labels if it has none, and its note, verdict and measurements come back with it") {
  write_cases(folder.path(), 2);
  std::filesystem::remove(folder / "case1/seg.nii.gz");
  begin_correcting(*this, folder.path());
  press(Qt::Key_8);
  drag({5, 20, model().navigation.cursor().z}, {25, 20, model().navigation.cursor().z});
  type("case note", "=ring artefact");
  next_case(*this, QKeySequence("Shift+Y"));
  press(Qt::Key_5);
  const Voxel painted = correct_case(*this, 1);
  next_case(*this, QKeySequence("Shift+J"));
  CHECK(test::open(folder / "case1/image_seg.nii.gz").value(painted) == 2);
  CHECK(model().source()->marks().measurements.size() == 1);
  CHECK(find<QLineEdit>("case note").text() == "=ring artefact");
  next_case(*this);
  CHECK(model().assigned()->image.value(painted) == 2);
  click("Export the list...");
  answer_with(folder / "list.csv");
  CHECK(read_text(folder / "list.csv") ==
        "case,review,corrected,note\ncase0,rejected,no,'=ring artefact\ncase1,,yes,\n");
}

TEST_CASE_METHOD(User, "the current label is not added to a case whose labels are of other things") {
  write_cases(folder.path(), 2);
  write_text(folder / "case0/seg.csv", "label,name\n1,Liver\n2,Spleen\n");
  write_text(folder / "case1/seg.csv", "label,name\n1,Oedema\n2,Core\n");
  open_directly(folder.path());
  press(Qt::Key_5);
  choose("current label", "Spleen");
  next_case(*this);
  CHECK(model().assigned()->styles().size() == 2);
  CHECK(find<QComboBox>("current label").currentText() == "Oedema");
}

TEST_CASE_METHOD(User, "masks of 1 and of 255 are painted with the label that each has") {
  write_cases(folder.path(), 2);
  for (const int number : {0, 1}) {
    const Image mask =
        image_of(SampleType::uint8, case_size, [&](Voxel at) { return at.y < 8 ? 1 + 254 * number : 0; });
    io::write_nifti(mask, folder_of_case(folder.path(), number) / "seg.nii.gz");
  }
  open_directly(folder.path());
  press(Qt::Key_5);
  next_case(*this);
  const Voxel at = correct_case(*this, 1);
  CHECK(model().assigned()->image.value(at) == 255);
}

TEST_CASE_METHOD(User, "a segmentation beside a scan opens as its labels, whichever is opened, and is saved back") {
  write_cases(folder.path(), 2);
  open_file(folder / "case0/image.nii.gz");
  CHECK(table_rows() == 2);
  CHECK_FALSE(window.saving().has_unsaved_work());
  open_file(folder / "case1/seg.nii.gz");
  CHECK((model().source()->name == "case1/image" && table_rows() == 2));
  press(Qt::Key_5);
  choose("current label", "Label 2");
  correct_case(*this, 1);
  CHECK(window.saving().has_unsaved_work());
  next_case(*this, QKeySequence("Ctrl+L"));
  CHECK(is_corrected_on_disk(folder.path(), 1));
  CHECK_FALSE(window.saving().has_unsaved_work());
}

TEST_CASE_METHOD(User, "a batch's results are gone through, and each file of labels is corrected by itself",
                 "[picture]") {
  std::string manifest = "case,task,input\n";
  for (int number = 1; number <= 3; ++number) {
    io::write_nifti(head_phantom(2 + 0.2 * number).image, folder / text("{}.nii", number));
    manifest += text("head {0},brain,{0}.nii\n", number);
  }
  write_text(folder / "heads.csv", manifest + "lost,brain,lost.nii\n");
  CHECK(cli({"batch", folder / "heads.csv", "-o", folder / "out"}).status == 1);
  const std::vector<double> tissues = values_of(test::open(folder / "out/head 1/labels.nii.gz"));
  open_directly(folder / "out");
  CHECK(model().assigned()->name == "Tissues");
  CHECK(status_of_case(*this, 3).contains("Failed"));

  choose_layer("Brain mask");
  model().set_visible(model().current()->id, true);
  press(Qt::Key_6);
  const Voxel erased = model().navigation.cursor();
  click_on(erased);
  type("case note", "Mask cut at the brainstem");
  next_case(*this, Qt::Key_Y);
  CHECK(model().assigned()->name == "Brain mask");
  CHECK(test::open(folder / "out/head 1/mask.nii.gz").value(erased) == 0);
  CHECK(values_of(test::open(folder / "out/head 1/labels.nii.gz")) == tissues);
  choose_layer("Tissues");
  model().set_visible(model().current()->id, true);
  QTest::qWait(300);
  screenshot("cases");

  cli({"batch", folder / "heads.csv", "-o", folder / "out"});
  CHECK(column_in(folder / "out/summary.csv", "corrected").at(0) == "mask.nii.gz");
  CHECK(column_in(folder / "out/summary.csv", "review").at(0) == "accepted");
  CHECK_THAT(read_text(folder / "out/cohort.html"), ContainsSubstring("Mask cut at the brainstem"));
}

}  // namespace tessera::test
