#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// After a header, each line has a fixed point and its true place in the moving image.
double landmark_error(const std::filesystem::path& landmarks, const Image& field) {
  std::ifstream file(landmarks);
  double error = 0;
  double count = 0;
  std::string line;
  for (std::getline(file, line); std::getline(file, line); ++count) {
    std::ranges::replace(line, ',', ' ');
    Vec3 from;
    Vec3 to;
    std::istringstream(line) >> from.x >> from.y >> from.z >> to.x >> to.y >> to.z;
    error += length(from + vector_at(field, field.geometry().to_world.inverse()(from)) - to);
  }
  return error / count;
}

Case case_of(const Bench& bench, const std::string& pair, std::optional<Extent> size, const std::string& force = "mi") {
  Request request{{}, {{"force", force}}};
  for (const char* role : {"_fixed", "_moving"})
    request.inputs.emplace_back("", size ? resampled(bench.input(pair + role), *size) : bench.input(pair + role));
  return {"register", request, [landmarks = bench.file(pair + "_landmarks.csv")](const TaskResult& result) {
            const Image field = result.voxels("displacement");
            return text("landmarks off by {:.3f} mm", landmark_error(landmarks, field));
          }};
}

}  // namespace

void fluid_cases(Bench& bench) {
  bench.add("register/t1-t2", [&] { bench.time(case_of(bench, "reg3d_t1_t2", {})); });
  bench.add("register/t1-t2-1mm", [&] { bench.time(case_of(bench, "reg3d_t1_t2", Extent{156, 188, 154})); });
  bench.add("register/auto", [&] { bench.time(case_of(bench, "reg3d_t1_t2", {}, "auto")); });
  bench.add("register/auto-1mm", [&] { bench.time(case_of(bench, "reg3d_t1_t2", Extent{156, 188, 154}, "auto")); });
  bench.add("register/1024", [&] { bench.time(case_of(bench, "reg2d_t1_pd", Extent{1024, 1024, 1})); });
  bench.add("tenfold/register",
            [&] { bench.time(case_of(bench, "reg3d_t1_t2", tenfold(bench.input("reg3d_t1_t2_fixed").size()))); });
  bench.add("sweep/register-size", [&] {
    for (const int side : {128, 256, 512, 2048})
      bench.time_once(case_of(bench, "reg2d_t1_pd", Extent{side, side, 1}), text("{0} x {0}", side));
  });
}

}  // namespace tessera::bench
