#include <array>
#include <cstring>
#include <mutex>
#include <numeric>

#include "core/compute/atomics.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/multires/backend.hpp"

namespace tessera::multires {
namespace {

struct Atomic {
  static void store(auto& place, auto value) { atomic_store(place, value); }
  static void lower(auto& place, auto value) { atomic_min(place, value); }
  static void add(std::uint32_t& place, std::uint32_t amount) { atomic_add(place, amount); }
  static std::uint32_t take(std::uint32_t& place, std::uint32_t vacant, std::uint32_t value) {
    if (const std::uint32_t holder = atomic_load(place); holder != vacant) return holder;
    return atomic_cas(place, vacant, value);
  }
};

/// Lowers without a lock or a branch. A race can lose a bid, which a second pass with `Atomic` then makes good.
struct Hasty {
  static void lower(Key& place, Key value) { atomic_store(place, std::min(atomic_load(place), value)); }
};

/// The loops are bound by cache misses, so each asks for a strip's segments before it reads any.
void prefetch_ends(const Graph& graph, const Edge& edge) {
  for (const std::uint32_t end : {edge.low, edge.high}) {
    const std::byte* start = graph.segments + std::int64_t{end} * graph.model.segment_bytes();
    __builtin_prefetch(start);
    __builtin_prefetch(start + graph.model.segment_bytes() - 1);
  }
}

std::span<Edge> edges_of(const Graph& graph, std::int64_t strip) {
  return {graph.edges + strip * strip_edges, graph.strip_lengths[strip]};
}

/// The positions of the edges that pass a test. Listing them first keeps an unpredictable branch out of the loops.
class Listed {
 public:
  Listed(std::span<const Edge> edges, const auto& test) {
    for (std::size_t i = 0; i < edges.size(); ++i) {
      positions_[count_] = static_cast<std::uint16_t>(i);
      count_ += test(edges[i]) ? 1 : 0;
    }
  }
  const std::uint16_t* begin() const { return positions_.data(); }
  const std::uint16_t* end() const { return begin() + count_; }

 private:
  std::array<std::uint16_t, strip_edges> positions_;
  std::size_t count_ = 0;
};

TESSERA_VECTORISED std::int64_t merge_strip(const Graph graph, std::int64_t strip, Key limit) {
  const auto edges = edges_of(graph, strip);
  const Listed chosen(edges, [&](const Edge& edge) { return graph.chosen(edge, limit); });
  for (const int i : chosen) prefetch_ends(graph, edges[i]);
  for (const int i : chosen) graph.merge(edges[i]);
  return chosen.end() - chosen.begin();
}

TESSERA_VECTORISED void fold_strip(const Graph graph, std::int64_t strip) {
  const auto edges = edges_of(graph, strip);
  const Listed touched(edges, [&](const Edge& edge) {
    graph.withdraw<Atomic>(edge);
    return graph.touched(edge);
  });
  for (const int i : touched) __builtin_prefetch(graph.table + graph.first_slot(graph.moved(edges[i])));
  for (const int i : touched) graph.fold<Atomic>(static_cast<std::uint32_t>(strip * strip_edges + i));
}

TESSERA_VECTORISED std::int64_t bid_strip(const Graph graph, std::int64_t strip) {
  auto edges = edges_of(graph, strip);
  std::uint32_t kept = 0;
  for (const Edge edge : edges) {
    edges[kept] = edge;
    kept += edge.rank != Edge::gone ? 1 : 0;
  }
  graph.strip_lengths[strip] = kept;
  edges = edges.first(kept);
  const Listed stale(edges, [](const Edge& edge) { return edge.rank == Edge::stale; });
  for (const int i : stale) prefetch_ends(graph, graph.moved(edges[i]));
  for (const int i : stale) graph.refresh(edges[i]);
  for (const Edge& edge : edges) graph.bid<Hasty>(edge);
  return kept;
}

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(Context& context) : context_(context) {}

  bool on_host() const override { return true; }
  std::int64_t room_for(std::int64_t /*bytes*/) const override { return available_memory(); }
  void require(std::int64_t bytes) const override {
    require_memory(bytes, "run on a part of the scene, or on fewer bands");
  }

