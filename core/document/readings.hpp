// Measurements with their values. The views, the list and every export take them from here.
#pragma once

#include "core/document/layer.hpp"

namespace tessera {

struct Reading {
  Measurement measurement;
  std::string title;  ///< Its name, or else such as "Ruler 2".
  std::string layer;  ///< The name of the layer that it was made on; empty if that has been closed.
  std::vector<Quantity> quantities;
  bool in_other_study = false;  ///< Its points are in the coordinates of a linked layer.
};

// `family` is an opened image, and after it the layers that belong to it.

/// The layer that a measurement was made on, or null if that has been closed.
const Layer* layer_under(const Measurement& measurement, const std::vector<const Layer*>& family);

/// The layer whose frames a measurement counts: its own if that has several, and else the opened image.
const Layer& timekeeper_of(const Measurement& measurement, const std::vector<const Layer*>& family);

/// Of the opened image's measurement with this index, or of them all.
Reading reading_of(const std::vector<const Layer*>& family, std::size_t index);
std::vector<Reading> readings_of(const std::vector<const Layer*>& family);

/// One line with its title, its layer and frame where those matter, and its values.
std::string reading_text(const Reading& reading);

}  // namespace tessera
