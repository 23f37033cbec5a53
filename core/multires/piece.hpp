// What a tile hands on to the stitched graph.
#pragma once

#include <vector>

#include "core/image/buffer.hpp"
#include "core/multires/graph.hpp"

namespace tessera::multires {

/// The segments whose first pixel lies in a tile's own rows, and the edges from them to later segments.
struct Piece {
  std::vector<std::uint32_t> names;
  Scratch<std::byte> segments;
  Scratch<Edge> edges;
};

/// The steps of cutting a piece out of a tile's graph, whose table holds each segment's number.
struct Cutter {
  std::uint32_t first = 0, count = 0;  ///< The numbers of the piece's segments.
  std::uint32_t first_node = 0;        ///< Where they go in the stitched graph.

  TESSERA_HD bool takes(const Graph& graph, const Edge& edge) const { return graph.table[edge.low] - first < count; }
  TESSERA_HD Edge renumbered(const Graph& graph, const Edge& edge) const {
    return {graph.table[edge.low] - first + first_node, graph.table[edge.high] - first + first_node, edge.shared,
            Edge::stale};
  }
};

/// Copies the pieces, one after another, into a graph that has been laid out, and frees them as it goes.
/// `copy(to, from, bytes)` goes from the host to the graph's device.
template <class Copy>
void fill_from(std::vector<Piece> pieces, const Graph& graph, const Copy& copy) {
  std::int64_t nodes = 0, edges = 0;
  for (Piece& piece : pieces) {
    copy(graph.names + nodes, piece.names.data(), piece.names.size() * sizeof(std::uint32_t));
    copy(graph.segments + nodes * graph.model.segment_bytes(), piece.segments.data(), piece.segments.size());
    copy(graph.edges + edges, piece.edges.data(), piece.edges.size() * sizeof(Edge));
    nodes += std::ssize(piece.names);
    edges += piece.edges.size();
    piece = {};
  }
  std::vector<std::uint32_t> lengths(graph.strips, strip_edges);
  lengths.back() = static_cast<std::uint32_t>(edges - (graph.strips - 1) * strip_edges);
  copy(graph.strip_lengths, lengths.data(), lengths.size() * sizeof(std::uint32_t));
}

}  // namespace tessera::multires
