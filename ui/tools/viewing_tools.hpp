#pragma once

#include <memory>

#include "ui/views/tool.hpp"

namespace tessera::ui {

std::unique_ptr<Tool> crosshair_tool(Model& model);
std::unique_ptr<Tool> contrast_tool(Model& model);
/// For every kind of measurement and annotation.
std::unique_ptr<Tool> measure_tool(Model& model, Measurement::Kind kind);

}  // namespace tessera::ui
