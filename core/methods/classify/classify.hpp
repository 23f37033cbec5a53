// Classes for measured objects, by a forest and by rules, and how far they can be trusted.
#pragma once

#include "core/methods/classify/accuracy.hpp"
#include "core/methods/classify/learning.hpp"

namespace tessera::classify {

/// Every object's class by the model's forest and then its rules, which may add to its legend. What a rule decides has
/// a confidence of 1.
std::vector<Verdict> classify_objects(Model& model, const AttributeTable& table, Voter voter, Context& context);

/// The table with `class`, `class_name` and `confidence` in front.
AttributeTable with_verdicts(AttributeTable table, const std::vector<Verdict>& verdicts, const LabelStyles& legend);

/// Against samples of a reference. Those on objects that were trained on are left out, with a warning if they are many.
Confusion check_against(const std::vector<Sample>& reference, const std::vector<Sample>& trained,
                        const std::vector<Verdict>& verdicts, std::vector<std::string>& warnings);

/// Each sample against a model that has seen nothing of its block. Classes that lie in only one are left out, with a
/// warning.
Confusion cross_validate(const Model& model, const std::vector<Sample>& samples, const AttributeTable& table,
                         std::vector<std::string>& warnings, const Context& context);

}  // namespace tessera::classify
