#pragma once

#include "core/view/navigation.hpp"

namespace tessera {

/// The document, and which of it is on show, chosen, selected and previewed. It knows no toolkit: a window overrides
/// the two hooks to hear of changes.
class ViewState {
 public:
  ViewState();
  virtual ~ViewState() = default;
  ViewState(const ViewState&) = delete;
  ViewState& operator=(const ViewState&) = delete;

  Document document;
  std::vector<PastRun> runs;
  Navigation navigation;

  /// A copy of all that is saved.
  Workspace workspace() const;
  /// The same for one opened image.
  Workspace workspace_of(LayerId source) const;
  /// Adds saved work to what is open, which is no edit. Returns the ids that its opened images now have.
  std::vector<LayerId> add(Workspace workspace);
  /// Forgets an opened image with its layers, edits and past runs.
  void close(LayerId source);

  /// The layer chosen in the list, and the opened image that it belongs to. Null only with nothing open.
  const Layer* current() const;
  const Layer* source() const;
  LayerId source_id() const { return source() ? source()->id : 0; }
  void make_current(LayerId id);

  /// The source and the layers that belong to it, in drawing order.
  std::vector<const Layer*> family() const { return document.family(source_id()); }

  /// The labels made by hand on the source, or null.
  const Layer* assigned() const { return document.assigned(source_id()); }

  /// What the views draw, in order: the source, its layers and any preview.
  std::vector<const Layer*> shown() const;
  /// The layers of other maps that are drawn with those.
  std::vector<const Layer*> neighbours() const;
  /// The ticked labels of the image that is set beside the source.
  std::vector<const Layer*> labels_beside() const;
  /// Takes all labels out of sight for a look under them, until one of them changes. Their layers stay as they are.
  void hide_labels(bool hidden);
  bool labels_hidden() const { return labels_hidden_; }
  bool shows_map() const { return source() && source()->image.geometry().space == Space::map; }
  /// The current layer if it holds labels, and otherwise the topmost visible one that does.
  const Layer* labels() const;
  /// The layer of values that was chosen last, while that is on show, and otherwise the source. Tools go by it.
  const Layer* values() const;
  /// The visible image whose frames are played: the current layer, or else the topmost that has several.
  const Layer* cine() const;
  /// Goes to a frame of that, counted round its ends.
  void show_frame(int frame);
  /// Counts changes to what the slices show, the crosshair aside.
  std::uint64_t revision() const { return revision_; }

  const Highlight& highlight() const { return highlight_; }
  void select(Selection selection);
  void hover(std::optional<Pick> pick);

  /// Shows a task's unfinished labels in place of the results on their source, without touching the document.
  /// `borders` are outlines that go with it.
  void set_preview(std::optional<Layer> preview, std::vector<Layer> borders = {});
  const Layer* preview() const { return preview_ ? &*preview_ : nullptr; }

  void change_display(LayerId id, const std::function<void(Display&)>& change);
  void set_visible(LayerId id, bool visible);
  /// Gives regions another grouping. They are numbered afresh, so the selection and their styles go.
  void regroup(const std::string& step_name, LayerId id, Grouping grouping);

 protected:
  virtual void on_change(Change /*change*/) {}
  /// Anything that is drawn has changed.
  virtual void on_redraw() {}

 private:
  void touch();

  LayerId current_ = 0, values_ = 0;
  bool labels_hidden_ = false;
  mutable LayerId last_source_ = 0;
  Highlight highlight_;
  std::optional<Layer> preview_;
  std::vector<Layer> preview_borders_;
  std::uint64_t revision_ = 0;
};

}  // namespace tessera
