#pragma once

#include <QLockFile>
#include <QTimer>
#include "ui/files.hpp"

namespace tessera::ui {

/// Keeps the work: saving on request, saving in the background, and offering back what a killed program left.
class Saving : public QObject {
 public:
  Saving(Model& model, Files& files, QWidget* window);
  ~Saving() override;

  Signal<> saved;

  bool has_unsaved_work() const;
  /// Asks for a name if there is none yet. `then` is called once the work is on disk.
  void save(const std::function<void()>& then = {});
  void save_as(const std::function<void()>& then = {});
  /// Calls `go_on` unless the user wants to stay.
  void ask_before_closing(const std::function<void()>& go_on);
  /// Whether the background copy holds all edits so far.
  bool backed_up() const { return backed_up_ == model_.document.edits(); }

 private:
  void save_to(const QString& path, const std::function<void()>& then);
  void open(const QString& path, const std::function<void(bool was_empty)>& then);
  void back_up(const std::function<void()>& then = {});
  void offer_leftover();

  Model& model_;
  Files& files_;
  QWidget* window_;
  QString path_, backup_;
  QLockFile alive_;  ///< While it is held, no other Tessera takes the backup for a leftover.
  std::uint64_t saved_ = 0, backed_up_ = 0;
  QTimer backup_due_;
  std::unique_ptr<Jobs> backups_ = std::make_unique<Jobs>();
};

}  // namespace tessera::ui
