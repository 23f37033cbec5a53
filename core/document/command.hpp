#pragma once

#include <algorithm>
#include <vector>

#include "core/document/layer.hpp"

namespace tessera {

/// One change to a document's layers, holding only the difference.
class Command {
 public:
  virtual ~Command() = default;

  /// Makes the change if it is not made, and takes it back if it is.
  virtual void toggle(std::vector<Layer>& layers) = 0;
  /// The memory that keeping it costs.
  virtual std::size_t bytes() const { return 0; }
  /// Whether taking back this command also takes back `later`, which then need not be kept.
  virtual bool covers(const Command& /*later*/) const { return false; }
};

/// Gives one member of a layer another value.
template <class T>
class SetMember : public Command {
 public:
  SetMember(LayerId layer, T Layer::* member, T value) : layer_(layer), member_(member), other_(std::move(value)) {}

  void toggle(std::vector<Layer>& layers) override {
    std::swap(*std::ranges::find(layers, layer_, &Layer::id).*member_, other_);
  }

  std::size_t bytes() const override {
    if constexpr (std::is_same_v<T, Grouping>) return other_.cut->region_of.size() * sizeof(Label);
    return sizeof other_;
  }

  bool covers(const Command& later) const override {
    const auto* same = dynamic_cast<const SetMember*>(&later);
    return same && same->layer_ == layer_ && same->member_ == member_;
  }

 private:
  LayerId layer_;
  T Layer::* member_;
  T other_;
};

}  // namespace tessera
