#include "core/network/pretrained.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::network {

const Pretrained& pretrained_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Pretrained& one : all_pretrained) {
    names.emplace_back(one.name);
    if (names.back() == name || names.back().ends_with("/" + name)) return one;
  }
  throw UsageError(text("there is no model called '{}'; there are {}", name, joined(names, " and ")));
}

}  // namespace tessera::network
