#pragma once

#include <algorithm>

#include "core/document/change.hpp"
#include "core/document/layer.hpp"

namespace tessera {

/// One change to a document's layers, holding only the difference.
class Command {
 public:
  virtual ~Command() = default;
  /// Makes the change if it is not made, and takes it back if it is. Returns what it touched.
  virtual Change toggle(std::vector<Layer>& layers) = 0;
  virtual LayerId layer() const = 0;
  /// The frame of its layer that it changes, if that has its own in each.
  virtual std::optional<int> frame() const { return {}; }
  /// The memory that keeping it costs.
  virtual std::size_t bytes() const { return 0; }
  /// Whether taking back this command also takes back `later`, which then need not be kept.
  virtual bool covers(const Command& /*later*/) const { return false; }
};

/// Gives one member of a layer, or of its kind, another value.
template <class Part, class T>
class SetMember : public Command {
 public:
  SetMember(LayerId layer, T Part::* member, T value) : layer_(layer), member_(member), other_(std::move(value)) {}

  Change toggle(std::vector<Layer>& layers) override {
    Layer& layer = *std::ranges::find(layers, layer_, &Layer::id);
    if constexpr (std::same_as<Part, Layer>) {
      std::swap(layer.*member_, other_);
      return Change::layers | Change::display | Change::labels;
    } else {
      std::swap(layer.as<Part>()->*member_, other_);
      if (std::derived_from<Part, Labelling>) return Change::labels;
      return std::same_as<Part, Opened> ? Change::marks : Change::layers;
    }
  }

  LayerId layer() const override { return layer_; }

  std::size_t bytes() const override {
    if constexpr (std::same_as<T, Grouping>) return other_.cut->region_of.size() * sizeof(Label);
    if constexpr (std::same_as<T, Image>) return other_.byte_count();
    if constexpr (std::same_as<T, std::map<int, Image>>)
      return other_.empty() ? 0 : other_.begin()->second.byte_count();
    return sizeof other_;
  }

  bool covers(const Command& later) const override {
    const auto* same = dynamic_cast<const SetMember*>(&later);
    return same && same->layer_ == layer_ && same->member_ == member_;
  }

 private:
  LayerId layer_;
  T Part::* member_;
  T other_;
};

}  // namespace tessera
