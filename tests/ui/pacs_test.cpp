#include "io/pacs/pacs.hpp"

#include <QApplication>
#include <QTreeWidget>

#include "tests/io/dicom_series.hpp"
#include "tests/support/loopback.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

void click_on_row(QTreeWidget& list, int row) {
  const QRect place = list.visualItemRect(list.topLevelItem(row));
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, {10, place.center().y()});
}

/// Searches for the patient, and retrieves the series of a modality.
void retrieve_from_pacs(User& user, const QString& modality) {
  user.type("patient", "roe");
  auto& series = user.find<QTreeWidget>("found series");
  User::wait_until([&] { return series.topLevelItemCount() > 0; });
  click_on_row(series, series.indexOfTopLevelItem(series.findItems(modality, Qt::MatchExactly, 1).at(0)));
  User::wait_until([&] { return user.find("Retrieve").isEnabled(); });
  user.screenshot("pacs");
  user.click("Retrieve");
  User::wait_until([] { return QApplication::activeModalWidget() == nullptr; });
  user.settle();
}

}  // namespace

TEST_CASE("find a study on a PACS, retrieve it, segment it, send the SEG and the contours, and find them there") {
  const Orthanc orthanc;
  User user;
  const Image scan = tissue_blocks({40, 32, 24}, 1);
  write_series(
      user.folder / "mr", scan,
      {{"SOPClassUID", UID_MRImageStorage}, {"Modality", "MR"}, {"PatientName", "Roe^Test"}, {"PatientID", "17"}});
  Context context;
  pacs::send(pacs::server_named(orthanc.address()), {user.folder / "mr"}, context);

  user.press(QKeySequence("Ctrl+P"));
  user.click("Add...");
  QTest::keyClicks(&user.find("title"), "ARCHIVE");
  QTest::keyClicks(&user.find("host"), "127.0.0.1");
  user.type("port", QString::number(orthanc.port));
  user.settle();
  user.click("Echo");
  User::wait_until([&] { return user.words_in("server's answer").ends_with("answers, without encryption."); });
  retrieve_from_pacs(user, "MR");
  REQUIRE(user.model().source() != nullptr);
  CHECK(largest_difference(user.model().source()->image, scan) < 1);
  CHECK(ui::Files::recent().isEmpty());

  user.run_task();
  const std::vector<double> classes = values_of(user.model().labels()->image);
  user.trigger("Send to a PACS");
  auto& objects = user.find<QTreeWidget>("objects");
  objects.topLevelItem(1)->setCheckState(0, Qt::Checked);
  user.click("Send");
  User::wait_until([&] { return user.find("Send").isEnabled(); });
  for (const int row : {0, 1}) CHECK(objects.topLevelItem(row)->text(2).toStdString() == "stored");
  CHECK_THAT(user.words_in("server's answer"), ContainsSubstring("not encrypted"));
  user.click("Close");

  for (const char* modality : {"SEG", "RTSTRUCT"}) {
    const LayerId before = user.model().current()->id;
    user.press(QKeySequence("Ctrl+P"));
    retrieve_from_pacs(user, modality);
    REQUIRE(user.model().current()->id > before);
    CHECK(values_of(user.model().current()->image) == classes);
    CHECK(user.model().current()->style(1).making.type == SegmentAlgorithm::Type::automatic);
  }
  pacs::forget("ARCHIVE");
}

}  // namespace tessera::test
