#pragma once

#include <QLockFile>
#include <QTimer>

#include "ui/jobs.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Keeps a copy of unsaved work in the background, and offers back what a killed program left.
class Backups : public QObject {
 public:
  /// `needed` tells whether there is unsaved work.
  Backups(Model& model, QWidget* window, std::function<bool()> needed);
  ~Backups() override;

  /// The user wants a leftover file opened. Once it is, call the function, which removes it when that is safe.
  Signal<QString, std::function<void()>> restore_wanted;

  /// Whether the copy holds all edits so far.
  bool current() const { return edits_ == model_.document.edits(); }
  /// Writes or removes the copy, at once or as soon as the gesture under way ends.
  void update(const std::function<void()>& then = {});

 private:
  void schedule();
  void offer_leftover();

  Model& model_;
  QWidget* window_;
  std::function<bool()> needed_;
  QString path_;
  QLockFile alive_;  ///< While it is held, no other Tessera takes the copy for a leftover.
  std::uint64_t edits_ = 0;
  QTimer due_;
  bool overdue_ = false;
  std::unique_ptr<Jobs> jobs_ = std::make_unique<Jobs>();
};

}  // namespace tessera::ui
