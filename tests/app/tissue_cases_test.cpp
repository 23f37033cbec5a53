#include "app/catalogue.hpp"
#include "core/labels/overlap.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {
namespace {

double correlation(const Image& a, const Image& b, const Image& mask) {
  const auto x = values_of(a);
  const auto y = values_of(b);
  const auto inside = values_of(mask);
  double n = 0;
  double sum_x = 0;
  double sum_y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (inside[i] == 0) continue;
    ++n;
    sum_x += x[i];
    sum_y += y[i];
    xx += x[i] * x[i];
    yy += y[i] * y[i];
    xy += x[i] * y[i];
  }
  return (n * xy - sum_x * sum_y) / std::sqrt((n * xx - sum_x * sum_x) * (n * yy - sum_y * sum_y));
}

}  // namespace

TEST_CASE("default fuzzy c-means is at least as accurate as N4 with k-means or Atropos", "[real]") {
  const auto [name, target] = GENERATE(table<std::string, double>(
      {{"brainweb_f40_n3", 0.975}, {"brainweb_simulator", 0.914}, {"icbm1mm_f40_n3", 0.845}}));
  const auto file = [stem = "cases/tissue_" + name](const char* part) { return open(real_data(stem + part)); };
  const Image truth = as_labels(file("_labels.nii.gz"));
  const Outcome outcome = run("bcfcm", file("_image.nii.gz"), {}, DeviceChoice::both);
  CHECK(mean_dice(output(outcome), truth, 3) >= target);
  if (catalogue().gpu()->status().available) CHECK(outcome.agreement->share >= 0.9999);
  if (name == "brainweb_f40_n3") CHECK(correlation(output(outcome, "bias"), file("_field.nii.gz"), truth) >= 0.99);
}

TEST_CASE("on a real head the automatic mask holds the bright tissue and not the air", "[real]") {
  const Image head = open(real_data("medical/demo/t1_brain.nii.gz"));
  const Outcome outcome = run("bcfcm", head);
  const auto values = values_of(head);
  const auto labels = values_of(output(outcome));
  const double bright = default_window(head).high / 4;
  double tissue = 0;
  double covered = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    tissue += values[i] > bright ? 1 : 0;
    covered += values[i] > bright && labels[i] > 0 ? 1 : 0;
  }
  CHECK(covered / tissue > 0.99);  // The rest is a piece of shoulder, apart from the head.
  CHECK(std::ranges::count(labels, 0) > std::ssize(labels) / 2);
  CHECK(figure<std::string>(outcome, "foreground") == "the whole head or body");
}

}  // namespace tessera::test
