#pragma once

#include <memory>

#include "ui/editing.hpp"
#include "ui/tools/tool.hpp"

namespace tessera::ui {

std::unique_ptr<Tool> seed_tool(Model& model);
std::unique_ptr<Tool> area_tool(Model& model);
std::unique_ptr<Tool> select_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> brush_tool(Model& model, Editing& editing, bool erases);

}  // namespace tessera::ui
