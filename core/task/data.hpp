// What passes through the ports of tasks.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/table.hpp"
#include "core/image/recording.hpp"
#include "core/image/transform.hpp"
#include "core/labels/labels.hpp"

namespace tessera {

/// What a small text file holds, such as rules or a model.
struct Text {
  std::string content;
};

/// What a task can take or give. Copies share everything large.
using Data = std::variant<Image, Labels, Regions, Transform, Table, Recording, Text>;

/// The alternatives of Data, in its order.
enum class Kind : std::uint8_t { image, labels, regions, transform, table, recording, text };

inline Kind kind_of(const Data& data) { return static_cast<Kind>(data.index()); }

/// "an image", "labels" and so on.
const char* kind_words(Kind kind);

/// Whether `converted` can make one kind from another: labels and images from each other and from regions, and an
/// image from a transform.
bool can_convert(Kind from, Kind to);

/// Throws Error if it cannot be done, as with labels from an image of fractions.
Data converted(const Data& data, Kind to);

/// The image that holds its voxels or samples. A table or a text has an empty one.
const Image& grid_of(const Data& data);

/// Every image in it that is not empty.
std::vector<Image*> images_in(Data& data);

/// Data, with the name by which the user knows it.
struct NamedData {
  std::string name;
  Data data;

  NamedData(std::string its_name, Data its_data) : name(std::move(its_name)), data(std::move(its_data)) {}

  const Image& image() const { return grid_of(data); }
};

}  // namespace tessera
