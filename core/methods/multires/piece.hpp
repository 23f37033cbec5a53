// What a tile hands on to the stitched graph.
#pragma once

#include <utility>
#include <vector>

#include "core/compute/buffer.hpp"
#include "core/methods/multires/graph.hpp"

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

/// Lays a graph out around the pieces. Each part of them is freed once it is copied, so that little is held twice.
/// `copy(to, from, bytes)` goes from the host to the graph's device.
template <class Allocate, class Copy>
void stitch(std::vector<Piece> pieces, Graph& graph, const Allocate& allocate, const Copy& copy) {
  const auto gather = [&]<class Part, class T>(Part Piece::* part, T*& array, std::int64_t room) {
    array = reinterpret_cast<T*>(allocate(room * sizeof(T)));
    std::int64_t count = 0;
    for (Piece& piece : pieces) {
      const Part own = std::exchange(piece.*part, {});
      copy(array + count, own.data(), own.size() * sizeof(T));
      count += static_cast<std::int64_t>(own.size());
    }
    return count;
  };
  gather(&Piece::names, graph.names, graph.nodes);
  gather(&Piece::segments, graph.segments, std::int64_t{graph.nodes} * graph.model.segment_bytes());
  const std::int64_t edges = gather(&Piece::edges, graph.edges, graph.strips * strip_edges);
  graph.lay_out(false, allocate);
  std::vector<std::uint32_t> lengths(graph.strips, strip_edges);
  lengths.back() = static_cast<std::uint32_t>(edges - (graph.strips - 1) * strip_edges);
  copy(graph.strip_lengths, lengths.data(), lengths.size() * sizeof(std::uint32_t));
}

}  // namespace tessera::multires
