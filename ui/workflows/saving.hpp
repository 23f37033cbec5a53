#pragma once

#include <map>

#include "ui/workflows/backups.hpp"
#include "ui/workflows/cases.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {

/// Keeps the work: nothing in a file or in the window is lost without a question.
class Saving : public QObject {
 public:
  Saving(Model& model, Files& files, Opening& opening, LabelSaving& labels, Cases& cases, QWidget* window);

  Signal<> saved;

  /// Where Save writes. It is empty once none of that file's images is open any more.
  QString path() const;
  bool has_unsaved_work() const;
  /// Asks for a name if there is none, and before it drops or replaces anything in the file. `then` is called once the
  /// work is on disk.
  void save(const std::function<void()>& then = {});
  /// The case on show if there is one, and otherwise the work.
  void save_what_is_on_show();
  void save_as(const std::function<void()>& then = {});
  /// Calls `go_on` unless the user wants to stay. There may be more unsaved work to ask about by then.
  void ask_before_quitting(const std::function<void()>& go_on);
  /// Closes an opened image for good, after asking if it has unsaved work.
  void close_image(LayerId source);
  bool backed_up() const { return backups_.current(); }

 private:
  /// Tells one version of a file from another.
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  /// For opened images: `Document::last_edit` as it was at some time.
  using Edits = std::map<LayerId, std::uint64_t>;
  enum class IfChanged : std::uint8_t { ask, replace };

  static Stamp stamp_of(const QString& path);
  Edits edits_now() const;
  bool is_unsaved(const Layer& source) const;
  void write(const QString& path, IfChanged if_changed, const std::function<void()>& then);
  void ask_to_replace(const QString& question, const QString& path, IfChanged if_changed,
                      const std::function<void()>& then);
  /// Offers each way of saving that suits an opened image.
  void ask_to_keep(LayerId source, const QString& question, const std::function<void()>& then,
                   const std::function<void()>& discard);
  void open(const QString& path);
  void restore(const QString& backup, const std::function<void()>& then);

  Model& model_;
  Files& files_;
  LabelSaving& labels_;
  Cases& cases_;
  QWidget* window_;
  QString path_;
  std::vector<LayerId> in_file_;  ///< The opened images that it holds.
  Edits kept_;                    ///< Up to these, an image's edits are in some file or have been given up.
  /// The files as this window last read or wrote them. Only jobs use it, one after another.
  std::shared_ptr<std::map<QString, Stamp>> stamps_ = std::make_shared<std::map<QString, Stamp>>();
  Backups backups_;
};

}  // namespace tessera::ui
