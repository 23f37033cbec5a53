#pragma once

#include <memory>

#include "core/catalogue.hpp"
#include "ui/tools/editing.hpp"
#include "ui/views/tool.hpp"

namespace tessera::ui {

std::unique_ptr<Tool> seed_tool(Model& model);
std::unique_ptr<Tool> area_tool(Model& model);
std::unique_ptr<Tool> select_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> brush_tool(Model& model, Editing& editing, bool erases);
std::unique_ptr<Tool> prompt_tool(const Catalogue& catalogue, Model& model, Editing& editing);
std::unique_ptr<Tool> strokes_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> sample_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> threshold_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> lasso_tool(Model& model, Editing& editing);
std::unique_ptr<Tool> scissors_tool(Model& model, Editing& editing);

}  // namespace tessera::ui
