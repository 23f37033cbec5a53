#pragma once

#include <QTimer>

#include "core/document/document.hpp"
#include "core/document/workspace.hpp"
#include "core/view/slice_renderer.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

enum class Severity : std::uint8_t { hint, warning, error };

/// Which of the marks that tasks take are of use at the moment.
struct MarksInUse {
  bool seeds = false, area = false;
  bool operator==(const MarksInUse&) const = default;
};

/// The document, and the state that views, panels and tools share while they look at it.
class Model : public QObject {
 public:
  Model();

  Document document;
  std::vector<PastRun> runs;

  /// A copy of all that is saved.
  Workspace workspace() const;
  /// Adds saved work to what is open, which is no edit. Returns the ids that its opened images now have.
  std::vector<LayerId> add(Workspace workspace);
  /// Forgets an opened image with its layers, edits and past runs.
  void close(LayerId source);

  /// Calls `listener` after any of these changes, for as long as `owner` lives. Changes in one turn of the event loop
  /// are told once. A change of the layers counts as one of the current layer too.
  void follow(Change changes, QObject* owner, std::function<void()> listener);
  void tell(Change change);
  /// Tells what is pending without waiting for the event loop.
  void tell_now();

  /// Anything that is drawn has changed.
  Signal<> redraw;
  /// The pointer is over this world position, or has left the views.
  Signal<std::optional<Vec3>> pointed;
  Signal<Severity, QString> said;

  /// The layer chosen in the list, and the opened image that it belongs to. Null only with nothing open.
  const Layer* current() const;
  const Layer* source() const;
  LayerId source_id() const { return source() ? source()->id : 0; }
  void make_current(LayerId id);

  /// What the views draw, in order: the source, its layers and any preview.
  std::vector<const Layer*> shown() const;
  /// The layers of other maps that are drawn with those.
  std::vector<const Layer*> neighbours() const;
  bool shows_map() const { return source() && source()->image.geometry().space == Space::map; }
  /// The current layer if it holds labels, and otherwise the topmost visible one that does.
  const Layer* labels() const;
  /// The current layer if it holds values on the source's ground, and otherwise the source.
  const Layer* values() const;
  /// The visible image whose frames are played: the current layer, or else the topmost that has several.
  const Layer* cine() const;
  /// Counts changes to what the slices show, the crosshair aside.
  std::uint64_t revision() const { return revision_; }

  /// The crosshair: a voxel of the source.
  Voxel cursor() const;
  Vec3 cursor_world() const { return crosshair_of(source_id()); }
  /// That of any opened image.
  Vec3 crosshair_of(LayerId source) const;
  void move_cursor(Voxel to);
  /// To the nearest voxel; on turned planes to the very place, unless that is outside the image.
  void move_cursor_to(Vec3 world);
  /// Pans the views that are zoomed in, so that the crosshair is in their middle.
  void centre_on_cursor();

  /// The planes of the views, unless they are the source's stored slices.
  std::optional<Turn> turn() const;
  bool can_turn() const;
  /// In views that are zoomed or panned, the crosshair keeps its place.
  void set_turn(const std::optional<Turn>& turn);

  /// The marks that the chosen task would use if it were run.
  MarksInUse task_marks() const { return task_marks_; }
  void set_task_marks(MarksInUse marks);

  Camera& camera(Orientation orientation) { return viewing_[source_id()].cameras[static_cast<int>(orientation)]; }

  /// Whether the patient's identity is kept off the screen and out of reports.
  bool anonymous = false;

  /// The pixels of the source that the view across its stored slices shows.
  std::optional<Rectangle> area_in_view() const;
  void set_slice_viewport(const Viewport& viewport) { slice_viewport_ = viewport; }

  const Highlight& highlight() const { return highlight_; }
  void select(Selection selection);
  void hover(std::optional<Pick> pick);

  /// Shows a task's unfinished labels in place of the results on their source, without touching the document.
  /// `borders` are outlines that go with it.
  void set_preview(std::optional<Layer> preview, std::vector<Layer> borders = {});
  const Layer* preview() const { return preview_ ? &*preview_ : nullptr; }

  void change_display(LayerId id, const std::function<void(Display&)>& change);
  /// Gives regions another grouping. They are numbered afresh, so the selection and their styles go.
  void regroup(const std::string& step_name, LayerId id, Grouping grouping);

 private:
  void touch();
  Viewing viewing_of(LayerId source) const;
  /// From the middle of a view that is not panned to the crosshair, along the view's right and down.
  std::array<double, 2> cursor_in_plane(const SlicePlane& plane) const;

  LayerId current_ = 0;
  mutable LayerId last_source_ = 0;
  std::map<LayerId, Viewing> viewing_;
  Viewport slice_viewport_;
  MarksInUse task_marks_;
  Highlight highlight_;
  std::optional<Layer> preview_;
  std::vector<Layer> preview_borders_;
  std::uint64_t revision_ = 0;
  Signal<Change> changed_;
  Change untold_ = Change::none;
  QTimer telling_;
};

}  // namespace tessera::ui
