#include "ui/workflows/backups.hpp"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "io/file/temporary.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "ui/dialogs/question.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {
namespace {

constexpr int backup_delay_ms = 2000;

QDir backup_folder() {
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/autosave");
  folder.mkpath(".", QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  return folder;
}

QString leftover_words(const QFileInfo& file) {
  const std::vector<std::string> images = io::images_in_workspace(path_of(file.filePath()));
  QString words = "Tessera was stopped on " + file.lastModified().toString("d MMMM 'at' hh:mm") + " with unsaved work";
  if (!images.empty()) words += " on " + QString::fromStdString(images.back());
  if (images.size() > 1) words += QString(" and %1 more").arg(images.size() - 1);
  return words + ".";
}

}  // namespace

Backups::Backups(Model& model, QWidget* window, std::function<bool()> needed)
    : model_(model),
      window_(window),
      needed_(std::move(needed)),
      path_(backup_folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".tessera")),
      alive_(path_ + ".lock") {
  alive_.tryLock();
  due_.setSingleShot(true);
  connect(&due_, &QTimer::timeout, this, [this] { update(); });
  model.follow(Change::history, this, [this] { schedule(); });
  jobs_->busy_changed.listen(this, [this] { schedule(); });
  jobs_->failed.listen(this, [this](const QString& cause) {
    edits_ = model_.document.edits();
    model_.said(Severity::warning, "The work could not be saved in the background: " + cause);
  });
  QTimer::singleShot(0, this, [this] { offer_leftover(); });
}

Backups::~Backups() {
  jobs_.reset();
  io::remove_backup(path_of(path_));
}

void Backups::schedule() {
  if (current() || jobs_->busy()) return;
  if (overdue_) return update();
  if (!due_.isActive()) due_.start(backup_delay_ms);
}

void Backups::update(const std::function<void()>& then) {
  overdue_ = model_.document.in_gesture();
  if (overdue_) return;
  const auto workspace = needed_() ? std::optional(model_.workspace()) : std::nullopt;
  jobs_->start([=, this, edits = model_.document.edits(), file = path_of(path_)](Context& context) {
    if (workspace) {
      io::write_backup(*workspace, file, context.stop);
    } else {
      io::remove_backup(file);
    }
    return [=, this] {
      edits_ = edits;
      if (then) then();
    };
  });
}

void Backups::offer_leftover() {
  io::remove_partial_files(path_of(backup_folder().path()));
  for (const QFileInfo& file : backup_folder().entryInfoList({"*.tessera"}, QDir::Files, QDir::Time)) {
    const auto lock = std::make_shared<QLockFile>(file.filePath() + ".lock");
    lock->setStaleLockTime(0);
    if (!lock->tryLock()) continue;
    const auto forget = [file, lock] { io::remove_backup(path_of(file.filePath())); };
    // It goes only once this run has a copy of its own.
    const auto restore = [=, this] { restore_wanted(file.filePath(), [=, this] { update(forget); }); };
    return ask(window_, leftover_words(file), {{"Restore", restore}, {"Discard", forget}, {"Later"}});
  }
}

}  // namespace tessera::ui
