#pragma once

#include <QImage>

#include "core/document/workspace.hpp"
#include "io/jobs/case_list.hpp"
#include "ui/jobs.hpp"

namespace tessera::ui {

/// Reads the cases of one list in the background: the one that is wanted, the one that will be, and their thumbnails.
class CaseLoading : public QObject {
 public:
  static constexpr int thumbnail_side = 56;

  explicit CaseLoading(std::shared_ptr<const io::CaseList> list);

  /// A case can be taken now, or cannot be read for this reason.
  Signal<int> ready;
  Signal<int, QString> failed;
  Signal<int> pictured;

  /// Starts on a case in place of any other, unless it has been read already and its files have not changed since.
  void prepare(int index, bool pet_in_suv);
  /// Hands it over, if it has been read.
  std::optional<Workspace> take(int index);
  bool busy() const { return reading_.busy(); }

  /// Null until it has been made.
  QImage thumbnail(int index) const { return thumbnails_.contains(index) ? thumbnails_.at(index) : QImage(); }
  /// These are made one after another, while no case is being read.
  void want_thumbnails(std::vector<int> indices);
  /// Draws it from an opened image and its layers.
  void draw_thumbnail(int index, const std::vector<const Layer*>& family);

 private:
  using Stamps = std::vector<std::filesystem::file_time_type>;
  Stamps stamps_of(int index) const;
  void picture_next();

  std::shared_ptr<const io::CaseList> list_;
  int index_ = -1;
  Stamps stamps_;
  std::optional<Workspace> work_;
  std::map<int, QImage> thumbnails_;
  std::vector<int> wanted_;
  Jobs reading_, picturing_;
};

}  // namespace tessera::ui
