#include "ui/workflows/past_runs.hpp"

#include <QDateTime>

#include "core/base/text.hpp"
#include "core/task/command_line.hpp"

namespace tessera::ui {
namespace {

/// The file that an input came from, or else its name as one. `frame` is the request's.
FileSource file_behind(const std::vector<Layer>& layers, const NamedData& input, int frame) {
  for (const Layer& layer : layers) {
    if (!layer.origin.file) continue;
    const auto is_input = [&](const Image& own) {
      return own.buffer() == input.image().buffer() && own.size() == input.image().size();
    };
    const bool has_recording = layer.is<Opened>() && layer.marks().recording;
    if (!is_input(layer.image) && !(has_recording && is_input(grid_of(data_of(layer))))) continue;
    FileSource file = *layer.origin.file;
    if (layer.image.frames() > input.image().frames()) file.options.frame = input.image().first_frame();
    if (layer.label_frames()) file.options.frame = layer.as<Labelling>()->held.index;
    if (frame > 0 && kind_of(input.data) == Kind::recording) file.options.frame = frame;
    return file;
  }
  return {input.name};
}

}  // namespace

std::string timing_words(const std::vector<Run>& runs) {
  std::string words;
  for (const Run& run : runs) {
    const std::string device =
        run.device == Device::gpu ? run.name : text("{} CPU thread{}", run.threads, run.threads == 1 ? "" : "s");
    words += text("{}{} on {}", words.empty() ? "" : "; ", duration_text(run.timing.total_ms), device);
  }
  return words;
}

PastRun past_run_of(const std::vector<Layer>& layers, LayerId source, const Task& task, const Request& request,
                    const Outcome& outcome) {
  const auto find_file = [&](const NamedData& input) { return file_behind(layers, input, request.purpose.frame); };
  return {.task = task.title,
          .image = std::ranges::find(layers, source, &Layer::id)->name,
          .when = QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm").toStdString(),
          .summary = outcome.result.summary,
          .timing = timing_words(outcome.runs),
          .parameters = flags_text(outcome.arguments),
          .command = command_line(task, request, find_file),
          .warnings = outcome.result.warnings,
          .source = source};
}

}  // namespace tessera::ui