  std::int64_t start(const Image& image, const Setup& setup, int first_row) override {
    take(image, setup, setup.graph_of(image.size(), first_row));
    graph_.lay_out(setup.fitting == Fitting::best, allocator());
    std::fill_n(graph_.strip_lengths, graph_.strips, strip_edges);
    const std::int64_t pixels = graph_.nodes;
    const std::vector<Band>& bands = bands_;
    const SampleView view = image_;
    const std::int64_t valid = sum_over_strips([&](std::int64_t strip) {
      const std::int64_t first = strip * strip_pixels;
      const std::int64_t count = std::min<std::int64_t>(strip_pixels, pixels - first);
      std::vector<std::array<float, strip_pixels>> values(bands.size());
      for (std::size_t band = 0; band < bands.size(); ++band)
        view.read(first, count, values[band].data(), bands[band].channel);
      std::int64_t found = 0;
      for (int i = 0; i < count; ++i)
        found += graph_.start_pixel(first + i, [&](int band) { return values[band][i] * bands[band].weight; }) ? 1 : 0;
      return found;
    });
    graph_.size_table(sum_over_strips([&](std::int64_t strip) {
      for (std::int64_t i = strip * strip_edges; i < (strip + 1) * strip_edges; ++i)
        graph_.edges[i] = graph_.first_edge(i);

      return bid_strip(graph_, strip);
    }));
    confirm_bids();
    return valid;
  }

  void resume(const Image& image, const Setup& setup, Graph graph, std::vector<Piece> pieces) override {
    take(image, setup, graph);
    stitch(std::move(pieces), graph_, allocator(), parallel_copy);
    parallel_each(graph_.nodes, grain, [&](std::int64_t node) { graph_.start_node(node); });
    bid();
  }

  void change_rule(Rule rule) override {
    graph_.rule = rule;
    for_each_edge([&](Edge& edge) {
      graph_.withdraw<Atomic>(edge);
      edge.rank = Edge::stale;
    });
    bid();
  }

  std::int64_t merge_round(Key limit) override {
    ++graph_.round;
    if (graph_.claims) for_each_edge([&](const Edge& edge) { graph_.claim<Atomic>(edge, limit); });
    const std::int64_t merges = sum_over_strips([&](std::int64_t strip) { return merge_strip(graph_, strip, limit); });
    if (merges == 0) return 0;
    parallel_for(graph_.table_size, 1 << 18, [&](std::int64_t begin, std::int64_t end) {
      std::fill(graph_.table + begin, graph_.table + end, Graph::free_slot);
    });
    sum_over_strips([&](std::int64_t strip) {
      fold_strip(graph_, strip);
      return 0;
    });
    bid();
    return merges;
  }

  std::vector<Key> sample_bids(std::uint32_t stride) override {
    std::vector<Key> keys(sample_capacity);
    std::size_t count = 0;
    for_each_edge([&](const Edge& edge) {
      graph_.sample(edge, stride, [&](Key key) { keys[atomic_add<std::size_t>(count, 1) % sample_capacity] = key; });
    });
    keys.resize(std::min(count, keys.size()));
    return keys;
  }

