#include "core/methods/classify/forest.hpp"

#include <xgboost/c_api.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::classify {
namespace {

/// A call of XGBoost grows this many, on one thread.
constexpr int trees_at_once = 5;

void require_success(int status) {
  if (status != 0) throw Error(text("the forest cannot be grown: {}", XGBGetLastError()));
}

using Handle = std::unique_ptr<void, int (*)(void*)>;

/// For each example and each of some trees, its class's place in an order that is drawn for that tree.
std::vector<float> targets_for(const Examples& examples, int first_tree) {
  std::vector<float> targets(examples.size() * trees_at_once);
  for (int tree = 0; tree < trees_at_once; ++tree) {
    std::vector<int> places(examples.classes);
    std::iota(places.begin(), places.end(), 0);
    std::ranges::sort(places, {}, [&](int place) { return scramble(scramble(first_tree + tree) + place); });
    for (std::size_t row = 0; row < examples.size(); ++row)
      targets[row * trees_at_once + tree] = static_cast<float>(places[examples.class_of[row]]);
  }
  return targets;
}

/// Describes floats in memory as NumPy does.
std::string array_interface(const std::vector<float>& values, std::size_t rows) {
  const nlohmann::json described{{"data", {reinterpret_cast<std::uintptr_t>(values.data()), true}},
                                 {"shape", {rows, values.size() / rows}},
                                 {"typestr", "<f4"},
                                 {"version", 3}};
  return described.dump();
}

/// XGBoost's own description of some trees.
nlohmann::json grown_by_xgboost(const Examples& examples, int first_tree) {
  require_success(XGBSetGlobalConfig(R"({"verbosity": 0, "nthread": 1})"));
  DMatrixHandle made = nullptr;
  require_success(
      XGDMatrixCreateFromMat_omp(examples.values.data(), examples.size(), examples.features, NAN, &made, 1));
  const Handle matrix(made, XGDMatrixFree);
  require_success(XGDMatrixSetInfoFromInterface(
      made, "label", array_interface(targets_for(examples, first_tree), examples.size()).c_str()));
  require_success(
      XGDMatrixSetInfoFromInterface(made, "weight", array_interface(examples.weights, examples.size()).c_str()));
  BoosterHandle created = nullptr;
  require_success(XGBoosterCreate(&made, 1, &created));
  const Handle booster(created, XGBoosterFree);
  // The exact method puts a threshold halfway between two examples, which matters when they are few.
  const std::map<std::string, std::string> settings{
      {"tree_method", "exact"},
      {"nthread", "1"},
      {"seed", std::to_string(first_tree)},
      {"subsample", "0.63"},
      {"colsample_bylevel", text("{}", std::min(1.0, 1.5 / std::sqrt(examples.features)))},
      {"max_depth", "16"},
      {"lambda", "0"},
      {"gamma", "0.001"},
      {"min_child_weight", "3"},
      {"base_score", "0"}};
  for (const auto& [name, value] : settings) require_success(XGBoosterSetParam(created, name.c_str(), value.c_str()));
  require_success(XGBoosterUpdateOneIter(created, 0, made));
  bst_ulong length = 0;
  const char* model = nullptr;
  require_success(XGBoosterSaveModelToBuffer(created, R"({"format": "ubj"})", &length, &model));
  return nlohmann::json::from_ubjson(model, model + length)
      .at("learner")
      .at("gradient_booster")
      .at("model")
      .at("trees");
}

/// Its nodes in the order in which they are reached, without those that were pruned.
Tree tree_from(const nlohmann::json& described, int classes) {
  const auto lower = described.at("left_children").get<std::vector<int>>();
  const auto higher = described.at("right_children").get<std::vector<int>>();
  const auto features = described.at("split_indices").get<std::vector<int>>();
  const auto thresholds = described.at("split_conditions").get<std::vector<float>>();
  Tree tree;
  std::vector<int> reached{0};
  int leaves = 0;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const int node = reached[i];
    if (lower[node] < 0) {
      tree.nodes.push_back({.next = leaves++});
      continue;
    }
    tree.nodes.push_back({features[node], thresholds[node], static_cast<int>(reached.size())});
    reached.insert(reached.end(), {lower[node], higher[node]});
  }
  tree.shares.resize(std::size_t{1} * leaves * classes);
  return tree;
}

void fill_leaves(Tree& tree, const Examples& examples) {
  const std::size_t classes = examples.classes;
  for (std::size_t row = 0; row < examples.size(); ++row)
    tree.shares[tree.leaf_for(examples.row(row)) * classes + examples.class_of[row]] += examples.weights[row];
  for (std::size_t first = 0; first < tree.shares.size(); first += classes) {
    const std::span<float> leaf = std::span(tree.shares).subspan(first, classes);
    const float total = std::accumulate(leaf.begin(), leaf.end(), FLT_MIN);
    for (float& share : leaf) share /= total;
  }
}

}  // namespace

Forest grow_forest(const Examples& examples, int trees, Context& context) {
  Forest forest(trees);
  const auto grow_some = [&](std::int64_t begin, std::int64_t end) {
    const nlohmann::json described = grown_by_xgboost(examples, static_cast<int>(begin));
    for (std::int64_t i = begin; i < end; ++i) {
      forest[i] = tree_from(described.at(i - begin), examples.classes);
      fill_leaves(forest[i], examples);
    }
  };
  parallel_for(trees, trees_at_once, grow_some, context.stop);
  return forest;
}

}  // namespace tessera::classify
