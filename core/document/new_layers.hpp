// Layers from data, ready to be shown. These take time, so the window calls them from a job.
#pragma once

#include "core/document/layer.hpp"
#include "core/task/task.hpp"

namespace tessera {

/// An image, or channel data as its picture at the nominal speed.
Layer opened_layer(const NamedData& opened, Context& context);

/// An image over the opened one, with this much opacity.
Layer intensity_layer(std::string name, Image image, double opacity = 1);

Layer label_layer(std::string name, const Labels& labels, Measured on, const std::stop_token& stop = {});

/// Empty uint16 labels of the given kind on an opened image.
Layer blank_layer(std::string name, const Layer& source, decltype(Layer::kind) kind, const Display& display);

/// Gives a layer the look that suits what it is for.
void show_in_role(Layer& layer, Role role);

/// A layer for each product that has voxels, shown as its output's role suggests. Labels are measured on `input`;
/// without one they can be drawn, but have no statistics.
std::vector<Layer> result_layers(const Task& task, const TaskResult& result, const std::optional<Measured>& input,
                                 const std::stop_token& stop = {});

}  // namespace tessera
