#pragma once

// Turns an estimate into what the task gives: figures, words, tables and pictures.

#include "core/methods/soundspeed/soundspeed.hpp"
#include "core/task/result.hpp"

namespace tessera::soundspeed {

/// The names of the criteria, in their order.
const std::vector<std::string>& criterion_names();

/// "a pulse lag of 1.20 µs, from point targets", or nothing if none was estimated.
std::string lag_words(const Lag& lag);

/// `recording` is what the estimate was made from, or null for frames.
TaskResult report_of(const Result& result, const Recording* recording);

/// Adds the speed in every frame of a recording to the report on one `frame` of it.
void add_moments(TaskResult& report, const std::vector<Moment>& moments, const Recording& recording, int frame);

}  // namespace tessera::soundspeed
