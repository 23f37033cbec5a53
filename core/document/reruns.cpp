#include "core/document/reruns.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "core/document/fingerprints.hpp"
#include "core/task/command_line.hpp"

namespace tessera {
namespace {

std::uint64_t fingerprint_of_names(const Layer& layer) {
  if (!layer.is_labels()) return 0;
  Layer unstyled = layer;
  unstyled.as<Labelling>()->styles.clear();
  std::vector<std::string> words;
  for (const auto& [label, style] : layer.styles()) {
    // Hiding a label gives it a style too, with the name and colour that it had without one.
    if (style.name == unstyled.style(label).name && style.colour == default_colour(label)) continue;
    words.push_back(text("{} {} {} {}", label, style.colour, style.coding.type.value, style.name));
  }
  return fingerprint_of_words(words);
}

bool is_refined_by_hand(const Task& task, const std::string& port) {
  const auto parameter = std::ranges::find(task.parameters, port, &Parameter::name);
  return parameter != task.parameters.end() && (!parameter->tool.empty() || parameter->typed);
}

bool was_changed_by_hand(const Layer& result) {
  const auto* tree = result.as<RegionTree>();
  const auto* labels = result.as<Labelling>();
  const bool is_reviewed = labels && labels->verdicts && !labels->verdicts->empty();
  return result.origin.renamed || is_reviewed || is_labelled(result) || (tree && !tree->grouping.split.empty()) ||
         fingerprint_of_names(result) != result.origin.names;
}

bool is_measured_on(const Layer& result, const std::vector<Layer>& layers) {
  return std::ranges::any_of(layers, [&](const Layer& other) {
    if (other.is_labels()) return other.id != result.id && other.statistics().of.layer == result.id;
    return other.is<Opened>() && std::ranges::count(other.marks().measurements, result.id, &Measurement::layer) > 0;
  });
}

bool is_taken_by_kept_run(const Layer& result, const std::vector<Layer>& layers, std::span<const PastRun> runs) {
  const auto is_result = [&](const InputRef& taken) {
    // Regions that have been cut anew are known only by their layer's name.
    return taken.run != 0 ? taken.run == result.origin.run : !taken.file && taken.name == result.name;
  };
  const auto run_of = [](const Layer& layer) { return layer.origin.run; };
  return std::ranges::any_of(runs, [&](const PastRun& run) {
    return run.record && std::ranges::any_of(run.record->inputs, is_result) &&
           std::ranges::count(layers, run.record->id, run_of) > 0;
  });
}

}  // namespace

std::uint64_t fingerprint_of_inputs(const std::vector<std::string>& words) { return fingerprint_of_words(words) | 1; }

std::uint64_t fingerprint_of_inputs(const Task& task, const Request& request, const RunRecord& record) {
  Arguments selecting;
  for (const Parameter& parameter : task.parameters) {
    if (parameter.selects && request.arguments.has(parameter.name))
      selecting.set(parameter.name, request.arguments.values().at(parameter.name));
  }
  std::vector<std::string> words = flag_words(selecting);
  for (const InputRef& taken : record.inputs) {
    words.push_back(taken.port);
    if (is_refined_by_hand(task, taken.port)) {
      words.push_back(taken.name);
      continue;
    }
    if (taken.file) words.push_back(taken.file->path);
    if (taken.file) std::ranges::move(flags_for(taken.file->options), std::back_inserter(words));
    words.push_back(text("{} {} {} {}", taken.run, taken.product, taken.fingerprint, taken.frame.value_or(0)));
    words.push_back(taken.words.value_or(""));
  }
  return fingerprint_of_inputs(words);
}

void mark_inputs(std::vector<Layer>& results, std::uint64_t inputs) {
  for (Layer& layer : results) {
    layer.origin.inputs = inputs;
    layer.origin.names = fingerprint_of_names(layer);
  }
}

std::set<LayerId> superseded_by(const Origin& origin, LayerId source, const std::vector<Layer>& layers,
                                std::span<const PastRun> runs) {
  std::vector<const Layer*> alike;
  std::set<std::uint64_t> built_on;
  for (const Layer& layer : layers) {
    const bool same_inputs = origin.inputs != 0 && layer.origin.inputs == origin.inputs;
    if (layer.source != source || layer.origin.task != origin.task || !same_inputs) continue;
    alike.push_back(&layer);
    if (was_changed_by_hand(layer) || is_measured_on(layer, layers) || is_taken_by_kept_run(layer, layers, runs))
      built_on.insert(layer.origin.run);
  }
  std::set<LayerId> superseded;
  for (const Layer* layer : alike) {
    if (!built_on.contains(layer->origin.run)) superseded.insert(layer->id);
  }
  return superseded;
}

void name_apart(std::vector<Layer>& added, LayerId source, const std::vector<Layer>& layers) {
  std::set<std::string> taken;
  for (const Layer& layer : layers) {
    if (layer.source == source) taken.insert(layer.name);
  }
  std::string suffix;
  const auto is_taken = [&](const Layer& layer) { return taken.contains(layer.name + suffix); };
  for (int number = 2; std::ranges::any_of(added, is_taken); ++number) suffix = text(" ({})", number);
  for (Layer& layer : added) layer.name += suffix;
}

}  // namespace tessera
