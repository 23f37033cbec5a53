#include "core/task/result.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace tessera {

const Data* TaskResult::find(const std::string& name) const {
  const auto found = std::ranges::find(products, name, &Product::name);
  return found == products.end() ? nullptr : &found->data;
}

const Data& TaskResult::at(const std::string& name) const {
  if (const Data* data = find(name)) return *data;
  throw Error("the task gave no " + name);
}

Image TaskResult::voxels(const std::string& name) const { return std::get<Image>(converted(at(name), Kind::image)); }

void TaskResult::set(Metric figure) {
  const auto known = std::ranges::find(figures, figure.key, &Metric::key);
  (known == figures.end() ? figures.emplace_back() : *known) = std::move(figure);
}

double TaskResult::number(const std::string& key) const {
  for (const Metric& figure : figures) {
    if (figure.key != key) continue;
    if (const auto* real = std::get_if<double>(&figure.value)) return *real;
    if (const auto* whole = std::get_if<std::int64_t>(&figure.value)) return static_cast<double>(*whole);
  }
  throw Error("the task gave no number for " + key);
}

}  // namespace tessera
