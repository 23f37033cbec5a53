#pragma once

#include "core/document/checking.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// Steps through the points of a random sample with the map out of sight, and takes their true classes.
class Checking : public QObject {
 public:
  explicit Checking(Model& model);

  /// The accuracy is to be estimated from the points.
  Signal<> estimate_wanted;
  /// Labelling has begun, and from now on a click on the image should change nothing.
  Signal<> begun;

  /// The chosen layer if it is a sample, or else the one being labelled, or the newest of the image on show; or null.
  const Layer* sample() const;
  /// The point on show, from 0. None until labelling has begun, or once the map is to be seen again.
  std::optional<std::size_t> current() const;

  /// Begins at the first point that has no class, or goes on by this many.
  void step(int by);
  /// Labels the point on show, and goes to the next that has no class.
  void label(const std::string& name);
  /// Brings back the map and the view.
  void finish();

 private:
  void begin();
  void show(std::size_t point);
  /// Goes to a point whose class has been undone or redone.
  void follow_history();

  Model& model_;
  LayerId sample_ = 0;
  std::optional<std::size_t> point_;
  std::vector<std::string> labels_;  ///< As they were last seen.
  Camera camera_before_;
};

}  // namespace tessera::ui
