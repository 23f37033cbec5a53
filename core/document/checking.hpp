// The points of a random sample, to which the user gives their true classes.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

bool holds_sample(const Layer& layer);

/// Whether it could be a map of classes: labels that are neither regions, features, strokes nor samples.
bool holds_classes(const Layer& layer);

/// The newest map on its image that has all of a sample's strata as classes, or null.
const Layer* map_sampled_by(const Document& document, const Layer& sample);

/// The classes that a sample's points can be given: those of that map, and any that it has been given.
std::vector<LabelStyle> classes_to_choose(const Document& document, const Layer& sample);

/// Gives a point, counted from 0, its true class, or with no name takes that away. One step of the history.
void label_point(Document& document, LayerId sample, std::size_t point, const std::string& name);

/// Whether any of a sample's points has been given its class.
bool is_labelled(const Layer& layer);

}  // namespace tessera
