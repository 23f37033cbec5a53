#include <QTreeView>

#include "tests/io/dicom_files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "choose one of a folder's series, and search its tags") {
  for (int i = 0; i < 4; ++i)
    write_slice(folder / text("{}", i), i, 100 * i,
                {{"SeriesInstanceUID", text("1.2.{}", i % 2)}, {"PatientName", "<b>x"}});
  write_text(folder / "notes.txt", "nothing");
  open_directly(folder.path());
  const QAbstractItemModel& series = *find<QTreeView>("series").model();
  REQUIRE(series.rowCount() == 2);
  CHECK(series.index(1, 1).data() == "<b>x");
  wait_until([&] { return !series.index(1, 0).data(Qt::DecorationRole).isNull(); });
  CHECK(find("Files skipped: 1...").isVisible());
  QTest::keyClick(&find("series"), Qt::Key_Down);
  confirm();
  CHECK(model().source()->image.value({0, 0, 1}) == 300);

  trigger("DICOM tags");
  QTest::keyClicks(&find("search"), "pixelspac");
  const QAbstractItemModel& tags = *find<QTreeView>("tags").model();
  REQUIRE(tags.rowCount() == 1);
  CHECK(tags.index(0, 2).data() == "0.5\\0.75");
}

TEST_CASE_METHOD(User, "a segmentation opens as named labels over the series beside it") {
  for (int z = 0; z < 4; ++z) write_slice(folder / text("{}", z), 2 * z, 0);
  write_segments(folder / "segments.dcm", {{4, 1}}, {0x0020});
  open_file(folder / "segments.dcm");
  CHECK(model().source()->image.size().z == 4);
  CHECK(cell(0, 0) == "organ 1");
  CHECK(model().current()->image.value({1, 1, 2}) == 1);
  press(Qt::Key_8);
  drag({0, 0, 2}, {2, 0, 2});
  CHECK_THAT(std::stod(words_in("hint")), WithinAbs(1.5, 0.03));
}

}  // namespace tessera::test
