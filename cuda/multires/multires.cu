#include <array>

#include "core/multires/backend.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/algorithms.hpp"
#include "cuda/runtime/atomics.cuh"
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
    gpu::lower(&place, value);
  }
  __device__ static void add(U32& place, U32 amount) { atomicAdd(&place, amount); }
  __device__ static U32 take(U32& place, U32 vacant, U32 value) { return atomicCAS(&place, vacant, value); }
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
  if (strip >= graph.strips()) return;
  int sum = 0;
  for (U32 i = lane(), length = graph.strip_lengths[strip]; i < length; i += warp_size)
    sum += body(graph, static_cast<U32>(strip * strip_edges + i));
  if (!total) return;
  sum = warp_sum(sum);
  if (sum > 0 && lane() == 0) add(total, sum);
}

template <class Body>
void for_each_edge(const Graph& graph, std::int64_t* total, const Body& body) {
  launch(each_edge_kernel<Body>, blocks_for(graph.strips() * warp_size), block_size, graph, total, body);
}

/// Closes up each strip's list while it costs the stale edges and bids.
template <bool First>
__global__ void bid_kernel(const __grid_constant__ Graph graph, Tally* tally) {
  const std::int64_t strip = thread_index() / warp_size;
  if (strip >= graph.strips()) return;
  const U32 first = strip * strip_edges, length = First ? strip_edges : graph.strip_lengths[strip];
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
  add(&tally->edges_dropped, length - kept);
}

__global__ void start_kernel(const __grid_constant__ Graph graph, SampleView image, const Band* bands, Tally* tally) {
  const std::int64_t pixel = thread_index();
  const auto value = [&](int band) { return image.at(pixel, bands[band].channel) * bands[band].weight; };
  const int valid = __syncthreads_count(pixel < graph.pixels && graph.start_pixel(pixel, value) ? 1 : 0);
  if (threadIdx.x == 0) add(&tally->pixels, valid);
}

void mark_stale(const Graph& whole) {
  for_each_edge(whole, nullptr, [] __device__(const Graph& graph, U32 i) {
    graph.withdraw<Atomic>(graph.edges[i]);
    graph.edges[i].rank = Edge::stale;
    return 0;
  });
}

void merge_and_fold(const Graph& whole, Key limit, Tally* tally) {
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
  check(cudaMemsetAsync(whole.table, 0xFF, whole.table_size * sizeof(U32), card().stream));
  for_each_edge(whole, nullptr, [] __device__(const Graph& graph, U32 i) {
    const Edge edge = graph.edges[i];
    if (edge.rank != Edge::barred) graph.withdraw<Atomic>(edge);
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
  for_each_index(graph.pixels,
                 [=] __device__(std::int64_t pixel) { graph.table[pixel] = graph.stands(pixel) ? 1 : 0; });
  exclusive_sum(graph.table, graph.pixels);
}

void list_roots(const Graph& graph, U32* roots) {
  for_each_index(graph.pixels, [=] __device__(std::int64_t pixel) {
    if (graph.stands(pixel)) roots[graph.table[pixel]] = pixel;
  });
}

void label_pixels(const Borders& borders, int sweeps) {
  for_each_index(borders.graph.pixels, [graph = borders.graph, labels = borders.labels] __device__(std::int64_t pixel) {
    labels[pixel] = graph.links[pixel] == Graph::no_data ? 0 : graph.table[graph.root(pixel)] + 1;
  });
  const Extent cells{ceil_div(borders.width, 2), ceil_div(borders.height, 2), 1};
  for (int pass = 0; pass < 4 * sweeps; ++pass) {
    for_each_index(cells.count(), [=] __device__(std::int64_t cell) {
      borders.refine(2 * cells.voxel(cell).x + pass % 2, 2 * cells.voxel(cell).y + pass / 2 % 2);
    });
  }
}

void find_fates(const Graph& graph, std::int64_t count, const U32* roots, Fate* fates) {
  for_each_index(count, [=] __device__(std::int64_t i) { fates[i] = graph.fate(roots[i]); });
}

class MultiresBackend : public Backend {
 public:
  explicit MultiresBackend(Context& context) : session_(context) {}

  std::int64_t start(const Image& image, const std::vector<Band>& bands, const CostModel& model, Fitting fitting,
                     Rule rule) override {
    graph_ = {.model = model,
              .width = static_cast<U32>(image.size().x),
              .pixels = static_cast<U32>(image.size().count()),
              .rule = rule};
    graph_.lay_out(fitting == Fitting::best, [&](std::int64_t bytes) { return arrays_.emplace_back(bytes).data(); });
    image_ = session_.upload(image);
    bands_ = DeviceArray<Band>(bands);
    launch(start_kernel, blocks_for(graph_.pixels), block_size, graph_, image_, bands_.data(), tally_.data());
    bid<true>();
    return seen_.pixels;
  }

  void change_rule(Rule rule) override {
    graph_.rule = rule;
    mark_stale(graph_);
    bid<false>();
  }

  std::int64_t merge_round(Key limit) override {
    const std::int64_t before = seen_.merges;
    ++graph_.round;
    merge_and_fold(graph_, limit, tally_.data());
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

  void write_labels(Image& image, Refinement refinement) override {
    const DeviceArray<Label> labels(graph_.pixels);
    label_pixels(
        {graph_, image_, bands_.data(), roots_.data(), labels.data(), image.size().x, image.size().y, refinement.pull},
        refinement.sweeps);
    session_.download(labels, image);
  }

  std::vector<Fate> fates() override {
    const DeviceArray<Fate> all(roots_.size());
    find_fates(graph_, roots_.size(), roots_.data(), all.data());
    return all.read_all();
  }

 private:
  template <bool First>
  void bid() {
    launch(bid_kernel<First>, blocks_for(graph_.strips() * warp_size), block_size, graph_, tally_.data());
    seen_ = tally_.read();
    graph_.size_table(graph_.strips() * strip_edges - seen_.edges_dropped);
  }

  Session session_;
  SampleView image_;
  DeviceArray<Band> bands_;
  Graph graph_;
  std::vector<DeviceBytes> arrays_;
  Tally seen_{};
  DeviceArray<Tally> tally_ = DeviceArray<Tally>::holding({});
  DeviceArray<U32> roots_;
};

}  // namespace

std::unique_ptr<multires::Backend> multires_backend(Context& context) {
  return std::make_unique<MultiresBackend>(context);
}

}  // namespace tessera::gpu
