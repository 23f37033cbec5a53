// What passes through the ports of tasks.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/image/recording.hpp"
#include "core/image/transform.hpp"
#include "core/labels/labels.hpp"

namespace tessera {

struct Column {
  std::string title;  ///< With its unit.
  std::vector<double> values;
  std::vector<std::string> words{};  ///< In place of the values.
};

/// Columns of one length. As a curve, the others are plotted against the first.
struct Table {
  std::vector<Column> columns;
  bool logarithmic = false;      ///< The first column's axis.
  std::optional<double> mark{};  ///< The value of the first column to point out.

  std::size_t rows() const { return columns.empty() ? 0 : std::max(columns[0].values.size(), columns[0].words.size()); }
};

/// What a task can take or give. Copies share everything large.
using Data = std::variant<Image, Labels, Regions, Transform, Table, Recording>;

/// The alternatives of Data, in its order.
enum class Kind : std::uint8_t { image, labels, regions, transform, table, recording };

inline Kind kind_of(const Data& data) { return static_cast<Kind>(data.index()); }

/// "an image", "labels" and so on.
const char* kind_words(Kind kind);

/// Whether `converted` can make one kind from another: labels and images from each other and from regions, and an
/// image from a transform.
bool can_convert(Kind from, Kind to);

/// Throws Error if it cannot be done, as with labels from an image of fractions.
Data converted(const Data& data, Kind to);

/// The image that holds its voxels or samples. A table has an empty one.
const Image& grid_of(const Data& data);

/// Every image in it that is not empty.
std::vector<Image*> images_in(Data& data);

/// An image, with the name by which the user knows it.
struct NamedImage {
  std::string name;
  Image image;
};

/// The same for any data.
struct NamedData {
  std::string name;
  Data data;

  NamedData(std::string its_name, Data its_data) : name(std::move(its_name)), data(std::move(its_data)) {}
  NamedData(NamedImage named) : name(std::move(named.name)), data(std::move(named.image)) {}

  const Image& image() const { return grid_of(data); }
};

}  // namespace tessera
