#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/cpu/memory_pool.hpp"
#include "core/samples/echoes.hpp"
#include "cuda/tuning.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_limit.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {
namespace {

Request request_for(const std::string& task) {
  if (task == "soundspeed") return {{{"", echo_phantom().input()}}, {}};
  if (task == "beamform") return {{{"", echo_phantom().input()}}, {{"speed", 1480.0}}};
  if (task == "multires") return {{{"", landscape_phantom({500, 400, 1}).image}}, {}};
  if (task == "register") {
    const Phantom pair = pair_phantom(4);
    return {{{"", pair.image}, {"", pair.partner}}, {}};
  }
  const Phantom torso = torso_phantom(3);
  return {{{"", torso.image}}, task == "grow" ? Arguments{{"seed", torso.seeds}} : Arguments()};
}

}  // namespace

TEMPLATE_TEST_CASE("every task says beforehand about how much memory it takes", "", OnCpu, OnGpu) {
  const std::string task = GENERATE("bcfcm", "grow", "watershed", "multires", "register", "soundspeed", "beamform");
  const Request request = request_for(task);
  Meter& meter = meter_of(TestType::device());
  meter.restart();
  const std::int64_t before = meter.read().in_use;
  run(task, request, TestType::device());
  const auto taken = static_cast<double>(meter.read().peak - before);
  const auto said = static_cast<double>(meter.read().announced - before);
  CAPTURE(task);
  CHECK(said >= 0.9 * taken);
  CHECK(said <= 4 * taken);
}

TEST_CASE("a task that cannot fit is refused with what it needs") {
  const std::string task = GENERATE("bcfcm", "grow", "watershed", "register", "soundspeed", "beamform");
  const Request request = request_for(task);
  const MemoryLimit limit(DeviceChoice::cpu, 400'000);
  CHECK_THROWS_WITH(run(task, request), ContainsSubstring("this needs") && ContainsSubstring("MB of memory"));
}

TEMPLATE_TEST_CASE("a second run takes no fresh memory and uploads nothing", "", OnCpu, OnGpu) {
  const std::string task = GENERATE("bcfcm", "grow", "watershed", "multires", "register", "soundspeed", "beamform");
  const Request request = request_for(task);
  const bool on_gpu = TestType::device() == DeviceChoice::gpu;
  const auto held = [&] { return on_gpu ? gpu::reserved_bytes() : static_cast<std::int64_t>(plain_memory().held()); };
  run(task, request, TestType::device());
  const std::int64_t before = held();
  CAPTURE(task);
  CHECK(run(task, request, TestType::device()).runs[0].timing.upload_ms == 0);
  CHECK(held() <= before);
}

TEST_CASE("the tightest limit of a job's control groups counts, in either version") {
  const TemporaryFolder root;
  const bool second = GENERATE(true, false);
  const std::filesystem::path slurm = root / (second ? "slurm" : "memory/slurm");
  std::filesystem::create_directories(slurm / "job/step");
  write_text(root / "membership", second ? "0::/slurm/job/step\n" : "5:cpu:/\n4:memory:/slurm/job/step\n");
  const auto set = [&](const std::filesystem::path& group, const char* limit) {
    write_text(group / (second ? "memory.max" : "memory.limit_in_bytes"), limit);
    write_text(group / "memory.stat",
               second ? "anon 700\nfile 3000\nshmem 300\n" : "cache 3000\ntotal_rss 700\ntotal_shmem 300\n");
  };
  set(slurm, "900000\n");
  set(slurm / "job", "5000\n");
  set(slurm / "job/step", second ? "max\n" : "9223372036854771712\n");
  CHECK(room_in_cgroups(root / "membership", root.path()) == 4000);
}

}  // namespace tessera::test
