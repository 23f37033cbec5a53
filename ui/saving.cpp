#include "ui/saving.hpp"
#include <QDateTime>
#include <QDir>
#include <QMessageBox>
#include <QStandardPaths>
#include <QUuid>
#include "io/workspace/workspace.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int backup_delay_ms = 2000;

QDir backup_folder() {
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/autosave");
  folder.mkpath(".", QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  return folder;
}

/// A question with a button for each answer. The last is also the answer to Escape.
void ask(QWidget* window, const QString& question,
         const std::vector<std::pair<QString, std::function<void()>>>& answers) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "Tessera", question, {}, window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  for (const auto& [title, action] : answers) {
    QPushButton* button = box->addButton(title, QMessageBox::ActionRole);
    button->setObjectName(title);
    QObject::connect(button, &QPushButton::clicked, window, action);
    if (!box->defaultButton()) box->setDefaultButton(button);
    box->setEscapeButton(button);
  }
  box->open();
}

}  // namespace

Saving::Saving(Model& model, Files& files, QWidget* window)
    : model_(model),
      files_(files),
      window_(window),
      backup_(backup_folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".tessera")),
      alive_(backup_ + ".lock") {
  alive_.tryLock();
  backup_due_.setSingleShot(true);
  connect(&backup_due_, &QTimer::timeout, this, [this] { back_up(); });
  const auto schedule = [this] {
    if (!backed_up() && !backup_due_.isActive() && !backups_->busy()) backup_due_.start(backup_delay_ms);
  };
  model.changed.listen(this, schedule);
  backups_->busy_changed.listen(this, schedule);
  backups_->failed.listen(this, [this](const QString& cause) {
    backed_up_ = model_.document.edits();
    model_.said(Severity::warning, "The work could not be saved in the background: " + cause);
  });
  files.work_wanted.listen(this, [this](const QString& path) {
    open(path, [=, this](bool was_empty) {
      files_.remember(path);
      if (!was_empty) return;
      path_ = path;
      saved_ = model_.document.edits();
      saved();
    });
  });
  QTimer::singleShot(0, this, [this] { offer_leftover(); });
}

Saving::~Saving() {
  backups_.reset();
  QFile::remove(backup_);
}

bool Saving::has_unsaved_work() const {
  const auto is_work = [](const Layer& layer) {
    return layer.source != 0 || !layer.measurements.empty() || (!layer.seeds.empty() && !layer.origin.empty());
  };
  return saved_ != model_.document.edits() &&
         (!path_.isEmpty() || std::ranges::any_of(model_.document.layers(), is_work));
}

void Saving::save(const std::function<void()>& then) { path_.isEmpty() ? save_as(then) : save_to(path_, then); }

void Saving::save_as(const std::function<void()>& then) {
  files_.ask_to_save("Save the work", "work", {"Tessera (*.tessera)"}, [=, this](const QString& path) {
    save_to(path.endsWith(".tessera") ? path : path + ".tessera", then);
  });
}

void Saving::save_to(const QString& path, const std::function<void()>& then) {
  files_.jobs().start([=, this, workspace = model_.workspace(), edits = model_.document.edits()](Context& context) {
    context.report("Saving", 0);
    io::write_workspace(workspace, path_of(path), context.stop);
    return [=, this] {
      path_ = path;
      saved_ = edits;
      if (!has_unsaved_work()) QFile::remove(backup_);
      files_.remember(path);
      model_.said(Severity::hint, "Saved " + path);
      saved();
      if (then) then();
    };
  });
}

void Saving::open(const QString& path, const std::function<void(bool)>& then) {
  files_.jobs().start([=, this](Context& context) {
    return [=, this, workspace = io::read_workspace(path_of(path), context)] {
      const bool was_empty = model_.document.layers().empty();
      model_.add(workspace);
      then(was_empty);
    };
  });
}

void Saving::back_up(const std::function<void()>& then) {
  if (model_.document.in_gesture()) return;
  if (!has_unsaved_work()) {
    backed_up_ = model_.document.edits();
    return void(QFile::remove(backup_));
  }
  backups_->start([=, this, workspace = model_.workspace(), edits = model_.document.edits(),
                   file = path_of(backup_)](Context& context) {
    io::write_workspace(workspace, file, context.stop);
    return [=, this] {
      backed_up_ = edits;
      if (then) then();
    };
  });
}

void Saving::offer_leftover() {
  for (const QFileInfo& part : backup_folder().entryInfoList({".tessera-*.part"}, QDir::Files | QDir::Hidden)) {
    if (part.lastModified().daysTo(QDateTime::currentDateTime()) > 1) QFile::remove(part.filePath());
  }
  for (const QFileInfo& file : backup_folder().entryInfoList({"*.tessera"}, QDir::Files, QDir::Time)) {
    const auto lock = std::make_shared<QLockFile>(file.filePath() + ".lock");
    lock->setStaleLockTime(0);
    if (!lock->tryLock()) continue;
    const auto forget = [file, lock] { QFile::remove(file.filePath()); };
    // It goes only once this run has a backup of its own.
    const auto restore = [=, this] { open(file.filePath(), [=, this](bool) { back_up(forget); }); };
    return ask(window_,
               "Tessera was stopped with unsaved work on " + file.lastModified().toString("d MMMM 'at' hh:mm") + ".",
               {{"Restore", restore}, {"Discard", forget}, {"Later", [] {}}});
  }
}

void Saving::ask_before_closing(const std::function<void()>& go_on) {
  const auto discard = [=, this] {
    saved_ = model_.document.edits();
    go_on();
  };
  ask(window_, "Save the work before closing?",
      {{"Save", [=, this] { save(go_on); }}, {"Discard", discard}, {"Cancel", [] {}}});
}

}  // namespace tessera::ui
