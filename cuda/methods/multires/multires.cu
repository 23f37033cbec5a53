#include <array>

#include "core/compute/atomics.hpp"
#include "core/methods/multires/backend.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/algorithms.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

using namespace multires;

struct Atomic {
  template <class T>
  __device__ static void store(T& place, T value) {
    place = value;
  }
  template <class T>
  __device__ static void lower(T& place, T value) {
    atomic_min(place, value);
  }
  __device__ static void add(U32& place, U32 amount) { atomic_add(place, amount); }
  __device__ static U32 take(U32& place, U32 vacant, U32 value) { return atomic_cas(place, vacant, value); }
};

/// What the kernels count. They only ever add, so nothing is cleared between rounds.
struct Tally {
  std::int64_t pixels, merges, edges_dropped;
};

/// Calls `body(edge index)` for every edge, a warp to a strip, and adds up what it returns.
template <class Body>
__global__ void each_edge_kernel(const __grid_constant__ Graph graph, std::int64_t* total,
                                 const __grid_constant__ Body body) {
  const std::int64_t strip = thread_index() / warp_size;
  if (strip >= graph.strips) return;
  int sum = 0;
  for (U32 i = lane(), length = graph.strip_lengths[strip]; i < length; i += warp_size)
    sum += body(graph, static_cast<U32>(strip * strip_edges + i));
  if (!total) return;
  sum = warp_sum(sum);
  if (sum > 0 && lane() == 0) atomic_add(*total, sum);
}

template <class Body>
void for_each_edge(const Graph& graph, std::int64_t* total, const Body& body) {
  launch(each_edge_kernel<Body>, blocks_for(graph.strips * warp_size), block_size, graph, total, body);
}

/// Closes up each strip's list while it costs the stale edges and bids.
template <bool First>
__global__ void bid_kernel(const __grid_constant__ Graph graph, Tally* tally) {
  const std::int64_t strip = thread_index() / warp_size;
  if (strip >= graph.strips) return;
  const U32 first = strip * strip_edges;
  const U32 length = First ? strip_edges : graph.strip_lengths[strip];
  U32 kept = 0;
  for (U32 i = lane(); i - lane() < length; i += warp_size) {
    Edge edge = i >= length ? Edge{0, 0, 0, Edge::gone} : First ? graph.first_edge(first + i) : graph.edges[first + i];
    const U32 staying = __ballot_sync(whole_warp, edge.rank != Edge::gone);
    if (edge.rank == Edge::stale) graph.refresh(edge);
    if (edge.rank != Edge::gone) {
      graph.bid<Atomic>(edge);
      graph.edges[first + kept + __popc(staying & ((1U << lane()) - 1))] = edge;
    }
    kept += __popc(staying);
  }
  if (lane() != 0 || (!First && kept == length)) return;
  graph.strip_lengths[strip] = kept;
  atomic_add(tally->edges_dropped, length - kept);
}

__global__ void start_kernel(const __grid_constant__ Graph graph, SampleView image, const Band* bands, Tally* tally) {
  const std::int64_t pixel = thread_index();
  const auto value = [&](int band) { return image.at(pixel, bands[band].channel) * bands[band].weight; };
  const int valid = __syncthreads_count(pixel < graph.nodes && graph.start_pixel(pixel, value) ? 1 : 0);
  if (threadIdx.x == 0) atomic_add(tally->pixels, valid);
}

void mark_stale(const Graph& whole) {
  for_each_edge(whole, nullptr, [] __device__(const Graph& graph, U32 i) {
    graph.withdraw<Atomic>(graph.edges[i]);
    graph.edges[i].rank = Edge::stale;
    return 0;
  });
}

void merge_and_fold(const Graph& whole, Key limit, std::int64_t edges, Tally* tally) {
  if (whole.claims) {
    for_each_edge(whole, nullptr, [=] __device__(const Graph& graph, U32 i) {
      graph.claim<Atomic>(Edge(graph.edges[i]), limit);
      return 0;
    });
  }
  for_each_edge(whole, &tally->merges, [=] __device__(const Graph& graph, U32 i) {
    const Edge edge = graph.edges[i];
    if (!graph.chosen(edge, limit)) return 0;
    graph.merge(edge);
    return 1;
  });
  check(cudaMemsetAsync(whole.table, 0xFF, whole.table_size * sizeof(U32), current_device().stream));
  // While there are many edges, one sweep over all bids costs less than two scattered writes for each.
  const bool swept = !whole.claims && edges > whole.nodes / 8;
  if (swept) check(cudaMemsetAsync(whole.best, 0xFF, whole.nodes * sizeof(Key), current_device().stream));
  for_each_edge(whole, nullptr, [=] __device__(const Graph& graph, U32 i) {
    const Edge edge = graph.edges[i];
    if (!swept && edge.rank != Edge::barred) graph.withdraw<Atomic>(edge);
    if (graph.touched(edge)) graph.fold<Atomic>(i);
    return 0;
  });
}

