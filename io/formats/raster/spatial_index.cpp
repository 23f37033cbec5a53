#include "io/formats/raster/spatial_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/host_device.hpp"
#include "core/base/text.hpp"

namespace tessera::io::gdal {

namespace {

using Entry = SpatialIndex::Entry;

float float_below(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -INFINITY) : nearest;
}

float float_above(double value) { return -float_below(-value); }

std::array<float, 4> box_of_entries(std::span<const Entry> entries) {
  std::array<float, 4> all = entries[0].box;
  for (const auto& [id, box] : entries)
    all = {std::min(all[0], box[0]), std::max(all[1], box[1]), std::min(all[2], box[2]), std::max(all[3], box[3])};
  return all;
}

void append_big_endian(std::string& bytes, std::uint64_t value, int count) {
  for (int shift = 8 * (count - 1); shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
}

}  // namespace

SpatialIndex::SpatialIndex(const Database& package, std::string table)
    : package_(package),
      table_(std::move(table)),
      node_bytes_(std::stoll(package.column("SELECT length(data) FROM " + quoted_table(table_ + "_node")).at(0))),
      nodes_(package, table_ + "_node", 2),
      leaf_of_feature_(package, table_ + "_rowid", 2),
      parent_of_node_(package, table_ + "_parent", 2) {}

/// Upright slices, each cut into nodes. There are as many as make the nodes about square.
SpatialIndex::Nodes SpatialIndex::packed(std::vector<Entry> entries) const {
  const auto middle_along = [](int first) {
    return [=](const Entry& one) { return one.box[first] + one.box[first + 1]; };
  };
  const auto [left, right, bottom, top] = box_of_entries(entries);
  const auto count = static_cast<double>(ceil_div(std::ssize(entries), capacity()));
  const double slices = top > bottom ? std::sqrt(count * (right - left) / (top - bottom)) : count;
  const auto in_slice = capacity() * std::lround(count / std::clamp(slices, 1.0, count));

  Nodes nodes;
  std::ranges::sort(entries, {}, middle_along(0));
  for (auto first = entries.begin(); first != entries.end();) {
    const auto end = first + std::min(in_slice, entries.end() - first);
    std::ranges::sort(first, end, {}, middle_along(2));
    while (first != end) {
      const std::span node(first, std::min(capacity(), end - first));
      for (const Entry& entry : node) nodes.holders.emplace_back(entry.id, nodes.bytes.size());
      nodes.bytes.push_back(bytes_of(node, 0));
      nodes.boxes.push_back(box_of_entries(node));
      first += std::ssize(node);
    }
  }
  // Rows are added most quickly in their order.
  std::ranges::sort(nodes.holders);
  return nodes;
}

SpatialIndex::Nodes SpatialIndex::leaves_for(std::span<const OGREnvelope> boxes, std::int64_t first) const {
  std::vector<Entry> entries;
  for (const OGREnvelope& box : boxes)
    entries.push_back(
        {first++, {float_below(box.MinX), float_above(box.MaxX), float_below(box.MinY), float_above(box.MaxY)}});
  return packed(std::move(entries));
}

/// Only the root states its depth.
std::string SpatialIndex::bytes_of(std::span<const Entry> node, int depth) const {
  std::string bytes;
  bytes.reserve(node_bytes_);
  append_big_endian(bytes, depth, 2);
  append_big_endian(bytes, node.size(), 2);
  for (const auto& [id, box] : node) {
    append_big_endian(bytes, id, 8);
    for (const float bound : box) append_big_endian(bytes, std::bit_cast<std::uint32_t>(bound), 4);
  }
  bytes.resize(node_bytes_);
  return bytes;
}

std::vector<Entry> SpatialIndex::store(const Nodes& nodes, Inserter& owners) {
  const std::int64_t first = last_node_ + 1;
  std::vector<Entry> stored;
  std::vector<Cell> cells;
  cells.reserve(2 * nodes.holders.size());
  for (std::size_t i = 0; i < nodes.bytes.size(); ++i) {
    stored.push_back({++last_node_, nodes.boxes[i]});
    cells.insert(cells.end(), {last_node_, Blob{nodes.bytes[i]}});
  }
  nodes_.insert(cells);
  cells.clear();
  for (const auto& [entry, node] : nodes.holders) {
    cells.emplace_back(entry);
    cells.emplace_back(first + node);
  }
  owners.insert(cells);
  return stored;
}

void SpatialIndex::add_leaves(const Nodes& leaves) {
  std::ranges::copy(store(leaves, leaf_of_feature_), std::back_inserter(leaves_));
}

void SpatialIndex::finish() {
  if (leaves_.empty()) return;
  constexpr std::int64_t root = 1;
  package_.column(text("DELETE FROM {} WHERE nodeno = {}", quoted_table(table_ + "_node"), root));
  // SQLite cannot delete from a tree whose root has one child, so an only leaf is the root itself.
  if (leaves_.size() == 1) {
    for (const char* part : {"_node", "_rowid"})
      package_.column(text("UPDATE {} SET nodeno = {}", quoted_table(table_ + part), root));
    return;
  }
  std::vector<Entry> top = std::move(leaves_);
  int depth = 1;
  for (; std::ssize(top) > capacity(); ++depth) top = store(packed(top), parent_of_node_);
  nodes_.insert(std::array<Cell, 2>{root, Blob{bytes_of(top, depth)}});
  for (const Entry& child : top) parent_of_node_.insert(std::array<Cell, 2>{child.id, root});
}

}  // namespace tessera::io::gdal
