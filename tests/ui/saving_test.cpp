#include <QApplication>
#include <QDir>
#include <QStandardPaths>
#include <map>
#include "core/base/text.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

namespace {

/// For each image by name: the labels that were painted on it.
using Work = std::map<std::string, std::vector<double>>;

Work work_in(const std::vector<Layer>& layers) {
  Work work;
  for (const Layer& source : layers) {
    if (source.source != 0) continue;
    work[source.name] = {};
    for (const Layer& layer : layers) {
      if (layer.source == source.id) work[source.name] = values_of(layer.image);
    }
  }
  return work;
}

/// A user who presses keys at random, and knows what each file must hold and what may be lost.
class Fumbler {
 public:
  explicit Fumbler(int seed) : random_(seed) {}

  void act() {
    const int action = random_.below(10);
    CAPTURE(action);
    if (in_window().empty()) {
      action < 5 && !files_.empty() ? open_work() : open_scan();
    } else if (action == 0) {
      open_scan();
    } else if (action <= 3) {
      paint();
    } else if (action == 4) {
      user_->press(QKeySequence("Ctrl+Z"));
    } else if (action <= 6) {
      user_->press(QKeySequence::Save);
      answer_saving();
    } else {
      action <= 8 ? close_image() : quit();
    }
    for (const auto& [name, work] : files_) {
      REQUIRE((work_in(open_saved_work(disk_ / name).layers) == work));
    }
  }

 private:
  Work in_window() const { return work_in(user_->model().document.layers()); }

  static bool offers(const QString& button) {
    const QWidget* dialog = QApplication::activeModalWidget();
    return dialog && dialog->findChild<QAbstractButton*>(button);
  }

  bool is_safe(const std::string& image, const std::vector<double>& labels) const {
    return labels.empty() || std::ranges::any_of(files_, [&](const auto& file) {
             return file.second.contains(image) && file.second.at(image) == labels;
           });
  }

  void open_scan() {
    const Work before = in_window();
    ++scans_;
    user_->open(random_patches({30, 20, 1}, 9, 3, scans_), text("scan{}.nii", scans_));
    REQUIRE(in_window().size() == before.size() + 1);
  }

  void open_work() {
    own_file_ = std::next(files_.begin(), random_.below(static_cast<int>(files_.size())))->first;
    user_->open_file(disk_ / own_file_);
    REQUIRE((in_window() == files_[own_file_]));
  }

  void paint() {
    user_->press(Qt::Key_5);
    user_->drag(random_.voxel_in({30, 20, 1}), random_.voxel_in({30, 20, 1}));
  }

  /// Follows a save through its questions. Returns false if it was cancelled.
  bool answer_saving(const Work& saved) {
    user_->settle();
    if (offers("Replace")) {
      const int answer = random_.below(3);
      user_->click(std::array{"Cancel", "Replace", "Save as..."}[answer]);
      if (answer == 0) return false;
    } else if (!QApplication::activeModalWidget()) {
      // With no question, the file may lose none of its images.
      for (const auto& image : files_.at(own_file_)) REQUIRE(saved.contains(image.first));
    }
    if (QApplication::activeModalWidget()) {
      own_file_ = text("work{}.tessera", files_.size());
      user_->answer_with(disk_ / own_file_);
    }
    user_->settle();
    files_[own_file_] = saved;
    return true;
  }
  void answer_saving() { answer_saving(in_window()); }

  /// Answers "Save the work?". Returns false if the user stays.
  bool answer_leaving(const Work& open) {
    const int answer = random_.below(3);
    user_->click(std::array{"Cancel", "Discard", "Save"}[answer]);
    return answer == 2 ? answer_saving(open) : answer == 1;
  }

  void close_image() {
    Work expected = in_window();
    const std::string name = user_->model().source()->name;
    user_->model().make_current(user_->model().source_id());
    user_->press(QKeySequence("Ctrl+W"));
    if (!offers("Discard")) REQUIRE(is_safe(name, expected[name]));
    if (!offers("Discard") || answer_leaving(expected)) expected.erase(name);
    user_->settle();
    REQUIRE((in_window() == expected));
  }

  void quit() {
    const Work open = in_window();
    user_->press(QKeySequence("Ctrl+Q"));
    if (!offers("Discard")) {
      for (const auto& [name, labels] : open) REQUIRE(is_safe(name, labels));
    } else if (!answer_leaving(open)) {
      return;
    }
    User::wait_until([&] { return user_->window.isHidden(); });
    user_.reset();
    user_ = std::make_unique<User>();
    own_file_.clear();
  }

  Random random_;
  TemporaryFolder disk_;
  std::unique_ptr<User> user_ = std::make_unique<User>();
  std::map<std::string, Work> files_;
  std::string own_file_;
  int scans_ = 0;
};

}  // namespace

TEST_CASE("no sequence of keys loses work or replaces a file without a question") {
  const int seed = GENERATE(1, 2, 3);
  Fumbler user(seed);
  for (int step = 0; step < 45; ++step) {
    CAPTURE(seed, step);
    user.act();
  }
}

TEST_CASE_METHOD(User, "a file that another window has saved is not replaced without a question") {
  open(random_patches({30, 20, 1}, 9, 3, 1));
  save_work(folder / "work.tessera");
  CHECK(window.windowTitle().contains("work.tessera"));
  write_text(folder / "work.tessera", "theirs");
  press(QKeySequence::Save);
  settle();
  click("Cancel");
  CHECK(read_text(folder / "work.tessera") == "theirs");
}

TEST_CASE_METHOD(User, "a backup that falls due during a stroke follows it at once") {
  open(random_patches({30, 20, 1}, 9, 3, 1));
  press(Qt::Key_5);
  drag({2, 2, 0}, {20, 2, 0});
  QTest::mousePress(&view(), Qt::LeftButton, {}, place_of({2, 10, 0}));
  QTest::qWait(2300);
  QTest::mouseRelease(&view(), Qt::LeftButton, {}, place_of({2, 10, 0}));
  QTest::qWait(5);
  // A backup that waited for a new pause would be kept away for ever by strokes such as this.
  QTest::mousePress(&view(), Qt::LeftButton, {}, place_of({2, 15, 0}));
  const io::Path backups =
      QStandardPaths::writableLocation(QStandardPaths::AppDataLocation).toStdString() + "/autosave";
  wait_until([&] { return !QDir(backups).entryList({"*.tessera"}).isEmpty(); });
  QTest::mouseRelease(&view(), Qt::LeftButton, {}, place_of({2, 15, 0}));
}

}  // namespace tessera::test
