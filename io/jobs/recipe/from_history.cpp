#include "io/jobs/recipe/from_history.hpp"

#include <ranges>
#include <set>

#include "core/base/text.hpp"
#include "core/document/history.hpp"
#include "io/file/destination.hpp"
#include "io/formats/workspace/workspace.hpp"

namespace tessera::io {
namespace {

/// In the order in which they ran.
std::vector<const PastRun*> needed_runs(const Workspace& work) {
  std::set<std::uint64_t> needed;
  for (const Layer& layer : work.layers) needed.insert(layer.origin.run);
  std::vector<const PastRun*> runs;
  for (const PastRun& run : std::views::reverse(work.runs)) {
    if (!run.record || needed.erase(run.record->id) == 0) continue;
    runs.insert(runs.begin(), &run);
    for (const InputRef& taken : run.record->inputs) needed.insert(taken.run);
  }
  return runs;
}

class HistoryReader {
 public:
  HistoryReader(const Workspace& work, std::span<const Task> tasks, std::string stem)
      : work_(work), tasks_(tasks), stem_(std::move(stem)) {}

  History read() && {
    const std::vector<const PastRun*> runs = needed_runs(work_);
    if (runs.empty()) throw Error("there is nothing to repeat: run a task first");
    Argv titles;
    for (const PastRun* run : runs) {
      add_step(*run);
      titles.push_back(run->task);
    }
    history_.recipe.about = listed(titles) + ".";
    warn_of_hand_edits();
    return std::move(history_);
  }

 private:
  void warn_of_hand_edits() {
    const auto is_edited = [](const Layer& layer) {
      return layer.is<HandLabels>() && layer.origin.run != 0 && !is_unedited(layer);
    };
    if (std::ranges::any_of(work_.layers, is_edited))
      history_.warnings.emplace_back(
          "The clean-ups are steps, but edits by hand, such as painting and accepting strokes, are not. The recipe's "
          "labels will lack those.");
    const auto is_left_out = [&](const PastRun& run) {
      const auto has_it = [&](const Task& task) {
        return std::ranges::count(task.commands, run.task, &MenuCommand::title) > 0;
      };
      return !run.record && std::ranges::any_of(tasks_, has_it);
    };
    if (std::ranges::any_of(work_.runs, is_left_out))
      history_.warnings.emplace_back("Clean-ups of labels that began by hand are left out.");
  }

  /// `wanted` as a plain name, with a number if it is taken.
  std::string fresh_name(std::string wanted) {
    std::ranges::replace(wanted, '-', '_');
    std::string name = wanted;
    for (int number = 2; !names_.insert(name).second; ++number) name = text("{}_{}", wanted, number);
    return name;
  }

  /// A task's own name is kept for its step, and `with` is a word of Python's.
  std::string name_for_port(const std::string& port) const {
    if (port == "input") return "image";
    if (port == "with") return "other";
    return std::ranges::count(tasks_, port, &Task::name) > 0 ? "my_" + port : port;
  }

  /// The same file with the same flags is one input.
  std::string input_name(const InputRef& taken, const std::string& file, Argv flags) {
    if (taken.frame) flags.insert(flags.end(), {"--frame", std::to_string(*taken.frame)});
    for (const Recipe::Input& input : history_.recipe.inputs) {
      if (input.file == file && input.flags == flags) return input.name;
    }
    const std::string name = fresh_name(name_for_port(taken.port));
    return history_.recipe.inputs.emplace_back(name, file, flags, "", taken.name).name;
  }

  void keep(const Layer& layer) {
    if (std::ranges::count(history_.layers, layer.id, &Layer::id) > 0) return;
    if (layer.source != 0) keep(*std::ranges::find(work_.layers, layer.source, &Layer::id));
    const auto place = std::ranges::find(work_.layers, layer.id, &Layer::id);
    if (std::ranges::count(work_.layers, layer.name, &Layer::name) > 1)
      history_.namesakes[layer.id] =
          static_cast<int>(std::ranges::count(work_.layers.begin(), place + 1, layer.name, &Layer::name));
    Layer& kept = history_.layers.emplace_back(layer);
    if (!layer.is<Strokes>()) return;
    // Strokes take their names from the labels by hand. What was accepted from them plays no part in a run.
    kept.as<Strokes>()->accepted = {};
    for (const Layer& other : work_.layers) {
      if (other.source == layer.source && other.is<HandLabels>()) keep(other);
    }
  }

  std::string word_for(const InputRef& taken, const PastRun& run) {
    if (taken.file) return input_name(taken, taken.file->path, flags_for(taken.file->options));
    if (steps_.contains(taken.run)) return steps_.at(taken.run) + "." + taken.product;
    if (taken.words) {
      const std::string name = input_name(taken, text("{}-text-{}.txt", stem_, history_.texts.size() + 1), {});
      history_.texts[name] = *taken.words;
      return name;
    }
    const Layer* layer = taken.run == 0 ? layer_holding(taken, work_.layers) : nullptr;
    if (!layer)
      throw Error(text("{} has changed or been closed since '{}' took it; run that task again", taken.name, run.task));
    keep(*layer);
    const auto place = std::ranges::find(history_.layers, layer->id, &Layer::id) - history_.layers.begin();
    return input_name(taken, stem_ + "-layers.tessera", {"--image", std::to_string(place + 1)});
  }

  void add_step(const PastRun& run) {
    const RunRecord& record = run.record.value();
    const auto task = std::ranges::find(tasks_, record.task, &Task::name);
    if (task == tasks_.end()) throw Error("there is no task called " + record.task);
    Argv words;
    for (std::size_t i = 0; i < record.inputs.size(); ++i) {
      if (i >= task->inputs.size()) words.push_back("--" + record.inputs[i].port);
      words.push_back(word_for(record.inputs[i], run));
    }
    words.insert(words.end(), record.flags.begin(), record.flags.end());
    if (record.on_cpu) words.insert(words.end(), {"--device", "cpu"});
    steps_[record.id] = fresh_name(record.task);
    history_.recipe.steps.push_back({steps_[record.id], record.task, words});
  }

  const Workspace& work_;
  std::span<const Task> tasks_;
  std::string stem_;
  History history_;
  std::set<std::string> names_{"samples"};
  std::map<std::uint64_t, std::string> steps_;
};

}  // namespace

History history_of(const Workspace& work, std::span<const Task> tasks, const std::string& stem) {
  return HistoryReader(work, tasks, stem).read();
}

void write_history(const History& history, const Destination& to, const std::stop_token& stop) {
  to.together([&](const Destination& recipe) {
    bool layers_written = false;
    for (const Recipe::Input& input : history.recipe.inputs) {
      if (Path(input.file).is_absolute()) continue;
      if (history.texts.contains(input.name)) {
        write_file(recipe.companion(input.file), {history.texts.at(input.name)});
      } else if (!std::exchange(layers_written, true)) {
        write_workspace({history.layers, {}, {}, history.layers.at(0).id}, recipe.companion(input.file), stop);
      }
    }
    write_file(recipe, {recipe_text(history.recipe)});
  });
}

}  // namespace tessera::io
