#pragma once

#include <QWidget>
#include "core/task/runner.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The measurements on the image on show. Choosing one goes to its slice.
QWidget* make_measurement_list(Model& model, const std::function<void()>& export_them);

/// Past runs, the latest first.
QWidget* make_history_list(Model& model);

/// A run's entry in the history. `used` are the arguments with the values that the task chose.
PastRun record_of(const Model& model, const Task& task, const Request& request, const Arguments& used,
                  const std::string& summary);
std::string timing_words(const std::vector<Run>& runs);

}  // namespace tessera::ui