/// The place after the last key counts them.
void collect_bids(const Graph& whole, U32 stride, Key* keys) {
  for_each_edge(whole, nullptr, [=] __device__(const Graph& graph, U32 i) {
    graph.sample(Edge(graph.edges[i]), stride, [&](Key key) {
      keys[atomicAdd(reinterpret_cast<U32*>(keys + sample_capacity), 1) % sample_capacity] = key;
    });
    return 0;
  });
}

/// The table is idle between rounds, and large enough for a number for each pixel.
void number_roots(const Graph& graph) {
  for_each_index(graph.nodes, [=] __device__(std::int64_t pixel) { graph.table[pixel] = graph.stands(pixel) ? 1 : 0; });
  exclusive_sum(graph.table, graph.nodes);
}

void list_roots(const Graph& graph, U32* roots) {
  for_each_index(graph.nodes, [=] __device__(std::int64_t pixel) {
    if (graph.stands(pixel)) roots[graph.table[pixel]] = pixel;
  });
}

void label_pixels(const Borders& borders, int sweeps) {
  const std::int64_t pixels = std::int64_t{borders.width} * borders.height;
  for_each_index(pixels, [graph = borders.graph, labels = borders.labels] __device__(std::int64_t pixel) {
    const bool has_data = graph.names ? labels[pixel] != 0 : graph.links[pixel] != Graph::no_data;
    labels[pixel] = has_data ? graph.table[graph.root(graph.names ? labels[pixel] - 1 : pixel)] + 1 : 0;
  });
  const Extent cells{ceil_div(borders.width, 2), ceil_div(borders.height, 2), 1};
  for (int pass = 0; pass < 4 * sweeps; ++pass) {
    for_each_index(cells.count(), [=] __device__(std::int64_t cell) {
      borders.refine(2 * cells.voxel(cell).x + pass % 2, 2 * cells.voxel(cell).y + pass / 2 % 2);
    });
  }
}

void find_fates(const Graph& graph, std::int64_t count, const U32* roots, multires::Fate* fates) {
  for_each_index(count, [=] __device__(std::int64_t i) { fates[i] = graph.fate(roots[i]); });
}

void start_nodes(const Graph& graph) {
  for_each_index(graph.nodes, [=] __device__(std::int64_t node) { graph.start_node(node); });
}

DeviceArray<U64> cut_segments(const Graph& graph, Cutter cutter, const U32* roots) {
  const int words = graph.model.segment_bytes() / 8;
  DeviceArray<U64> segments(std::int64_t{cutter.count} * words);
  for_each_index(segments.size(), [=, to = segments.data()] __device__(std::int64_t i) {
    to[i] = reinterpret_cast<const U64*>(&graph.segment(roots[cutter.first + i / words]))[i % words];
  });
  return segments;
}

/// Their order varies, which changes no result.
DeviceArray<Edge> cut_edges(const Graph& whole, Cutter cutter) {
  const auto count = DeviceArray<std::int64_t>::holding(0);
  for_each_edge(whole, count.data(),
                [=] __device__(const Graph& graph, U32 i) { return cutter.takes(graph, graph.edges[i]) ? 1 : 0; });
  DeviceArray<Edge> edges(count.read());
  const auto placed = DeviceArray<U32>::holding(0);
  for_each_edge(whole, nullptr, [=, to = edges.data(), next = placed.data()] __device__(const Graph& graph, U32 i) {
    if (cutter.takes(graph, graph.edges[i])) to[atomicAdd(next, 1)] = cutter.renumbered(graph, graph.edges[i]);
    return 0;
  });
  return edges;
}

class MultiresBackend : public Backend {
 public:
  explicit MultiresBackend(Context& context) : session_(context) {}

  bool on_host() const override { return false; }
  std::int64_t room_for(std::int64_t bytes) const override { return gpu::room_for(bytes); }
  void require(std::int64_t bytes) const override { require_room(bytes); }

