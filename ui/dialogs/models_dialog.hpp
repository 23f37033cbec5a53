// The weights of the built-in networks, which the window fetches only when the user says so.
#pragma once

#include <QWidget>

#include "core/task/task.hpp"

namespace tessera::ui {

/// The names of the weights that a request needs and this computer lacks.
std::vector<std::string> missing_models(const Task& task, const Request& request);

/// Says what they are, and offers to fetch them or to take them from a folder. It calls `ready` once all are there.
/// Nothing happens while such a question is open already.
void ask_for_models(QWidget* window, const std::vector<std::string>& names, const std::function<void()>& ready);

/// The same for all models, whether they are there or not.
void show_models(QWidget* window);

}  // namespace tessera::ui
