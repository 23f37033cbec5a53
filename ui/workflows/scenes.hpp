#pragma once

#include <QAction>

#include "io/formats/open.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// The image of a raster that is too large to hold: its overview. Nothing for any other.
std::optional<Image> overview_if_huge(const io::ImageEntry& found, Context& context);

/// Reads what is in view of such a raster, and makes new images of parts and of stacked layers.
class Scenes : public QObject {
 public:
  Scenes(Model& model, Files& files, QWidget* window);

  QAction *open_part, *stack;

  bool busy() const { return settled_.isActive() || reading_.busy(); }

 private:
  /// The pixels of the scene that are on the screen, if the image on show is an overview.
  std::optional<Box> box_in_view() const;
  void read_detail();
  void open_part_in_view();
  void ask_to_stack();

  Model& model_;
  Files& files_;
  QWidget* window_;
  QTimer settled_;
  /// What was last asked for.
  LayerId overview_ = 0;
  Box box_;
  Jobs reading_;
};

}  // namespace tessera::ui