  std::int64_t start(const Image& image, const Setup& setup, int first_row) override {
    take(image, setup, setup.graph_of(image.size(), first_row));
    graph_.lay_out(setup.fitting == Fitting::best, allocator());
    edge_count_ = graph_.strips * strip_edges;
    launch(start_kernel, blocks_for(graph_.nodes), block_size, graph_, session_.upload(image), bands_.data(),
           tally_.data());
    bid<true>();
    return seen_.pixels;
  }

  void resume(const Image& image, const Setup& setup, Graph graph, std::vector<Piece> pieces) override {
    take(image, setup, graph);
    for (const Piece& piece : pieces) edge_count_ += piece.edges.size();
    stitch(std::move(pieces), graph_, allocator(), [&](void* to, const void* from, std::size_t bytes) {
      session_.upload({static_cast<const std::byte*>(from), bytes}, to);
    });
    tally_ = DeviceArray<Tally>::holding({graph_.nodes, 0, 0});
    start_nodes(graph_);
    bid<false>();
  }

  void change_rule(Rule rule) override {
    graph_.rule = rule;
    mark_stale(graph_);
    bid<false>();
  }

  std::int64_t merge_round(Key limit) override {
    const std::int64_t before = seen_.merges;
    ++graph_.round;
    merge_and_fold(graph_, limit, edge_count_ - seen_.edges_dropped, tally_.data());
    bid<false>();
    return seen_.merges - before;
  }

  std::vector<Key> sample_bids(U32 stride) override {
    const DeviceArray<Key> found(sample_capacity + 1);
    found.fill_bytes(0);
    collect_bids(graph_, stride, found.data());
    std::vector<Key> keys = found.read_all();
    keys.resize(std::min<Key>(keys.back(), sample_capacity));
    return keys;
  }

  void number_segments() override {
    roots_ = DeviceArray<U32>(seen_.pixels - seen_.merges);
    number_roots(graph_);
    list_roots(graph_, roots_.data());
  }

  std::vector<U32> roots() override { return roots_.read_all(); }

  Piece cut_out(Cutter cutter) override {
    const DeviceArray<U64> segments = cut_segments(graph_, cutter, roots_.data());
    const DeviceArray<Edge> edges = cut_edges(graph_, cutter);
    Piece piece{{},
                Scratch<std::byte>(8 * segments.size(), Buffer::Use::image),
                Scratch<Edge>(edges.size(), Buffer::Use::image)};
    session_.download(segments.data(), piece.segments.span());
    session_.download(edges.data(), std::as_writable_bytes(piece.edges.span()));
    return piece;
  }

  void write_labels(Image& image, Refinement refinement) override {
    DeviceArray<Label> labels(image.size().count());
    if (graph_.names) session_.upload(image.bytes(), labels.data());
    const SampleView samples = refinement.sweeps > 0 ? session_.upload(*image_) : SampleView();
    label_pixels(
        {graph_, samples, bands_.data(), roots_.data(), labels.data(), image.size().x, image.size().y, refinement.pull},
        refinement.sweeps);
    session_.hand_over(std::move(labels), image);
  }

  std::vector<multires::Fate> fates() override {
    const DeviceArray<multires::Fate> all(roots_.size());
    find_fates(graph_, roots_.size(), roots_.data(), all.data());
    return all.read_all();
  }

 private:
  std::function<void*(std::int64_t)> allocator() {
    return [this](std::int64_t bytes) { return arrays_.emplace_back(bytes).data(); };
  }

  void take(const Image& image, const Setup& setup, const Graph& graph) {
    image_ = &image;
    bands_ = DeviceArray<Band>(setup.bands);
    graph_ = graph;
    if (!setup.parcels.empty()) graph_.parcels = static_cast<const Label*>(session_.upload(setup.parcels).data);
  }

  template <bool First>
  void bid() {
    launch(bid_kernel<First>, blocks_for(graph_.strips * warp_size), block_size, graph_, tally_.data());
    seen_ = tally_.read();
    graph_.size_table(edge_count_ - seen_.edges_dropped);
  }

  Session session_;
  const Image* image_ = nullptr;
  DeviceArray<Band> bands_;
  Graph graph_;
  std::vector<DeviceBytes> arrays_;
  std::int64_t edge_count_ = 0;  ///< At the start.
  Tally seen_{};
  DeviceArray<Tally> tally_ = DeviceArray<Tally>::holding({});
  DeviceArray<U32> roots_;
};

}  // namespace

std::unique_ptr<multires::Backend> multires_backend(Context& context) {
  return std::make_unique<MultiresBackend>(context);
}

}  // namespace tessera::gpu
