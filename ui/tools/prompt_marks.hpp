// The clicks and the box of one object, and the outline that they give.
#pragma once

#include <QImage>
#include <QLineF>

#include "core/labels/runs.hpp"
#include "core/task/task.hpp"
#include "ui/views/slice_view.hpp"

namespace tessera::ui {

/// One stored slice of one frame of a layer.
struct PromptSlice {
  LayerId layer = 0;
  int frame = 0, axis = 2, slice = 0;

  /// What a view across that axis shows now, of the values that tools go by. It needs an open image.
  static PromptSlice shown(const Model& model, int axis);
  bool is_shown(const Model& model) const { return model.source() && *this == shown(model, axis); }
  bool operator==(const PromptSlice&) const = default;
};

struct PromptMarks {
  PromptSlice in{};
  std::vector<Prompt> boxes{}, points{};  ///< There is at most one box.

  bool empty() const { return boxes.empty() && points.empty(); }
  bool operator==(const PromptMarks&) const = default;

  /// For the task's parameters. Its network sees the contrast that the user has set. The layer must still be there.
  Arguments arguments(const Model& model) const;
  /// For a preview in its slice, or for all that it is followed `through`.
  Request request(const Model& model, const std::string& through = "none") const;
  void draw(QPainter& painter, const SliceView& view, const Image& grid) const;
};

/// The voxels that were found in a slice.
class PromptOutline {
 public:
  /// `part` holds them in a box of `grid`.
  PromptOutline(PromptMarks marks, const Image& part, const Image& grid);

  const PromptMarks& marks() const { return marks_; }
  const Runs& runs() const { return runs_; }
  void draw(QPainter& painter, const SliceView& view, const Image& grid, QColor colour, bool taken) const;

 private:
  PromptMarks marks_;
  Runs runs_;
  QPoint corner_;
  mutable QImage fill_;  ///< Its two colours are set for each drawing.
  QList<QLineF> border_;
};

}  // namespace tessera::ui
