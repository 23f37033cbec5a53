#pragma once

#include <QAction>

#include "core/catalogue.hpp"
#include "io/jobs/cases/reviews.hpp"
#include "ui/tools/editing.hpp"
#include "ui/workflows/case_loading.hpp"
#include "ui/workflows/label_saving.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {

/// Goes through a list of cases. One that is left is saved, and stays in the document until that has succeeded, so
/// that the backup covers it.
class Cases : public QObject {
 public:
  Cases(const Catalogue& catalogue, Model& model, Files& files, Opening& opening, LabelSaving& saving, Editing& editing,
        QWidget* window);

  QAction *next, *previous, *accept, *reject, *close_list;
  /// Another list is open, or none.
  Signal<> list_changed;
  /// The case on show is about to be left, so a note that is being typed is due.
  Signal<> leaving;
  /// What is to be said of one case has changed, or which is on show.
  Signal<int> case_changed;

  void ask_to_open();
  void ask_to_open_manifest();
  /// Null while there is none. So is `loading`.
  const io::CaseList* list() const { return list_.get(); }
  CaseLoading* loading() const { return loading_.get(); }
  /// The case on show, if the image on show is one.
  std::optional<int> shown() const { return case_of(model_.source_id()); }
  std::optional<int> case_of(LayerId source) const;
  /// The case that is being read to be shown.
  std::optional<int> awaited() const { return awaited_; }
  io::Review review(int index) const;
  /// Why it could not be read or saved, or nothing.
  QString problem(int index) const { return problems_.contains(index) ? problems_.at(index) : QString(); }

  /// Saves the case on show, and shows another.
  void go_to(int index);
  void set_note(int index, const QString& note);
  /// `then` is called if it succeeds.
  void save(int index, const std::function<void()>& then = {});
  /// Takes over those of these opened images that are cases of the list, which is opened again if a kill closed it.
  void take_restored(const std::vector<LayerId>& sources);
  /// The list is not to be opened again after a kill.
  static void forget_list();
  bool busy() const { return settling_ || writing() || (loading_ && loading_->busy()); }
  bool writing() const { return saving_.jobs().busy(); }

 private:
  struct OpenCase {
    LayerId source = 0;
    Display usual;            ///< The look that its scan came with.
    std::uint64_t saved = 0;  ///< Its last edit that is on the disk.
  };

  void open(const QString& path, const std::function<void()>& then = {});
  void take_list(const io::CaseList& list, const io::Reviews& reviews);
  void shut();
  void step(int by);
  void judge(const char* verdict);
  void show_if_ready();
  void show(int index, Workspace work);
  void arrive(int index);
  void leave(int index);
  void label_from_result(LayerId source);
  void change_review(int index, const std::function<void(io::Review&)>& change);
  void enable_actions();
  std::optional<int> neighbour(int index, int by) const;

  const Catalogue& catalogue_;
  Model& model_;
  Files& files_;
  LabelSaving& saving_;
  Editing& editing_;
  QWidget* window_;
  std::shared_ptr<io::CaseList> list_;
  std::unique_ptr<CaseLoading> loading_;
  io::Reviews reviews_;
  std::map<int, OpenCase> open_;
  std::map<int, QString> problems_;
  int position_ = 0, direction_ = 1;
  std::optional<int> awaited_;
  bool settling_ = false;  ///< A case has just been shown, and the last is still to be saved.
};

}  // namespace tessera::ui