  void number_segments() override {
    std::vector<std::vector<std::uint32_t>> found(ceil_div<std::int64_t>(graph_.nodes, grain));
    parallel_for(graph_.nodes, grain, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t pixel = begin; pixel < end; ++pixel) {
        if (graph_.stands(pixel)) found[begin / grain].push_back(pixel);
      }
    });
    for (const auto& piece : found) roots_.insert(roots_.end(), piece.begin(), piece.end());
  }

  std::vector<std::uint32_t> roots() override { return roots_; }

  Piece cut_out(Cutter cutter) override {
    const std::int64_t size = graph_.model.segment_bytes();
    Piece piece{{}, Scratch<std::byte>(cutter.count * size), {}};
    parallel_for(std::ssize(roots_), 4096, [&](std::int64_t begin, std::int64_t end) {
      for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
        graph_.table[roots_[i]] = i;
        if (i - cutter.first < cutter.count)
          std::memcpy(&piece.segments[(i - cutter.first) * size], &graph_.segment(roots_[i]), size);
      }
    });
    const auto taken = [&](const Edge& edge) { return cutter.takes(graph_, edge); };
    std::vector<std::int64_t> ends(graph_.strips + 1);
    const auto count_taken = [&](std::int64_t strip) {
      ends[strip + 1] = std::ranges::count_if(edges_of(graph_, strip), taken);
      return ends[strip + 1];
    };
    piece.edges = Scratch<Edge>(sum_over_strips(count_taken));
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    sum_over_strips([&](std::int64_t strip) {
      for (std::int64_t next = ends[strip]; const Edge& edge : edges_of(graph_, strip)) {
        if (taken(edge)) piece.edges[next++] = cutter.renumbered(graph_, edge);
      }
      return 0;
    });
    return piece;
  }

  void write_labels(Image& image, Refinement refinement) override {
    const auto labels = image.writable<Label>();
    label_nodes(graph_.names ? graph_.table : labels.data());
    if (graph_.names) {
      parallel_for(std::ssize(labels), grain, [&](std::int64_t begin, std::int64_t end) {
        for (Label& label : labels.subspan(begin, end - begin)) label = label == 0 ? 0 : graph_.table[label - 1];
      });
    }
    const Borders borders{graph_,        image_,         bands_.data(),  roots_.data(),
                          labels.data(), image.size().x, image.size().y, refinement.pull};
    for (int pass = 0; pass < 4 * refinement.sweeps; ++pass) {
      const auto rows = [&](std::int64_t begin, std::int64_t end) {
        for (int y = static_cast<int>(begin) + pass / 2 % 2; y < end; y += 2) {
          for (int x = pass % 2; x < borders.width; x += 2) borders.refine(x, y);
        }
      };
      parallel_for(borders.height, 32, rows, context_.stop);
    }
  }

  std::vector<Fate> fates() override {
    std::vector<Fate> all(roots_.size());
    parallel_each(std::ssize(all), 4096, [&](std::int64_t i) { all[i] = graph_.fate(roots_[i]); });
    return all;
  }

 private:
  std::function<void*(std::int64_t)> allocator() {
    return [this](std::int64_t bytes) { return arrays_.emplace_back(bytes).data(); };
  }

  void take(const Image& image, const Setup& setup, const Graph& graph) {
    image_ = image.view();
    bands_ = setup.bands;
    graph_ = graph;
    if (!setup.parcels.empty()) graph_.parcels = setup.parcels.samples<Label>().data();
  }

  void label_nodes(Label* labels) const {
    for (std::size_t i = 0; i < roots_.size(); ++i) labels[roots_[i]] = i + 1;
    parallel_for(graph_.nodes, grain, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t node = begin; node < end; ++node) {
        // Links point backwards, so one that stays in this piece ends on a node that has its label already.
        const std::uint32_t link = graph_.links[node];
        if (link < Graph::standing) labels[node] = labels[link >= begin ? link : graph_.root(link)];
        if (link == Graph::no_data) labels[node] = 0;
      }
    });
  }

  template <class Body>
  std::int64_t sum_over_strips(const Body& body) {
    std::int64_t total = 0;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      std::int64_t sum = 0;
      for (std::int64_t strip = begin; strip < end; ++strip) {
        const auto next = edges_of(graph_, std::min(strip + 2, end - 1));
        for (std::size_t i = 0; i < std::min<std::size_t>(next.size(), 48); i += 4) __builtin_prefetch(&next[i]);
        sum += body(strip);
      }
      atomic_add(total, sum);
    };
    parallel_for(graph_.strips, 64, piece, context_.stop);
    return total;
  }

  template <class Body>
  void for_each_edge(const Body& body) {
    sum_over_strips([&](std::int64_t strip) {
      for (Edge& edge : edges_of(graph_, strip)) body(edge);
      return 0;
    });
  }

  void bid() {
    graph_.size_table(sum_over_strips([&](std::int64_t strip) { return bid_strip(graph_, strip); }));
    confirm_bids();
  }

  void confirm_bids() {
    if (threads_in_use() > 1) for_each_edge([graph = graph_](const Edge& edge) { graph.bid<Atomic>(edge); });
  }

  static constexpr std::int64_t grain = 1 << 17;

  Context& context_;
  SampleView image_;
  std::vector<Band> bands_;
  Graph graph_;
  std::vector<Scratch<std::byte>> arrays_;
  std::vector<std::uint32_t> roots_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::multires
