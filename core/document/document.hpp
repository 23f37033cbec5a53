#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "core/document/command.hpp"
#include "core/document/workspace.hpp"

namespace tessera {

/// The opened images, what has been made from them, and the history of edits. One thread owns it; a job on another
/// thread works on copies of layers, which later edits leave alone.
class Document {
 public:
  /// The oldest steps are forgotten once the history holds more than `history_bytes`.
  explicit Document(std::size_t history_bytes = std::size_t{2} << 30) : history_bytes_(history_bytes) {}

  /// Called after every change.
  std::function<void(Change)> on_change;

  /// From bottom to top. Pointers to layers last until the next change.
  const std::vector<Layer>& layers() const { return layers_; }
  const Layer* find(LayerId id) const;
  /// An opened image and the layers that belong to it, in drawing order.
  std::vector<const Layer*> family(LayerId source) const;
  /// The labels made by hand on an opened image, and its strokes, if there are any.
  const Layer* assigned(LayerId source) const;
  const Layer* strokes(LayerId source) const;
  const Layer* samples(LayerId source) const;
  /// The id that the next layer will get.
  LayerId next_id() const { return next_id_; }

  /// Adds a layer without a step of the history, so that no undo takes away what was opened.
  LayerId open(Layer layer);
  /// Removes an opened image and its layers for good, with their steps of the history and their memory.
  void close(LayerId source);

  LayerId add(Layer layer);
  /// Removes a layer, and the layers that belong to it.
  void remove(LayerId id);
  /// Moves a layer up, or down, among those of its kind on its opened image. Returns whether there was room.
  bool move(LayerId id, int places);
  /// Adds the layers of one run in place of those that it supersedes, given the history's `runs`. It hides other runs'
  /// labels, and all of its own task that stays. Returns the id of the first. A result that is an opened image is
  /// opened.
  LayerId add_results(LayerId source, const std::string& step_name, std::vector<Layer> results,
                      std::span<const PastRun> runs = {});

  /// Layers of one opened image that have as many frames go from frame to frame together.
  void set_display(LayerId id, const Display& display);
  /// Like that, it is no edit.
  void set_detail(LayerId overview, Image detail);
  /// Nor is this: it gives labels the frames that follow from their key frames.
  void set_tracked(LayerId id, std::shared_ptr<const LabelFrames> frames);

  /// Sets a member of the layer, or of the kind that it is.
  template <class Part, class T>
  void set(const std::string& step_name, LayerId id, T Part::* member, std::type_identity_t<T> value) {
    apply(step_name, std::make_unique<SetMember<Part, T>>(id, member, std::move(value)));
  }
  void apply(const std::string& step_name, std::unique_ptr<Command> command);

  /// While one exists, all edits form a single step of the history.
  class Gesture {
   public:
    Gesture(Document& document, std::string name);
    ~Gesture();
    Gesture(const Gesture&) = delete;
    Gesture& operator=(const Gesture&) = delete;

   private:
    Document& document_;
  };

  /// The name of the step that would be undone or redone; empty if there is none, or a gesture is under way.
  std::string undo_name() const;
  std::string redo_name() const;
  /// The opened image that such a step is of, or 0.
  LayerId undo_source() const;
  LayerId redo_source() const;
  bool in_gesture() const { return gestures_ > 0; }
  void undo();
  void redo();
  std::size_t history_size() const;
  /// Counts every edit, undo and redo.
  std::uint64_t edits() const { return edits_; }
  /// What that count was after the last of them on an opened image or its layers; 0 if there was none.
  std::uint64_t last_edit(LayerId source) const { return last_edits_.contains(source) ? last_edits_.at(source) : 0; }

 private:
  struct Step {
    std::string name;
    std::vector<std::unique_ptr<Command>> commands;
    LayerId source = 0;  ///< A step concerns one opened image.
  };

  void close_step();
  void count_edit(const Step& step);
  /// After a step has been undone or redone: goes to the frame that it was made in, so that this can be seen.
  Change show_frame_of(const Step& step);
  LayerId source_of(LayerId id) const;
  void notify(Change change) const;

  std::vector<Layer> layers_;
  LayerId next_id_ = 1;
  std::deque<Step> done_, undone_;
  Step open_;
  int gestures_ = 0;
  std::uint64_t edits_ = 0;
  std::map<LayerId, std::uint64_t> last_edits_;
  std::size_t history_bytes_;
};

}  // namespace tessera
