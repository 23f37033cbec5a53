#include "core/methods/accuracy/sampling.hpp"

#include <mutex>

#include "core/base/hash.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/points.hpp"
#include "core/labels/runs.hpp"

namespace tessera::accuracy {
namespace {

/// A pixel's random number. Those with the lowest keys are drawn (Efraimidis and Spirakis 2006).
struct Ticket {
  double key = 0;
  std::uint64_t chance = 0;
  Voxel at;
  Label stratum = 0;

  bool operator<(const Ticket& other) const { return std::pair(key, chance) < std::pair(other.key, other.chance); }
};

/// The lowest tickets so far, as a heap.
class Urn {
 public:
  explicit Urn(std::size_t room) : room_(room) {}

  double highest_key() const { return tickets_.size() < room_ ? INFINITY : tickets_.front().key; }
  const std::vector<Ticket>& tickets() const { return tickets_; }

  void offer(const Ticket& ticket) {
    tickets_.push_back(ticket);
    std::push_heap(tickets_.begin(), tickets_.end());
    if (tickets_.size() <= room_) return;
    std::pop_heap(tickets_.begin(), tickets_.end());
    tickets_.pop_back();
  }

 private:
  std::size_t room_;
  std::vector<Ticket> tickets_;
};

using Urns = std::map<Label, Urn>;

class Lottery {
 public:
  Lottery(const Image& labels, int per_class, int seed)
      : labels_(labels),
        per_class_(per_class),
        seed_(scramble(seed)),
        steps_(8 / labels.geometry().finest_spacing(labels.size())) {}

  void enter_row(int y, Urns& urns) const {
    std::vector<Label> row(labels_.size().x);
    read_labels(labels_, labels_.size().offset({0, y, 0}), std::ssize(row), row.data());
    for (int x = 0, end = 0; x < labels_.size().x; x = end) {
      end = end_of_run(row.data(), x, labels_.size().x);
      if (row[x] != 0) enter_run({x, y, 0}, end, row[x], urns.try_emplace(row[x], per_class_).first->second);
    }
  }

 private:
  void enter_run(Voxel at, int end, Label stratum, Urn& urn) const {
    const Geometry& geometry = labels_.geometry();
    const double area = geometry.ground ? geometry.ground->at(geometry.to_world(centre_of(at))).area : 1;
    for (; at.x < end; ++at.x) {
      const std::uint64_t chance = chance_at(geometry.to_world(centre_of(at)));
      const double uniform = static_cast<double>(chance >> 11) * 0x1p-53;
      // The key is never below this, which spares nearly every pixel the logarithm.
      if (uniform <= area * urn.highest_key()) urn.offer({-std::log1p(-uniform) / area, chance, at, stratum});
    }
  }

  std::uint64_t chance_at(Vec3 world) const {
    std::uint64_t chance = seed_;
    for (int axis = 0; axis < 3; ++axis)
      chance = scramble(chance + static_cast<std::int64_t>(world[axis] * steps_ + 0.3183));
    return chance;
  }

  const Image& labels_;
  std::size_t per_class_;
  std::uint64_t seed_;
  double steps_;  ///< Of the lattice that places are rounded to, in each unit of the world.
};

}  // namespace

Labels draw_sample(const ClassMap& map, int per_class, int seed, const std::stop_token& stop) {
  const Lottery lottery(map.image, per_class, seed);
  Urns all;
  std::mutex joining;
  const auto draw_from_rows = [&](std::int64_t begin, std::int64_t end) {
    Urns own;
    for (auto y = static_cast<int>(begin); y < end; ++y) lottery.enter_row(y, own);
    const std::scoped_lock lock(joining);
    for (const auto& [stratum, urn] : own) {
      for (const Ticket& ticket : urn.tickets()) all.try_emplace(stratum, per_class).first->second.offer(ticket);
    }
  };
  parallel_for(map.image.size().y, 16 * rows_per_piece(map.image.size().x), draw_from_rows, stop);

  std::vector<Ticket> drawn;
  for (const auto& entry : all) std::ranges::copy(entry.second.tickets(), std::back_inserter(drawn));
  std::ranges::sort(drawn, {}, [](const Ticket& ticket) { return scramble(ticket.chance); });
  std::vector<Voxel> pixels;
  Table fields{{{SampleFields::truth_title, {}, std::vector<std::string>(drawn.size())},
                {SampleFields::stratum_title, {}},
                {SampleFields::area_title(map.image.geometry().ground != nullptr), {}}}};
  for (const Ticket& ticket : drawn) {
    pixels.push_back(ticket.at);
    fields.columns[1].values.push_back(map.number_of(ticket.stratum));
    fields.columns[2].values.push_back(map.areas.at(ticket.stratum));
  }
  return point_labels(map.image, pixels, std::move(fields));
}

}  // namespace tessera::accuracy
