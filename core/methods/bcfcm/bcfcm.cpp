#include "core/methods/bcfcm/bcfcm.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/methods/bcfcm/backend.hpp"
#include "core/methods/bcfcm/math.hpp"
#include "core/methods/bcfcm/shading.hpp"

namespace tessera::bcfcm {
namespace {

void check_inputs(const Image& image, const Params& params) {
  if (image.empty() || image.channels() != 1) throw Error("fuzzy c-means needs an image with one channel");
  if (!params.mask.empty() && params.mask.size() != image.size()) throw Error("the mask and the image differ in size");
  if (params.classes < 2 || params.classes > max_classes) throw UsageError("there must be 2 to 16 classes");
  if (!(params.fuzziness > 1)) throw UsageError("the fuzziness must be above 1");
  if (!(params.neighbour_weight >= 0 && params.smoothness >= 0 && params.tolerance >= 0) || params.max_iterations < 1) {
    throw UsageError("weight, smoothness and tolerance must not be negative, and there must be an iteration");
  }
}

Layout make_layout(const ForegroundPlan& plan, double wanted_samples) {
  Layout layout;
  layout.first = plan.first;
  layout.box = plan.box;
  layout.pitch = ceil_div(plan.box.x + 2, 32) * std::int64_t{32};
  layout.slab = layout.pitch * (plan.box.y + 2);
  layout.margin = (plan.box.z > 1 ? 2 * layout.slab : 0) + 2 * layout.pitch + 32;
  layout.to_working = std::isnormal(plan.brightest) ? std::exp2(-std::round(std::log2(plan.brightest))) : 1;
  const double surplus = static_cast<double>(plan.voxels) / wanted_samples;
  layout.stride = std::max(1, static_cast<int>(std::lround(plan.box.z > 1 ? std::cbrt(surplus) : std::sqrt(surplus))));
  for (int axis = 0; axis < 3; ++axis) {
    layout.centre[axis] = static_cast<float>(plan.box[axis] - 1) / 2;
    layout.step[axis] = plan.box[axis] > 1 ? 1 / layout.centre[axis] : 0;
    layout.lattice[axis] = ceil_div(plan.box[axis], layout.stride);
  }
  return layout;
}

/// If all of the image is foreground: two working volumes, the field's sums, and the results.
std::int64_t memory_needed(Extent size, const Params& params) {
  ForegroundPlan everything;
  everything.box = size;
  const std::int64_t floats = 2 + (params.memberships ? params.classes : 0);
  return 8 * make_layout(everything, 1).total() + std::min<std::int64_t>(4 * params.classes * size.count(), 4'000'000) +
         (1 + 4 * floats) * size.count();
}

Stencil make_stencil(const Layout& layout, Neighbourhood neighbourhood) {
  Stencil stencil;
  const auto add_pairs = [&](bool faces) {
    // Half of the window; each offset brings its opposite.
    for (int cell = 14; cell < 27; ++cell) {
      const int x = cell % 3 - 1;
      const int y = cell / 3 % 3 - 1;
      const int z = cell / 9 - 1;
      if ((z != 0 && layout.box.z == 1) || (x * x + y * y + z * z == 1) != faces) continue;
      const std::int64_t offset = x + y * layout.pitch + z * layout.slab;
      stencil.offsets[stencil.count++] = offset;
      stencil.offsets[stencil.count++] = -offset;
    }
  };
  add_pairs(true);
  stencil.faces = stencil.count;
  if (neighbourhood == Neighbourhood::full) add_pairs(false);
  return stencil;
}

/// Penalises each product of Legendre polynomials by its degree, slopes too, restated for monomials.
Penalty make_penalty(Extent lattice, double smoothness) {
  // x^n is the sum over k of in_legendre[n][k] * P_k(x).
  constexpr double in_legendre[5][5] = {
      {1}, {0, 1}, {1.0 / 3, 0, 2.0 / 3}, {0, 3.0 / 5, 0, 2.0 / 5}, {1.0 / 5, 0, 4.0 / 7, 0, 8.0 / 35}};
  Penalty penalty;
  for (int product = 1; product < field_terms; ++product) {
    const Voxel k = term_powers(product);
    penalty.used[product] = k.x < lattice.x && k.y < lattice.y && k.z < lattice.z;
    // The small constant keeps the equations solvable for a foreground of any shape.
    const double cost = 1e-4 * smoothness * (3 * std::pow(k.x + k.y + k.z - 1, 2) + 30) + 1e-6;
    std::array<double, field_terms> share{};
    for (int term = 0; term < field_terms; ++term) {
      const Voxel n = term_powers(term);
      share[term] = in_legendre[n.x][k.x] * in_legendre[n.y][k.y] * in_legendre[n.z][k.z];
    }
    for (int i = 0; i < field_terms; ++i) {
      for (int j = 0; j < field_terms; ++j) penalty.form[i][j] += cost * share[i] * share[j];
    }
  }
  return penalty;
}

/// The values among `samples`, thinned out to as many as percentiles need, in ascending order.
std::vector<float> sorted_values(std::vector<float> samples) {
  std::erase_if(samples, [](float sample) { return !has_value(sample); });
  constexpr std::size_t enough = 8192;
  if (samples.size() > enough) {
    std::vector<float> some(enough);
    for (std::size_t i = 0; i < enough; ++i) some[i] = samples[scramble(i) % samples.size()];
    samples = std::move(some);
  }
  std::ranges::sort(samples);
  return samples;
}

State first_state(const Model& model, const std::vector<float>& values) {
  State state;
  const std::span centres(state.centres, model.classes);
  for (int i = 0; i < model.classes; ++i) {
    const double fraction = 0.10 + 0.75 * i / (model.classes - 1);
    centres[i] = values[std::lround(fraction * static_cast<double>(values.size() - 1))];
  }
  // Centres that start together never part.
  if (std::ranges::adjacent_find(centres) != centres.end()) {
    for (int i = 0; i < model.classes; ++i) {
      centres[i] =
          std::lerp(values.front(), values.back(), static_cast<float>(i) / static_cast<float>(model.classes - 1));
    }
  }
  if (model.field == Field::per_voxel) std::ranges::transform(centres, centres.begin(), log_intensity);
  return state;
}

/// What to multiply the sample at a node of the lattice by, to correct it.
float correction_at(const Layout& layout, const float* field, std::int64_t node) {
  const Voxel at = layout.lattice_voxel(layout.lattice.voxel(node));
  return RowField(layout, field, at).correction(layout, static_cast<float>(at.x));
}

/// A thousand of the samples without their shading, in ascending order.
std::vector<float> unshaded_values(const Layout& layout, const Shading& shading, const std::vector<float>& samples) {
  std::vector<float> values;
  for (std::uint64_t draw = 0; draw < 8 * samples.size() && values.size() < 1024; ++draw) {
    const auto node = static_cast<std::int64_t>(scramble(draw) % samples.size());
    if (has_value(samples[node])) values.push_back(samples[node] * correction_at(layout, shading.data(), node));
  }
  std::ranges::sort(values);
  return values;
}

/// Under strong shading, the field starts as that and is penalised only for leaving it. `values` are the sorted
/// `samples`.
void start_fit(Backend& backend, const Model& model, double smoothness, const std::vector<float>& samples,
               const std::vector<float>& values) {
  Penalty penalty = make_penalty(model.layout.lattice, smoothness);
  const Shading shading = model.field == Field::smooth ? strong_shading(model.layout, samples, penalty) : Shading{};
  State state = first_state(model, shading == Shading{} ? values : unshaded_values(model.layout, shading, samples));
  std::ranges::copy(shading, state.field);
  for (int term = 0; term < field_terms; ++term)
    penalty.pull[term] = std::inner_product(shading.begin(), shading.end(), penalty.form[term], 0.0);
  backend.start(model, penalty, state);
}

State with_sorted_centres(State state, int classes) {
  std::sort(state.centres, state.centres + classes);
  return state;
}

/// From a few thousand of the lattice's samples that have a value.
double span_of_field(const Layout& layout, const State& state, const std::vector<float>& samples) {
  std::vector<float> corrections;
  for (std::uint64_t draw = 0; draw < 4096; ++draw) {
    const auto node = static_cast<std::int64_t>(scramble(draw) % samples.size());
    if (has_value(samples[node])) corrections.push_back(correction_at(layout, state.field, node));
  }
  if (corrections.empty()) return 1;
  const auto [low, high] = compute::trimmed_range(corrections, 100);
  return high / low;
}

State iterate(Backend& backend, const Model& model, const Image& image, Context& context) {
  State state;
  while (!state.done) {
    const int reported = state.iterations;
    state = backend.advance(std::min(backend.batch(), model.max_iterations - reported));
    for (int i = reported; i < state.iterations; ++i) {
      context.report(text("Iteration {}", i + 1), 0.05 + 0.9 * (i + 1) / model.max_iterations,
                     state.changes[i % max_batch]);
    }
    if (state.done) break;
    context.offer_preview([&] {
      Result preview;
      preview.labels = Image::deferred(SampleType::uint8, image.size(), image.geometry());
      backend.write(with_sorted_centres(state, model.classes), preview);
      return preview.labels;
    });
  }
  return with_sorted_centres(state, model.classes);
}

}  // namespace

Result segment(const Image& image, const Params& params, Context& context, BackendFactory backend_factory) {
  check_inputs(image, params);
  context.report("Finding the foreground", 0);
  const auto backend = backend_factory(context);
  backend->require(memory_needed(image.size(), params), stored_bytes(image) + stored_bytes(params.mask));
  const CellGrid grid = CellGrid::over(image);
  const ForegroundPlan plan =
      plan_foreground(image, params, grid, backend->sum_cells(image, params.mask, RobustRange::of(image), grid));

  Layout layout = make_layout(plan, 100'000);
  std::vector<float> samples = backend->load(plan, layout);
  std::vector<float> values = sorted_values(samples);
  if (layout.stride > 1 && values.size() < 1000) {
    // A thin foreground has slipped between the lattice's planes.
    layout = make_layout(plan, static_cast<double>(plan.voxels));
    samples = backend->load(plan, layout);
    values = sorted_values(samples);
  }
  if (values.empty()) throw Error("there is nothing to segment: no voxel stands out from the background");

  Result result;
  result.mask = plan.kind;
  Model model{layout,
              make_stencil(layout, params.neighbourhood),
              params.classes,
              params.field,
              static_cast<float>(params.fuzziness),
              static_cast<float>(params.neighbour_weight / (1 + params.neighbour_weight)),
              static_cast<float>(params.tolerance),
              params.max_iterations};
  if (model.field != Field::none && plan.negatives > plan.voxels / 10) {
    model.field = Field::none;
    result.warnings.emplace_back("No bias field was estimated: it needs positive intensities, and many are negative.");
  }
  if (values.front() == values.back()) {
    model.field = Field::none;
    result.warnings.emplace_back("The foreground is all of one intensity, so its classes cannot be told apart.");
  }

  start_fit(*backend, model, params.smoothness, samples, values);
  const State state = iterate(*backend, model, image, context);

  context.report("Writing the results", 0.95);
  const auto blank = [&](SampleType type) { return Image::deferred(type, image.size(), image.geometry()); };
  result.labels = blank(SampleType::uint8);
  result.corrected = blank(SampleType::float32);
  result.bias = blank(SampleType::float32);
  for (int i = 0; i < params.classes; ++i) {
    if (params.memberships) result.memberships.push_back(blank(SampleType::float32));
    const double centre = state.centres[i];
    result.centres.push_back((model.field == Field::per_voxel ? std::exp(centre) : centre) / layout.to_working);
  }
  backend->write(state, result);
  result.iterations = state.iterations;
  result.converged = state.converged;
  if (model.field == Field::smooth) result.field_span = span_of_field(layout, state, samples);
  return result;
}

std::string qc_failure(const Result& result) {
  if (result.field_span > 5)
    return text("the bias field varies {:.1f}-fold, so it may have taken up anatomy", result.field_span);
  return result.converged ? "" : text("the classes had not settled after {} iterations", result.iterations);
}

}  // namespace tessera::bcfcm
